"""The writer of a run's log and index. Hold the run's lock while using it."""

from __future__ import annotations

import contextlib
import itertools
import os
import shutil
import sqlite3
import time
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor

from arena import system
from arena.errors import ArenaError
from arena.fs import scratch_folder
from arena.store import database, frames
from arena.store.index import PlacedSet, open_index_for_writing
from arena.store.reader import Warn
from arena.store.run import Run
from arena.store.schema import MAX_LINE_BYTES, PlayedSet, read_summary

SYNC_SECONDS = 0.25


class LogWriter:
    """A writer that appends sets to the log and the index.

    A set is either wholly in the log or not at all, and it is indexed only after it reaches the
    disk.
    """

    def __init__(self, run: Run, warn: Warn) -> None:
        self._run = run
        self._unframed: list[PlayedSet] = []
        self._unframed_bytes = 0
        self._unindexed: list[PlacedSet] = []
        self._synced_at = time.monotonic()
        self._disk = ThreadPoolExecutor(1)
        self._syncing: tuple[Future[None], list[PlacedSet], int] | None = None
        """The fsync in progress, the sets that it covers, and the offset at which they end."""
        self._failed = False
        with self._disk_errors():
            self.index = open_index_for_writing(run, warn)
            reader = self.index.catch_up(warn)
            if reader.newer:
                raise reader.newer
            self._end = reader.end
            self._file = run.log.open("r+b" if run.log.exists() else "wb", buffering=0)
            self._file.truncate(self._end)  # Drop any torn frame, or later ones could not be read.

    def add(self, played: PlayedSet) -> None:
        if max(map(len, played.lines)) > MAX_LINE_BYTES:
            raise ArenaError(
                f"a match of set {played.number} is over the log's limit of "
                f"{MAX_LINE_BYTES >> 20} MiB. Lower the target or max_turns."
            )
        self._unframed.append(played)
        self._unframed_bytes += sum(map(len, played.lines))
        if self._unframed_bytes >= frames.FRAME_BYTES:
            self._write_frame()

    def sync_if_due(self) -> None:
        """Start a sync if one is due. It never waits for the disk, which would stall every bot."""
        if self._syncing and self._syncing[0].done():
            self._finish_sync()
        if not self._syncing and time.monotonic() - self._synced_at >= SYNC_SECONDS:
            self._begin_sync()

    def sync(self) -> None:
        self._finish_sync()
        self._begin_sync()
        self._finish_sync()

    def _begin_sync(self) -> None:
        self._write_frame()
        if self._unindexed:
            self._syncing = (self._disk.submit(os.fsync, self._file), self._unindexed, self._end)
            self._unindexed = []
        self._synced_at = time.monotonic()

    def _finish_sync(self) -> None:
        if self._syncing:
            (waiting, sets, end), self._syncing = self._syncing, None
            with self._disk_errors():
                waiting.result()
                self.index.add(sets, end)

    def close(self) -> None:
        try:
            if not self._failed:
                self.sync()
        finally:
            self._disk.shutdown()
            with contextlib.suppress(OSError):
                self._file.truncate(self._end)
            self._file.close()
            database.close(self.index.db)

    def _write_frame(self) -> None:
        if not self._unframed:
            return
        frame = frames.compress([line for played in self._unframed for line in played.lines])
        with self._disk_errors():
            self._file.seek(self._end)
            written = 0
            while written < len(frame):
                written += self._file.write(frame[written:])
        self._unindexed += [(self._end, played.matches) for played in self._unframed]
        self._end += len(frame)
        self._unframed = []
        self._unframed_bytes = 0

    @contextlib.contextmanager
    def _disk_errors(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error) as error:
            self._failed = True
            cause = error.strerror if isinstance(error, OSError) else error
            message = f"cannot write to {self._run.folder}: {cause}. What was logged is safe."
            raise ArenaError(message) from None


def remove_set(run: Run, number: int, frame: int) -> None:
    """Remove a set from the log atomically, given its frame's offset. Close any writer first.

    The index is deleted, and the next writer rebuilds it.
    """
    pieces = [*itertools.takewhile(lambda p: p.start == frame, frames.read_frames(run.log, frame))]
    lines = [line for piece in pieces if isinstance(piece, frames.Frame) for line in piece.lines]
    kept = [line + b"\n" for line in lines if read_summary(line).set != number]
    try:
        with scratch_folder(run.folder) as scratch:
            shutil.copy(run.log, draft := scratch / "log")
            with run.log.open("rb") as old, draft.open("r+b") as new:
                new.truncate(new.seek(frame))
                new.write(frames.compress(kept) if kept else b"")
                old.seek(pieces[-1].end)
                shutil.copyfileobj(old, new)
                new.flush()
                os.fsync(new.fileno())
            database.delete(run.index)
            system.move(draft, run.log)
    except OSError as error:
        raise ArenaError(f"cannot rewrite {run.log}: {error.strerror}. It is unchanged.") from None
