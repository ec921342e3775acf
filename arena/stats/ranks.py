"""Rank ranges and tiers, which show how certain the order of a table is."""

from __future__ import annotations

from statistics import NormalDist

import numpy as np

from arena.stats.intervals import Z95
from arena.stats.ratings import Floats, Ratings, of_differences


def _leads(estimates: Ratings, names: list[str]) -> Floats:
    """Return a matrix of how many standard errors each bot is ahead of each other bot."""
    places = [estimates.names.index(name) for name in names]
    values = estimates.elo[places]
    variances = of_differences(estimates.covariance[np.ix_(places, places)])
    return np.asarray((values[:, None] - values) / np.sqrt(np.maximum(variances, 1e-12)))


def leads_over(estimates: Ratings, name: str) -> dict[str, float]:
    """Return how many standard errors the named bot is ahead of each bot."""
    leads = _leads(estimates, estimates.names)[estimates.names.index(name)]
    return dict(zip(estimates.names, map(float, leads), strict=True))


def rank_ranges(estimates: Ratings, names: list[str]) -> list[tuple[int, int]]:
    """Return for each bot a range that holds its true rank 95% of the time or more.

    All of a bot's comparisons must hold at once, so they use the Šidák correction.
    """
    leads = _leads(estimates, names)
    limit = NormalDist().inv_cdf((1 + 0.95 ** (1 / max(len(names) - 1, 1))) / 2)
    above, below = (leads < -limit).sum(axis=1), (leads > limit).sum(axis=1)
    return [(1 + int(a), len(names) - int(b)) for a, b in zip(above, below, strict=True)]


def tiers(estimates: Ratings, best_first: list[str]) -> list[int]:
    """Return each bot's tier. A new tier starts at a bot that is clearly below one in the last."""
    leads, found, start = _leads(estimates, best_first), list[int](), 0
    for place in range(len(best_first)):
        is_new = not found or bool((leads[start:place, place] > Z95).any())
        start = place if is_new else start
        found.append((found[-1] if found else 0) + is_new)
    return found


def has_a_clear_first(estimates: Ratings, names: list[str], risk: float) -> bool:
    """Return whether one bot is clearly ahead of all the others.

    The tests are two-sided, because the leader was not chosen in advance.
    """
    ahead = _leads(estimates, names) > NormalDist().inv_cdf(1 - risk / 2)
    return bool((ahead.sum(axis=1) == len(names) - 1).any())
