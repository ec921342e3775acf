"""How long a bot has been kept waiting for a processor, which is not its fault. Linux only."""

from __future__ import annotations

import contextlib
import operator
import os
from pathlib import Path

import psutil

_REFRESH_SECONDS = 2.0
_WAKINGS_TO_CARRY_A_MESSAGE = 8
_LEAST_WORK_NS = 200_000
"""A thread that keeps waking for less is only polling, and its waits hold no decision up."""


def family_of(pid: int) -> list[int]:
    """The process and its descendants."""
    with contextlib.suppress(psutil.Error):
        return [pid, *(child.pid for child in psutil.Process(pid).children(recursive=True))]
    return [pid]


def is_idle(pid: int) -> bool:
    """Return whether the process's last descendant, the bot itself, has no thread that can run."""
    with contextlib.suppress(OSError):
        threads = Path(f"/proc/{family_of(pid)[-1]}/task").glob("*/stat")
        return all(stat.read_bytes().rpartition(b") ")[2][:1] == b"S" for stat in threads)
    return False


class ProcessorWait:
    """Measures how long a bot's threads have been ready to run, but have had no processor."""

    def __init__(self, pid: int) -> None:
        self._pid = pid
        self._family: list[int] = []
        self._family_at = -_REFRESH_SECONDS
        self._start: dict[str, tuple[int, ...]] = {}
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
        ran = waited = 0.0
        for thread, counts in self._read().items():
            running, waiting, wakings = map(
                operator.sub, counts, self._start.get(thread, (0, 0, 0))
            )
            useful = max(_WAKINGS_TO_CARRY_A_MESSAGE, running / _LEAST_WORK_NS)
            ran += running
            waited += waiting * min(1, useful / max(wakings, 1))
        return max(0.0, min(waited / 1e9, now - self._started_at - ran / 1e9))

    def _read(self) -> dict[str, tuple[int, ...]]:
        """By thread, the nanoseconds that it has run and has waited to run, and its wakings."""
        threads: dict[str, tuple[int, ...]] = {}
        for pid in self._family:
            with contextlib.suppress(OSError):
                for thread in os.listdir(f"/proc/{pid}/task"):  # noqa: PTH208
                    with contextlib.suppress(OSError, ValueError):
                        stat = Path(f"/proc/{pid}/task/{thread}/schedstat").read_bytes()
                        running, waiting, wakings = map(int, stat.split())
                        threads[thread] = (running, waiting, wakings)
        return threads
