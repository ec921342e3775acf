"""The user's cache, which holds unpacked submissions, builds and git checkouts."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterable
from pathlib import Path

import platformdirs

from arena import system
from arena.errors import ArenaError, is_out_of_room

CACHE_VARIABLE, _NAME = "XDG_CACHE_HOME", "uno-arena"


def cache_folder(kind: str) -> Path:
    """Return a subfolder of the cache, creating it so that only its owner can enter."""
    chosen = os.environ.get(CACHE_VARIABLE)  # platformdirs ignores it on Windows.
    try:
        root = Path(chosen, _NAME) if chosen else platformdirs.user_cache_path(_NAME, False)
        folder = root.expanduser() / kind  # For a user with no home, this raises RuntimeError.
        folder.mkdir(0o700, parents=True, exist_ok=True)
    except (OSError, RuntimeError) as error:
        if isinstance(error, OSError) and is_out_of_room(error):
            raise
        raise ArenaError(
            f"cannot make the arena's cache ({error}). "
            f"Set {CACHE_VARIABLE} to a folder that this user can write to."
        ) from None
    return folder.resolve()


def key_of(facts: Iterable[object]) -> str:
    return hashlib.sha256(ascii(list(facts)).encode()).hexdigest()[:24]


def _hash_of(file: Path) -> bytes:
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").digest()


def store_by_hash(draft: Path, cache_dir: Path) -> Path:
    """Move a folder into the cache, named by a hash of its content, and return its path."""
    files = sorted(file for file in draft.rglob("*") if file.is_file())
    key = key_of((f.relative_to(draft), _hash_of(f)) for f in files)
    try:
        return system.move(draft, cache_dir / key)
    except OSError:
        if not (cache_dir / key).is_dir():
            raise
        return cache_dir / key
