"""How long a bot has been kept waiting for a processor, which is not its fault. Linux only."""

from __future__ import annotations

import contextlib
import os
from pathlib import Path

import psutil

_REFRESH_SECONDS = 2.0


def family_of(pid: int) -> list[int]:
    """The process and its descendants."""
    with contextlib.suppress(psutil.Error):
        return [pid, *(child.pid for child in psutil.Process(pid).children(recursive=True))]
    return [pid]


class ProcessorWait:
    def __init__(self, pid: int) -> None:
        self._pid = pid
        self._family: list[int] = []
        self._family_at = -_REFRESH_SECONDS
        self._start: dict[str, tuple[int, int]] = {}
        self._started_at = 0.0

    def restart(self, now: float) -> None:
        if now - self._family_at >= _REFRESH_SECONDS:
            self._family_at = now
            self._family = family_of(self._pid)
        self._start = self._read()
        self._started_at = now

    def seconds_since_birth(self, age: float) -> float:
        self._family = family_of(self._pid)
        return self.seconds(age)

    def seconds(self, now: float) -> float:
        """The wait since `restart`.

        Time in which any of its own threads ran is never counted, or a bot could gain time by
        crowding itself out.
        """
        ran = waited = 0
        for thread, (running, waiting) in self._read().items():
            running_before, waiting_before = self._start.get(thread, (0, 0))
            ran += running - running_before
            waited += waiting - waiting_before
        return max(0.0, min(waited / 1e9, now - self._started_at - ran / 1e9))

    def _read(self) -> dict[str, tuple[int, int]]:
        """By thread, the nanoseconds that it has run and has waited to run."""
        threads = {}
        for pid in self._family:
            with contextlib.suppress(OSError):
                for thread in os.listdir(f"/proc/{pid}/task"):  # noqa: PTH208
                    with contextlib.suppress(OSError, ValueError):
                        stat = Path(f"/proc/{pid}/task/{thread}/schedstat").read_bytes()
                        running, waiting, _ = stat.split()
                        threads[thread] = (int(running), int(waiting))
        return threads
