"""Large runs, and runs that are killed: python benchmarks/scale.py [PART...]"""

from __future__ import annotations

import random
import re
import subprocess
import sys
import time
import urllib.request
from pathlib import Path

import msgspec
from harness import arena, run_parts, spread, start, write_bot

from arena.store.index import open_index_for_writing
from arena.store.reader import records
from arena.store.run import open_run
from arena.store.schema import Summary

ONE_ROUND = ("--single-round", "--json")


def growth() -> None:
    """Time, memory and the log's size, at 20,000 matches and at ten times that"""
    for matches in (20_000, 200_000):
        run = arena("host", "random", "random", *ONE_ROUND, "--matches", matches)
        size = open_run(Path(run.json["run"])).log.stat().st_size / matches
        print(f"  {matches:,}: {run.seconds:.1f} s, {run.own_mb:.0f} MB, {size:.0f} bytes a round")


def export() -> None:
    """Time and memory to export 2,000 matches, and ten times that"""
    for matches in (2000, 20_000):
        folder = arena("host", "random", "greedy", *ONE_ROUND, "--matches", matches).json["run"]
        for form in ("parquet", "csv"):
            run = arena("export", folder, "--format", form)
            print(f"  {matches:,} as {form}: {run.seconds:.1f} s, {run.own_mb:.0f} MB")


def kills() -> None:
    """20 times SIGKILL at a random moment, for a host and for a ladder"""
    rng = random.Random(1)
    game = ("random", "greedy", "--single-round", "--seed", 1)
    arena("host", *game, "--matches", 60_000, "--out", "unbroken")
    arena("ladder", "add", *game, "other=" + write_bot("other.py"))
    for folder, first in {
        "host": ("host", *game, "--matches", 60_000, "--out", "host"),
        "ladder": ("ladder", "run", "--matches", 60_000),
    }.items():
        landed = 0
        for kill in range(20):
            process = start(*(("resume", folder) if kill else first))
            time.sleep(rng.uniform(0.3, 2.8) if kill else 3)
            landed += process.poll() is None
            process.kill()
            process.wait()
        counted = arena("resume", folder, "--json").json["matches"]
        arena("verify", folder)
        played = _games(folder)
        same = f"; same as unbroken: {played == _games('unbroken')}" if folder == "host" else ""
        distinct = len({match for match, _ in played})
        counts = f"{counted} counted, {len(played)} logged, {distinct} distinct"
        print(f"  {folder}: {landed} kills; {counts}{same}")


def _games(folder: str) -> list[tuple[int, int]]:
    lines = records(open_run(Path(folder)), print)
    return sorted((line.match, hash(repr([line.bots, line.rounds]))) for line in lines)


def ladder() -> None:
    """A ladder's rate beside a host's, and its memory with 100 bots"""
    bots = _copies_of_random()

    for count, matches in ((4, 40_000), (8, 60_000)):
        arena("ladder", "add", *bots[:count], "--single-round", "--dir", count)
        shares = _beside_host(str(count), matches, turns=3)
        print(f"  {count} bots, {matches:,} matches: {spread(shares, 0)}% of host's rate")
    arena("ladder", "add", *bots, "--single-round")
    run = arena("ladder", "run", "--matches", 4000, family=True)
    rate = 4000 / run.seconds
    print(f"  100 new bots, 4,000 matches: {rate:.0f} a second, {run.total_mb:,.0f} MB in all")


def _copies_of_random() -> list[str]:
    names = [f"bot{number}.py" for number in range(100)]
    for name in names:
        Path(name).write_text(f"from sample_bots.random import RandomBot  # {name}")
    return names


def _beside_host(folder: str, matches: int, turns: int) -> list[float]:
    """Return the ladder's rate, in percent of a host's just before and after."""
    host = ("host", "bot0.py", "bot1.py", *ONE_ROUND, "--matches", 20_000)
    shares, after = [], arena(*host).seconds
    for _ in range(turns):
        seconds = arena("ladder", "run", "--dir", folder, "--matches", matches).seconds
        before, after = after, arena(*host).seconds
        shares.append(100 * (matches / seconds) / (40_000 / (before + after)))
    return shares


def million() -> None:
    """A ladder of 100 bots, with a million made-up results in its index"""
    bots = _copies_of_random()
    arena("ladder", "add", *bots, "--single-round")
    _invent_results(Path("ladder"), 500_000)
    print(f"  show: {min(arena('ladder', 'show').seconds for _ in range(3)):.2f} s")
    server = start("web", "ladder", "--listen", "127.0.0.1:0")
    assert server.stdout
    site = re.findall(r"http://\S+", server.stdout.readline())[0]
    try:
        for query in ("page=1", "page=20000", "bot=bot7&result=lost", "faults=1"):
            started = time.perf_counter()
            urllib.request.urlopen(f"{site}matches?{query}").read()
            print(f"  the match list, {query}: {time.perf_counter() - started:.2f} s")
    finally:
        server.kill()
    shares = _beside_host("ladder", 80_000, turns=5)
    print(f"  80,000 more matches: {spread(shares, 0)}% of host's rate")


def _invent_results(folder: Path, sets: int) -> None:
    rng, run = random.Random(1), open_run(folder)
    index, one_round = open_index_for_writing(run), [msgspec.Raw()]
    batch = []
    for number in range(1, sets + 1):
        one, other = rng.sample(range(100), 2)
        matches = []
        for rotation, seats in enumerate([(one, other), (other, one)]):
            names, winner = (
                [f"bot{n}" for n in seats],
                int(rng.random() < 0.5 + (seats[1] - seats[0]) / 400),
            )
            place = (1, 2 * number - 1 + rotation, number, 2, "")
            matches.append(Summary(*place, {}, names, [0, 0], [winner], [], [], [], one_round))
        batch.append((0, matches))
        if len(batch) == 50_000:
            index.add(batch, 0)
            batch = []
    index.db.close()


def cluster() -> None:
    """The coordinator's processor time for each block and match, with a Dask worker on loopback"""
    dask = [sys.executable, "-m", "dask"]
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    scheduler = subprocess.Popen(
        [*dask, "scheduler", *local, "--port", "0"], stderr=subprocess.PIPE, text=True
    )
    assert scheduler.stderr
    address = next(line.split()[-1] for line in scheduler.stderr if "Scheduler at" in line)
    worker = subprocess.Popen(
        [*dask, "worker", address, *local, "--no-nanny"], stderr=subprocess.DEVNULL
    )
    try:
        slow = write_bot("slow.py", "time.sleep(0.01)")
        for label, bot in (("instant", "random"), ("10 ms", slow)):
            short, long = (
                arena("host", bot, bot, *ONE_ROUND, "--cluster", address, "--duration", seconds)
                for seconds in (4, 24)
            )
            busy = (long.cpu_seconds - short.cpu_seconds) / (long.seconds - short.seconds)
            rate = (long.json["rounds"] - short.json["rounds"]) / (long.seconds - short.seconds)
            print(
                f"  {label} bots: {rate:.0f} rounds/s keep the coordinator {busy:.1%} busy, "
                f"so it could feed about {1 / busy:.0f} such workers"
            )
    finally:
        worker.kill()
        scheduler.kill()


if __name__ == "__main__":
    run_parts(growth, export, kills, ladder, million, cluster)
