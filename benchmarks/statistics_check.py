"""Seeded simulations of the statistics: python benchmarks/statistics_check.py [PART...]"""

from __future__ import annotations

import functools
import itertools
from collections import Counter
from collections.abc import Callable, Iterable, Sequence

import numpy as np
from harness import run_parts

from arena.league.pairing import Pairing, largest_block
from arena.stats.elo import win_rate
from arena.stats.intervals import fixed_interval
from arena.stats.points import mean_points
from arena.stats.ranks import rank_ranges
from arena.stats.ratings import Ratings, fit_ratings
from arena.stats.score_range import SHARES, ScoreRange
from arena.stats.sequential import SequentialTest
from arena.store.tally import Outcome

KINDS = {"2 seats": (2, 0.9), "2 seats, near-identical": (2, 0.08), "4 seats": (4, 0.9)}
"""A table size, and the share of sets in which the bots' differences matter at all."""


def candidate_wins(
    rng: np.random.Generator, seats: int, lively: float, elo: float, sets: int
) -> list[int]:
    """Simulate one set. In a set that does not matter, each bot wins once from the same seat."""
    rate = 1 / seats + (win_rate(elo, seats) - 1 / seats) / lively
    wins = np.where(rng.random(sets) < lively, rng.binomial(seats, rate, sets), 1)
    return list(map(int, wins))


def _decided(test: SequentialTest, draw: Callable[[], Iterable[float]]) -> SequentialTest:
    while test.verdict == "undecided":
        for score in draw():
            if test.verdict == "undecided":
                test.add(score)
    return test


def _shares(
    rng: np.random.Generator, seats: int, lively: float, elo: float, sets: int
) -> list[float]:
    return [wins / seats for wins in candidate_wins(rng, seats, lively, elo, sets)]


def sequential() -> None:
    """compare's default test, 0 against 10 Elo: 1,500 runs at each hypothesis"""
    rng, runs = np.random.default_rng(1), 1500
    for (kind, (seats, lively)), truth in itertools.product(KINDS.items(), (0, 10)):
        draw = functools.partial(_shares, rng, seats, lively, truth, 500)
        tests = [_decided(SequentialTest(seats, 0, 10), draw) for _ in range(runs)]
        errors = sum(test.verdict == ("not_better" if truth else "better") for test in tests)
        matches = sum(test.sets * seats for test in tests)
        print(f"  {kind}, {truth} Elo: wrong {errors / runs:.1%}, {matches // runs:,} matches each")


def _differences(
    rng: np.random.Generator, seats: int, lively: float, elo: float, sets: int
) -> list[float]:
    new, old = (_shares(rng, seats, lively, each, sets) for each in (elo, 0))
    return [1 / seats + ours - theirs for ours, theirs in zip(new, old, strict=True)]


def verdict_intervals() -> None:
    """How often the interval of a verdict covers the truth, and agrees with it: 1,000 runs each"""
    rng, runs = np.random.default_rng(1), 1000
    cases = [(kind, *each, _shares, SHARES) for kind, each in KINDS.items()]
    cases.append(("2 seats, against a field", 2, 0.9, _differences, ScoreRange(-0.5, 1.5)))
    for kind, seats, lively, scores, span in cases:
        elo1, covers, agreeing = 40 if lively > 0.5 else 10, [], 0
        for truth in (elo1 * share for share in (-1, 0, 0.5, 1, 2.5)):
            draw, covered = functools.partial(scores, rng, seats, lively, truth, 100), 0
            for _ in range(runs):
                test = _decided(SequentialTest(seats, 0, elo1, span), draw)
                (verdict, (low, high)), (none, least) = test.conclusion(), test.hypotheses
                agreeing += low > none if verdict == "better" else high < least
                covered += low <= win_rate(truth, seats) <= high
            covers.append(f"{covered / runs:.1%} at {truth:g}")
        print(f"  {kind}, 0 against {elo1} Elo: covers {', '.join(covers)}; {agreeing:,} agree")


