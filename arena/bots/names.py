"""The rules for bots' names."""

from __future__ import annotations

import unicodedata
from collections.abc import Sequence

from arena.errors import InputError

MAX_NAME = 60
_JOINERS = "\u200c\u200d"
"""Zero-width joiners, which are unprintable but which Persian, Indic and emoji names need."""


def sanitize_name(name: str) -> str:
    """Return a valid name for a bot, made from a file's name."""
    letters = unicodedata.normalize("NFC", name)
    kept = "".join(
        c if (c.isprintable() or c in _JOINERS) and c not in ":/" else "_" for c in letters
    )
    return kept.strip()[:MAX_NAME] or "bot"


def validate_name(name: str) -> str:
    if not name.strip() or sanitize_name(name) != unicodedata.normalize("NFC", name).strip():
        raise InputError(
            f"{name!r} cannot be a bot's name. A name has 1 to {MAX_NAME} printable characters, "
            "and no : or /."
        )
    return sanitize_name(name)


def deduplicate(names: Sequence[str]) -> list[str]:
    """Return the names with a suffix on each one that repeats an earlier name."""
    wanted, given = set(names), {}
    for first in names:
        name, copies = first, 1
        while name in given or (copies > 1 and name in wanted):
            copies += 1
            name = f"{first}-{copies}"
        given[name] = True
    return list(given)
