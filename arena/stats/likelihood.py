"""Empirical likelihood: how well a mean explains scores, whatever their distribution."""

from __future__ import annotations

import math
from collections.abc import Mapping

Scores = Mapping[float, float]
"""For each score from 0 to 1, how many sets had it."""

UNSEEN = 0.001
"""The count given to an outcome that has not happened, so that no mean is impossible."""


def with_unseen(scores: Scores, players: int) -> dict[float, float]:
    """Return the scores, with a tiny count for each possible score that has not occurred."""
    unseen = {round(wins / players, 9): UNSEEN for wins in range(players + 1)}
    return unseen | {round(score, 9): count for score, count in scores.items() if count}


def mean(scores: Scores) -> float:
    return sum(score * count for score, count in scores.items()) / sum(scores.values())


def constrained_log_loss(scores: Scores, supposed: float) -> float:
    """Return the log-likelihood lost by the likeliest distribution whose mean is `supposed`.

    That distribution weights each score by count / (1 + tilt × (score − supposed)), for the one
    tilt that gives it this mean. The scores must include 0 and 1.
    """
    gaps = [(score - supposed, count) for score, count in scores.items()]
    low, high = -1 / (1 - supposed), 1 / supposed
    tilt = 0.0
    # This is Newton's method, with bisection whenever a step would leave the bracket.
    for _ in range(100):
        excess = slope = 0.0
        for gap, count in gaps:
            tilted = gap / (1 + tilt * gap)
            excess += count * tilted
            slope += count * tilted * tilted
        if excess * excess < 1e-12 * slope:
            break
        low, high = (tilt, high) if excess > 0 else (low, tilt)
        stepped = tilt + excess / slope
        tilt = stepped if low < stepped < high else (low + high) / 2
    return sum([count * math.log1p(tilt * gap) for gap, count in gaps])
