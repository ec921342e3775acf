"""A contest under load: python benchmarks/contest.py [PART...]

In `thirty` and `three_hundred` each team submits several versions, about a third of them broken or
hostile. Meanwhile 100 viewers ask for the board once a second, as its page does, and the server is
killed ten times. In the other parts a quick newcomer arrives among ten teams that use their time.
"""

from __future__ import annotations

import asyncio
import contextlib
import json
import os
import random
import re
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

import psutil
from harness import arena, run_parts, spread

from arena.store.index import read_index
from arena.store.run import open_run

VIEWERS, KILLS = 100, 10
HONEST = """
from sample_bots.greedy import Greedy
class It(Greedy):
    def choose(self, view):
        lapses = view.rng.random() < {lapses}
        return view.rng.choice(view.legal_actions) if lapses else super().choose(view)
"""
_AFTER_ITS_CHECK = """
import itertools, os, time
from sample_bots.greedy import Greedy
count = itertools.count()
class It(Greedy):
    def choose(self, view):
        if next(count) > 250:
            {}
        return super().choose(view)
"""
BAD = [
    "def broken(:",
    "import no_such_package",
    "import time; time.sleep(1000)",
    "hoard = [bytearray(b'x' * 10**8) for _ in range(100)]",
    *(
        _AFTER_ITS_CHECK.format(deed)
        for deed in (
            "while True: pass",
            "os._exit(1)",
            "print('x' * 10**5); view.note(os.urandom(250).hex())",
            "while True: os.fork()",
            "time.sleep(0.02)",
            "return open('/etc/shadow').read()",
        )
    ),
]

SLOW = """
import time
from sample_bots.greedy import Greedy
class It(Greedy):
    def choose(self, view):
        end = time.time() + {seconds}
        while {since} < time.time() < end:
            {waiting}
        return super().choose(view)
# {team}
"""
SLOW_TEAMS, MOST_SECONDS = 10, 1200


