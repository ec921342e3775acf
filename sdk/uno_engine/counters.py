"""The limits on a bot's named counters, which the SDK, the referee and `stats` all apply."""

from __future__ import annotations

from typing import Final

MAX_COUNTERS: Final = 100
_LONGEST_NAME: Final = 40
_LARGEST_AMOUNT: Final = 1e15
OTHER: Final = "(other)"
"""The counter that takes the amounts of any names after the first `MAX_COUNTERS`."""


def check_count(name: str, amount: float) -> None:
    """Raise ValueError unless this amount may be added to a counter of this name."""
    if not (0 < len(name) <= _LONGEST_NAME and name.isprintable()):
        raise ValueError(
            f"a counter's name must be 1 to {_LONGEST_NAME} printable characters: {name[:50]!r}"
        )
    if not abs(amount) <= _LARGEST_AMOUNT:  # NaN fails this too.
        raise ValueError(f"cannot count {amount} for {name!r}: the limit is {_LARGEST_AMOUNT:g}")


def add_count(counters: dict[str, float], name: str, amount: float) -> None:
    """Add an amount to one of `counters`, without letting their number grow past the limit."""
    if name not in counters and len(counters) >= MAX_COUNTERS:
        name = OTHER
    counters[name] = counters.get(name, 0.0) + amount


def plain_numbers(counters: dict[str, float]) -> dict[str, object]:
    """Return the counters in name order, with whole amounts as integers."""
    return {name: int(n) if n.is_integer() else n for name, n in sorted(counters.items())}
