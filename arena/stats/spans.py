"""Scores that are not shares of a set, and so can lie outside 0 to 1."""

from __future__ import annotations

from dataclasses import dataclass

from arena.stats.intervals import Interval, anytime_interval
from arena.stats.likelihood import Scores

_STEP = 0.01
_LUCK_WEIGHT = 0.7
"""Luck is itself estimated with noise, so taking all of it out would add more than it removes."""


@dataclass(frozen=True)
class Span:
    """The test and the interval assume only that scores are within 0 to 1. This maps them so."""

    low: float = 0.0
    high: float = 1.0

    def to_unit(self, score: float) -> float:
        return (score - self.low) / (self.high - self.low)

    def all_to_unit(self, scores: Scores) -> Scores:
        return {self.to_unit(score): count for score, count in scores.items()}

    def interval(self, scores: Scores) -> Interval:
        """For the mean, at any stopping time."""
        low, high = anytime_interval(self.all_to_unit(scores))
        return self.low + low * (self.high - self.low), self.low + high * (self.high - self.low)


SHARES = Span()
LESS_LUCK = Span(-0.5, 1.5)


def less_luck(share: float, luck: float, even: float) -> float:
    """A set's score. It is rounded, about an even share, so that few distinct scores arise."""
    steps = round((share - _LUCK_WEIGHT * round(luck, 6) - even) / _STEP)
    return min(max(even + steps * _STEP, LESS_LUCK.low), LESS_LUCK.high)
