"""The reader of a log, which may be damaged or still growing."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator
from typing import Generic, TypeVar

import msgspec

from arena.store.frames import Damage, Frame, read_frames
from arena.store.run import NewerFormatError, Run, Versioned
from arena.store.schema import LOG_FORMAT, Header, Record, read_record

H = TypeVar("H", bound=Header)
Warn = Callable[[str], None]


class LogReader(Generic[H]):
    """An iterator over a log's intact matches, which passes any damage to `warn`."""

    def __init__(
        self,
        run: Run,
        decode: Callable[[bytes], H],
        warn: Warn,
        start: int = 0,
        wanted: Callable[[H], bool] = lambda match: True,
    ) -> None:
        self._wanted = wanted
        self._run = run
        self._decode = decode
        self._warn = warn
        self._from_the_top = start == 0
        self.line = 0
        """The number of the last line read, not counting those lost to damage."""
        self.frame = start
        """The offset of the last line's frame."""
        self.end = start
        """The offset to continue from: after the last frame, or at the start of a torn one."""
        self.newer: NewerFormatError | None = None

    @property
    def place(self) -> str:
        where = f"line {self.line}" if self._from_the_top else f"frame at byte {self.frame}"
        return f"{self._run.log}, {where}"

    def __iter__(self) -> Iterator[H]:
        for frame in self._frames():
            for line in frame.lines:
                if (match := self._read(line)) is not None:
                    yield match

    def sets(self) -> Iterator[list[H]]:
        """Yield each set's matches. A set's lines are adjacent, and never span two frames."""
        for frame in self._frames():
            matches = [match for line in frame.lines if (match := self._read(line)) is not None]
            for _, group in itertools.groupby(matches, lambda match: match.set):
                yield list(group)

    def _frames(self) -> Iterator[Frame]:
        if not self._run.log.exists():
            return
        for piece in read_frames(self._run.log, self.end):
            self.frame = piece.start
            if isinstance(piece, Frame):
                yield piece
            elif not (piece.torn and self._run.is_playing()):
                self._warn(self._describe(piece))
            if not (isinstance(piece, Damage) and piece.torn):
                self.end = piece.end

    def _describe(self, damage: Damage) -> str:
        after = f", after line {self.line}" if self._from_the_top else ""
        place = f"{self._run.log}, bytes {damage.start} to {damage.end}{after}"
        return f"{place}: {damage.cause}. That part is left out."

    def _read(self, line: bytes) -> H | None:
        self.line += 1
        cause = ""
        try:
            match = self._decode(line)
            if match.format <= LOG_FORMAT:
                return match if self._wanted(match) else None
        except (msgspec.DecodeError, ValueError, RecursionError) as error:
            cause = str(error)
        try:
            found = msgspec.json.decode(line, type=Versioned).format
        except (msgspec.DecodeError, ValueError, RecursionError):
            found = LOG_FORMAT
        if found <= LOG_FORMAT:
            self._warn(f"{self.place}: not a match ({cause}). It is left out.")
        elif self.newer is None:
            self.newer = NewerFormatError(self.place, found, LOG_FORMAT)
            self._warn(f"{self.newer} Such lines are left out.")
        return None


def records(run: Run, warn: Warn, start: int = 0) -> LogReader[Record]:
    return LogReader(run, read_record, warn, start)
