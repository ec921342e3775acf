"""A seat's chance of winning a match, estimated from the true position with every hand known.

All seats' chances come from the same play-outs, so at any decision they add up to 1.
"""

from __future__ import annotations

from collections.abc import Collection

from uno_engine.match import Match
from uno_engine.rollouts import ValueFunction, chance, sampling_seed

_SAMPLES = 200
_SURPRISE = 0.06
"""The weight of an estimate from the scores alone, which allows for play unlike any play-out.

Among the sample bots, a seat that won no play-out still won 2% to 5% of the time.
"""


def chance_of_winning(match: Match, seat: int, forfeited: Collection[int]) -> float:
    """Return a seat's chance just before the open decision. Only a forfeit makes it certain."""

    def ignoring_forfeits(of_seat: int) -> float:
        value = ValueFunction(match.rules, match.scores, of_seat)
        played_out = chance(match.state, value, sampling_seed(match), _SAMPLES)
        return (1 - _SURPRISE) * played_out + _SURPRISE * value.at(list(match.scores))

    if len(forfeited) in (0, match.players):  # If every seat forfeits, the best of them wins.
        return ignoring_forfeits(seat)
    if seat in forfeited:
        return 0.0
    left = {each: ignoring_forfeits(each) for each in range(match.players) if each not in forfeited}
    return left[seat] / sum(left.values())
