"""The data for the chart of each bot's rating, win rate and points over a run."""

from __future__ import annotations

import statistics
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from arena.runner.kinds import counted_in
from arena.stats.ratings import fit_ratings
from arena.store.index import Index
from arena.store.tally import Outcome

_CHECKPOINTS = 30
Lines = dict[str, list[float | None]]
"""Each bot's value at each checkpoint, which is None before its first match."""


@dataclass
class History:
    """Each bot's rating, win rate and points, at checkpoints through the run."""

    matches: list[int] = field(default_factory=list)
    _ratings: list[dict[str, float]] = field(default_factory=list)
    _win_rates: list[dict[str, float]] = field(default_factory=list)
    _points: list[dict[str, float]] = field(default_factory=list)

    @staticmethod
    def of(index: Index) -> History:
        counted = counted_in(index.run)
        history, total, matches = History(), counted.logged_tally(index).matches, 0
        outcomes: Counter[Outcome] = Counter()
        for _, logged in index.outcomes():
            if not (outcome := counted.outcome(logged)):
                continue
            if matches * _CHECKPOINTS >= max(total, 1) * (len(history.matches) + 1):
                history._add(matches, outcomes)
            outcomes[outcome] += 1
            matches += logged[2]
        if matches:
            history._add(matches, outcomes)
        if index.run.manifest.rank_by == "points":
            history._add_points(counted.matches(index))
        return history

    def ratings(self, centre: list[str]) -> Lines:
        """Return each bot's ratings, with the mean of the bots in `centre` at 0."""

        def centred(now: dict[str, float]) -> dict[str, float]:
            mean = statistics.fmean([now[name] for name in centre if name in now] or now.values())
            return {name: rating - mean for name, rating in now.items()}

        return _lines([*map(centred, self._ratings)])

    def win_rates(self) -> Lines:
        """Return each bot's win rates, in percent."""
        return _lines(self._win_rates)

    def points(self) -> Lines:
        """Return each bot's points a round."""
        return _lines(self._points)

    def _add_points(self, matches: Iterable[tuple[int, int, list[str], list[int], int]]) -> None:
        points, rounds, checkpoints = Counter[str](), Counter[str](), set(self.matches)
        for played, (_, _, names, scores, length) in enumerate(matches, 1):
            for name, score in zip(names, scores, strict=True):
                points[name] += score
                rounds[name] += length
            if played in checkpoints:
                self._points.append({name: points[name] / max(rounds[name], 1) for name in rounds})

    def _add(self, matches: int, outcomes: Counter[Outcome]) -> None:
        if not outcomes:
            return
        wins: dict[str, float] = {}
        played: Counter[str] = Counter()
        for (names, won, size), sets in outcomes.items():
            for name, own in zip(names, won, strict=True):
                wins[name] = wins.get(name, 0.0) + own * sets
                played[name] += size * sets
        ratings = fit_ratings(sorted(played), outcomes)
        self.matches.append(matches)
        self._ratings.append({name: ratings.rating(name) for name in played})
        self._win_rates.append({name: 100 * wins[name] / played[name] for name in played})


def _lines(checkpoints: list[dict[str, float]]) -> Lines:
    names = sorted(checkpoints[-1]) if checkpoints else []
    return {n: [round(now[n], 1) if n in now else None for now in checkpoints] for n in names}
