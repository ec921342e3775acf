"""The task that reads the stopwatches of thinking bots, and passes the times to the referee.

An answer may wait while the referee is busy, so the time at which it is handled says little. A
decision is therefore charged only a reading that was taken before its answer can have arrived: the
stopwatch is read, all waiting messages are handled, and the reading counts only if the decision is
still open. A delay in the referee can then only lower what a bot is charged.
"""

from __future__ import annotations

import asyncio
import math
import time
from collections.abc import Callable, Collection

from arena.system import procfs
from arena.system.stopwatch import COUNTS_CPU
from arena.worker.bot_link import Link

_READINGS_PER_MOVE = 5
_SHORTEST_PAUSE, _LONGEST_PAUSE = 0.004, 0.020
_BUSY_SHARE = 0.1
"""The largest fraction of the referee's time that reading stopwatches may take."""
_TURNS_TO_HEAR = 3
"""The turns of the event loop that a message needs to get from its socket to the referee."""
_GRPC_PATIENCE = 1.0
"""The seconds after which readings count even if gRPC's threads have never been found idle."""


class Timekeeper:
    """A timer of each link's oldest open decision."""

    def __init__(self, links: Collection[Link], now: Callable[[], float], move: float) -> None:
        self._links = links
        self._now = now
        self._pause = min(max(move / _READINGS_PER_MOVE, _SHORTEST_PAUSE), _LONGEST_PAUSE)
        self._timing: dict[Link, int] = {}
        """For each link whose stopwatch is running, the decision that it times."""
        self._grpc_busy_since = math.inf

    async def run(self) -> None:
        while True:
            spent = await self._time_open_decisions()
            await asyncio.sleep(max(self._pause, spent / _BUSY_SHARE))

    async def _time_open_decisions(self) -> float:
        """Take one reading for each thinking bot, and return the CPU time that this took."""
        began = time.thread_time()
        due = {link: turn for link in self._links if (turn := link.follow_turn())}
        self._timing = {link: due[link] for link in due if self._timing.get(link) == due[link]}
        if not (has_grpc := any(link.uses_grpc for link in due)):
            self._grpc_busy_since = math.inf
        if not due:
            return 0.0
        readings = {link: link.stopwatch.read(self._now()) for link in self._timing}
        spent = time.thread_time() - began
        await _let_messages_through()
        if has_grpc:
            if not self._is_grpc_idle():
                due = {link: turn for link, turn in due.items() if not link.uses_grpc}
            await _let_messages_through()
        began = time.thread_time()
        for link, turn in due.items():
            if link.player.turn() != turn:
                continue
            if link in readings:
                link.player.note_time(readings[link])
            else:  # Wall time counts only from now, when the decision is sure to have been sent.
                self._timing[link] = turn
                link.stopwatch.read(self._now())
        return spent + time.thread_time() - began

    def _is_grpc_idle(self) -> bool:
        """Return whether gRPC's threads hold no message. On a busy machine they may be delayed."""
        if not COUNTS_CPU or procfs.are_other_threads_asleep():
            self._grpc_busy_since = math.inf
            return True
        self._grpc_busy_since = min(self._grpc_busy_since, self._now())
        return self._now() - self._grpc_busy_since > _GRPC_PATIENCE


async def _let_messages_through() -> None:
    for _ in range(_TURNS_TO_HEAR):
        await asyncio.sleep(0)
