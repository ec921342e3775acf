"""A final's race, as a pure function of its plan and results, so that anyone can verify it."""

from __future__ import annotations

import functools
import hashlib
import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from arena.contest.final.plan import PlannedStage
from arena.runner.sharing import Lineup
from arena.stats.intervals import anytime_interval
from arena.stats.likelihood import Scores, mean
from arena.store.tally import Outcome

Results = Mapping[Lineup, Sequence[tuple[float, ...]]]
"""For each line-up, which is in name order, its teams' wins in each of its sets, by set number."""

_FIRST_LOOK = 200
"""How many matches each team plays in a stage before a significance test may end it."""
_LOOK_GROWTH = 1.5
_CLEAR_LEAD = 2.5
"""The lead, in standard errors, that the winner needs over a team that went out earlier."""


@dataclass(frozen=True)
class Stage:
    """One stage of a race, as far as its results go."""

    planned: int
    """Its index in the plan. A stage is skipped if too few teams are left to need it."""
    teams: list[str]
    """The teams, best first, judged only by the matches among them."""
    win_rates: dict[str, float]
    staying: int
    ring: list[str]
    """The teams in their drawn order."""
    lineups: list[Lineup]
    sets: int
    """The sets that count for each line-up, or until it is over, those for its next test."""
    outcomes: Counter[Outcome]
    is_over: bool

    @functools.cached_property
    def scores(self) -> Mapping[str, Scores]:
        """Each team's share of each of its sets, with how many sets gave that share."""
        scores: dict[str, Counter[float]] = {team: Counter() for team in self.teams}
        for (names, wins, size), sets in self.outcomes.items():
            for team, its_wins in zip(names, wins, strict=True):
                scores[team][round(its_wins / size, 9)] += sets
        return scores


@dataclass(frozen=True)
class Race:
    """The stages so far, and the order that they give."""

    stages: list[Stage]
    order: list[str]
    """The teams by the stage that they reached, and then by their result in it."""

    @property
    def is_over(self) -> bool:
        return not self.stages or self.stages[-1].is_over

    def last_stage_of(self, team: str) -> Stage | None:
        return next((stage for stage in reversed(self.stages) if team in stage.teams), None)


def drawn_order(teams: Iterable[str], seed: str) -> list[str]:
    """Return the teams in their order round the ring, which also breaks the first ties."""
    return sorted(teams, key=lambda team: hashlib.sha256(f"{seed}/{team}".encode()).digest())


def trace_race(
    plan: Sequence[PlannedStage],
    teams: Sequence[str],
    results: Results,
    retired: Collection[str] = (),
) -> Iterator[Race]:
    """Yield the race each time that it needs more sets, and finally when it is over.

    The first value is the race as it stands. A caller may add the missing sets to `results` and
    continue. A retired team leaves at the first stage that it cannot finish, and the next best
    takes its place.
    """
    players, order, done = plan[-1].teams, list(teams), list[Stage]()
    for place, planned in enumerate(plan):
        is_last = place == len(plan) - 1
        staying = 1 if is_last else plan[place + 1].teams
        looks = None
        while len(order) >= max(players, staying + 1):
            field = order[: planned.teams]
            if looks is None:
                ring = [*filter(set(field).__contains__, teams)]
                lineups, looks = planned.lineups(ring, players), [planned.sets]
                # The test is valid only if all teams have met.
                if not planned.is_ring(len(ring), players):
                    looks = _looks(len(ring), lineups, done[-1].sets if done else 0, planned.sets)
            short = {t for each in lineups if len(results.get(each, ())) < looks[0] for t in each}
            if gone := set(retired).intersection(field if is_last else short):
                order, looks = [team for team in order if team not in gone], None
                continue
            outcomes = _outcomes(lineups, results, looks[0])
            rates = _win_rates(field, outcomes)
            ranked = sorted(field, key=rates.__getitem__, reverse=True)  # A tie keeps the order.
            if short:  # The teams that have yet to play come last.
                ranked.sort(key={t for key in outcomes for t in key[0]}.__contains__, reverse=True)
            is_over = not short and (
                len(looks) == 1 or all(_beat(ranked[0], t, outcomes) for t in ranked[staying:])
            )
            stage = Stage(place, ranked, rates, staying, ring, lineups, looks[0], outcomes, is_over)
            if short:
                yield Race([*done, stage], [*ranked, *order[len(field) :]])
            elif is_over:
                done, order = [*done, stage], [*ranked, *order[len(field) :]]
                break
            else:
                looks = looks[1:]
    yield Race(done, [team for team in order if team not in retired])


def _looks(teams: int, lineups: list[Lineup], before: int, most: int) -> list[int]:
    """Return the numbers of sets for each line-up at which a stage is tested."""
    matches_per_cycle = len(lineups) * len(lineups[0]) ** 2 / teams
    looks = [math.ceil(_FIRST_LOOK / matches_per_cycle)]
    while looks[-1] < most:
        looks.append(math.ceil(looks[-1] * _LOOK_GROWTH))
    return [*(sets for sets in looks if before <= sets < most), most]


def _outcomes(lineups: list[Lineup], results: Results, sets: int) -> Counter[Outcome]:
    return Counter(
        {
            (lineup, wins, len(lineup)): times
            for lineup in lineups
            for wins, times in Counter(results.get(lineup, ())[:sets]).items()
        }
    )


def _win_rates(teams: list[str], outcomes: Counter[Outcome]) -> dict[str, float]:
    won, played = dict.fromkeys(teams, 0.0), dict.fromkeys(teams, 0)
    for (names, wins, size), sets in outcomes.items():
        for name, its_wins in zip(names, wins, strict=True):
            won[name] += its_wins * sets
            played[name] += size * sets
    return {team: round(won[team] / max(played[team], 1), 9) for team in teams}


def _beat(one: str, other: str, outcomes: Counter[Outcome]) -> bool:
    """Return whether one team clearly beat another head to head, by an anytime-valid test."""
    scores: defaultdict[float, float] = defaultdict(float)
    for (names, wins, size), sets in outcomes.items():
        if one in names and other in names:
            lead = (wins[names.index(one)] - wins[names.index(other)]) / size
            scores[round((1 + lead) / 2, 9)] += sets
    return bool(scores) and mean(scores) > 0.5 and anytime_interval(scores)[0] > 0.5


def not_clearly_beaten(race: Race, suspects: Collection[tuple[str, str]] = ()) -> Iterator[str]:
    """Yield the teams that the leader did not clearly beat. With none, first place is settled.

    Each is judged in the stage in which it went out. The meetings of `suspects` are no evidence
    against a third team.
    """
    for stage, teams in itertools.groupby(race.order[1:], race.last_stage_of):
        if stage is None or (leader := race.order[0]) not in stage.teams:
            yield from teams
            continue
        leads = _leads(leader, stage, suspects) if stage.staying > 1 else {}
        for team in teams:
            if leads.get(team, 0.0) <= _CLEAR_LEAD and not _beat(leader, team, stage.outcomes):
                yield team


def _leads(leader: str, stage: Stage, suspects: Collection[tuple[str, str]]) -> dict[str, float]:
    from arena.stats.ranks import leads_over  # NumPy and SciPy are slow to import.
    from arena.stats.ratings import fit_ratings

    trusted = {
        outcome: sets
        for outcome, sets in stage.outcomes.items()
        if not any(a in outcome[0] and b in outcome[0] for a, b in suspects)
    }
    return leads_over(fit_ratings(stage.teams, trusted), leader)
