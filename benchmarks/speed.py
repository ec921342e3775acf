"""Speed, as ratios to peers measured in the same run: python benchmarks/speed.py [PART...]

Each figure is the median of several turns, with its least and greatest. We and the peer take
turns, so that both meet the same machine.
"""

from __future__ import annotations

import importlib.util
import itertools
import statistics
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import peers
from harness import arena, burning, run_parts, spread, write_bot

from arena.launch.process import LAUNCHER_VARIABLE
from sample_bots.expert import Expert
from sample_bots.random import RandomBot
from uno_engine import Acted, Round, Rules
from uno_sdk import play

TURNS = 5
ROUNDS = 20_000
RANDOM_PAIR = ("host", "random", "random", "--single-round", "--json")
# It draws for no reason just often enough to cost it two points. Its other choices part from those
# of `random` too, so duplicate deals cancel no more luck than between two unrelated bots.
CARELESS = """
from sample_bots.random import RandomBot

class Careless(RandomBot):
    def choose(self, view):
        return view.legal_actions[-1] if view.rng.random() < 0.016 else super().choose(view)
"""


def rate(job: Callable[[], object], seconds: float = 2.0) -> float:
    """Return how many times a second the job can be called."""
    started = time.perf_counter()
    calls = 0
    while (elapsed := time.perf_counter() - started) < seconds:
        for _ in range(20):
            job()
        calls += 20
    return calls / elapsed


def ratios(ours: list[float], theirs: list[float]) -> str:
    return spread([one / other for one, other in zip(ours, theirs, strict=True)]) + " times"


def host() -> None:
    """20,000 single-round matches, start-up, clocks and logs included, against RLCard's env.run"""
    ours, default, training, memory = [], [], [], []
    after = [rate(peers.rlcard_env(flag)) for flag in (False, True)]
    for _ in range(TURNS):
        run = arena(*RANDOM_PAIR, "--matches", ROUNDS)
        before, after = after, [rate(peers.rlcard_env(flag)) for flag in (False, True)]
        ours.append(ROUNDS / run.seconds)
        memory.append(run.own_mb)
        default.append((before[0] + after[0]) / 2)
        training.append((before[1] + after[1]) / 2)
    print(f"  arena host: {spread(ours, 0)} rounds/s, with {max(memory):.0f} MB in the referee")
    print(f"  env.run(): {spread(default, 0)} rounds/s; we are {ratios(ours, default)}")
    print(f"  env.run(is_training=True): {spread(training, 0)}; we are {ratios(ours, training)}")


def in_process() -> None:
    """`arena host`, with start-up, clocks and logs, against `uno_sdk.play` on the same matches"""
    for name, bot, matches in (("expert", Expert, 4000), ("random", RandomBot, 10_000)):
        hosted, local = [], []
        for seed in range(3):
            run = arena("host", name, name, "--single-round", "--matches", matches, "--seed", seed)
            hosted.append(matches / run.seconds)
            started = time.perf_counter()
            play([bot, bot], matches, rules=Rules({"target": 0}), seed=seed)
            local.append(matches / (time.perf_counter() - started))
        print(f"  {name}: {spread(hosted, 0)} against {spread(local, 0)}: {ratios(hosted, local)}")


def launchers() -> None:
    """The portable launcher against Linux's quick one, with start-up included"""
    for name, matches in (("expert", 4000), ("random", 10_000), ("greedy", 1)):
        seconds: dict[str, list[float]] = {"quick": [], "portable": []}
        for seed, launcher in itertools.product(range(TURNS), seconds):
            game = ("host", name, name, "--single-round", "--matches", matches, "--seed", seed)
            seconds[launcher].append(
                arena(*game, prefix=["env", f"{LAUNCHER_VARIABLE}={launcher}"]).seconds
            )
        quick, portable = seconds.values()
        print(f"  {matches:,} of {name}: {spread(portable, 2)} s against {spread(quick, 2)} s")
        print(f"    so the portable one's rate is {ratios(quick, portable)} the quick one's")


