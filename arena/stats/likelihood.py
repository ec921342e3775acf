"""How well a mean explains some sets' scores, with nothing assumed about their distribution."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping

Scores = Mapping[float, float]
"""For each score from 0 to 1, how many sets had it."""

UNSEEN = 0.001
"""The count given to an outcome that has not happened, so that no mean is impossible."""


def with_unseen(scores: Scores, players: int) -> dict[float, float]:
    """The scores, with every whole number of wins in a set present."""
    unseen = {round(wins / players, 9): UNSEEN for wins in range(players + 1)}
    return unseen | {round(score, 9): count for score, count in scores.items() if count}


def mean(scores: Scores) -> float:
    return sum(score * count for score, count in scores.items()) / sum(scores.values())


def bisect(too_low: Callable[[float], bool], low: float, high: float, steps: int = 50) -> float:
    """The point between `low` and `high` at which `too_low` stops being true."""
    for _ in range(steps):
        middle = (low + high) / 2
        low, high = (middle, high) if too_low(middle) else (low, middle)
    return (low + high) / 2


def log_misfit(scores: Scores, supposed: float) -> float:
    """The log-likelihood lost by the likeliest distribution whose mean is `supposed`.

    That distribution weights each score by count / (1 + tilt × (score − supposed)), for the one
    tilt that gives it this mean. The scores must include 0 and 1.
    """
    gaps = [(score - supposed, count) for score, count in scores.items()]
    tilt = bisect(
        lambda tilt: sum([count * gap / (1 + tilt * gap) for gap, count in gaps]) > 0,
        -1 / (1 - supposed),
        1 / supposed,
    )
    return sum([count * math.log1p(tilt * gap) for gap, count in gaps])
