"""The queue in which teams take turns at the server's work.

Submissions, tries, reviews and challenges have separate queues and threads, so a rush of one kind
never delays another.
"""

from __future__ import annotations

import contextlib
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from typing import Generic, Protocol, TypeVar


class _TeamJob(Protocol):
    @property
    def team(self) -> str: ...


Job = TypeVar("Job", bound=_TeamJob)


class TeamQueue(Generic[Job]):
    """A thread-safe queue that runs one job at a time for each team.

    `waiting` returns the unfinished jobs, oldest first. The caller stores them, so an interrupted
    job stays in the queue. `at_once` jobs run together. A job that has run for `slow_seconds` may
    just be sleeping, so up to `spare` more may start beside such jobs.
    """

    def __init__(
        self,
        waiting: Callable[[], Iterable[Job]],
        at_once: int = 1,
        spare: int = 0,
        slow_seconds: float = 0.0,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self.threads = at_once + spare
        self._waiting, self._at_once, self._slow_seconds = waiting, at_once, slow_seconds
        self._clock, self._lock = clock, threading.Lock()
        self._began: dict[str, float] = {}
        """When each running job began, by its team."""
        self._next: dict[str, Job] = {}
        """The oldest job of each other team, in the order of their turns."""

    @contextlib.contextmanager
    def turn(self) -> Iterator[Job | None]:
        """Yield the next job to run, or None if there is none or no room for it."""
        job = self._take()
        try:
            yield job
        finally:
            if job:
                with self._lock:
                    try:
                        self._refresh()  # Teams that came meanwhile go before this team's next job.
                    finally:
                        del self._began[job.team]

    def ahead_of(self, team: str) -> int:
        """Return how many other teams' jobs must start or end before this team's can start."""
        with self._lock:
            self._refresh()
            return len(self._began) + [*self._next].index(team) if team in self._next else 0

    def _take(self) -> Job | None:
        with self._lock:
            now = self._clock()
            quick = sum(now - began < self._slow_seconds for began in self._began.values())
            if quick >= self._at_once or len(self._began) >= self.threads:
                return None
            self._refresh()
            if (team := next(iter(self._next), None)) is None:
                return None
            self._began[team] = now
            return self._next.pop(team)

    def _refresh(self) -> None:
        oldest: dict[str, Job] = {}
        for job in self._waiting():
            if job.team not in self._began:
                oldest.setdefault(job.team, job)
        self._next = {team: oldest[team] for team in (*self._next, *oldest) if team in oldest}
