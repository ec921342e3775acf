"""What a table of estimates says about the order: ranges of ranks, and tiers."""

from __future__ import annotations

from statistics import NormalDist

import numpy as np

from arena.stats.intervals import Z95
from arena.stats.ratings import Floats, Ratings, of_differences


def _leads(estimates: Ratings, names: list[str]) -> Floats:
    """Return, for each two bots, by how many standard errors the first is ahead."""
    places = [estimates.names.index(name) for name in names]
    values = estimates.elo[places]
    variances = of_differences(estimates.covariance[np.ix_(places, places)])
    return np.asarray((values[:, None] - values) / np.sqrt(np.maximum(variances, 1e-12)))


def leads_over(estimates: Ratings, name: str) -> dict[str, float]:
    """Return by how many standard errors one bot is ahead of each."""
    leads = _leads(estimates, estimates.names)[estimates.names.index(name)]
    return dict(zip(estimates.names, map(float, leads), strict=True))


def rank_ranges(estimates: Ratings, names: list[str]) -> list[tuple[int, int]]:
    """Return for each bot a range that holds its true rank 95% of the time or more.

    A bot's comparisons with all the others must hold at once, so each is made at Šidák's level.
    """
    leads = _leads(estimates, names)
    limit = NormalDist().inv_cdf((1 + 0.95 ** (1 / max(len(names) - 1, 1))) / 2)
    above, below = (leads < -limit).sum(axis=1), (leads > limit).sum(axis=1)
    return [(1 + int(a), len(names) - int(b)) for a, b in zip(above, below, strict=True)]


def tiers(estimates: Ratings, best_first: list[str]) -> list[int]:
    """Return each bot's tier. A tier ends before the first bot that is clearly below any in it."""
    leads, found, start = _leads(estimates, best_first), list[int](), 0
    for place in range(len(best_first)):
        is_new = not found or bool((leads[start:place, place] > Z95).any())
        start = place if is_new else start
        found.append((found[-1] if found else 0) + is_new)
    return found


def has_a_clear_first(estimates: Ratings, names: list[str], risk: float) -> bool:
    """Return whether one bot is ahead of all. Tests are two-sided, as the leader was not known."""
    ahead = _leads(estimates, names) > NormalDist().inv_cdf(1 - risk / 2)
    return bool((ahead.sum(axis=1) == len(names) - 1).any())
