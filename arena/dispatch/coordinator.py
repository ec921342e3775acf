"""The loop that joins a plan, its workers and the log. It alone writes results."""

from __future__ import annotations

import asyncio
import math
import signal
import time
from collections import deque
from collections.abc import Sequence
from typing import Protocol

from arena.formats.base import Plan
from arena.store.records import PlayedSet
from arena.transport.listening import Listen
from arena.worker import messages as m
from arena.worker.local import LocalWorker

_BEAT_SECONDS = 0.1
_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


class Log(Protocol):
    def add(self, played: PlayedSet) -> None: ...

    def sync_if_due(self) -> None: ...


class Observer:
    """Whoever shows the run to a person."""

    def on_listening(self, listen: Listen) -> None: ...

    def on_set(self, played: PlayedSet) -> None: ...

    def on_report(self, report: m.Retired | m.Presence | m.Problem) -> None: ...

    def on_beat(self, plan: Plan) -> None: ...


class Coordinator:
    def __init__(
        self, plan: Plan, log: Log, observer: Observer, duration: float | None = None
    ) -> None:
        self.interrupted = False
        self._plan = plan
        self._log = log
        self._observer = observer
        self._duration = duration or math.inf
        self._workers: Sequence[m.Worker] = []
        self._reports: deque[tuple[m.Worker, m.Report]] = deque()
        self._hungry: dict[m.Worker, m.Hungry] = {}
        self._open_sets: set[int] = set()
        self._wake = asyncio.Event()

    async def run(self, workers: Sequence[m.Worker]) -> None:
        """Play until the plan ends, the time is up, or a signal arrives."""
        self._workers = workers
        loop = asyncio.get_running_loop()
        for number in _STOP_SIGNALS:
            if signal.getsignal(number) != signal.SIG_IGN or number == signal.SIGINT:  # nohup
                loop.add_signal_handler(number, self._interrupt)
        finished = False
        try:
            for worker in workers:
                await worker.start(self._teller(worker))
                if isinstance(worker, LocalWorker) and worker.listening:
                    self._give_orders()
                    self._observer.on_listening(worker.listening)
            await self._loop()
            finished = not self.interrupted
            for played in self._plan.leftovers():
                self._log.add(played)
        finally:
            gently = finished and not self._open_sets
            await asyncio.gather(*(worker.stop(gently) for worker in workers))
        for _, report in self._reports:  # A hook may have failed as the last match ended.
            if isinstance(report, m.Problem):
                self._observer.on_report(report)

    def _interrupt(self) -> None:
        self.interrupted = True
        self._wake.set()

    def _teller(self, worker: m.Worker) -> m.Tell:
        def tell(report: m.Report) -> None:
            self._reports.append((worker, report))
            self._wake.set()

        return tell

    async def _loop(self) -> None:
        plan = self._plan
        deadline = time.monotonic() + self._duration
        next_beat = 0.0
        drained = False
        while True:
            self._wake.clear()
            while self._reports and not plan.done:
                self._handle(*self._reports.popleft())
            if (now := time.monotonic()) >= next_beat:
                next_beat = now + _BEAT_SECONDS
                plan.closing = plan.closing or now >= deadline
                self._give_orders()
                self._log.sync_if_due()
                self._observer.on_beat(plan)
            if plan.closing and not drained:
                drained = True
                for worker in self._workers:
                    worker.order(m.Drain())
            if not (plan.closing or plan.done or self.interrupted):
                self._feed()
            idle = not self._open_sets and (plan.closing or plan.is_exhausted())
            if plan.done or self.interrupted or idle:
                return
            timer = asyncio.get_running_loop().call_later(_BEAT_SECONDS, self._wake.set)
            await self._wake.wait()
            timer.cancel()

    def _give_orders(self) -> None:
        for order in self._plan.take_orders():
            for worker in self._workers:
                if not isinstance(order, m.Expect) or _serves_remote(worker):
                    worker.order(order)

    def _feed(self) -> None:
        plan = self._plan
        for worker, hungry in list(self._hungry.items()):
            matches, sharers = hungry.matches, len(self._workers) * hungry.stands_for
            if plan.target is not None and sharers > 1:
                # Smaller blocks near the end, so that the workers finish together.
                share = (plan.target - plan.matches) // (4 * sharers)
                matches = max(1, min(matches, share))
            if block := plan.next_block(matches, _serves_remote(worker)):
                del self._hungry[worker]
                self._open_sets.update(number for number, _ in block.sets)
                worker.order(block)

    def _handle(self, worker: m.Worker, report: m.Report) -> None:
        plan = self._plan
        match report:
            case PlayedSet(number) if number in self._open_sets:
                self._open_sets.remove(number)
                for played in plan.accept(report):
                    self._log.add(played)
                    self._observer.on_set(played)
            case m.Hungry():
                self._hungry[worker] = report
            case m.Dropped(sets):
                self._open_sets.difference_update(sets)
                plan.on_dropped(sets)
            case m.Retired():
                plan.on_retired(report)
                self._observer.on_report(report)
            case m.Presence(name, connected):
                plan.on_presence(name, connected)
                self._observer.on_report(report)
            case m.Problem():
                self._observer.on_report(report)
            case m.Failed(error):
                raise error


def _serves_remote(worker: m.Worker) -> bool:
    return isinstance(worker, LocalWorker) and worker.listening is not None
