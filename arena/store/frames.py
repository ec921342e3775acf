"""The log file: whole Zstandard frames with checksums, one after another.

Any zstd tool reads it as one stream. Reading it frame by frame is what lets a damaged or torn
frame be named and passed over, which zstd libraries do silently or not at all.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import zstandard

from arena.store.schema import MAX_LINE_BYTES

FRAME_BYTES = 256 << 10
"""The text after which a frame is closed. Damage costs a whole frame."""
_MAGIC = zstandard.FRAME_HEADER
_STEP = 1024
"""Compressed bytes fed at a time. At worst they unpack to 32 MiB."""
_HELD_BYTES = 16 << 20
"""A larger frame, such as `zstd` writes, is passed on before its checksum is reached."""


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
    """The file ends inside this frame, as it does if its writer was killed."""


def compress(lines: list[bytes]) -> bytes:
    return zstandard.ZstdCompressor(level=1, write_checksum=True).compress(b"".join(lines))


def read_frames(path: Path, start: int = 0) -> Iterator[Frame | Damage]:
    """The frames from byte `start` to where the file ends now."""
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