class ServedContest:
    def __init__(self, teams: int, *game: str, versions: int = 1) -> None:
        arena("contest", "init", *game)
        names = [f"team{n}" for n in range(teams)]
        self.tokens = arena("contest", "invite", *names, "quick", "--json").json["tokens"]
        self.port, self.life, self.is_up = 0, 0, False
        self.acknowledged: list[tuple[str, int, bool]] = []
        """Each one's team and number, and whether it is honest."""
        self.judged = 0
        self.idle: list[tuple[asyncio.StreamReader, asyncio.StreamWriter]] = []
        self.waits: list[float] = []
        self.memory: list[tuple[int, float]] = []
        self.versions, self.total = versions, teams * versions

    async def start(self) -> None:
        command = [sys.executable, "-P", "-m", "arena", "contest", "serve", "--listen"]
        with (log := Path(f"serve-{self.life}.log")).open("w") as file:
            self.server = subprocess.Popen(
                [*command, f"127.0.0.1:{self.port}"], stderr=file, start_new_session=True
            )
        while not (found := re.search(r"http://\S+:(\d+)", log.read_text())):
            assert self.server.poll() is None, log.read_text()
            await asyncio.sleep(0.05)
        self.port = int(found[1])
        await self.ask("api/pulse")
        self.is_up = True

    def kill(self) -> None:
        self.is_up, self.life = False, self.life + 1
        self.server.kill()
        self.server.wait()

    async def ask(self, path: str, head: str = "", body: bytes = b"") -> tuple[int, bytes, bytes]:
        """Return the status, the headers and the body. The status is 0 if the server is down.

        Like a browser, it keeps its connections.
        """
        verb, life = "POST" if body else "GET", self.life
        head += f"Host: localhost\r\nContent-Length: {len(body)}\r\n"
        try:
            while self.idle and self.idle[-1][0].at_eof():
                self.idle.pop()[1].close()
            reader, writer = (
                self.idle.pop()
                if self.idle
                else await asyncio.open_connection("127.0.0.1", self.port)
            )
            writer.write(f"{verb} /{path} HTTP/1.1\r\n{head}\r\n".encode() + body)
            headers = await reader.readuntil(b"\r\n\r\n")
            length = re.search(rb"content-length: (\d+)", headers)
            content = await reader.readexactly(int(length[1]) if length else 0)
        except (OSError, EOFError):
            return 0, b"", b""
        self.idle.append((reader, writer)) if life == self.life else writer.close()
        return int(headers[9:12]), headers, content

    async def insist(self, path: str, team: str = "quick", body: bytes = b"") -> Any:
        while True:
            head = f"Authorization: Bearer {self.tokens[team]}\r\n"
            status, _, content = await self.ask(path, head, body)
            if status in (200, 201):
                return json.loads(content)
            assert status in (0, 429), (path, status, content)
            await asyncio.sleep(0.5)

    async def compete(self, team: str, rng: random.Random, at_once: asyncio.Semaphore) -> None:
        for _ in range(self.versions):
            is_honest = rng.random() > 1 / 3
            code = HONEST.format(lapses=rng.random() / 2) if is_honest else rng.choice(BAD)
            async with at_once:
                number = (await self.insist("api/versions", team, code.encode()))["number"]
                self.acknowledged.append((team, number, is_honest))
                while (await self.insist(f"api/versions/{number}", team))["state"] == "waiting":
                    await asyncio.sleep(0.3)
            self.judged += 1

    async def view(self, rng: random.Random) -> None:
        await asyncio.sleep(rng.random())
        tag = ""
        while True:
            life, was_up = self.life, self.is_up
            await self.ask("api/pulse")
            started = time.perf_counter()
            status, headers, _ = await self.ask("board", f"Accept-Encoding: gzip\r\n{tag}")
            if status == 0 and self.is_up:  # The server may just have closed an idle connection.
                status, headers, _ = await self.ask("board", f"Accept-Encoding: gzip\r\n{tag}")
            if was_up and life == self.life:
                self.waits.append(time.perf_counter() - started if status in (200, 304) else 60)
            if found := re.search(rb"etag: (\S+)", headers):
                tag = f"If-None-Match: {found[1].decode()}\r\n"
            await asyncio.sleep(1)

    async def watch_memory(self) -> None:
        while True:
            with contextlib.suppress(psutil.Error):
                own = psutil.Process(self.server.pid).memory_info().rss / 1e6
                self.memory += [(self.life, own)] * self.is_up
            await asyncio.sleep(1)

    async def kill_in_the_first_half(self) -> None:
        """Kill the server only in the first half, so its last run shows whether memory grows."""
        for kill in range(1, KILLS + 1):
            while self.judged < self.total * kill / KILLS / 2:
                await asyncio.sleep(0.1)
            self.kill()
            await self.start()

    async def first_rating(self, attempt: int) -> float:
        started, code = time.perf_counter(), HONEST.format(lapses=attempt / 1000).encode()
        bot = f"quick@{(await self.insist('api/versions', body=code))['number']}"
        while True:
            rows = (await self.insist("api/board"))["bots"]
            if any(row["version"] == bot and row["matches"] for row in rows):
                return time.perf_counter() - started
            await asyncio.sleep(0.5)

    async def run(self) -> None:
        await self.start()
        started, rng, at_once = time.perf_counter(), random.Random(1), asyncio.Semaphore(10)
        watchers = [self.watch_memory(), *(self.view(rng) for _ in range(VIEWERS))]
        watching = asyncio.gather(*watchers)
        teams = (self.compete(t, random.Random(t), at_once) for t in self.tokens if t != "quick")
        competing = asyncio.gather(*teams)
        await self.kill_in_the_first_half()
        busy: list[float] = []
        while not competing.done() and len(busy) < 20:
            busy.append(await self.first_rating(len(busy)))
        await competing
        print(f"  {self.total} versions judged in {time.perf_counter() - started:.0f} s")
        calm = [await self.first_rating(100 + attempt) for attempt in range(3)]
        print(f"  submit to first rating, in the rush: {spread(busy)} s; after it: {spread(calm)}")
        if watching.done():
            watching.result()
        await self.report()
        watching.cancel()
        await asyncio.gather(watching, return_exceptions=True)

    async def send(self, team: str, code: str) -> None:
        number = (await self.insist("api/versions", team, code.encode()))["number"]
        while (version := await self.insist(f"api/versions/{number}", team))["state"] == "waiting":
            await asyncio.sleep(0.3)
        assert version["state"] == "accepted", version

    async def rows(self) -> dict[str, Any]:
        return {row["name"]: row for row in (await self.insist("api/board"))["bots"]}

    async def beside_slow_teams(self, seconds: float, waiting: str, turn_after: float) -> None:
        """Time a newcomer. The others are slow from the start, or all turn slow at one moment."""
        await self.start()
        teams, since = [team for team in self.tokens if team != "quick"], time.time() + turn_after
        codes = [SLOW.format(seconds=seconds, waiting=waiting, since=since, team=t) for t in teams]
        await asyncio.gather(*map(self.send, teams, codes))
        await asyncio.sleep(max(5, since + 2 - time.time()))
        before, started = await self.rows(), time.perf_counter()
        await self.send("quick", HONEST.format(lapses=0))
        while (await self.rows())["quick"]["provisional"]:
            await asyncio.sleep(1)
        print(f"  from submit to the newcomer's 200 matches: {time.perf_counter() - started:.0f} s")
        gains = [0]
        while min(gains) == 0 and time.perf_counter() - started < MOST_SECONDS:
            await asyncio.sleep(2)
            rows = await self.rows()
            gains = [rows[team]["matches"] - before[team]["matches"] for team in teams]
        print(f"  the slow teams' new matches after {time.perf_counter() - started:.0f} s: {gains}")
        faults = {name: sum(row["faults"].values()) for name, row in rows.items()}
        theirs = sum(faults.pop(team) for team in teams)
        print(f"  faults: {theirs} of the slow teams', and {sum(faults.values())} of the others'")
        print(f"  the machine's load: {os.getloadavg()[1]:.1f}")

    async def report(self) -> None:
        kept = [await self.insist(f"api/versions/{n}", team) for team, n, _ in self.acknowledged]
        honest = [v for v, (_, _, good) in zip(kept, self.acknowledged, strict=True) if good]
        print(f"  acknowledged: {len(kept)}; still waiting: {_count(kept, 'waiting')}")
        print(f"  honest: {len(honest)}, of which rejected: {_count(honest, 'rejected')}")
        self.honest = {version["bot"] for version in honest}
        cuts = statistics.quantiles(self.waits, n=100)
        print(
            f"  the board, in {len(self.waits):,} requests: median {cuts[49] * 1000:.0f} ms, "
            f"95th percentile {cuts[94] * 1000:.0f} ms, 99th {cuts[98] * 1000:.0f} ms"
        )
        last = [own for life, own in self.memory if life == self.life]
        fifths = [last[len(last) * n // 5 - 1] for n in range(1, 6)]
        print(f"  the server's MB by fifths of its last life: {[round(own) for own in fifths]}")


def _count(versions: list[Any], state: str) -> int:
    return sum(version["state"] == state for version in versions)


def under_load(teams: int, versions: int) -> None:
    trial = ServedContest(teams, "--single-round", versions=versions)
    try:
        asyncio.run(trial.run())
    finally:
        trial.server.terminate()
        trial.server.wait()
    tally = read_index(run := open_run(Path("contest")), print).tally()
    honest = [totals for name, totals in tally.bots.items() if name in trial.honest]
    faults, matches = sum(sum(t.faults.values()) for t in honest), sum(t.matches for t in honest)
    print(f"  honest bots' faults: {faults} in {matches:,} seats")
    print(f"  {tally.matches:,} matches, and a log of {run.log.stat().st_size / 1e6:.0f} MB")
    said = "".join(log.read_text() for log in Path().glob("serve-*.log"))
    print(f"  failures of the server's own: {said.count('Trying again')}")


def among_slow_teams(seconds: float, waiting: str, turn_after: float, *game: str) -> None:
    contest = ServedContest(SLOW_TEAMS, *game)
    try:
        asyncio.run(contest.beside_slow_teams(seconds, waiting, turn_after))
    finally:
        contest.server.terminate()
        contest.server.wait()


def slow() -> None:
    """Ten teams sleep for 0.7 s of a 1 s clock at every decision"""
    among_slow_teams(0.7, "time.sleep(0.1)", 0, "--move-time", "1s")


def turning() -> None:
    """The same ten are quick at first, and turn slow all at once"""
    among_slow_teams(0.7, "time.sleep(0.1)", 30, "--move-time", "1s")


def busy() -> None:
    """Ten teams keep a core busy for 15 ms at every decision, under the default clock"""
    among_slow_teams(0.015, "pass", 0)


def thirty() -> None:
    """30 teams, with five versions each"""
    under_load(30, 5)


def three_hundred() -> None:
    """300 teams, with two versions each"""
    under_load(300, 2)


if __name__ == "__main__":
    run_parts(thirty, three_hundred, slow, turning, busy)
