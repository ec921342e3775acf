"""A contest's final: python benchmarks/final.py [PART...]

All parts but `real` are seeded simulations. `best` compares the race's plan with one in which
every stage is a whole round robin, as in release 0.2. `settled` and `collusion` run the project's
own `trace_race`. `real` plays a final of 300 sandboxed bots, and needs a quiet machine.
"""

from __future__ import annotations

import functools
import itertools
import math
import random
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from harness import arena, run_parts
from msgspec.structs import replace
from scipy import stats

from arena.contest.final.plan import PlannedStage, default_cap, plan_race, stage_share
from arena.contest.final.race import not_clearly_beaten, trace_race
from arena.contest.service import open_service
from arena.runner import settings
from arena.runner.sharing import Lineup
from arena.runner.speeds import save_speeds
from arena.stats.collusion import suspicious_pairs
from arena.store.roster import CHOICES
from arena.worker.messages import Usage

REAL_TEAMS, REAL_SECONDS = 300, 300
LAPSING = """
from sample_bots.greedy import Greedy
class It(Greedy):
    def choose(self, view):
        lapses = view.rng.random() < {lapses}
        return view.rng.choice(view.legal_actions) if lapses else super().choose(view)
"""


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
    names = (f"t{n:03}" for n in rng.permutation(teams))
    return Field(rng, dict(zip(names, elo.tolist(), strict=True)))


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
    # Naming a pair only takes evidence away, and it is slow to look among hundreds of teams.
    pairs = suspicious_pairs(outcomes) if field.throws or len(field.elo) < 100 else []
    flagged = [(pair.bot, pair.other) for pair in pairs]
    matches = sum(outcomes.values()) * field.seats
    return Ending(state.order[0], matches, not any(not_clearly_beaten(state, flagged)), flagged)


def rate(happened: list[bool]) -> str:
    """Return a share, with its 95% interval."""
    low, high = stats.binomtest(sum(happened), len(happened)).proportion_ci(method="wilson")
    return f"{np.mean(happened):.1%} ({low:.1%} to {high:.1%})"


def simulate(label: str, draw: Callable[[int], Field], runs: int = 300) -> None:
    """Print how a final does. With equal leaders, every "settled" is wrong."""
    best, settled, wrong, named, others, matches = [], [], [], [], [], []
    for seed in range(runs):
        field = draw(seed)
        ending, (first, second, *_) = race(field, default_cap(len(field.elo))), field.elo
        thrown = {(second, [*field.elo][-1])} if field.throws else set()
        best.append(bool(field.elo[ending.winner] == field.elo[first]))
        settled.append(ending.settled)
        is_right = ending.winner == first and field.elo[first] > field.elo[second]
        wrong.append(ending.settled and not is_right)
        named.append(not thrown.isdisjoint(ending.flagged))
        others.append(not thrown.issuperset(ending.flagged))
        matches.append(ending.matches)
    print(
        f"  {label}, {runs} runs: {np.mean(matches):,.0f} matches, best won "
        f"{rate(best)}, settled {np.mean(settled):.1%}, wrongly {rate(wrong)}"
        + (f", pair named {rate(named)}" if field.throws else "")
        + (f", an honest pair named {np.mean(others):.1%}" if len(field.elo) < 100 else "")
    )


