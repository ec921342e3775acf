"""This module reads the small text files that users write, however they were saved."""

from __future__ import annotations

import codecs
from pathlib import Path

from arena.errors import InputError


def read_text(path: Path, max_bytes: int) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(max_bytes + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}.") from None
    if len(data) > max_bytes:
        raise InputError(f"{path} is over the limit of {max_bytes >> 10:,} KiB.")
    return "\n".join(_decode(data).splitlines())


def escape_surrogates(text: str) -> str:
    """Escape the bytes of a file's name that are not UTF-8, which JSON cannot hold."""
    return text.encode(errors="backslashreplace").decode()


def _decode(data: bytes) -> str:
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16", errors="replace")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        return data.decode("cp1252", errors="replace")
