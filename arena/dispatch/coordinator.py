"""The loop that joins a scheduler, its workers and the log. Nothing else writes results."""

from __future__ import annotations

import asyncio
import math
import time
from collections import deque
from collections.abc import Callable, Sequence
from typing import Protocol

from arena.dispatch.schedule import Scheduler
from arena.store.schema import PlayedSet
from arena.worker import messages as m

BEAT_SECONDS = 0.1


class Log(Protocol):
    """Where the coordinator writes finished sets."""

    def add(self, played: PlayedSet) -> None: ...

    def sync_if_due(self) -> None: ...


class RunObserver(Protocol):
    """Hears of a run's progress from the coordinator, and may ask it to stop."""

    def on_set(self, played: PlayedSet) -> None: ...

    def on_notification(self, news: m.Notification) -> None: ...

    def on_beat(self) -> None: ...

    def wants_to_stop(self) -> bool: ...


class Coordinator:
    """Hands the scheduler's blocks to the workers, and their finished sets to the log."""

    def __init__(
        self,
        schedule: Scheduler,
        log: Log,
        observer: RunObserver,
        duration: float | None = None,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self.interrupted = False
        self._schedule = schedule
        self._log = log
        self._observer = observer
        self._duration = duration or math.inf
        self._clock = clock
        self._workers: Sequence[m.Worker] = []
        self._reports: deque[tuple[m.Worker, m.WorkerReport]] = deque()
        self._requests: dict[m.Worker, m.WorkRequest] = {}
        self._sizes: dict[m.Worker, int] = {}
        """How many blocks each worker plays side by side."""
        self._open_sets: set[int] = set()
        self._wake = asyncio.Event()

    async def run(self, workers: Sequence[m.Worker]) -> None:
        """Play until the scheduler is done, the time is up, or the observer wants to stop."""
        self._workers, self._sizes = workers, dict.fromkeys(workers, 1)
        finished = False
        try:
            for worker in workers:
                await worker.start(self._teller(worker))
            self._give_orders()  # Remote bots are expected before anyone hears where to call.
            await self._loop()
            finished = not self.interrupted
            for played in self._schedule.leftovers():
                self._log.add(played)
        finally:
            gently = finished and not self._open_sets
            await asyncio.gather(*(worker.stop(gently) for worker in workers))
        for worker, report in self._reports:  # A hook may have failed as the last match ended.
            if isinstance(report, m.HookError):
                self._handle(worker, report)

    def _teller(self, worker: m.Worker) -> m.Send:
        def tell(report: m.WorkerReport) -> None:
            self._reports.append((worker, report))
            self._wake.set()

        return tell

    async def _loop(self) -> None:
        schedule = self._schedule
        deadline = self._clock() + self._duration
        next_beat = -math.inf
        drained = False
        while True:
            self._wake.clear()
            while self._reports and not schedule.done:
                self._handle(*self._reports.popleft())
            if (now := self._clock()) >= next_beat:
                next_beat = now + BEAT_SECONDS
                if now >= deadline:
                    schedule.on_time_up()
                self._give_orders()
                self._observer.on_beat()
                self._log.sync_if_due()
            self.interrupted = self._observer.wants_to_stop()
            if schedule.closing and not drained:
                drained = True
                for worker in self._workers:
                    worker.order(m.Drain())
            if not (schedule.closing or schedule.done or self.interrupted):
                self._feed()
            idle = not self._open_sets and (schedule.closing or schedule.is_exhausted())
            if schedule.done or self.interrupted or idle:
                return
            await self._rest()

    async def _rest(self) -> None:
        """Wait at least a turn of the loop: a worker in this process may ask again at once."""
        timer = asyncio.get_running_loop().call_later(BEAT_SECONDS, self._wake.set)
        await (asyncio.sleep(0) if self._wake.is_set() else self._wake.wait())
        timer.cancel()

    def _give_orders(self) -> None:
        for order in self._schedule.take_orders():
            for worker in self._workers:
                if not isinstance(order, m.AllowRemote) or worker.serves_remote_bots:
                    worker.order(order)

    def _feed(self) -> None:
        schedule = self._schedule
        for worker, request in list(self._requests.items()):
            matches, sharers = request.matches, sum(self._sizes.values())
            if schedule.target is not None and sharers > 1:
                # Smaller blocks near the end, so that the workers finish together.
                share = (schedule.target - schedule.matches) // (4 * sharers)
                matches = max(1, min(matches, share))
            if block := schedule.next_block(matches, worker.serves_remote_bots):
                del self._requests[worker]
                self._open_sets.update(number for number, _ in block.sets)
                worker.order(block)

    def _handle(self, worker: m.Worker, report: m.WorkerReport) -> None:
        schedule = self._schedule
        match report:
            case PlayedSet(number):
                if number in self._open_sets:
                    self._open_sets.remove(number)
                    for played in schedule.accept(report):
                        self._log.add(played)
                        self._observer.on_set(played)
            case m.WorkRequest():
                self._requests[worker], self._sizes[worker] = report, report.stands_for
                schedule.on_workers(sum(self._sizes.values()))
            case m.Thinking(usage):
                for name, used in usage:
                    schedule.on_usage(name, used)
            case m.Dropped(sets):
                schedule.on_dropped([number for number in sets if number in self._open_sets])
                self._open_sets.difference_update(sets)
            case m.Forfeited():
                schedule.on_forfeit(report)
            case m.Failed(error):
                raise error
            case _:
                if isinstance(report, m.Retired):
                    schedule.on_retired(report)
                elif isinstance(report, m.Presence):
                    schedule.on_presence(report.name, report.connected)
                elif isinstance(report, m.ParamsDeclared):
                    schedule.on_declared(report.name, report.defaults)
                elif isinstance(report, m.HookError):
                    schedule.on_problem(report.name, report.text)
                self._observer.on_notification(report)
