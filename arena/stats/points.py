"""Estimates of each bot's points per round, with their covariance."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from arena.stats.ratings import Ratings

_IMAGINED_POINTS = 100.0
"""The distance from the mean of one imaginary round in each variance, since big hands are rare."""


def mean_points(names: list[str], seats: Sequence[tuple[int, str, int]]) -> Ratings:
    """Estimate each bot's points per round from a (set, bot, points) tuple for each seat.

    The matches are single rounds, and a set is one observation.
    """
    places = {name: place for place, name in enumerate(names)}
    sets = np.unique([seat[0] for seat in seats], return_inverse=True)[1]
    bots = np.array([places[seat[1]] for seat in seats], np.intp)
    points = np.array([seat[2] for seat in seats], float)
    rounds = np.maximum(np.bincount(bots, minlength=len(names)), 1)
    means = np.bincount(bots, points, len(names)) / rounds
    shape = (sets.max(initial=0) + 1, len(names))
    surprises = sparse.csr_array(((points - means[bots]) / rounds[bots], (sets, bots)), shape)
    covariance = (surprises.T @ surprises).toarray() + np.diag((_IMAGINED_POINTS / rounds) ** 2)
    return Ratings(names, means, covariance)
