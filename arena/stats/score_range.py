"""Scores that are not shares of a set, and so can lie outside 0 to 1."""

from __future__ import annotations

from dataclasses import dataclass

from arena.stats.intervals import Interval, anytime_interval
from arena.stats.likelihood import Scores

_STEP = 0.01
_LUCK_WEIGHT = 0.7
"""The fraction of luck that is removed. Removing all of a noisy estimate would add variance."""


@dataclass(frozen=True)
class ScoreRange:
    """The bounds of a score, which are the only assumption that its interval makes."""

    low: float = 0.0
    high: float = 1.0

    def interval(self, scores: Scores) -> Interval:
        """Return an interval for the mean that is valid at any stopping time."""
        width = self.high - self.low
        low, high = anytime_interval({(s - self.low) / width: n for s, n in scores.items()})
        return self.low + low * width, self.low + high * width


SHARES = ScoreRange()
LESS_LUCK = ScoreRange(-0.5, 1.5)


def less_luck(share: float, luck: float, even: float) -> float:
    """Return a set's score with luck removed, rounded so that few distinct scores arise."""
    steps = round((share - _LUCK_WEIGHT * round(luck, 6) - even) / _STEP)
    return min(max(even + steps * _STEP, LESS_LUCK.low), LESS_LUCK.high)