def round_robins(teams: int, cap: int) -> list[PlannedStage]:
    """Return release 0.2's plan for two seats, in which every pair of a stage meets."""
    sizes, plan, sets = [stage.teams for stage in plan_race(teams, 2, cap)], [], 0
    for place, size in enumerate(sizes):
        cycle = size * (size - 1)
        more = max(not sets, int(max(0, cap) * stage_share(place, len(sizes))) // cycle)
        cap, sets = cap - more * cycle, sets + more
        plan.append(PlannedStage(size, sets))
    return plan


@functools.cache
def pairs_in(stage: PlannedStage) -> np.ndarray:
    return np.array(stage.lineups([f"{n:04}" for n in range(stage.teams)], 2), int).T


def play_whole(plan: list[PlannedStage], seed: int, spread: float) -> tuple[bool, int]:
    """Return whether the best team won, and the matches. No stage ends early."""
    rng, teams = np.random.default_rng(seed), plan[0].teams
    strength, order = 10 ** (rng.normal(0, spread, teams) / 400), np.arange(teams)
    played, won = np.zeros((2, teams, teams), int)
    for stage in plan:
        field = order[: stage.teams]
        a, b = np.sort(field)[pairs_in(stage)]
        more = np.maximum(0, 2 * stage.sets - played[a, b])
        won[a, b] += rng.binomial(more, strength[a] / (strength[a] + strength[b]))
        played[a, b] += more
        share = won[a, b] / played[a, b]
        score = np.bincount(a, share, teams) + np.bincount(b, 1 - share, teams)
        order = field[np.argsort(-score[field].round(9), kind="stable")]
    return bool(order[0] == strength.argmax()), int(played.sum())


def best() -> None:
    """how often the best team wins, beside whole round robins with as many matches"""
    for teams, spread, part in itertools.product((30, 300), (40, 150), (1, 0.3)):
        cap = int(default_cap(teams) * part)
        print(f"  {teams} teams that spread by {spread} Elo, cap {cap:,}, 4,000 runs")
        for planner in (functools.partial(plan_race, players=2), round_robins):
            plan = planner(teams, cap=cap)
            won, matches = zip(
                *(play_whole(plan, seed, spread) for seed in range(4000)), strict=True
            )
            cap = round(np.mean(matches))
            label = "round robins" if planner is round_robins else "race"
            print(f"    {label}: {cap:,} matches, best won {rate([*won])}")


def settled() -> None:
    """how often "settled" is wrong, also when the leaders are equal, or nearly"""
    for teams in (30, 300):
        simulate(f"{teams} teams", functools.partial(field_of, teams=teams), 200)
    for teams, lead, close in ((2, 0, 1), (8, 0, 1), (30, 0, 1), (30, 3, 4), (300, 0, 1)):
        draw = functools.partial(field_of, teams=teams, lead=lead, close=close)
        simulate(f"{teams} teams, {close} at {lead} Elo behind", draw)
    simulate("8 teams at 4 seats, 1 level", _equal_at_four_seats)


def _equal_at_four_seats(seed: int) -> Field:
    field = field_of(seed, 8, lead=0)
    return Field(field.rng, field.elo, seats=4)


def collusion() -> None:
    """the worst team throws nine in ten of its wins to the second best"""
    for teams, seats in ((8, 2), (8, 4), (60, 2)):

        def draw(seed: int, teams: int = teams, seats: int = seats) -> Field:
            field = field_of(seed, teams)
            return Field(field.rng, field.elo, seats, throws=True)

        simulate(f"{teams} teams at {seats} seats", draw, 200)


def real() -> None:
    """300 sandboxed teams, of which the first makes no mistakes, with --duration 5m"""
    arena("contest", "init")
    with open_service(Path("contest"), print) as service, service.roster() as roster:
        for place, team in enumerate(service.invite([f"team{n}" for n in range(REAL_TEAMS)])):
            (code := Path(f"{team}.py")).write_text(LAPSING.format(lapses=place / REAL_TEAMS))
            bot = replace(settings.read_entrants([code], {}).bots[0], name=f"{team}@1")
            roster.add_version(bot, team)  # As if its submission had passed its check.
            roster.set_metadata(CHOICES, {bot.name: []})
            save_speeds(service.run, {bot.name: Usage(1000, 0.02)})
    played = arena("contest", "final", "--now", "--duration", REAL_SECONDS, "--json")
    final = played.json
    print(f"  {final['matches']:,} matches in {played.seconds:.0f} s")
    for stage in final["stages"]:
        print(f"  {len(stage['teams'])} teams, {stage['teams'][0]['matches']:,} matches each")
    print(f"  The first three: {', '.join(bot['name'] for bot in final['bots'][:3])}")


if __name__ == "__main__":
    run_parts(best, settled, collusion, real)