def win_rates() -> None:
    """Coverage of host's interval, over 4,000 runs of each size"""
    rng = np.random.default_rng(2)
    for kind, (seats, lively) in KINDS.items():
        covers = []
        for matches in (20, 100, 1000):
            runs = Counter(
                frozenset(Counter(candidate_wins(rng, seats, lively, 10, matches // seats)).items())
                for _ in range(4000)
            )
            covered = 0
            for run, count in runs.items():
                low, high = fixed_interval({wins / seats: n for wins, n in run}, seats)
                covered += count * (low <= win_rate(10, seats) <= high)
            covers.append(f"{covered / 4000:.1%} of {matches} matches")
        print(f"  {kind}: {', '.join(covers)}")


class League:
    def __init__(
        self, rng: np.random.Generator, bots: int, spread: float, lively: float = 1
    ) -> None:
        elos = rng.normal(0, spread, bots)
        self.truth = {f"{n:02}": float(elo - elos.mean()) for n, elo in enumerate(elos)}
        self.names = list(self.truth)
        self._rng, self._lively = rng, lively
        self._outcomes: Counter[Outcome] = Counter()

    def play(self, lineup: Sequence[str], sets: int) -> None:
        names, seats = tuple(sorted(lineup)), len(lineup)
        strengths = np.array([10 ** (self.truth[name] / 400) for name in names])
        chances = 1 / seats + (strengths / strengths.sum() - 1 / seats) / self._lively
        lively = int(self._rng.binomial(sets, self._lively))
        self._outcomes[names, (1.0,) * seats, seats] += sets - lively
        for wins in self._rng.multinomial(seats, chances, lively).tolist():
            self._outcomes[names, tuple(wins), seats] += 1

    def ratings(self) -> Ratings:
        return fit_ratings(self.names, self._outcomes)

    def misordered_pairs(self) -> int:
        fitted, true = self.ratings().elo, np.array(list(self.truth.values()))
        return int(((fitted[:, None] > fitted) & (true[:, None] < true)).sum())


def ratings() -> None:
    """Coverage of a rating's interval, over 500 leagues of 6 bots and 300 sets"""
    rng = np.random.default_rng(3)
    for kind, (seats, lively) in KINDS.items():
        covered = []
        for _ in range(500):
            league = League(rng, 6, 40 * lively, lively)
            for lineup in itertools.combinations(league.names, seats):
                league.play(lineup, 20)
            fitted = league.ratings()
            for name, elo in league.truth.items():
                covered.append(fitted.interval(name)[0] <= elo <= fitted.interval(name)[1])
        print(f"  {kind}: {np.mean(covered):.1%}")


def ranks() -> None:
    """How often a bot's range of ranks holds its true rank, in round robins of 20."""
    for spread, by_points in itertools.product((0.01, 30, 150), (False, True)):
        covered, widths = rank_coverage(20, spread, by_points, 200, np.random.default_rng(1))
        measure = "points" if by_points else "ratings"
        print(f"  by {measure}, spread {spread:g} Elo: {covered:.1%}, {widths:.1f} ranks wide")


def rank_coverage(
    bots: int, spread: float, by_points: bool, trials: int, rng: np.random.Generator
) -> tuple[float, float]:
    """Play a round robin of 25 sets a pair. A winner's points are as skewed as real ones."""
    names, covered, widths = [f"{n:02}" for n in range(bots)], [], []
    pairs = np.repeat(list(itertools.combinations(range(bots), 2)), 25, axis=0)
    for _ in range(trials):
        elo = np.sort(rng.normal(0, spread, bots))[::-1]
        chances = 1 / (1 + 10 ** ((elo[pairs[:, 1]] - elo[pairs[:, 0]]) / 400))
        wins = rng.random((len(pairs), 2)) < chances[:, None]
        if by_points:
            hands = rng.exponential(40, wins.shape).astype(int)
            seats = [
                (number, names[bot], int(points) * (won != side))
                for number, pair in enumerate(pairs)
                for won, points in zip(wins[number].tolist(), hands[number], strict=True)
                for side, bot in enumerate(pair)
            ]
            estimates = mean_points(names, seats)
        else:
            sets = zip(pairs, wins.sum(axis=1).tolist(), strict=True)
            outcomes = Counter(((names[a], names[b]), (w, 2.0 - w), 2) for (a, b), w in sets)
            estimates = fit_ratings(names, outcomes)  # type: ignore[arg-type]
        for rank, (best, worst) in enumerate(rank_ranges(estimates, names), 1):
            covered.append(best <= rank <= worst)
            widths.append(worst - best + 1)
    return float(np.mean(covered)), float(np.mean(widths))


def misordered_by_ladder(league: League, matches: int, tables: int) -> int:
    """Simulate a ladder that, like a real one, pairs while `tables` matches are still open."""
    chooser, unplayed = Pairing(2), set(league.names)
    block = min(tables, largest_block(matches, 2, len(league.names)))
    open_lineups: list[list[str]] = []
    for _ in range(matches // block):
        chooser.learn(league.ratings())
        for lineup in open_lineups:
            chooser.expect(lineup, block)
        open_lineups.append(chooser.choose(league.names, unplayed, league.names))
        unplayed -= set(open_lineups[-1])
        if len(open_lineups) * block > tables:
            league.play(open_lineups.pop(0), block // 2)
    for lineup in open_lineups:
        league.play(lineup, block // 2)
    return league.misordered_pairs()


def pairing() -> None:
    """Matches that the ladder needs to order 20 bots as well as a round robin of 76,000 does"""
    shares, seeds = (0.25, 0.5, 0.75, 1.0), range(60)
    for spread in (50, 150):
        robin = 0.0
        for seed in seeds:
            league = League(np.random.default_rng(seed), 20, spread)
            for pair in itertools.combinations(league.names, 2):
                league.play(pair, 200)
            robin += league.misordered_pairs() / len(seeds)
        for tables in (512, 4096):
            wrong = [
                np.mean(
                    [
                        misordered_by_ladder(
                            League(np.random.default_rng(seed), 20, spread),
                            int(76_000 * share),
                            tables,
                        )
                        for seed in seeds
                    ]
                )
                for share in shares
            ]
            needed = np.interp(-robin, -np.minimum.accumulate(wrong), shares, right=np.inf)
            print(
                f"  ratings spread by {spread} Elo, {tables} tables: {needed:.2f} times as many "
                f"({robin:.1f} of 190 pairs misordered; the ladder has {np.round(wrong, 1)})"
            )


if __name__ == "__main__":
    run_parts(sequential, verdict_intervals, win_rates, ratings, ranks, pairing)
