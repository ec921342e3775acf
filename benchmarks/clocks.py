"""Are the clocks fair on a busy machine? python benchmarks/clocks.py [PART...]"""

from __future__ import annotations

import contextlib
import json
import os
import re
import shlex
import signal
import subprocess
import sys
import textwrap
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import psutil
from harness import arena, burning, run_parts, spread, start, write_bot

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


STALLER = """
import os
from uno_sdk.wire.fields import varint
body, write, due = b"\\x0a\\x00" * 450_000, os.write, time.time() + 1
padding = b"\\x1a" + varint(len(body)) + body + b"\\x12\\x00"  # Slow to parse, and then empty.
def write_with_padding(descriptor, data):
    global due
    rest = data
    if time.time() > due:
        rest, due = data + len(padding).to_bytes(4) + padding, time.time() + 1
    while rest: rest = rest[write(descriptor, rest):]
    return len(data)
os.write = write_with_padding
"""
TIGHT = ("--single-round", "--move-time", "20ms", "--jobs", 1, "--sandbox", "--json")
SCALE = float(os.environ.get("SCALE", "1"))
"""The share of the 100,000 decisions to play."""
Situation = Callable[..., str]


def quiet(*arguments: object) -> str:
    return arena(*arguments).stdout


def busy(*arguments: object) -> str:
    with loaded(15):
        return quiet(*arguments, "--thinkers", 8)


def stalling(*arguments: object) -> str:
    """Stop the referee for 30 ms out of every 42."""
    process = start(*arguments)
    while process.poll() is None:
        for number, seconds in ((signal.SIGSTOP, 0.030), (signal.SIGCONT, 0.012)):
            with contextlib.suppress(psutil.Error):
                process.send_signal(number)
            time.sleep(seconds)
    return str(process.communicate()[0])


def hostile(*arguments: object) -> str:
    """Add a rival that keeps four children busy, and sends 0.9 MB to parse each second."""
    children = f"import subprocess\nfor _ in range(4): subprocess.Popen({SPIN})"
    rival = write_bot("rival.py", top=children + STALLER)
    return quiet(*arguments, rival, "--no-duplicate", "--thinkers", 3)


DECISIONS: dict[Situation, int] = {quiet: 60_000, stalling: 30_000, hostile: 7_000, busy: 3_000}


def notes_of(output: str) -> list[list[str]]:
    """Return the words of each note in a run's log."""
    from driver import read_log  # type: ignore[import-not-found]

    matches = read_log(json.loads(output)["run"])
    return [note["text"].split() for match in matches for note in match.get("notes", [])]


def honest() -> None:
    """100,000 decisions that each use 16 ms of a 20 ms clock, with a bank of 0.5 s"""
    bot = write_bot("steady.py", f"view.note(str(view.time_left))\n{burning(0.016)}")
    for situation, wanted in DECISIONS.items():
        decisions = timeouts = short = 0
        while decisions < wanted * SCALE:
            matches = 2 * max(2, min(200, int(wanted * SCALE - decisions) // 100))
            output = situation("host", bot, bot, *TIGHT, "--time-bank", 0.5, "--matches", matches)
            left = [float(words[0]) for words in notes_of(output)]
            decisions += len(left)
            short += sum(seconds < 0.515 for seconds in left)
            timeouts += sum(each["faults"]["timeout"] for each in json.loads(output)["bots"][:2])
        print(
            f"  {situation.__name__}: {timeouts} timeouts in {decisions:,} decisions, "
            f"of which {short} began with 5 ms or more missing from the bank"
        )


def overrun() -> None:
    """A bot takes 60 ms of a 20 ms clock, at its fifth decision of each match"""
    helpers = (
        "import os, threading\ndef burn():\n" + textwrap.indent(burning(0.06), "    ") + "\n"
        "def in_thread(): (thread := threading.Thread(target=burn)).start(); thread.join()\n"
        "def in_child(): os.waitpid(os.fork() or burn() or os._exit(0), 0)\n"
    )
    lie = "import uno_sdk.clock\nuno_sdk.clock.perf_counter = lambda: 0.0"
    ways = {
        "its own thread": ("burn()", ""),
        "another thread": ("in_thread()", ""),
        "a child": ("in_child()", ""),
        "asleep": ("time.sleep(0.06)", ""),
        "lying": ("burn()", lie),
    }
    fifth = "self.asked = getattr(self, 'asked', 0) + 1\nif self.asked == 5: print('over'); "
    matches = max(10, int(100 * SCALE))  # One at a time, or two overruns could share a message.
    for situation in (quiet, stalling, hostile, busy):
        bots = [
            write_bot(f"b{place}.py", fifth + waste, helpers + top)
            for place, (waste, top) in enumerate(ways.values())
        ]
        output = situation("host", *bots, *TIGHT, "--tables", 1, "--matches", matches)
        result = json.loads(output)
        printed = Path(result["run"], "output")
        overruns = {file.stem: file.read_text().count("over") for file in printed.glob("b*.log")}
        caught = {bot["name"]: bot["faults"]["timeout"] for bot in result["bots"]}
        found = (f"{way} {caught[f'b{n}']}/{overruns[f'b{n}']}" for n, way in enumerate(ways))
        print(f"  {situation.__name__}: {', '.join(found)}")


def paced() -> None:
    """The play-outs of a search that paces itself by `time_left`, on a quiet and a busy machine"""
    search = (
        "until, done = view.time_left - 0.015, 0\n"
        "while view.time_left > until: view.sample_round().play_out(); done += 1\n"
        "view.note(str(done))"
    )
    bot = write_bot("paced.py", search)
    for situation in (quiet, busy):
        output = situation("host", bot, bot, *TIGHT, "--matches", 8, "--seed", 1)
        print(f"  {situation.__name__}: {spread([int(n) for (n,) in notes_of(output)], 0)}")


def gil() -> None:
    """70% of the move time on every decision, in a C call that holds the GIL"""
    bot = write_bot("steady.py", "ctypes.PyDLL(None).usleep(70_000)", "import ctypes")
    report(arena("host", bot, bot, *GAME, "--matches", 12).stdout)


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
    run_parts(honest, overrun, paced, gil, crowd, contest, suspend, distance, abuse)
