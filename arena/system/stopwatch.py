"""Stopwatches for a program's *own time*, which every time limit in the arena counts.

On Linux, own time is the CPU time of the program's threads and children, plus the time during which
all of them were asleep. Other programs cannot add to either. On other systems it is wall time.
"""

from __future__ import annotations

import operator
import sys
import time
from collections.abc import Callable
from typing import NamedTuple

from arena.system import procfs

COUNTS_CPU = sys.platform == "linux"
"""Whether a program's own time is its CPU time and its sleep, rather than wall time."""
TICK = 0.010
"""How often a `SteadyTime` should be read, in seconds."""
_LONGEST_GAP = 0.025
_KERNEL_TICK = 0.004
"""The usual upper bound on how stale the kernel's CPU time is for a running process."""
_FREE_TURNS, _LEAST_WORK = 8, 0.0002
"""A thread counts as polling if it has had more time slices than this, each with less CPU time."""
_LEAST_SHARE = 1 / 200
"""The minimum share of wall time that is charged, so that a stuck program still times out."""


class SteadyTime:
    """Wall time that leaves out long stalls, such as a suspension of the whole arena."""

    def __init__(self, wall: Callable[[], float] = time.perf_counter) -> None:
        self._wall = wall  # Windows' `monotonic` moves in 16 ms steps.
        self._read_at = wall()
        self._now = 0.0

    def read(self) -> float:
        before, self._read_at = self._read_at, self._wall()
        self._now += min(self._read_at - before, _LONGEST_GAP)
        return self._now


class Stopwatch:
    """A stopwatch for wall time. It starts at its first reading."""

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self._started: float | None = None

    def read(self, now: float) -> float:
        """Return the seconds since the first reading. `now` comes from a `SteadyTime`."""
        if self._started is None:
            self._started = now
        return now - self._started

    def take_cpu(self) -> float | None:
        """Return the CPU time since the last call, between decisions too, if that is known."""
        return None


class _Asleep(NamedTuple):
    """A moment at which all of a program's threads were asleep."""

    at: float
    cpu: float
    sleep: float
    threads: dict[str, procfs.Schedule]


class CpuStopwatch(Stopwatch):
    """A stopwatch for a program's CPU time and sleep. It must be read every few milliseconds.

    Sleep is counted only between two readings at which every thread was asleep, since the kernel
    does not report a wait for a core until it is over. So a program that only computes is charged
    its CPU time and nothing else, however busy the machine is.
    """

    def __init__(self, root: Callable[[], int], wrappers: int = 0) -> None:
        """Watch `root` and its descendants, without charging the CPU of the first `wrappers`."""
        self._counts: dict[int, float] = {}
        super().__init__()
        self._root = root
        self._wrappers = wrappers
        self._counts = self._taken = self._count()

    def reset(self) -> None:
        """Count CPU time from now, and sleep from the next reading. This takes microseconds."""
        super().reset()
        self._read_at = self._cpu = self._sleep = 0.0
        self._counts = procfs.cpu_seconds(self._counts)
        self._asleep: _Asleep | None = None
        self._was_spawning = False

    def read(self, now: float) -> float:
        family = procfs.family_of(self._root())
        counts = procfs.cpu_seconds(family[self._wrappers :])
        self._add_cpu(counts, 0.0 if self._started is None else now - self._read_at)
        self._counts, self._read_at = counts, now
        if family and not any(map(procfs.is_awake, procfs.threads_of(reversed(family)))):
            self._add_sleep(family, now)
        return max(self._cpu + self._sleep - _KERNEL_TICK, _LEAST_SHARE * super().read(now))

    def take_cpu(self) -> float:
        before, self._taken = self._taken, self._count()
        return sum(max(0.0, seconds - before.get(pid, 0.0)) for pid, seconds in self._taken.items())

    def _count(self) -> dict[int, float]:
        return procfs.cpu_seconds(procfs.family_of(self._root())[self._wrappers :])

    def _add_cpu(self, counts: dict[int, float], passed: float) -> None:
        before = self._counts
        used = sum(
            n - before[pid] if pid in before else min(n, passed) for pid, n in counts.items()
        )
        is_spawning = not counts.keys() <= before.keys()
        # Children that start and end between readings cannot be measured, so wall time is charged.
        self._cpu += max(used, passed if is_spawning and self._was_spawning else 0.0)
        self._was_spawning = is_spawning

    def _add_sleep(self, family: list[int], now: float) -> None:
        threads = {thread: procfs.schedule_of(thread) for thread in procfs.threads_of(family)}
        first = self._asleep
        # Start again if a thread has exited, because its counts are lost.
        if first is None or not first.threads.keys() <= threads.keys():
            self._asleep = _Asleep(now, self._cpu, self._sleep, threads)
            return
        waited = sum(_held_up(first.threads.get(name), threads[name]) for name in threads)
        slept = now - first.at - (self._cpu - first.cpu) - waited
        self._sleep = max(self._sleep, first.sleep + slept)


def _held_up(before: procfs.Schedule | None, after: procfs.Schedule) -> float:
    """Return how long a thread has waited for a core, discounting most waits if it only polls."""
    ran, waited, turns = map(operator.sub, after, before or (0, 0, 0))
    return float(waited * min(1, max(_FREE_TURNS, ran / _LEAST_WORK) / max(turns, 1)))


def stopwatch_for(root: Callable[[], int], wrappers: int = 0) -> Stopwatch:
    """Return this system's stopwatch for a process, given by its id, and its descendants."""
    return CpuStopwatch(root, wrappers) if COUNTS_CPU else Stopwatch()
