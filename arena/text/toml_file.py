"""Reading of the small TOML files that users write, however they were saved."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from arena.errors import InputError
from arena.text.files import read_text
from uno_engine.options import normalize_key

MAX_BYTES = 64 << 10
MAX_DEPTH = 16
USE_SLASHES = "Write its paths with /, since \\ separates folders only on Windows."
_MOST_BITS = 2048
"""The limit on an integer's size. Python parses longer ones in hexadecimal than it can print."""
_DEEP_KEY = re.compile(
    rf"""(?:\.\s*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')\s*+){{{MAX_DEPTH}}}[.=\]]"""
)
"""A dotted key that is too deep. It is refused early, as parsing it takes quadratic memory."""
_ODD_SPACES = str.maketrans({"\u00a0": " ", "\u202f": " ", "\u200b": None, "\x1a": None})
_CURLY_QUOTES = str.maketrans({"“": '"', "”": '"', "‘": "'", "’": "'"})
_BARE_WORD = re.compile(
    r"^([ \t]*+[\w-]++[ \t]*+=[ \t]*+)([A-Za-z][\w-]*+)([ \t]*+(?:#.*)?)$", re.MULTILINE
)


def read_toml(path: Path) -> dict[str, Any]:
    return parse_toml(read_text(path, MAX_BYTES), path)


def parse_toml(text: str, path: Path) -> dict[str, Any]:
    """Return the file's table, with its top-level keys in lower case and with underscores."""
    too_deep = InputError(f"{path} has keys or lists over the limit of {MAX_DEPTH} deep.")
    if any(map(_DEEP_KEY.search, (text, _undo_typography(text)))):
        raise too_deep
    try:
        table = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        is_escape = re.search(r"Unescaped '\\'|Invalid hex value", str(error))
        advice = f" {USE_SLASHES}" if is_escape else ""
        table = _read_forgivingly(text, f"{path} is not valid TOML: {error}.{advice}")
    level: list[Any] = [table]
    for _ in range(MAX_DEPTH):
        groups = [each.values() if isinstance(each, dict) else each for each in level]
        values = [value for group in groups for value in group]
        if any(isinstance(value, int) and value.bit_length() > _MOST_BITS for value in values):
            raise InputError(f"{path} has a number over the limit of {_MOST_BITS:,} bits.")
        level = [value for value in values if isinstance(value, dict | list)]
    if level:
        raise too_deep
    return plain_keys(table.items(), path)


def plain_keys(pairs: Iterable[tuple[str, Any]], path: Path) -> dict[str, Any]:
    plain: dict[str, Any] = {}
    for key, value in pairs:
        if normalize_key(key) in plain:
            raise InputError(f"{path} sets {normalize_key(key)} twice.")
        plain[normalize_key(key)] = value
    return plain


def _undo_typography(text: str) -> str:
    return text.translate(_ODD_SPACES).translate(_CURLY_QUOTES)


def _read_forgivingly(text: str, complaint: str) -> dict[str, Any]:
    """Parse again, allowing curly quotes, unusual spaces, and unquoted words such as `True`."""
    try:
        return tomllib.loads(_BARE_WORD.sub(r'\1"\2"\3', _undo_typography(text)))
    except (ValueError, RecursionError):
        raise InputError(complaint) from None
