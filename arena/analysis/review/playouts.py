"""Play-outs that estimate what an answer is worth.

Each seat challenges and catches as often as it did in the log. The built-in heuristic makes all
other choices for every seat, and it ignores any hand that a challenge shows to it.
"""

from __future__ import annotations

from typing import Final, final

from uno_engine.actions import CATCH, CATCHING, CHALLENGE, OVER, PASS, PENALTY, Action
from uno_engine.policies import heuristic_action
from uno_engine.randomness import seeded
from uno_engine.rollouts import ValueFunction
from uno_engine.state import State

_LOTS: Final = 256


@final
class Playouts:
    """The play-outs of one table. Each rate is indexed by the reacting seat, then the player."""

    def __init__(
        self,
        challenges_bluff: list[list[float]],
        challenges_honest: list[list[float]],
        catches: list[list[float]],
    ) -> None:
        self._bluff = challenges_bluff
        self._honest = challenges_honest
        self._catches = catches

    def worths(
        self, state: State, answer: tuple[Action, bool], value: ValueFunction, seeds: range
    ) -> list[float]:
        """Return the answer's value in one play-out for each seed, which orders the stock."""
        action, call_uno = answer
        worths = []
        for seed in seeds:
            future = state.unrecorded(seeded(seed))
            future.act(action, call_uno)
            while (phase := future.phase) != OVER:
                if phase == PENALTY or phase == CATCHING:
                    future.act(self._reaction(future, seed), True)
                else:
                    future.act(heuristic_action(future), True)
            worths.append(value.of(future))
        return worths

    def _reaction(self, state: State, seed: int) -> Action:
        if state.phase == CATCHING:
            rate = self._catches[state.seat][state.player]
            return CATCH if _happens(rate, seed, state.seat) else PASS
        if state.may_challenge():
            rate = (self._bluff if state.bluffed else self._honest)[state.seat][state.player]
            if _happens(rate, seed, state.seat):
                return CHALLENGE
        return heuristic_action(state)


def _happens(rate: float, seed: int, seat: int) -> bool:
    """Return True with probability `rate`.

    The generator is separate from the stock's, so two answers meet the same cards and reactions.
    """
    return rate > 0 and seeded(seed + (seat << 32), 1).below(_LOTS) < round(rate * _LOTS)
