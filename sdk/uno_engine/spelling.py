"""The error message for an unknown name."""

from __future__ import annotations

from collections.abc import Iterable


def did_you_mean(kind: str, name: object, known: Iterable[str]) -> str:
    """Return a message that `name` is an unknown `kind`, with the nearest name and all the rest."""
    import difflib  # Importing it at the top would slow the start of every bot.

    names = list(known)
    nearest = difflib.get_close_matches(str(name).lower(), names, n=1, cutoff=0.5)
    message = f"unknown {kind} {name!r}."
    if nearest:
        message += f" Did you mean {nearest[0]!r}?"
    if names:
        message += f" Choose from: {', '.join(names)}."
    return message
