"""Shorter forms of why a bot faulted or was retired."""

import re

_CARD_OR_NUMBER = re.compile(r"\b(?:[RYGB][0-9SRD]|W4?)\b(?::[RYGB]|>\d)?|\d+(?:\.\d+)?")
OUTPUT_FOLLOWS = ". The end of its output:"


def brief(reason: str) -> str:
    """A reason on one line: what happened, and the end of any traceback."""
    lines = [line.strip() for line in reason.strip().splitlines()] or [""]
    if len(lines) == 1:
        return lines[0]
    start = lines[0].removesuffix("Traceback (most recent call last):").strip()
    return f"{start} {lines[-1]}".strip()


def public(reason: str) -> str:
    """For other people's eyes: with no line of the bot's source, and nothing that it printed."""
    return brief(reason.partition(OUTPUT_FOLLOWS)[0])


def cause(kind: str, reason: str) -> str:
    """What faults share that differ only in their cards and numbers."""
    short = public(reason).partition(". Legal:")[0][:120]
    return _CARD_OR_NUMBER.sub("…", short) if kind in ("timeout", "illegal") else short
