"""What `compare --cancel-luck` gains, and whether it holds: python benchmarks/luck.py [PART...]

Each part plays one long run with luck worked out, and then tests its sets many times over. SCALE
multiplies the lengths of the runs.
"""

from __future__ import annotations

import itertools
import os
import random
import statistics
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from harness import arena, run_parts

from arena.stats.elo import win_rate
from arena.stats.score_range import LESS_LUCK, SHARES, ScoreRange, less_luck
from arena.stats.sequential import SequentialTest
from arena.store.reader import records
from arena.store.run import open_run

SCALE = float(os.environ.get("SCALE", 1))
NO_VERDICT = ("--elo0", 0, "--elo1", 0.001)
# Two copies of this bot differ only in their random numbers, so they are equal by symmetry.
WAYWARD = """
import random
from sample_bots.greedy import Greedy

class Wayward(Greedy):
    def setup(self, salt="", whim=0.15):
        self.salt, self.whim = salt, whim

    def choose(self, view):
        own = random.Random(f"{self.salt}{view.rng.random()}")
        plays = [action for action in view.legal_actions if action.card]
        return own.choice(plays) if plays and own.random() < self.whim else super().choose(view)
"""


def scores(new: str, old: str, matches: int, *flags: object) -> tuple[list[float], list[float]]:
    """Return nEW's score in each set, as played and less its luck."""
    length = ("--matches", int(matches * SCALE) // 12 * 12)
    run = arena("compare", new, old, "--cancel-luck", *NO_VERDICT, *length, *flags, "--json").json
    name, plain, cancelled = run["bots"][0]["name"], [], []
    for played in records(open_run(Path(run["run"])), print).sets():
        share = statistics.mean(match.share(match.bots.index(name)) for match in played)
        luck = statistics.mean(match.luck or 0.0 for match in played)
        plain.append(share)
        cancelled.append(less_luck(share, luck, 1 / run["players"]))
    return plain, cancelled


def decide(
    sets: Iterator[float], span: ScoreRange, elo1: float, players: int = 2
) -> SequentialTest:
    test = SequentialTest(players, 0, elo1, span)
    for score in sets:
        test.add(score)
        if test.verdict != "undecided":
            break
    return test


def resampled(pool: list[float], rng: random.Random, mean: float) -> Iterator[float]:
    """Yield sets drawn from the pool, with a few swapped for sweeps to give exactly this mean."""
    own = statistics.mean(pool)
    sweep = float(mean > own)
    while True:
        yield sweep if rng.random() < (mean - own) / (sweep - own) else rng.choice(pool)


def report_gain(label: str, new: str, old: str, matches: int, *flags: object) -> None:
    plain, cancelled = scores(new, old, matches, "--seed", "luck", *flags)
    rng = random.Random(1)
    picks = (rng.choices(range(len(plain)), k=len(plain)) for _ in range(200))
    low, *_, high = statistics.quantiles(
        [_ratio([plain[i] for i in pick], [cancelled[i] for i in pick]) for pick in picks], n=40
    )
    mean = statistics.mean(cancelled)
    needed = [
        2 * statistics.mean(decide(resampled(pool, rng, mean), span, 10).sets for _ in range(400))
        for pool, span in ((plain, SHARES), (cancelled, LESS_LUCK))
    ]
    print(
        f"  {label}, {2 * len(plain):,} matches, won {mean:.1%}: the variance falls "
        f"{_ratio(plain, cancelled):.2f} times ({low:.2f} to {high:.2f}); a verdict takes "
        f"{needed[1]:,.0f} matches for {needed[0]:,.0f}, {needed[0] / needed[1]:.2f} times fewer"
    )


def _ratio(plain: list[float], cancelled: list[float]) -> float:
    return statistics.variance(plain) / statistics.variance(cancelled)


def expert() -> None:
    """expert against greedy"""
    report_gain("single rounds", "expert", "greedy", 12_000, "--single-round")
    report_gain("matches to 500", "expert", "greedy", 2400)


def search() -> None:
    """search against expert"""
    report_gain("single rounds", "search", "expert", 1200, "--single-round")
    report_gain("matches to 500", "search", "expert", 96)


def errors() -> None:
    """Both error rates, and the interval, for real bots of equal strength and for resampled sets"""
    Path("wayward.py").write_text(WAYWARD)
    cases = {
        "2 seats": (2, 0.15, 6000),
        "near-identical": (2, 0.01, 3000),
        "4 seats": (4, 0.15, 3000),
    }
    for label, (players, whim, matches) in cases.items():
        params = ("a.salt=a", "b.salt=b", f"a.whim={whim}", f"b.whim={whim}")
        flags = ("--single-round", "--seed", "equal", "--players", players)
        flags += tuple(word for param in params for word in ("--param", param))  # type: ignore[assignment]
        _, real = scores("a=wayward.py", "b=wayward.py", matches, *flags)
        rng, even, elo1 = random.Random(2), 1 / players, 30
        error = statistics.stdev(real) / len(real) ** 0.5
        print(f"  {label}: the mean score is {statistics.mean(real):.4f} ± {1.96 * error:.4f}")
        sets = iter(real)
        tests = (decide(sets, LESS_LUCK, 2 * elo1, players) for _ in itertools.count())
        verdicts = Counter(t.verdict for t in itertools.takewhile(lambda t: t.sets, tests))
        print(f"    one test after another, on the real sets: {dict(verdicts)}")
        for truth, wrong in ((even, "better"), (win_rate(elo1, players), "not_better")):
            runs = [
                decide(resampled(real, rng, truth), LESS_LUCK, elo1, players) for _ in range(1000)
            ]
            intervals = [test.conclusion()[1] for test in runs]
            covered = sum(low <= truth <= high for low, high in intervals) / len(runs)
            print(
                f"    resampled to {truth:.1%}: {sum(t.verdict == wrong for t in runs) / 1000:.1%} "
                f"{wrong}; {covered:.1%} covered"
            )


def calls() -> None:
    """The calls that a verdict would cost a model, if it made as many decisions as these bots"""
    Path("wayward.py").write_text(WAYWARD)
    params = [f"--param={name}.{value}" for name in "ab" for value in (f"salt={name}", "whim=1")]
    a, b, flags = "a=wayward.py", "b=wayward.py", ("--seed", "calls", *params)
    for label, game in {"a match to 500": (), "a single round": ("--single-round",)}.items():
        run = arena("host", a, b, *flags, *game, "--matches", 200, "--json").json
        played = [
            match for each in records(open_run(Path(run["run"])), print).sets() for match in each
        ]
        asked = (
            sum(us is not None for match in played for us in match.thinking_us) / len(played) / 2
        )
        print(f"  {label} asks each bot for {asked:.1f} decisions")
    plain, cancelled = scores(a, b, 2000, *flags, "--single-round")
    rng = random.Random(3)
    for elo1 in (200, 100, 50, 20):
        without, needed = (
            2
            * statistics.mean(
                decide(resampled(pool, rng, 0.5), span, elo1).sets for _ in range(400)
            )
            for pool, span in ((plain, SHARES), (cancelled, LESS_LUCK))
        )
        print(
            f"  --elo1 {elo1} ({win_rate(elo1, 2):.1%}), equal bots: {needed:,.0f} rounds and "
            f"{needed * asked:,.0f} calls for each, or {without * asked:,.0f} without --cancel-luck"
        )


if __name__ == "__main__":
    run_parts(expert, search, errors, calls)
