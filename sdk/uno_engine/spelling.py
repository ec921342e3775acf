"""This module words the error for a name that is not known."""

from __future__ import annotations

from collections.abc import Iterable


def did_you_mean(kind: str, name: object, known: Iterable[str]) -> str:
    """Say that `name` is no known `kind`, and offer the nearest one and then all of them."""
    import difflib  # Only now: every bot process would pay for it at start-up.

    names = list(known)
    nearest = difflib.get_close_matches(str(name).lower(), names, n=1, cutoff=0.5)
    message = f"unknown {kind} {name!r}."
    if nearest:
        message += f" Did you mean {nearest[0]!r}?"
    if names:
        message += f" Choose from: {', '.join(names)}."
    return message
