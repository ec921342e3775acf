"""The loop that connects a scheduler, its workers and the log. Nothing else writes results."""

from __future__ import annotations

import asyncio
import math
import time
from collections import deque
from collections.abc import Callable, Sequence
from typing import Protocol

from arena.dispatch.schedule import Scheduler
from arena.errors import OutageError
from arena.store.schema import PlayedSet
from arena.worker import messages as m

BEAT_SECONDS = 0.1
_LAST_ANSWERS = f"waiting up to {m.LAST_ANSWER_SECONDS:g} s for the calls that are under way."


class Log(Protocol):
    def add(self, played: PlayedSet) -> None: ...

    def sync_if_due(self) -> None: ...


class RunObserver(Protocol):
    """An observer of a run's progress, which may ask the coordinator to stop."""

    def on_set(self, played: PlayedSet) -> None: ...

    def on_notification(self, news: m.Notification) -> None: ...

    def on_beat(self) -> None: ...

    def wants_to_stop(self) -> bool: ...


class Coordinator:
    """The loop that hands a scheduler's blocks to workers, and their finished sets to the log."""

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
        self._open_sets: dict[int, m.Block] = {}
        """The sets that have been handed out and are unfinished, each with its block."""
        self._waiting_bots: set[str] = set()
        self._home: m.Worker | None = None
        """The worker that plays all the bots that wait, since `concurrency` is for a whole run."""
        self._for_home: deque[m.Block] = deque()
        self._wake = asyncio.Event()

    async def run(self, workers: Sequence[m.Worker], home: m.Worker | None = None) -> None:
        """Play until the scheduler is done, the time is up, or the observer wants to stop.

        Bots that wait are played by the first worker, or by `home`, which is started only for them.
        """
        self._workers, self._sizes = workers, dict.fromkeys(workers, 1)
        self._home = home or workers[0]
        finished = False
        try:
            for worker in workers:
                await worker.start(self._teller(worker))
            self._give_orders()  # Remote bots must be allowed in before the address is announced.
            await self._loop()
            finished = not self.interrupted
            if self.interrupted and self._waiting_bots:
                self._observer.on_notification(m.Notice(_LAST_ANSWERS))
            self._log_leftovers()
        except OutageError:
            self._log_leftovers()
            raise
        finally:
            gently = finished and not self._open_sets
            await asyncio.gather(*(worker.stop(gently) for worker in self._workers))
        for worker, report in self._reports:  # A hook may have failed as the last match ended.
            if isinstance(report, m.HookError):
                self._handle(worker, report)

    def _log_leftovers(self) -> None:
        for played in self._schedule.leftovers():
            self._log.add(played)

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
            if self._for_home and self._home and self._home not in self._workers:
                self._workers = [*self._workers, self._home]
                await self._home.start(self._teller(self._home))
            if schedule.closing:
                while self._for_home:
                    self._handle(self._workers[0], m.Dropped([*dict(self._for_home.pop().sets)]))
            elif not (schedule.done or self.interrupted):
                self._feed()
            idle = not self._open_sets and (schedule.closing or schedule.is_exhausted())
            if schedule.done or self.interrupted or idle:
                return
            await self._rest()

    async def _rest(self) -> None:
        """Wait for a report or the next beat.

        This always yields to the event loop, or a worker in this process that keeps asking for work
        would starve its own bots.
        """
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
            if self._for_home:  # The other workers pause, or blocks would pile up here without end.
                if worker is self._home:
                    del self._requests[worker]
                    worker.order(self._for_home.popleft())
                    self._wake.set()
                continue
            matches, sharers = request.matches, sum(self._sizes.values())
            if schedule.target is not None and sharers > 1:
                # Blocks get smaller near the end, so that the workers finish together.
                share = (schedule.target - schedule.matches) // (4 * sharers)
                matches = max(1, min(matches, share))
            if block := schedule.next_block(matches, worker.serves_remote_bots):
                self._open_sets.update((number, block) for number, _ in block.sets)
                waits = any(bot.name in self._waiting_bots for bot in block.lineup)
                if waits and worker is not self._home:
                    self._for_home.append(block)
                    self._wake.set()
                else:
                    del self._requests[worker]
                    worker.order(block)

    def _handle(self, worker: m.Worker, report: m.WorkerReport) -> None:
        schedule = self._schedule
        match report:
            case PlayedSet(number):
                if number in self._open_sets:
                    del self._open_sets[number]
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
                for number in sets:
                    self._open_sets.pop(number, None)
            case m.Returned(sets):
                self._for_home.append(self._open_sets[sets[0]])
            case m.ConcurrencyDeclared(name, concurrency):
                self._waiting_bots.add(name)
                schedule.on_concurrency(name, concurrency)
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
