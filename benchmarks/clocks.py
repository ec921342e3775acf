"""Are the clocks fair on a busy machine? python benchmarks/clocks.py [PART...]"""

from __future__ import annotations

import contextlib
import json
import os
import re
import shlex
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from harness import arena, burning, run_parts, start, write_bot

TESTS = Path(__file__).resolve().parent.parent / "tests"
sys.path.append(str(TESTS))

GAME = ("--single-round", "--move-time", "100ms", "--json")
SPIN = [sys.executable, "-c", "while True: pass"]


def report(output: str) -> None:
    result = json.loads(output)
    bots = arena("stats", result["run"], "--json").json["bots"]
    decisions = {bot["name"]: bot["decisions"] for bot in bots}
    for bot in result["bots"]:
        faults = {kind: count for kind, count in bot["faults"].items() if count} or "no fault"
        print(f"  {bot['name']}: {faults} in {decisions[bot['name']]:,} decisions")


@contextlib.contextmanager
def loaded(times: int) -> Iterator[None]:
    count = times * (os.cpu_count() or 1)
    loops = [subprocess.Popen(SPIN, start_new_session=True) for _ in range(count)]
    try:
        yield
    finally:
        for loop in loops:
            loop.kill()


def hog() -> None:
    """70% of the move time on every decision, beside an opponent with 8 busy children a process"""
    children = f"import subprocess\nfor _ in range(8): subprocess.Popen({SPIN})"
    bots = (write_bot("steady.py", burning(0.07)), write_bot("hog.py", top=children))
    report(arena("host", *bots, *GAME, "--matches", 16).stdout)


def gil() -> None:
    """70% of the move time on every decision, in a C call that holds the GIL"""
    bot = write_bot("steady.py", "ctypes.PyDLL(None).usleep(70_000)", "import ctypes")
    report(arena("host", bot, bot, *GAME, "--matches", 12).stdout)


def load() -> None:
    """20,000 rounds between instant bots, while busy loops load every core four times over"""
    with loaded(4):
        report(arena("host", "random", "greedy", *GAME, "--matches", 20_000).stdout)


def crowd() -> None:
    """A sandboxed four-seat ladder of 40 instant bots, with every core loaded twelve times over"""
    bots = [write_bot(f"b{number}.py", top=f"# {number}") for number in range(40)]
    arena("ladder", "add", *bots, "--single-round", "--players", 4)
    with loaded(12):
        flags = ("--sandbox", "--processes", 48, "--matches", 12_000, "--json")
        result = arena("ladder", "run", *flags).json
    faults = sum(count for bot in result["bots"] for count in bot["faults"].values())
    retired = sum(bot["retired"] for bot in result["bots"])
    print(f"  {faults} faults and {retired} retirements in {result['matches']:,} matches")


def contest() -> None:
    """The four starters, search and master under a contest's default clock, in the sandbox"""
    for language in ("python", "cpp", "java", "javascript"):
        arena("new", f"in_{language}", "--language", language)
    bots = ["in_python.py", "in_cpp", "in_java", "in_javascript", "search", "master"]
    for name, flags, matches in (("matches", [], 60), ("rounds", ["--single-round"], 900)):
        arena("contest", "init", "--dir", name, *flags)
        game = json.loads(Path(name, "run.json").read_text())["game"]
        flags += ["--move-time", game["move_time"], "--time-bank", game["time_bank"]]
        with loaded(2):
            played = arena("tournament", *bots, *flags, "--sandbox", "--matches", matches, "--json")
        print(f"  {name}, at a load of {os.getloadavg()[0]:.1f}:")
        report(played.stdout)


def suspend() -> None:
    """The arena and its bots are suspended for 5 s"""
    process = start("host", write_bot("steady.py", burning(0.02)), "greedy", *GAME, "--matches", 20)
    time.sleep(2.5)
    family = [process, *process.children(recursive=True)]
    for member in family:
        member.suspend()
    time.sleep(5)
    for member in family:
        member.resume()
    report(process.communicate()[0])


def overrun() -> None:
    """A bot takes its move time and twice the margin on its fifth decision of each match"""
    for label, waste in {"asleep": "time.sleep(0.2)", "busy": burning(0.2)}.items():
        fifth = "self.asked = getattr(self, 'asked', 0) + 1\nif self.asked == 5:\n"
        body = fifth + "\n".join(
            f"    {line}" for line in [*waste.splitlines(), "print('overran')"]
        )
        bots = (write_bot(f"{label}.py", body), "greedy")
        result = arena("host", *bots, *GAME, "--matches", 100).json
        overruns = Path(result["run"], "output", f"{label}.log").read_text().count("overran")
        print(
            f"  {label}: {result['bots'][0]['faults']['timeout']} timeouts for {overruns} overruns"
        )


def distance() -> None:
    """A remote bot behind a proxy that adds a 50 ms round trip"""
    from proxy import Proxy  # type: ignore[import-not-found]

    host = start("host", "greedy", "remote:far", *GAME, "--matches", 4000)
    assert host.stderr
    invitation = next(filter(None, (re.search(r":(\d+) --token (\w+)", s) for s in host.stderr)))
    with Proxy(int(invitation[1]), one_way_delay=0.025) as proxy:
        seconds = arena("join", "random", proxy.address, "--token", invitation[2]).seconds
    print(f"  {4000 / seconds:.0f} rounds/s")
    report(host.communicate()[0])


def abuse() -> None:
    """The referee's peak memory while a bot floods it, or never reads, or prints 100 MB"""
    raw = shlex.join([sys.executable, str(TESTS / "bots/raw.py")])
    printer = write_bot("printer.py", top="for _ in range(100): print('x' * 10**6)")
    bots = {sin: f"cmd:{raw} {sin} {sin}" for sin in ("flood", "big_flood", "oversized")}
    bots |= {"never reads": f"cmd:{raw} never_reads", "prints": printer, "behaves": "random"}
    for label, bot in bots.items():
        matches = 1 if label == "never reads" else 200
        run = arena("host", bot, "greedy", "--single-round", "--matches", matches)
        print(f"  {label}: {run.own_mb:.0f} MB")


if __name__ == "__main__":
    run_parts(hog, gil, load, crowd, contest, suspend, overrun, distance, abuse)
