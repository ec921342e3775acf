"""Seeded simulations of a contest's final: python benchmarks/final.py [PART...]

The race is the project's own `trace_race`. The round robin is that of release 0.1: stages of 200
matches for each team, then 400 in all and so on, until one team is clearly first.
"""

from __future__ import annotations

import functools
import itertools
import math
import random
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from harness import run_parts
from scipy import stats

from arena.contest.final.plan import default_cap, plan_race
from arena.contest.final.race import Lineup, not_clearly_beaten, trace_race
from arena.contest.final.round_robin import has_a_clear_winner, stage_ends
from arena.league.round_robin import pairings
from arena.league.tournament import default_matches
from arena.stats.collusion import suspicious_pairs
from arena.stats.ratings import fit_ratings

RELEASED_CAP = 12_800
"""The default cap of release 0.1, in matches for each team."""


@dataclass
class Field:
    """Teams of known strength, best first. The last may throw its matches to the second."""

    rng: np.random.Generator
    elo: dict[str, float]
    seats: int = 2
    throws: bool = False

    def chances(self, lineup: Lineup) -> list[float]:
        """Return the chance of each way for a set to end. Its matches are independent."""
        strengths = [10 ** (self.elo[team] / 400) for team in lineup]
        if self.throws and (friend := [*self.elo][1]) in lineup and [*self.elo][-1] in lineup:
            thrower = lineup.index([*self.elo][-1])
            strengths[lineup.index(friend)] += 0.9 * strengths[thrower]
            strengths[thrower] *= 0.1
        whole = sum(strengths) ** self.seats
        ways = endings(self.seats).items()
        return [n * math.prod(map(pow, strengths, wins)) / whole for wins, n in ways]


@functools.cache
def endings(seats: int) -> Counter[tuple[float, ...]]:
    """Return each team's wins in every way for a set to end, with how many orders give it."""
    orders = itertools.product(range(seats), repeat=seats)
    return Counter(tuple(map(winners.count, range(seats))) for winners in orders)


@dataclass
class Ending:
    winner: str
    matches: int
    settled: bool
    flagged: list[tuple[str, str]]


def field_of(seed: int, teams: int, lead: float | None = None, close: int = 1) -> Field:
    """Draw ratings that spread by 40 Elo.

    With `lead`, `close` teams are that far behind the best, and all of them well ahead of the rest.
    """
    rng = np.random.default_rng(seed)
    elo = np.sort(rng.normal(0, 40, teams))[::-1]
    if lead is not None:
        elo[: close + 1] = elo[0] + 60
        elo[0] += lead
    return Field(
        rng, {f"t{n:02}": e for n, e in zip(rng.permutation(teams), elo.tolist(), strict=True)}
    )


def race(field: Field, cap: int) -> Ending:
    results: defaultdict[Lineup, list[tuple[float, ...]]] = defaultdict(list)
    ways, rng = [*endings(field.seats)], random.Random(int(field.rng.integers(2**32)))
    for state in trace_race(
        plan_race(len(field.elo), field.seats, cap), sorted(field.elo), results
    ):
        stage = state.stages[-1]
        for lineup in stage.lineups:
            if (missing := stage.sets - len(results[lineup])) > 0:
                results[lineup] += rng.choices(ways, field.chances(lineup), k=missing)
    outcomes = {
        (lineup, wins, field.seats): sets
        for lineup, played in results.items()
        for wins, sets in Counter(played).items()
    }
    flagged = [(pair.bot, pair.other) for pair in suspicious_pairs(outcomes)]
    matches = sum(outcomes.values()) * field.seats
    return Ending(state.order[0], matches, not any(not_clearly_beaten(state, flagged)), flagged)


def round_robin(field: Field, cap: int) -> Ending:
    names, seats = sorted(field.elo), field.seats
    lineups = [tuple(names[n] for n in at) for at in pairings(len(names), seats)]
    cycle, matches = len(lineups) * seats, 0
    ends = stage_ends(len(names), seats, cap // cycle * cycle)
    keys = [(lineup, wins, seats) for lineup in lineups for wins in endings(seats)]
    chances, sets = np.array([*map(field.chances, lineups)]), np.zeros(len(keys), int)
    for end in ends:
        sets += field.rng.multinomial((end - matches) // cycle, chances).ravel()
        outcomes = {key: n for key, n in zip(keys, sets.tolist(), strict=True) if n}
        matches = end
        if settled := has_a_clear_winner(outcomes, names, len(ends)):
            break
    return Ending(max(names, key=fit_ratings(names, outcomes).rating), matches, settled, [])


def rate(happened: list[bool]) -> str:
    """Return a share, with its 95% interval."""
    low, high = stats.binomtest(sum(happened), len(happened)).proportion_ci(method="wilson")
    return f"{np.mean(happened):.1%} ({low:.1%} to {high:.1%})"


def simulate(
    label: str,
    draw: Callable[[int], Field],
    final: Callable[[Field, int], Ending],
    cap: int,
    runs: int = 500,
) -> None:
    """Print how a final does. With equal leaders, every "settled" is wrong."""
    best, settled, wrong, named, others, matches = [], [], [], [], [], []
    for seed in range(runs):
        field = draw(seed)
        ending, (first, second, *_) = final(field, cap), field.elo
        thrown = {(second, [*field.elo][-1])} if field.throws else set()
        best.append(bool(field.elo[ending.winner] == field.elo[first]))
        settled.append(ending.settled)
        is_right = ending.winner == first and field.elo[first] > field.elo[second]
        wrong.append(ending.settled and not is_right)
        named.append(not thrown.isdisjoint(ending.flagged))
        others.append(not thrown.issuperset(ending.flagged))
        matches.append(ending.matches)
    print(
        f"  {label}, {final.__name__}, cap {cap:,}: {np.mean(matches):,.0f} matches, best won "
        f"{rate(best)}, settled {np.mean(settled):.1%}, wrongly {rate(wrong)}"
        + (f", pair named {rate(named)}" if field.throws and final is race else "")
        + (f", an honest pair named {np.mean(others):.1%}" if final is race else "")
    )


def best() -> None:
    """how often the best of 30 teams wins, by default and at a small cap"""
    draw = functools.partial(field_of, teams=30)
    simulate("default", draw, round_robin, default_matches(30, 2, RELEASED_CAP), 1000)
    simulate("default", draw, race, default_cap(30), 1000)
    simulate("capped", draw, round_robin, 15_000, 1000)
    simulate("capped", draw, race, 4_700, 1000)


def settled() -> None:
    """how often "settled" is wrong when the leaders are equal, or nearly"""
    for teams, lead, close in ((2, 0, 1), (8, 0, 1), (8, 0, 2), (8, 3, 3), (30, 0, 1), (30, 3, 4)):
        draw = functools.partial(field_of, teams=teams, lead=lead, close=close)
        simulate(f"{teams} teams, {close} at {lead} Elo behind", draw, race, default_cap(teams))
    simulate("8 teams at 4 seats, 1 level", _equal_at_four_seats, race, default_cap(8))


def _equal_at_four_seats(seed: int) -> Field:
    field = field_of(seed, 8, lead=0)
    return Field(field.rng, field.elo, seats=4)


def collusion() -> None:
    """8 teams, of which the worst throws nine in ten of its wins to the second best"""
    for seats, final in itertools.product((2, 4), (round_robin, race)):

        def draw(seed: int, seats: int = seats) -> Field:
            field = field_of(seed, 8)
            return Field(field.rng, field.elo, seats, throws=True)

        simulate(f"{seats} seats", draw, final, default_cap(8))


if __name__ == "__main__":
    run_parts(best, settled, collusion)
