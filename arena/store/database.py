"""Connections to the SQLite files of a run or a ladder."""

from __future__ import annotations

import contextlib
import shutil
import sqlite3
from collections.abc import Iterator
from pathlib import Path

from arena.fs import scratch_folder
from arena.store.run import NewerFormatError


def open_for_writing(path: Path | None, schema: str, version: int) -> sqlite3.Connection:
    """Open the database, creating it if needed. With a `path` of None, it is temporary."""
    db = _open(path.resolve().as_uri() if path else "", path, version)
    try:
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
    """Open the database read-only.

    A kill can leave a journal that only a writer may roll back. In that case a private copy is
    read.
    """
    try:
        return _open(f"{path.resolve().as_uri()}?mode=ro", path, version)
    except sqlite3.OperationalError:
        if not path.is_file():
            raise
    with scratch_folder() as scratch:
        for ending in ("", "-journal", "-wal"):
            with contextlib.suppress(FileNotFoundError):
                shutil.copyfile(f"{path}{ending}", scratch / f"copy{ending}")
        with contextlib.closing(_open((scratch / "copy").as_uri(), path, version)) as mended:
            private = _open("", path, version)
            mended.backup(private)
            return private


def _open(uri: str, path: Path | None, version: int) -> sqlite3.Connection:
    db = sqlite3.connect(uri, uri=True, timeout=30, isolation_level=None, check_same_thread=False)
    try:
        _check_version(db, path, version)
    except BaseException:
        db.close()
        raise
    return db


def check_integrity(db: sqlite3.Connection) -> None:
    """Raise sqlite3.DatabaseError if any page is damaged."""
    if db.execute("PRAGMA quick_check(1)").fetchone()[0] != "ok":
        raise sqlite3.DatabaseError("database disk image is malformed")


def delete(path: Path) -> None:
    for ending in ("-journal", "-wal", "-shm", ""):
        Path(f"{path}{ending}").unlink(missing_ok=True)


def close(db: sqlite3.Connection) -> None:
    """Close the database, leaving WAL mode if possible so that it opens in a read-only folder."""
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
