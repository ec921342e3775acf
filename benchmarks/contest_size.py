"""A contest's speed at 30 and 300 teams: python benchmarks/contest_size.py [PART...]

Every team submits a copy of `greedy` at the same moment, under the default game and clock.
"""

from __future__ import annotations

import asyncio
import contextlib
import json
import time
import urllib.parse
from pathlib import Path

import psutil
from contest import HONEST, ServedContest
from harness import arena, run_parts, spread

STEADY_SECONDS = 40


def family(contest: ServedContest) -> list[psutil.Process]:
    server = psutil.Process(contest.server.pid)
    return [server, *server.children(recursive=True)]


def gigabytes(contest: ServedContest) -> float:
    """Return the memory of the server and all its processes, with shared pages counted once."""
    total = 0
    for process in family(contest):
        with contextlib.suppress(psutil.Error):
            total += process.memory_full_info().pss
    return total / 1e9


async def try_a_draft(contest: ServedContest) -> float:
    started = time.perf_counter()
    form = {"language": "python", "code": HONEST.format(lapses=0.1), "do": "try"}
    head = f"Authorization: Bearer {contest.tokens['quick']}\r\n"
    posted = f"{head}Content-Type: application/x-www-form-urlencoded\r\n"
    body = urllib.parse.urlencode(form | {"opponent": "greedy"}).encode()
    key = json.loads((await contest.ask("api/team/draft", posted, body))[2])["key"]
    while b"Allowing for luck" not in (await contest.ask(f"team?open={key}", head))[2]:
        await asyncio.sleep(0.5)
    return time.perf_counter() - started


async def rush(contest: ServedContest, host_rate: float) -> None:
    await contest.start()
    teams, started = [team for team in contest.tokens if team != "quick"], time.perf_counter()
    for team in teams:
        await contest.insist("api/versions", team, f"{HONEST.format(lapses=0)}# {team}".encode())
    memory, answers, tries = [0.0], [], []
    forecasts: dict[str, tuple[float, float]] = {}
    rated: dict[str, float] = {}
    while len(rated) < len(teams):
        await asyncio.sleep(2)
        asked = time.perf_counter()
        rows, now = await contest.rows(), time.perf_counter()
        answers.append(1000 * (now - asked))
        rated = {t: rated.get(t, now) for t in teams if t in rows and rows[t]["matches"] >= 200}
        for team in (t for t in teams[::3] if t in rows and t not in rated | forecasts):
            if wait := (await contest.insist("api/team", team))["seconds_to_rating"]:
                forecasts[team] = (now, wait)
        if len(answers) % 15 == 2:
            memory.append(gigabytes(contest))
            tries.append(asyncio.create_task(try_a_draft(contest)))
    print(f"  all rated after {time.perf_counter() - started:.0f} s, in {max(memory):.1f} GB")
    print(f"  the board's ms: {spread(answers, 0)}; a try's s: {spread([await t for t in tries])}")
    ratios = [wait / (rated[team] - at) for team, (at, wait) in forecasts.items()]
    print(f"  first forecast over the true wait, for {len(ratios)} teams: {spread(ratios, 2)}")
    print(f"  forecasts within a factor of two: {sum(0.5 <= ratio <= 2 for ratio in ratios)}")
    await steady(contest, host_rate)
    faults = sum(sum(row["faults"].values()) for row in (await contest.rows()).values())
    print(f"  faults: {faults}")


async def steady(contest: ServedContest, host_rate: float) -> None:
    """Time the ladder while it refines the ratings, and the server's own share of the work."""

    async def totals() -> tuple[float, int, float]:
        matches = (await contest.insist("api/board"))["matches"]
        while (fresh := (await contest.insist("api/board"))["matches"]) == matches:
            await asyncio.sleep(0.1)  # The board lags, so this waits until it has just been made.
        return time.perf_counter(), fresh, sum(family(contest)[0].cpu_times()[:2])

    before = await totals()
    await asyncio.sleep(STEADY_SECONDS)
    seconds, matches, cpu = (b - a for a, b in zip(before, await totals(), strict=True))
    rate = matches / seconds
    print(f"  then {rate:.0f} matches a second: {rate / host_rate:.0%} of host's {host_rate:.0f}")
    print(
        f"  the server's own process: {cpu / seconds:.0%} of a core, in {gigabytes(contest):.1f} GB"
    )


def with_teams(teams: int) -> None:
    (bot := Path("it.py")).write_text(HONEST.format(lapses=0))
    host_rate = 3000 / arena("host", bot, bot, "--sandbox", "--matches", 3000).seconds
    contest = ServedContest(teams)
    try:
        asyncio.run(rush(contest, host_rate))
    finally:
        contest.server.terminate()
        contest.server.wait()


def thirty() -> None:
    """30 teams"""
    with_teams(30)


def three_hundred() -> None:
    """300 teams"""
    with_teams(300)


if __name__ == "__main__":
    run_parts(thirty, three_hundred)
