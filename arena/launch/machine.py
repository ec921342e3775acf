"""What this machine, and this process's limits, have room for."""

from __future__ import annotations

import contextlib
import os
import resource

from arena.errors import ArenaError

_MOST_FILES = 65536


def available_cores() -> tuple[int, ...]:
    if hasattr(os, "sched_getaffinity"):  # macOS has none.
        return tuple(sorted(os.sched_getaffinity(0)))
    return tuple(range(os.cpu_count() or 1))


def raise_file_limit() -> None:
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = _MOST_FILES if hard == resource.RLIM_INFINITY else min(hard, _MOST_FILES)
    if 0 <= soft < wanted:
        with contextlib.suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


def check_room_for_files(more: int) -> None:
    """Out of files, gRPC takes no more calls and says nothing, as if a bot had never called."""
    limit = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    with contextlib.suppress(OSError):
        if limit < 0 or len(os.listdir("/dev/fd")) + more <= limit:  # noqa: PTH208
            return
    raise ArenaError(
        f"the arena would have too many open files: its limit is {limit}. "
        "Raise it with `ulimit -n`, or lower --processes."
    )
