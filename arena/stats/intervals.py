"""95% intervals for a win rate, in which a set is one observation."""

from __future__ import annotations

import math
from collections.abc import Callable

from arena.stats.likelihood import Scores, constrained_log_loss, mean, with_unseen

Z95 = 1.959964
Interval = tuple[float, float]

_STAKES = (0.02, 0.04, 0.08, 0.16, 0.32, 0.6, 0.9)
"""The fractions of capital that `anytime_interval` bets on every set, one per strategy."""
_EDGE = 1e-9


def fixed_interval(scores: Scores, players: int) -> Interval:
    """Return the interval for a number of sets that was fixed in advance.

    It is an empirical likelihood interval: it holds the means that are not much less likely than
    the observed one. Unlike a mean ± 1.96 standard errors, it does not collapse when nearly all
    sets have the same score.
    """
    if not scores:
        return 0.0, 1.0
    padded = with_unseen(scores, players)
    # The chi-squared limit is a little too tight when only a few sets differ from the commonest.
    differing = sum(scores.values()) - max(scores.values())
    limit = Z95**2 / 2 * (1 + 1.5 / (differing + 1.5))
    return _invert(lambda supposed: constrained_log_loss(padded, supposed) > limit, mean(scores))


def anytime_interval(scores: Scores) -> Interval:
    """Return an interval that is valid at any stopping time. It is about 1.5 times as wide.

    A mean is ruled out once betting against it, at fair odds, would have multiplied a stake by 40.
    By Ville's inequality the true mean has a 2.5% chance of that ever happening on each side.
    """
    if not scores:
        return 0.0, 1.0
    centre = mean(scores)

    def ruled_out(supposed: float) -> bool:
        most = 1 / supposed if supposed < centre else -1 / (1 - supposed)
        growths = [
            sum([n * math.log1p(stake * most * (score - supposed)) for score, n in scores.items()])
            for stake in _STAKES
        ]
        best = max(growths)
        average = sum([math.exp(growth - best) for growth in growths]) / len(growths)
        return best + math.log(average) > math.log(40)

    return _invert(ruled_out, centre)


def _invert(ruled_out: Callable[[float], bool], centre: float) -> Interval:
    low = bisect(ruled_out, _EDGE, centre) if centre > _EDGE else 0.0
    high = bisect(lambda m: not ruled_out(m), centre, 1 - _EDGE) if centre < 1 - _EDGE else 1.0
    return low, high


def bisect(too_low: Callable[[float], bool], low: float, high: float) -> float:
    """Return the point between `low` and `high` at which `too_low` stops being true."""
    for _ in range(24):
        middle = (low + high) / 2
        low, high = (middle, high) if too_low(middle) else (low, middle)
    return (low + high) / 2
