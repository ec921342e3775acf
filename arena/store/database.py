"""Opening the SQLite files of a run or ladder."""

from __future__ import annotations

import contextlib
import sqlite3
from collections.abc import Iterator
from pathlib import Path

from arena.store.run import NewerFormatError


def open_for_writing(path: Path | None, schema: str, version: int) -> sqlite3.Connection:
    """Open the database, and create it if need be. With None it is a temporary one."""
    db = sqlite3.connect(path or "", timeout=30, isolation_level=None, check_same_thread=False)
    try:
        _check_version(db, path, version)
        db.execute("PRAGMA journal_mode = WAL")
        db.execute("PRAGMA synchronous = NORMAL")
        with transaction(db):
            if _check_version(db, path, version) == 0:
                for statement in schema.split(";"):
                    db.execute(statement)
                db.execute(f"PRAGMA user_version = {version}")
    except BaseException:
        db.close()
        raise
    return db


def open_for_reading(path: Path, version: int) -> sqlite3.Connection:
    uri = f"{path.resolve().as_uri()}?mode=ro"
    db = sqlite3.connect(uri, uri=True, timeout=30, isolation_level=None, check_same_thread=False)
    try:
        _check_version(db, path, version)
    except BaseException:
        db.close()
        raise
    return db


def close(db: sqlite3.Connection) -> None:
    """Leave one plain file, which opens even in a read-only folder, unless others still read it."""
    with contextlib.suppress(sqlite3.Error):
        db.execute("PRAGMA busy_timeout = 0")
        db.execute("PRAGMA journal_mode = DELETE")
    db.close()


@contextlib.contextmanager
def transaction(db: sqlite3.Connection, mode: str = "IMMEDIATE") -> Iterator[None]:
    db.execute(f"BEGIN {mode}")
    with db:
        yield


def _check_version(db: sqlite3.Connection, path: Path | None, known: int) -> int:
    found: int = db.execute("PRAGMA user_version").fetchone()[0]
    if found > known:
        raise NewerFormatError(path, found, known)
    return found
