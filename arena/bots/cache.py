"""Where the arena keeps what it has made of bots, for as long as runs may need it."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterable
from pathlib import Path


def cache_folder(kind: str) -> Path:
    """Return the cache folder of this kind, which only its owner can enter."""
    folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "uno-arena" / kind
    folder.mkdir(0o700, parents=True, exist_ok=True)
    return folder.resolve()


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
        return draft.rename(cache_dir / key)
    except OSError:
        if not (cache_dir / key).is_dir():
            raise
        return cache_dir / key
