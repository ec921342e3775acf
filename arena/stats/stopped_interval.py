"""The 95% interval for a sequential test that has stopped with a verdict.

The sum of the scores is modelled as a Brownian motion between two bounds. Outcomes use the
stagewise ordering: an earlier exit through the upper bound ranks higher, and an earlier exit
through the lower bound ranks lower. A mean is ruled out if the outcome is among the 5% that are
most extreme for that mean. At each hypothesis the test puts all of its 5% on one side. The interval
does the same, so it cannot contradict the verdict.
"""

from __future__ import annotations

import math
from collections.abc import Callable

from arena.stats.intervals import Interval, bisect

ERROR_RATE = 0.05
_LEAST_TAIL = 0.002
"""The smallest tail on either side. With none, no outcome could ever rule out a hypothesis."""
_STANDARD_ERRORS, _STEPS = 8, 32
_TERMS = 200


def stopped_interval(sets: float, centre: float, variance: float, hypotheses: Interval) -> Interval:
    """Return the interval of the mean, given the mean and variance of the scores at the verdict."""
    middle, gap = sum(hypotheses) / 2, hypotheses[1] - hypotheses[0]
    if centre < middle:
        low, high = stopped_interval(sets, -centre, variance, (-hypotheses[1], -hypotheses[0]))
        return -high, -low
    distance = max(sets * (centre - middle), 1e-9)
    # The test stopped at this distance, which puts an upper limit on the variance.
    variance = min(variance, distance * gap / math.log((1 - ERROR_RATE) / ERROR_RATE))

    def is_kept(supposed: float) -> bool:
        drift = (supposed - middle) * distance / variance
        as_high = _leaves_above_by(sets * variance / distance**2, drift)
        upper = _upper_tail((supposed - middle) / (gap / 2))
        return max(upper, _LEAST_TAIL) < as_high < 1 - max(ERROR_RATE - upper, _LEAST_TAIL)

    reach = _STANDARD_ERRORS * math.sqrt(variance / sets) + gap
    low = _farthest(is_kept, centre, max(centre - reach, hypotheses[0]), hypotheses[1])
    return low, _farthest(is_kept, centre, centre + reach, hypotheses[1])


def _upper_tail(place: float) -> float:
    """Return the upper tail's part of the 5%.

    `place` is -1 at one hypothesis and 1 at the other.
    """
    if place > 1:
        return ERROR_RATE - _upper_tail(-place)
    if place > -1:
        return ERROR_RATE * (1 - place) / 2
    # These are the odds that the verdict is "better".
    odds = math.pow((1 - ERROR_RATE) / ERROR_RATE, place)
    return max(ERROR_RATE / 2, odds / (1 + odds))


def _farthest(is_kept: Callable[[float], bool], start: float, end: float, also: float) -> float:
    """Return the mean nearest to `end` that is not ruled out. Such means may have gaps between."""
    steps = [step / _STEPS for step in range(_STEPS)]
    steps += [place for place in [(also - start) / (end - start)] if 0 < place < 1]
    kept = max((step for step in steps if is_kept(start + step * (end - start))), default=0.0)
    beyond = min(kept + 1 / _STEPS, 1.0)
    return start + bisect(lambda step: is_kept(start + step * (end - start)), kept, beyond) * (
        end - start
    )


def _leaves_above_by(time: float, drift: float) -> float:
    """Return the chance that a Brownian motion from 0 reaches 1 by this time, and before -1.

    It is computed by the method of images.
    """
    speed, root, total = abs(drift), math.sqrt(time), 0.0
    for image in range(_TERMS):
        far = 2 * image + 1
        term = math.exp(drift - speed * far + _log_normal_cdf((speed * time - far) / root))
        term += math.exp(drift + speed * far + _log_normal_cdf((-speed * time - far) / root))
        total += -term if image % 2 else term
        if term < 1e-9:
            break
    return total


def _log_normal_cdf(z: float) -> float:
    if z > -30:
        return math.log(math.erfc(-z / math.sqrt(2)) / 2)
    return -z * z / 2 - math.log(-z * math.sqrt(2 * math.pi))
