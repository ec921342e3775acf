"""Locks among processes. Each is held on a file, and goes with its process however that ends."""

from __future__ import annotations

import contextlib
import math
import time
from collections.abc import Iterator
from pathlib import Path
from typing import IO

import portalocker

from arena.system import lock_file_for

_PAUSE_SECONDS = 0.005


@contextlib.contextmanager
def lock(file: Path, patience: float = math.inf) -> Iterator[bool]:
    """Lock a file, which is made if need be. Yields False if it was not free in that time."""
    deadline = time.monotonic() + patience
    with file.open("ab") as opened:  # NFS locks only for a writer.
        while not (taken := _take(opened, portalocker.LOCK_EX)) and time.monotonic() < deadline:
            time.sleep(_PAUSE_SECONDS)
        yield taken


def lock_for_writing(
    file: Path, patience: float = math.inf
) -> contextlib.AbstractContextManager[bool]:
    """Be the one writer of a file that others may read meanwhile."""
    return lock(lock_file_for(file), patience)


def has_writer(file: Path) -> bool:
    """Return whether anyone holds `lock_for_writing`. Looking holds it too, for an instant."""
    try:
        with lock_file_for(file).open("rb") as opened:
            return not _take(opened, portalocker.LOCK_SH)
    except FileNotFoundError:
        return False


def _take(opened: IO[bytes], kind: portalocker.LockFlags) -> bool:
    try:
        portalocker.lock(opened, kind | portalocker.LOCK_NB)
    except portalocker.AlreadyLocked:
        return False
    except portalocker.LockException as error:
        raise OSError(0, f"it cannot be locked: {error.strerror}", opened.name) from None
    return True
