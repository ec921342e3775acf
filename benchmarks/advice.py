"""Does the arena's advice hold? python benchmarks/advice.py [PART...]"""

from __future__ import annotations

import os
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from harness import arena, run_parts

from sample_bots.expert import TWO_PLAYERS

sys.path.append(str(Path(__file__).resolve().parent.parent / "tests"))

SEED = ("--seed", "review", "--json")
BAD_START = {
    "wild": 9,
    "wild_four": 9,
    "colored": 1,
    "action": -6,
    "bridge": 4,
    "others_per_wild": 1,
}


CALIBRATION = [
    "starter.py greedy",
    "greedy expert",
    "expert greedy",
    "master greedy",
    "bluffer.py master",
    "trusting.py bluffer.py",
    "accepting.py greedy",
    "suspicious.py greedy",
    "red.py greedy",
    "forgetful.py expert",
    "forgetful.py starter.py",
    "greedy random --rules party",
    "starter.py greedy greedy greedy",
    "greedy expert --rules strict",
    "starter.py greedy --rule target=500",
    "spendthrift.py expert",
    "keeper.py greedy",
    "gentle.py greedy",
    "random greedy",
    "heuristic.py master",
    "master expert expert",
    "greedy expert random --rules lowest-wins --rule target=200",
    "expert greedy greedy greedy --rules party",
    "greedy random random random random random",
]
"""The bot to review, then its opponents and rules. A match is one round unless it has a target."""
ROUNDS, ROUNDS_PROVED = 1500, 1000


def _write_bots() -> None:
    import flaws  # type: ignore[import-not-found]

    arena("new", "starter")
    sources = {name: source for name, (source, _) in flaws.FLAWS.items()}
    sources |= {"heuristic": flaws.AS_THE_REFERENCE, "accepting": flaws.MASTER_THAT_ACCEPTS}
    sources |= {"suspicious": flaws.SUSPICIOUS, "trusting": flaws.TRUSTING}
    for name, source in sources.items():
        Path(f"{name}.py").write_text(source)


def _agrees(forecast: dict[str, Any]) -> bool:
    """Return whether a gain is within a factor of two of its forecast, or their intervals meet."""
    (low, high), measured = forecast["interval"], forecast["measured"]
    overlap = measured["interval"][0] <= high and low <= measured["interval"][1]
    return bool(overlap or forecast["cost"] / 2 <= measured["gain"] <= forecast["cost"] * 2)


def _proved(case: str) -> Any:
    """Play one case, and return its bot's proved review. With no clock, load changes nothing."""
    words, run = case.split(), f"run{CALIBRATION.index(case)}"
    rounds_each = int(case.partition("target=")[2] or 30) // 30
    game = ["--move-time", "off", *([] if "target=" in case else ["--single-round"])]
    patience = ("--start-time", "10m")
    arena("host", *words, *game, *patience, "--matches", ROUNDS // rounds_each, "--out", run, *SEED)
    proving = ("--prove", "--matches", ROUNDS_PROVED // rounds_each, "--json")
    return arena("review", run, "--bot", Path(words[0]).stem, *proving).json["bots"][0]


def calibration() -> None:
    """Every habit, tip and question that review states, against what --prove measures"""
    _write_bots()
    stated: dict[str, list[dict[str, Any]]] = {"habit": [], "tip": [], "question": []}
    proved = ThreadPoolExecutor(4).map(_proved, CALIBRATION)
    for case, found in zip(CALIBRATION, proved, strict=True):
        print(f"  {case}")
        rows = [("question", question) for question in found["questions"]]
        for habit in found["habits"]:
            rows += [("habit", habit), *([("tip", habit["tip"])] if habit["tip"] else [])]
        for kind, row in rows:
            stated[kind].append(row)
            low, high = row["measured"]["interval"]
            flag = "WRONG SIGN" if high < 0 < row["cost"] else "" if _agrees(row) else "apart"
            print(
                f"    {kind:8} {row['cost']:+6.1%} ± {row['interval'][1] - row['cost']:.1%}, "
                f"measured {row['measured']['gain']:+6.1%} ({low:+.1%} to {high:+.1%}) {flag:10} "
                + re.split("[:?]", row["text"])[0]
            )
    for kind, found in stated.items():
        wrong = sum(row["measured"]["interval"][1] < 0 < row["cost"] for row in found)
        gains = sum(row["measured"]["interval"][0] > 0 for row in found)
        near = sum(row["cost"] / 2 <= row["measured"]["gain"] <= row["cost"] * 2 for row in found)
        print(
            f"  {len(found)} {kind}s: {gains} clearly gain, {wrong} clearly have the wrong sign, "
            f"{near} are within a factor of two, {sum(map(_agrees, found))} that or the intervals"
        )
        forecast, gain = sum(r["cost"] for r in found), sum(r["measured"]["gain"] for r in found)
        print(f"    forecast {forecast:.1%} in all, measured {gain:.1%}")


FOLLOWING = """
from sample_bots.{0} import {1}

class Following({1}):
    def choose(self, view):
        own = super().choose(view)
        numbers = [a for a in view.legal_actions if a.card and a.card.is_number]
        seen = [card.color for card in view.hand + view.discards]
        if own not in numbers:
            return own
        return max([own, *numbers], key=lambda action: {2})
"""
TIPS = {
    ("greedy", "expert"): "seen.count(action.card.color)",
    ("expert", "greedy"): "view.drew_on[view.next_seat].count(action.card.color)",
}
"""For a bot and its opponent, review's tip about the wrong number, written from its words."""


def tips() -> None:
    """A bot that follows only the tip for its commonest habit, against the same bot without it"""
    for (bot, opponent), merit in TIPS.items():
        Path("following.py").write_text(FOLLOWING.format(bot, bot.title(), merit))
        flags = ("--against", opponent, "--single-round", "--elo1", 5, *SEED)
        found = arena("compare", "following.py", bot, *flags).json
        gain, (low, high) = (
            found["overall"]["new"] - found["overall"]["old"],
            found["overall"]["interval"],
        )
        print(
            f"  {bot} against {opponent}, by {merit}: {found['verdict']}, "
            f"{gain:+.1%} ({low:+.1%} to {high:+.1%}) in {found['rounds']:,} rounds"
        )


def cost() -> None:
    """The arena's processor time for a review of 1,500 rounds, and for a proof of default length"""
    run = arena("host", "greedy", "expert", "--single-round", "--matches", ROUNDS, *SEED).json[
        "run"
    ]
    for flags in ([], ["--bot", "greedy"], ["--bot", "greedy", "--prove"]):
        before = sum(os.times()[2:4])
        printed = arena("review", run, *flags).stdout
        rounds = re.findall(r"Measured in .*? rounds", printed)
        print(f"  review {' '.join(flags)}: {sum(os.times()[2:4]) - before:.1f} s", *rounds)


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
    run_parts(calibration, tips, cost, tune, tune_matches)
