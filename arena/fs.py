"""Temporary folders that are cleaned up even after a kill, since they may hold copies of bots."""

from __future__ import annotations

import contextlib
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from arena import system
from arena.system.locks import lock

_PREFIX = ".uno-arena-"
_LOCK, _LOCKED = "in-use", "locked"


@contextlib.contextmanager
def scratch_folder(parent: Path | None = None) -> Iterator[Path]:
    """Make a private temporary folder, and remove any that killed processes left beside it."""
    parent = (parent or Path(tempfile.gettempdir())).resolve()
    _remove_abandoned(parent)
    folder = Path(tempfile.mkdtemp(prefix=_PREFIX, dir=parent))
    try:
        with lock(folder / _LOCK):
            # The marker tells other processes that a free lock now means an abandoned folder.
            (folder / _LOCKED).touch()
            yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _remove_abandoned(parent: Path) -> None:
    for folder in parent.glob(f"{_PREFIX}*"):
        with contextlib.suppress(OSError):
            if system.is_own(folder) and (folder / _LOCKED).exists():
                with lock(folder / _LOCK, patience=0) as is_abandoned:
                    pass  # The lock is released first, because Windows cannot remove an open file.
                if is_abandoned:
                    shutil.rmtree(folder)
