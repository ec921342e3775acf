"""The environments' speed, and `master`'s strength: python benchmarks/learning.py [PART...]"""

from __future__ import annotations

import random
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import peers
from harness import arena, run_parts, spread
from numpy.typing import NDArray
from speed import TURNS, ratios

from arena import open_run, review
from sample_bots.master import Master
from uno_sdk import Rules, View, learning, play

SEED = ("--seed", "never used in training", "--json")


def _vector(tables: int, **settings: Any) -> float:
    envs, rng, spent = learning.vector_env(tables, **settings), np.random.default_rng(0), 0.0
    seen, steps = envs.reset(seed=0)[0], 300_000 // tables
    for _ in range(steps):
        actions = (seen["action_mask"] * rng.random(seen["action_mask"].shape)).argmax(axis=1)
        started = time.perf_counter()
        seen = envs.step(actions)[0]
        spent += time.perf_counter() - started
    return steps * tables / spent


def _vector_with_an_agent(tables: int) -> float:
    """Time an agent that takes its first legal action, including the agent's own time."""
    envs = learning.vector_env(tables)
    seen, steps = envs.reset(seed=0)[0], 300_000 // tables
    started = time.perf_counter()
    for _ in range(steps):
        seen = envs.step(seen["action_mask"].argmax(axis=1))[0]
    return steps * tables / (time.perf_counter() - started)


def _single() -> float:
    env, spent = learning.gym_env(), 0.0
    seen = env.reset(seed=0)[0]
    for _ in range(20_000):
        action = random.choice(np.flatnonzero(seen["action_mask"]).tolist())
        started = time.perf_counter()
        seen, _, over, _, _ = env.step(action)
        seen = env.reset()[0] if over else seen
        spent += time.perf_counter() - started
    return 20_000 / spent


def _zoo_steps(**settings: Any) -> list[tuple[int, float]]:
    """Return each step's place in its round, and its seconds."""
    env, steps, place = learning.env(**settings), [], 0
    env.reset(seed=0)
    seen = env.last()[0]
    for _ in range(30_000):
        action = random.choice(np.flatnonzero(seen["action_mask"]).tolist())
        started = time.perf_counter()
        env.step(action)
        seen, _, over, _, _ = env.last()
        if over:
            env.reset()
            seen = env.last()[0]
        steps.append((place := 0 if over else place + 1, time.perf_counter() - started))
    return steps


def _zoo(**settings: Any) -> float:
    return 1 / float(np.mean([seconds for _, seconds in _zoo_steps(**settings)]))


def environments() -> None:
    """Steps a second with random legal actions, whose choosing is not timed, against RLCard's"""
    jobs: dict[str, Callable[[], float]] = {
        "RLCard": peers.rlcard_steps_per_second,
        "vector_env(1024)": lambda: _vector(1024),
        "vector_env(256)": lambda: _vector(256),
        "vector_env(256), first legal action, timed": lambda: _vector_with_an_agent(256),
        "vector_env(1024, eager=True)": lambda: _vector(1024, eager=True),
        "vector_env(1024, layout='history')": lambda: _vector(1024, layout="history"),
        "gym_env()": _single,
        "env()": _zoo,
        "env(eager=True)": lambda: _zoo(eager=True),
    }
    turns = [{name: job() for name, job in jobs.items()} for _ in range(TURNS)]
    for name in jobs:
        rates = [turn[name] for turn in turns]
        print(f"  {name}: {spread(rates, 0)}, {ratios(rates, [t['RLCard'] for t in turns])}")
    for layout in ("basic", "history"):
        steps = _zoo_steps(layout=layout)
        early, late = (
            [s for at, s in steps if low <= at < high] for low, high in ((1, 50), (500, 9999))
        )
        growth = np.median(late) / np.median(early)
        print(f"  {layout}: a step after the 500th costs {growth:.2f} of an early one")


def _report(label: str, *arguments: object) -> None:
    result = arena(*arguments, *SEED).json
    own = result["bots"][0]
    low, high = own["interval"]
    faults = sum(own["faults"].values())
    print(
        f"  {label}: {own['win_rate']:.1%} ({low:.1%} to {high:.1%}) of {result['matches']:,}, "
        f"{faults} faults {result.get('verdict', '')}"
    )


def strength() -> None:
    """`master` under the official rules"""
    single = ("--single-round", "--matches")
    _report("expert, single rounds", "host", "master", "expert", *single, 20_000)
    _report("expert, matches to 500", "host", "master", "expert", "--matches", 2000)
    _report("three experts", "host", "master", *["expert"] * 3, *single, 20_000)
    _report("search", "compare", "master", "search", "--single-round")
    _report("random", "host", "master", "random", *single, 10_000)


