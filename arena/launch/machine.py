"""The cores, memory and open files that this process may use."""

from __future__ import annotations

import contextlib
import math
import os
import platform
import random
from pathlib import Path

from arena import system
from arena.errors import ArenaError

FEWEST_PROCESSES = 24
_MOST_PROCESSES = 256
_SMALL_BOT = 40 << 20


def available_cores() -> tuple[int, ...]:
    """Return the cores to use: those that this process may run on, up to its CPU quota."""
    if not hasattr(os, "sched_getaffinity"):  # Only Linux has it.
        return tuple(range(os.cpu_count() or 1))
    cores = sorted(os.sched_getaffinity(0))
    quota = cpu_quota(Path("/proc/self/cgroup"), Path("/sys/fs/cgroup"))
    # The choice is seeded by the host name, so that containers on one machine do not all pin their
    # bots to the same cores.
    return tuple(sorted(random.Random(platform.node()).sample(cores, min([len(cores), *quota]))))


def cpu_quota(groups: Path, mount: Path) -> list[int]:
    """Return the CPU quota, in cores, of each control group that contains the process."""
    quotas = []
    for line in groups.read_text().splitlines() if groups.exists() else ():
        _, controllers, group = line.split(":", 2)
        if controllers and "cpu" not in controllers.split(","):
            continue
        names = ("cpu.cfs_quota_us", "cpu.cfs_period_us") if controllers else ("cpu.max",)
        own = Path(group.lstrip("/"))
        for folder in (mount / controllers / each for each in (own, *own.parents)):
            with contextlib.suppress(OSError, ValueError):  # With no limit, the quota is "max".
                quota, period = map(int, " ".join((folder / n).read_text() for n in names).split())
                quotas += [math.ceil(quota / period)] if quota > 0 else []
    return quotas


def check_room_for_files(more: int) -> None:
    """Raise ArenaError unless this process may open `more` files.

    When gRPC runs out of file descriptors it silently stops accepting calls, which would look as if
    a bot had never called.
    """
    limit = system.file_limits()[0]
    with contextlib.suppress(OSError):
        if limit is None or len(os.listdir("/dev/fd")) + more <= limit:  # noqa: PTH208
            return
    raise ArenaError(
        f"the arena would have too many open files: its limit is {limit}. "
        "Raise it with `ulimit -n`, or lower --processes."
    )


def room_for_processes() -> int:
    """Return how many bot processes to keep alive, assuming that they are small.

    They are worth keeping, because starting one costs as much as hundreds of rounds.
    """
    files = system.file_limits()[1] or 10**6
    fitting = min(_memory()[0] // 2 // _SMALL_BOT, _MOST_PROCESSES, files // 4)
    return max(FEWEST_PROCESSES, fitting)


def is_short_of_memory() -> bool:
    """Return whether little memory is left, as happens when the bots are large."""
    available, total = _memory()
    return available < total // 4


def _memory() -> tuple[int, int]:
    """Return the available and total memory of the machine, or of the container if it has less."""
    import psutil

    machine = psutil.virtual_memory()
    with contextlib.suppress(OSError, ValueError):
        limit, used = (
            int(Path(f"/sys/fs/cgroup/memory.{n}").read_text()) for n in ("max", "current")
        )
        return min(machine.available, limit - used), min(machine.total, limit)
    return machine.available, machine.total
