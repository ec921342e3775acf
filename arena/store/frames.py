"""The log file, which is a series of Zstandard frames with checksums.

Any zstd tool reads it as one stream. Here it is read frame by frame, so that a damaged or truncated
frame can be reported and skipped. zstd libraries do that silently or not at all.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import zstandard

from arena.store.schema import MAX_LINE_BYTES

FRAME_BYTES = 256 << 10
"""The amount of text after which a frame is closed. Damage loses a whole frame."""
_MAGIC = zstandard.FRAME_HEADER
_STEP = 1024
"""The compressed bytes that are fed at a time. At worst they expand to 32 MiB."""
_HELD_BYTES = 16 << 20
"""The most text that is held back until its checksum. The `zstd` tool writes larger frames."""


@dataclass(frozen=True)
class Frame:
    """The lines of one whole frame, and its place in the file."""

    start: int
    end: int
    lines: list[bytes]


@dataclass(frozen=True)
class Damage:
    """A stretch of the log file that cannot be read, and why."""

    start: int
    end: int
    cause: str
    torn: bool = False
    """Whether the file ends inside this frame, as it does if its writer was killed."""


def compress(lines: list[bytes]) -> bytes:
    return zstandard.ZstdCompressor(level=1, write_checksum=True).compress(b"".join(lines))


def read_frames(path: Path, start: int = 0) -> Iterator[Frame | Damage]:
    """Yield the frames from byte `start` to the current end of the file."""
    with path.open("rb") as file:
        size = file.seek(0, 2)
        while start < size:
            for piece in _read_frame(file, start, size):
                yield piece
            start = piece.end


def _read_frame(file: BinaryIO, start: int, size: int) -> Iterator[Frame | Damage]:
    unpacker = zstandard.ZstdDecompressor().decompressobj()
    text = bytearray()
    open_line = 0
    place = file.seek(start)
    while not unpacker.eof:
        packed = file.read(min(_STEP, size - place))
        place += len(packed)
        try:
            more = unpacker.decompress(packed)
        except zstandard.ZstdError:
            yield Damage(start, _next_frame(file, start, size), "the data is damaged")
            return
        if not packed:
            end = _next_frame(file, start, size)
            yield Damage(start, end, "the data is cut short", torn=end == size)
            return
        first_break = more.find(b"\n")
        if open_line + (len(more) if first_break < 0 else first_break) > MAX_LINE_BYTES:
            cause = f"a line is over the limit of {MAX_LINE_BYTES >> 20} MiB"
            yield Damage(start, _next_frame(file, start, size), cause)
            return
        open_line = open_line + len(more) if first_break < 0 else len(more) - more.rfind(b"\n") - 1
        text += more
        if len(text) - open_line > _HELD_BYTES and not unpacker.eof:
            yield Frame(start, start, _lines(text[: len(text) - open_line]))
            del text[: len(text) - open_line]
    yield Frame(start, place - len(unpacker.unused_data), _lines(text))


def _lines(text: bytearray) -> list[bytes]:
    return [line for line in bytes(text).split(b"\n") if line and not line.isspace()]


def _next_frame(file: BinaryIO, start: int, size: int) -> int:
    place = start + 1
    while place < size:
        file.seek(place)
        found = file.read(1 << 16).find(_MAGIC)
        if found >= 0:
            return min(place + found, size)
        place += (1 << 16) - len(_MAGIC)
    return size
