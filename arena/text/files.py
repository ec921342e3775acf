"""Reading of the small text files that users write, in whatever encoding they were saved."""

from __future__ import annotations

import functools
from collections.abc import Callable
from pathlib import Path

from arena.errors import InputError

_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")
_WINDOWS_1252 = ("cp1252",)
"""The only code page that is tried, since detection is unreliable on a short file."""


def read_text(path: Path, max_bytes: int, warn: Callable[[str], object] | None = None) -> str:
    """Return a file's text, and call `warn` if its encoding is not a Unicode one."""
    try:
        with path.open("rb") as file:
            data = file.read(max_bytes + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}.") from None
    if len(data) > max_bytes:
        raise InputError(f"{path} is over the limit of {max_bytes >> 10:,} KiB.")
    try:
        text, code_page = decode(data.removesuffix(b"\x1a"))  # DOS ends a file with that byte.
    except UnicodeError:
        raise InputError(f"{path} is not plain text. Save it as text or CSV, in UTF-8.") from None
    if code_page and warn:
        warn(
            f"{path.name} is not Unicode, so it was read as Windows-1252. If a letter looks wrong, "
            'save it as UTF-8 (in Excel, choose Save As and "CSV UTF-8")'
        )
    return "\n".join(text.splitlines())


@functools.lru_cache(maxsize=4)  # A contest reads its settings again for every request.
def decode(data: bytes, code_pages: tuple[str, ...] = _WINDOWS_1252) -> tuple[str, str]:
    """Return the text, and the code page if it is not Unicode. Raises UnicodeError if binary."""
    import chardet  # It is slow to import, and most commands read no text file.

    encoding = chardet.detect(
        data,
        include_encodings=[*_UNICODE, *code_pages],
        no_match_encoding=code_pages[0],
        compat_names=False,
        max_bytes=len(data) + 1,
    )["encoding"]
    if encoding is None:
        raise UnicodeError
    return data.decode(encoding, "replace"), "" if encoding in _UNICODE else encoding


def escape_surrogates(text: str) -> str:
    """Escape the bytes of a file name that are not UTF-8, since JSON cannot hold them."""
    return text.encode(errors="backslashreplace").decode()
