"""The results of one line-up: `host`'s table, and `compare`'s verdict."""

from __future__ import annotations

import dataclasses
from dataclasses import dataclass
from typing import Any

from arena.results.base import BotResult, Problem, Result
from arena.results.document import Line, Table
from arena.stats.sequential import Verdict


@dataclass(frozen=True, kw_only=True)
class HostResult(Result):
    """Its `bots` are in the order in which they were given."""

    retired: tuple[Problem, ...] = ()
    """The bots whose retirement stopped the run. With any, the figures are no verdict."""

    @property
    def failure(self) -> str | None:
        return "\n".join(f"{bot.name} was retired: {bot.reason}" for bot in self.retired) or None

    @property
    def summary(self) -> str:
        if self.retired:
            names = " and ".join(bot.name for bot in self.retired)
            return f"No verdict: the run stopped with the retirement of {names}."
        return self._conclusion() if self.matches else "No match has finished."

    def document(self) -> list[Line | Table]:
        return [self._table(), Line(), Line(self.summary)] if self.matches else [Line(self.summary)]

    def _conclusion(self) -> str:
        first, second, *_ = self._by_win_rate()
        if first.interval[0] > second.interval[1]:
            return f"{first.name} is ahead by more than luck explains."
        advice = "Play more --matches" + (", or use `arena compare`" * (len(self.bots) == 2))
        return f"{first.name} and {second.name} are too close to call. {advice}."

    def _by_win_rate(self) -> list[BotResult]:
        return sorted(self.bots, key=lambda bot: -bot.win_rate)

    def _table(self) -> Table:
        rows: list[list[str | Line]] = [
            [
                bot.name,
                f"{bot.wins:,.2f}".rstrip("0").rstrip("."),
                f"{bot.win_rate:.1%}",
                _percentages(bot.interval),
                f"{bot.points_per_round:.1f}",
                bot.describe_faults(),
            ]
            for bot in self._by_win_rate()
        ]
        return Table(
            ("Bot", "Wins", "Win rate", "95% interval", "Points/round", "Faults"), rows, (0, 5)
        )

    def _more_for_json(self) -> dict[str, Any]:
        return {"retired": [*map(dataclasses.asdict, self.retired)]} if self.retired else {}


@dataclass(frozen=True, kw_only=True)
class Comparison(HostResult):
    """NEW is the first of its `bots`."""

    verdict: Verdict
    elo: float
    elo_interval: tuple[float, float]
    elo0: float
    elo1: float
    llr: float
    bounds: tuple[float, float]
    sets: int
    set_scores: dict[str, float]
    matches_needed: int
    """An estimate, while it is undecided."""
    win_rate_less_luck: float | None = None
    """With `cancel_luck`. The Elo and the intervals are then about this."""

    def document(self) -> list[Line | Table]:
        if not self.matches:
            return [Line(self.summary, "strong")]
        figures = [] if self.retired else [Line(), Line(self._test_figures())]
        return [Line(self.summary, "strong"), Line(), self._table(), *figures]

    def _conclusion(self) -> str:
        new, old = self.bots
        even = f" (an even share is {1 / self.players:.1%})" if self.players > 2 else ""
        rate = f"{new.win_rate:.1%} of matches"
        if self.win_rate_less_luck is not None:
            rate += f", or {self.win_rate_less_luck:.1%} with luck taken out"
        record = (
            f"wins {rate}{even}, 95% interval {_percentages(new.interval)}, {self.elo:+.0f} Elo."
        )
        if self.verdict == "better":
            below = f"is not {-self.elo0:g} Elo or more below"
            claim = "is better than" if self.elo0 >= 0 else below
            return f"{new.name} {claim} {old.name}: it {record}"
        if self.verdict == "not_better":
            worse = new.interval[1] < 1 / self.players
            return (
                f"{new.name} shows no gain as large as {self.elo1:g} Elo over {old.name}"
                f"{', and is in fact worse' if worse else ''}: it {record}"
            )
        needed = int(float(f"{self.matches_needed:.2g}"))
        return f"Undecided: {new.name} {record} About {needed:,} more matches are needed."

    def _test_figures(self) -> str:
        low, high = self.elo_interval
        scores = ", ".join(f"{n:g} × {score}" for score, n in self.set_scores.items())
        return (
            f"Elo {self.elo:+.1f} ({low:+.1f} to {high:+.1f}). "
            f"LLR {self.llr:+.2f}, bounds ±{self.bounds[1]:.2f}, for "
            f"{self.elo1:g} against {self.elo0:g} Elo with 5% errors.\n"
            f"Sets by score: {scores or 'none'}.\n"
            "The intervals allow for stopping early, so they are more cautious than the verdict."
        )

    def _more_for_json(self) -> dict[str, Any]:
        names = [field.name for field in dataclasses.fields(self)]
        own = {name: getattr(self, name) for name in names[names.index("verdict") :]}
        plain = {
            name: list(v) if isinstance(v, tuple) else v for name, v in own.items() if v is not None
        }
        return plain | super()._more_for_json()


class Trial(HostResult):
    """Its bots each met a sparring partner, and not one another."""

    def _conclusion(self) -> str:
        return "These matches were a check, and say nothing of which bot is better."


def _percentages(interval: tuple[float, float]) -> str:
    return f"{interval[0] * 100:.1f}–{interval[1]:.1%}"
