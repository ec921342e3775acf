"""Readers of Linux's /proc, for a process's descendants, CPU time and thread states."""

# ruff: noqa: PTH123, PTH208
# These files are read hundreds of times a second, and pathlib is too slow.
from __future__ import annotations

import contextlib
import os
import threading
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

_AWAKE = (b"R", b"D")
"""The states of a thread that is running, or is waiting for a core or for the disk."""


class Schedule(NamedTuple):
    """A thread's seconds on a core, its seconds in finished waits for one, and its time slices."""

    ran: float
    waited: float
    turns: int


def _read(path: str) -> bytes:
    """Return a file's contents, or nothing if its process has gone."""
    try:
        with open(path, "rb", buffering=0) as file:
            return file.read(1024)
    except OSError:
        return b""


def _stat(folder: str) -> list[bytes]:
    """Return the fields of `stat` that follow the name: the state, the parent's id and the rest."""
    return _read(f"{folder}/stat").rpartition(b") ")[2].split(None, 2) or [b"X", b"0"]


class _ProcessTree:
    """A cache of each process's children. Reading all of /proc for each question is too slow."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._read_when: tuple[bytes, int] | None = None
        self._parents: dict[int, tuple[int, int]] = {}
        """Each process's inode in /proc, which reveals a reused id, and its parent's id."""
        self._children: dict[int, list[int]] = {}

    def family_of(self, pid: int) -> list[int]:
        """Return a process and its descendants, with parents before their children."""
        # The cache is valid until the newest process id changes. Some containers fake that id, so
        # the cache also expires every second.
        when = _read("/proc/loadavg").rpartition(b" ")[2], int(time.monotonic())
        with self._lock:
            if when != self._read_when:
                self._read_when = when
                self._refresh()
            family = [pid] if pid in self._parents else []
            for member in family:
                family += [child for child in self._children.get(member, ()) if child != pid]
        return family

    def _refresh(self) -> None:
        with os.scandir("/proc") as entries:
            inodes = {int(entry.name): entry.inode() for entry in entries if entry.name.isdigit()}
        known, self._parents, self._children = self._parents, {}, defaultdict(list)
        for pid, inode in inodes.items():
            known_inode, parent = known.get(pid, (None, 0))
            if inode != known_inode or (parent and parent not in inodes):
                parent = int(_stat(f"/proc/{pid}")[1])
            self._parents[pid] = inode, parent
            self._children[parent].append(pid)


family_of = _ProcessTree().family_of


def cpu_seconds(pids: Iterable[int]) -> dict[int, float]:
    """Return the CPU time of each process that is still there, over all of its threads."""
    used = {}
    for pid in pids:
        try:
            used[pid] = time.clock_gettime((~pid << 3) | 2)  # See clock_getcpuclockid(3).
        except OSError:
            continue
    return used


def threads_of(pids: Iterable[int]) -> Iterator[str]:
    """Yield the folder of each thread of these processes."""
    for pid in pids:
        with contextlib.suppress(OSError):
            yield from (f"/proc/{pid}/task/{name}" for name in os.listdir(f"/proc/{pid}/task"))


def is_awake(thread: str) -> bool:
    return _stat(thread)[0] in _AWAKE


def schedule_of(thread: str) -> Schedule:
    ran, waited, turns = map(int, _read(f"{thread}/schedstat").split() or (0, 0, 0))
    return Schedule(ran / 1e9, waited / 1e9, turns)


def are_other_threads_asleep() -> bool:
    """Return whether the calling thread is the only one of this process that has work to do."""
    own = f"/{threading.get_native_id()}"
    return not any(is_awake(each) for each in threads_of([os.getpid()]) if not each.endswith(own))
