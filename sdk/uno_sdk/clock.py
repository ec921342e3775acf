"""The clock behind `view.time_left`, which counts time as the referee does."""

# ruff: noqa: PTH123, PTH208
# Importing pathlib would slow the start of every bot.
from __future__ import annotations

import contextlib
import os
from time import perf_counter, process_time
from typing import Final

from uno_engine.view import View

DEFAULT_MOVE_TIME: Final = 1.0
_FRESH_SECONDS: Final = 0.002
"""How long to use wall time between readings of the CPU time, which are much slower."""
_SHORTEST_PAUSE: Final = 0.0002


class Clock:
    """A clock of this process's CPU time plus its sleep, or of wall time without `counts_cpu`."""

    def __init__(self, counts_cpu: bool) -> None:
        self.counts_cpu = counts_cpu
        self.slept = 0.0
        """The latest reading minus the process's CPU time."""
        self._wall = perf_counter()
        self._cpu = self._reading = self._latest = process_time()
        self._waited = _seconds_waited() if counts_cpu else 0.0

    def read(self) -> float:
        passed = perf_counter() - self._wall
        if passed < _FRESH_SECONDS or not self.counts_cpu:
            self._latest = self._reading + passed
            return self._latest
        self._wall += passed
        cpu = process_time()
        used = cpu - self._cpu
        if passed - used > _SHORTEST_PAUSE:
            waited = _seconds_waited()
            passed -= max(0.0, waited - self._waited)
            self._waited = waited
        self._cpu = cpu
        self._reading = self._latest = max(self._reading + max(used, passed), self._latest)
        self.slept = self._reading - cpu
        return self._reading

    def start(self, view: View, seconds: float) -> None:
        """Make a view's `time_left` count down from this many seconds."""
        deadline = self.read() + seconds
        view._timer = lambda: deadline - self.read()


def _seconds_waited() -> float:
    """Return how long this process's threads have waited for a core. Only Linux keeps count."""
    nanoseconds = 0
    with contextlib.suppress(OSError):
        for thread in os.listdir("/proc/self/task"):
            with contextlib.suppress(OSError, IndexError):
                with open(f"/proc/self/task/{thread}/schedstat", "rb", buffering=0) as file:
                    counts = file.read(100).split()
                nanoseconds += int(counts[1])
    return nanoseconds / 1e9
