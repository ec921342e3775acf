"""Temporary folders that may hold copies of bots, and so must not be left behind for good."""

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
    """Make a private temporary folder, and remove any that a killed process left beside it."""
    parent = (parent or Path(tempfile.gettempdir())).resolve()
    _remove_abandoned(parent)
    folder = Path(tempfile.mkdtemp(prefix=_PREFIX, dir=parent))
    try:
        with lock(folder / _LOCK):
            (folder / _LOCKED).touch()  # Until now, a free lock did not mean that it was abandoned.
            yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _remove_abandoned(parent: Path) -> None:
    for folder in parent.glob(f"{_PREFIX}*"):
        with contextlib.suppress(OSError):
            if system.is_own(folder) and (folder / _LOCKED).exists():
                with lock(folder / _LOCK, patience=0) as is_abandoned:
                    pass  # Windows removes no file that is open.
                if is_abandoned:
                    shutil.rmtree(folder)
