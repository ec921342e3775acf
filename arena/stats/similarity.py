"""Detection of bots that make the same choices.

On the same deal and against the same partner, two bots are in the same position until their first
different choice.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

LEAST_POSITIONS = 60
LEAST_SHARE = 0.98
Rounds = list[list[str]]


@dataclass(frozen=True)
class SimilarGroup:
    """A group of bots that chose like its first bot. The figures are for the least similar one."""

    bots: tuple[str, ...]
    alike: int
    positions: int


def compare(one: Rounds, other: Rounds) -> tuple[int, int]:
    """Return how often two bots chose alike, and how many positions they shared."""
    alike = positions = 0
    for ours, theirs in zip(one, other, strict=False):
        for mine, yours in zip(ours, theirs, strict=False):
            positions += 1
            if mine != yours:
                break
            alike += 1
    return alike, positions


def groups(choices: Mapping[str, Rounds]) -> list[SimilarGroup]:
    """Group the bots. Each joins the first group whose first bot it resembles."""
    found: dict[str, dict[str, tuple[int, int]]] = {}
    for name, own in choices.items():
        for first, others in found.items():
            alike, positions = compare(choices[first], own)
            if positions >= LEAST_POSITIONS and alike >= LEAST_SHARE * positions:
                others[name] = (alike, positions)
                break
        else:
            found[name] = {}
    return [
        SimilarGroup((first, *others), *min(others.values(), key=lambda pair: pair[0] / pair[1]))
        for first, others in found.items()
        if others
    ]
