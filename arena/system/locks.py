"""File locks between processes. A lock is released when its process ends, even by a kill."""

from __future__ import annotations

import contextlib
import math
import time
from collections.abc import AsyncIterator, Iterator
from pathlib import Path
from typing import IO

import portalocker

from arena.system import lock_file_for

_PAUSE_SECONDS = 0.005


@contextlib.contextmanager
def lock(file: Path, patience: float = math.inf, shared: bool = False) -> Iterator[bool]:
    """Lock a file, creating it if needed. Yields False if it is not free within `patience`."""
    deadline = time.monotonic() + patience
    kind = portalocker.LOCK_SH if shared else portalocker.LOCK_EX
    # On NFS, an exclusive lock needs a file that is open for writing, and a shared one for reading.
    with file.open("a+b") as opened:
        while not (taken := _take(opened, kind)) and time.monotonic() < deadline:
            time.sleep(_PAUSE_SECONDS)
        yield taken


@contextlib.asynccontextmanager
async def lock_when_free(file: Path) -> AsyncIterator[None]:
    """Lock a file, and let the event loop run while waiting for it."""
    import asyncio  # It is slow to import, and most users of this module do not need it.

    while True:
        with lock(file, patience=0) as taken:
            if taken:
                yield
                return
        await asyncio.sleep(0.05)


def lock_for_writing(
    file: Path, patience: float = math.inf
) -> contextlib.AbstractContextManager[bool]:
    """Lock out a file's other writers, but not its readers."""
    return lock(lock_file_for(file), patience)


def has_writer(file: Path) -> bool:
    """Return whether anyone holds `lock_for_writing`. The check briefly takes the lock itself."""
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
