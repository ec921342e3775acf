"""This version against the last release, side by side: python benchmarks/release.py [PART...]

The release is built from git, once, in build/. Both play that release's `expert` and `greedy`, as
files, so that a quicker sample bot does not count. TURNS sets the number of turns.
"""

from __future__ import annotations

import os
import subprocess
import sys
from pathlib import Path

from harness import Measured, arena, run_parts, spread

RELEASE = "f845461"
ROOT = Path(__file__).resolve().parent.parent
HOME = Path(os.environ.get("RELEASE_VENV") or ROOT / "build" / f"release-{RELEASE}")
TURNS = int(os.environ.get("TURNS", 3))


def released_python() -> str:
    if not (HOME / "bin" / "arena").exists():
        subprocess.run([sys.executable, "-m", "venv", HOME], check=True)
        source = f"git+{ROOT.as_uri()}@{RELEASE}"
        subprocess.run([HOME / "bin" / "pip", "install", "--quiet", source], check=True)
    return str(HOME / "bin" / "python")


def released_bot(name: str, target: str) -> str:
    def source(module: str) -> str:
        command = ["git", "-C", str(ROOT), "show", f"{RELEASE}:sample_bots/{module}.py"]
        return subprocess.check_output(command, text=True)

    Path("notes.py").write_text(source("_watcher"))
    Path(target).parent.mkdir(exist_ok=True)
    Path(target).write_text(source(name).replace("sample_bots._watcher", "notes"))
    return target


def side_by_side(*arguments: object) -> None:
    """Compare the rounds that count per second of the whole command, including start-up."""

    def rate(run: Measured) -> float:
        return float(run.json["rounds"] / run.seconds)

    then, now = [], []
    for turn in range(TURNS):
        command = (*arguments, "--seed", turn, "--json")
        then.append(rate(arena(*command, python=released_python())))
        now.append(rate(arena(*command)))
    ratios = [ours / theirs for ours, theirs in zip(now, then, strict=True)]
    print(f"  {spread(now, 0)} rounds/s against {spread(then, 0)}: {spread(ratios, 2)} times")


def expert() -> None:
    """host expert expert --single-round, 6,000 matches"""
    bot = released_bot("expert", "mine.py")
    side_by_side("host", bot, bot, "--single-round", "--matches", 6000)


def versions() -> None:
    """compare of two versions of expert, in matches to 500, until its verdict"""
    bot = released_bot("expert", "mine.py")
    side_by_side("compare", bot, f"hasty={bot}", "--param", "hasty.wild=9", "--elo1", 30)


def latency() -> None:
    """host random random --single-round --tables 1, 400 matches"""
    side_by_side("host", "random", "random", "--single-round", "--tables", 1, "--matches", 400)


def classroom() -> None:
    """tournament --sandbox --single-round, of 30 copies of greedy"""
    for number in range(30):
        released_bot("greedy", f"entries/g{number}.py")
    side_by_side("tournament", "--entries", "entries", "--sandbox", "--single-round")


def quickest() -> None:
    """host random random --single-round, 20,000 matches"""
    side_by_side("host", "random", "random", "--single-round", "--matches", 20_000)


if __name__ == "__main__":
    run_parts(expert, versions, latency, classroom, quickest)
