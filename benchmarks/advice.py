"""Does the arena's advice hold? python benchmarks/advice.py [PART...]"""

from __future__ import annotations

import sys
from pathlib import Path

from harness import arena, run_parts

from sample_bots.expert import TWO_PLAYERS

sys.path.append(str(Path(__file__).resolve().parent.parent / "tests"))

BAD_START = {
    "wild": 9,
    "wild_four": 9,
    "colored": 1,
    "action": -6,
    "bridge": 4,
    "others_per_wild": 1,
}


def review() -> None:
    """The first habit that review names for each bot, in 1,500 single rounds against greedy"""
    from flaws import AS_THE_REFERENCE, FLAWS  # type: ignore[import-not-found]

    arena("new", "starter")
    sources = {name: source for name, (source, _) in FLAWS.items()} | {"same": AS_THE_REFERENCE}
    for name, source in sources.items():
        Path(f"{name}.py").write_text(source)
    for bot in ("starter.py", *(f"{name}.py" for name in sources), "expert"):
        flags = ("--single-round", "--matches", 1500, "--seed", "review", "--json")
        played = arena("host", bot, "greedy", *flags).json
        found = arena("review", played["run"], "--json")
        habits = found.json["bots"][0]["habits"]
        first = habits[0]["text"] if habits else "Nothing clear."
        print(f"  {bot}, in {found.seconds:.1f} s: {first}")


def tune() -> None:
    """Six of expert's weights, set badly, and tuned against greedy at the default length"""
    game = ("--single-round", "--json")

    def win_rate(params: dict[str, int]) -> str:
        flags = [f"--param=expert.{key}={value}" for key, value in params.items()]
        bot = arena(
            "host", "expert", "greedy", *flags, *game, "--matches", 6000, "--seed", "check"
        ).json["bots"][0]
        return "{:.1%} ({:.1%} to {:.1%})".format(bot["win_rate"], *bot["interval"])

    print(f"  as shipped: {win_rate({})}; badly set: {win_rate(BAD_START)}")
    flags = [f"--range={key}=-10.0:10.0" for key in BAD_START]
    flags += [f"--param=expert.{key}={value}" for key, value in BAD_START.items()]
    for seed in range(3):
        run = arena("tune", "expert", *flags, "--against", "greedy", *game, "--seed", seed)
        found = run.json
        rate = win_rate(found["params"])
        rounds = found["rounds"] + found["proof"]["rounds"]
        print(f"  {found['verdict']}, in {rounds:,} rounds and {run.seconds:.0f} s: {rate}")


def tune_matches() -> None:
    """Eight of expert's weights, tuned from its defaults for matches to 500 against itself"""
    ranges = {"points": "0:12", "colored": "2:10", "bridge": "-5:1", "action": "-4:3"}
    ranges |= {"wild": "-4:4", "wild_four": "-4:4", "others_per_wild": "-2:0", "zero": "-2:3"}
    flags = [f"--range={key}={ends.replace(':', '.0:')}.0" for key, ends in ranges.items()]
    flags += [f"--param=expert.{key}={TWO_PLAYERS[key]}" for key in ranges]
    run = arena("tune", "expert", *flags, "--matches", 4000, "--seed", 1, "--json")
    proof = run.json["proof"]
    print(f"  {run.json['verdict']}, in {run.seconds:.0f} s: {run.json['params']}")
    print(f"  on fresh deals: {proof['bots'][0]['win_rate']:.1%} of {proof['matches']:,} matches")


if __name__ == "__main__":
    run_parts(review, tune, tune_matches)