def presets() -> None:
    """`master` against `expert`s under the other presets, and at larger tables"""
    for rules, seats in (("strict", 2), ("party", 4), ("lowest-wins", 3), ("official", 10)):
        bots, length = ["expert"] * (seats - 1), ("--single-round", "--matches", 3000)
        _report(f"{rules}, {seats} seats", "host", "master", *bots, "--rules", rules, *length)


_VARIANT = """
from sample_bots.master import Master
class Variant(Master):
    def pick(self, view, scores):
        by_action = dict(zip(view.legal_actions, scores))
{}
        return max(by_action, key=by_action.get)
"""
VARIANTS = {
    "never bluffing": """
        if any(card.color == view.color for card in view.hand):
            by_action = {a: score for a, score in by_action.items() if a.card != "W4"}""",
    "never challenging": """
        by_action.pop("challenge", None)""",
    "always challenging": """
        if "challenge" in by_action:
            return "challenge" """,
    "with search among its close choices": """
        close = sorted(by_action, key=by_action.get, reverse=True)[:3]
        close = [a for a in close if by_action[a] > max(scores) - 3]
        if len(close) > 1 and view.phase == "turn":
            by_action = dict.fromkeys(close, 0) | {close[0]: 5}
            for guess in (view.sample_round() for _ in range(120)):
                for action in close:
                    (future := guess.copy()).apply(action)
                    by_action[action] += future.play_out(policy="heuristic") == view.seat""",
}


def further() -> None:
    """`master`'s bluffs and challenges, and variants of it against itself"""
    single = ("--single-round", "--matches", 10_000)
    run = arena("host", "master", "expert", *single, *SEED).json["run"]
    own = arena("stats", run, "--bot", "master", "--json").json["bots"][0]
    counts = ("wild_fours", "bluffs", "bluffs_caught", "challenges", "challenges_won")
    print("  against expert:", {key: own[key] for key in counts})
    for label, change in VARIANTS.items():
        Path("variant.py").write_text(_VARIANT.format(change))
        _report(label, "host", "variant.py", "master", *single)


def thinking() -> None:
    """`master`'s microseconds for a decision, in the arena and one at a time in this process"""
    for tables in ((), ("--tables", 1)):
        run = arena("host", "master", "greedy", "--single-round", "--matches", 1000, *tables, *SEED)
        clock = arena("stats", run.json["run"], "--bot", "master", "--json").json["bots"][0][
            "thinking"
        ]
        median, slow = clock["median"] * 1e6, clock["p99"] * 1e6
        print(f"  {tables or 'batched'}: median {median:.0f}, 99th percentile {slow:.0f}")
    spent: list[float] = []

    class Timed(Master):
        def choose(self, view: View) -> Any:
            started = time.perf_counter()
            action = super().choose(view)
            spent.append(time.perf_counter() - started)
            return action

    play([Timed, Timed], 200, rules=Rules.preset("official", target=0), seed=1)
    print(f"  uno_sdk.play: mean {np.mean(spent) * 1e6:.0f}")


def _won_by_masters(view: View, answer: str, samples: int) -> NDArray[np.bool_]:
    """Return whether the seat wins each of the same sampled rounds, with `master` in every seat."""
    rounds = [view.sample_round(seed) for seed in range(samples)]
    for each in rounds:
        each.apply(answer.split()[0], "no UNO" not in answer)
    while playing := [(each, each.view(each.seat)) for each in rounds if each.seat is not None]:
        for _, seen in playing:
            seen.bot = Master()
        for (each, _), action in zip(
            playing, Master.choose_many([p[1] for p in playing]), strict=True
        ):
            each.apply(action)
    return np.array([each.winner == view.seat for each in rounds])


def reference() -> None:
    """The worst decision that each match's review gives, judged again with `master` playing on"""
    for bot in ("greedy", "expert"):
        run = arena("host", bot, "master", "--single-round", "--matches", 100, *SEED).json["run"]
        views = {(d.match, d.number): d.view for d in open_run(run).decisions(bot=bot)}
        gains = []
        for mistake in (
            m for n in range(1, 101) for m in review(run, n, bot=bot).bots[0].worst[:1]
        ):
            view = views[mistake.match, mistake.decision]
            own, better = (_won_by_masters(view, a, 100) for a in (mistake.chose, mistake.better))
            gains.append([100 * mistake.cost, 100 * (better.mean() - own.mean())])
        (stated, found), errors = np.mean(gains, 0), 1.96 * np.std(gains, 0) / len(gains) ** 0.5
        print(
            f"  {bot}, {len(gains)} decisions: review says {stated:+.1f} points, "
            f"and master gains {found:+.1f} ± {errors[1]:.1f}"
        )


if __name__ == "__main__":
    run_parts(environments, thinking, strength, presets, further, reference)