def engine() -> None:
    """The engine alone, against RLCard's bare UnoGame and OpenSpiel's C++ crazy_eights"""
    rules, seeds = Rules.preset("official"), itertools.count()
    view = Round.deal(rules, seed=1).view(0)
    jobs: dict[str, Callable[[], object]] = {
        "random": lambda: Round.deal(rules, 2, next(seeds)).play_out(next(seeds)),
        "heuristic": lambda: Round.deal(rules, 2, next(seeds)).play_out(policy="heuristic"),
        "sample": view.sample_round,
        "rlcard": peers.rlcard_game(),
    }
    rates: dict[str, list[float]] = {name: [] for name in jobs}
    spiel = []
    for _ in range(TURNS):
        for name, job in jobs.items():
            rates[name].append(rate(job, 1.0))
        spiel.append(peers.open_spiel_decisions_per_second())
    decisions = [rounds * _decisions_per_round(rules) for rounds in rates["random"]]
    print(f"  deal and random play_out: {spread(rates['random'], 0)} rounds/s")
    lead = ratios(rates["random"], rates["rlcard"])
    print(f"  UnoGame: {spread(rates['rlcard'], 0)}; we are {lead}")
    print(f"  deal and heuristic play_out: {spread(rates['heuristic'], 0)} rounds/s")
    print(f"  sample_round: {spread(rates['sample'], 0)} a second")
    print(f"  our decisions: {spread(decisions, 0)} a second")
    print(f"  crazy_eights: {spread(spiel, 0)}; we are {ratios(decisions, spiel)}")


def _decisions_per_round(rules: Rules) -> float:
    from sample_bots.random import RandomBot
    from uno_sdk import play

    played = play(
        [RandomBot, RandomBot], 500, rules=rules.replace(target=0), duplicate=False, seed=1
    )
    return statistics.mean(sum(isinstance(e, Acted) for e in m.rounds[0]) for m in played.matches)


def latency() -> None:
    """--tables 1, a round trip for each decision, against kaggle-environments' agents over HTTP"""
    if not importlib.util.find_spec("kaggle_environments"):
        print("  Skipped: pip install kaggle-environments to run it.")
        return
    ours, theirs = [], []
    for _ in range(TURNS):
        run = arena(*RANDOM_PAIR, "--matches", 200, "--tables", 1)
        asked = sum(
            bot["decisions"] for bot in arena("stats", run.json["run"], "--json").json["bots"]
        )
        ours.append(asked / run.seconds)
        theirs.append(peers.kaggle_decisions_per_second())
    print(f"  arena host: {spread(ours, 0)} decisions/s")
    print(f"  kaggle: {spread(theirs, 0)}; we are {ratios(ours, theirs)}")


def stdio() -> None:
    """The C++ starter against itself, in decisions a second with start-up included."""
    arena("new", "starter", "--language", "cpp")
    for flags in ((), ("--sandbox",)):
        arena("host", "starter", "random", "--matches", 1, "--single-round", *flags)  # The build.
        rates = []
        for _ in range(3):
            run = arena(
                "host", "starter", "starter", "--matches", 6000, "--single-round", "--json", *flags
            )
            bots = arena("stats", run.json["run"], "--json").json["bots"]
            rates.append(sum(bot["decisions"] for bot in bots) / run.seconds)
        print(f"  {' '.join(flags) or 'unconfined'}: {spread(rates, 0)}")


def verdict() -> None:
    """How long `arena compare` takes to settle a two-point edge (52% of single rounds)"""
    Path("careless.py").write_text(CARELESS)
    game = ("random", "careless.py", "--single-round", "--json")
    edge = arena("host", *game, "--matches", 100_000, "--seed", "edge").json["bots"][0]["wins"]
    print(f"  over 100,000 matches NEW wins {edge / 100_000:.1%}")
    runs = [arena("compare", *game, "--seed", seed) for seed in range(15)]
    matches = [run.json["matches"] for run in runs]
    print(f"  {spread([run.seconds for run in runs])} s and {spread(matches, 0)} matches")
    print(f"  verdicts: {dict(Counter(run.json['verdict'] for run in runs))}")


def startup() -> None:
    """Seconds from the shell's prompt to the next"""
    commands: dict[str, list[object]] = {
        "--help": ["--help"],
        "a one-match host": ["host", "random", "greedy", "--matches", 1],
        "a plan of ten million, cut short": [*RANDOM_PAIR, "--matches", 10**7, "--duration", "1ms"],
    }
    for label, arguments in commands.items():
        print(f"  {label}: {spread([arena(*arguments).seconds for _ in range(7)], 2)}")


def cores() -> None:
    """Bots that take 5 ms of processor time for each decision, on one core and on two"""
    bots = ("host", write_bot("a.py", burning(0.005)), "a.py", "--single-round", "--matches", 200)
    gains: dict[int, list[float]] = {1: [], 2: []}
    for seed in range(3):
        one = arena(*bots, "--seed", seed, prefix=["taskset", "-c", "0"]).seconds
        for jobs, found in gains.items():
            two = arena(*bots, "--seed", seed, "--jobs", jobs, prefix=["taskset", "-c", "0,1"])
            found.append(one / two.seconds)
    for jobs, found in gains.items():
        print(f"  --jobs {jobs} on two cores: {spread(found, 2)} times one core's rate")


if __name__ == "__main__":
    run_parts(host, in_process, launchers, engine, latency, stdio, verdict, startup, cores)
