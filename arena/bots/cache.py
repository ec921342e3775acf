"""Where the arena keeps what it has made of bots, for as long as runs may need it."""

from __future__ import annotations

import hashlib
import os
import tempfile
from collections.abc import Iterable
from pathlib import Path

import platformdirs

from arena import system
from arena.errors import ArenaError, describe_os_error, is_out_of_room

_VARIABLE, _NAME = "XDG_CACHE_HOME", "uno-arena"


def cache_folder(kind: str) -> Path:
    """Return the cache folder of this kind, which only its owner can enter."""
    try:
        folder = (_usual_cache() or _temporary_cache()) / kind
        folder.mkdir(0o700, parents=True, exist_ok=True)
    except OSError as error:
        if is_out_of_room(error):
            raise
        raise ArenaError(
            f"cannot make the arena's cache: {describe_os_error(error)}. "
            f"Set {_VARIABLE} to a folder that this user can write to."
        ) from None
    return folder.resolve()


def keep_cache_in(folder: Path) -> None:
    """Have this process and its children use `folder`, if the user has no cache of their own.

    It is for a server, whose builds the system would in time clear out of a temporary folder.
    """
    if _usual_cache() is None:
        os.environ[_VARIABLE] = str(folder.resolve())


def _usual_cache() -> Path | None:
    """Return the user's cache, or None for one with no home to write in, as a service often is."""
    if chosen := os.environ.get(_VARIABLE):
        return Path(chosen, _NAME)
    try:
        Path.home()  # Without one, the library would give a folder called ~.
        folder = platformdirs.user_cache_path(_NAME, appauthor=False, ensure_exists=True)
    except (OSError, RuntimeError):
        return None
    return folder if os.access(folder, os.W_OK) else None


def _temporary_cache() -> Path:
    folder = Path(tempfile.gettempdir(), f"{_NAME}-cache-{system.user_id()}")
    folder.mkdir(0o700, exist_ok=True)
    # Anyone could have made it first, and filled it with programs for the arena to run.
    if folder.is_symlink() or not system.is_own(folder, alone=True):
        raise PermissionError(0, "it is not this user's alone", str(folder))
    return folder


def key_of(facts: Iterable[object]) -> str:
    return hashlib.sha256(ascii(list(facts)).encode()).hexdigest()[:24]


def _hash_of(file: Path) -> bytes:
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").digest()


def store_by_hash(draft: Path, cache_dir: Path) -> Path:
    """Move a folder into the cache, under a name that its content decides."""
    files = sorted(file for file in draft.rglob("*") if file.is_file())
    key = key_of((f.relative_to(draft), _hash_of(f)) for f in files)
    try:
        return system.move(draft, cache_dir / key)
    except OSError:
        if not (cache_dir / key).is_dir():
            raise
        return cache_dir / key
