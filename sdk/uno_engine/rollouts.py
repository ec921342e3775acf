"""Play-outs that measure the worth of a decision and the luck in a round.

The *reference* is the built-in heuristic. A decision's *advantage* is the worth of playing on from
the action that was taken, minus the worth of playing on from the reference's action, on the same
fresh orders of the stock. A round's *luck* is the worth of its result, minus the worth of a fresh
deal, minus all the advantages.

The sum telescopes, leaving only the effect of chance. So luck has a mean of 0 whoever is playing,
and however good or bad a forecast `ValueFunction` is. The same holds for any part of a round.
"""

from __future__ import annotations

import math
from typing import Final, final

from uno_engine import dealing
from uno_engine.actions import OVER, Action
from uno_engine.cards import NOTHING
from uno_engine.events import Acted, Event
from uno_engine.match import Match
from uno_engine.policies import heuristic_action
from uno_engine.randomness import FastRandom, seeded
from uno_engine.rules import Rules
from uno_engine.state import State

SAMPLES: Final = 24
_SAMPLES_FOR_LUCK: Final = 72
"""The samples per decision for luck, which adds up their noise instead of averaging it."""
_FRESH_DEALS: Final = 96
_EARLY_SHARE: Final = 2 / 3
"""The weight of luck before any seat is down to one card.

It is below 1 because play-outs predict real bots less well when more of the round is left.
"""
_CALIBRATING_DEALS: Final = 400
_LOGITS_PER_SIGMA: Final = 1.7
_typical_points: Final[dict[tuple[Rules, int], float]] = {}


def _finish(state: State) -> State:
    while state.phase != OVER:
        state.act(heuristic_action(state), True)
    return state


def _fresh_round(rules: Rules, players: int, dealer: int, rng: FastRandom) -> State:
    return _finish(dealing.deal(rules, players, dealer, rng, recording=False))


def _points_at_stake(rules: Rules, players: int) -> float:
    """Return the mean points of a round, with each round weighted by its points."""
    if (rules, players) not in _typical_points:
        rng = seeded(0)
        rounds = [_fresh_round(rules, players, 0, rng) for _ in range(_CALIBRATING_DEALS)]
        points = [scored for state in rounds for scored in state.points()]
        _typical_points[rules, players] = sum([p * p for p in points]) / max(sum(points), 1) + 1
    return _typical_points[rules, players]


@final
class ValueFunction:
    """An estimate of a seat's chance of winning its match, from how a round ends."""

    def __init__(self, rules: Rules, scores: tuple[int, ...], seat: int) -> None:
        self._scores = scores
        self._seat = seat
        self._target = rules.target
        self._sign = 1 if rules.scoring == "penalty" else -1
        self._stake = _points_at_stake(rules, len(scores)) if rules.target else 1.0

    def of(self, ended: State) -> float:
        if not self._target:
            return 1.0 if ended.winner == self._seat else 0.0
        points = ended.points()
        return self.at([self._scores[seat] + points[seat] for seat in range(len(points))])

    def at(self, scores: list[int]) -> float:
        """Return the seat's chance at these scores.

        It compares the square roots of the points that each seat still needs, because their spread
        is about the same in a race of any length.
        """
        if not self._target:
            return 1 / len(scores)
        if max(scores) >= self._target:
            best = min(scores) if self._sign > 0 else max(scores)
            return 1 / scores.count(best) if scores[self._seat] == best else 0.0
        slope = self._sign * _LOGITS_PER_SIGMA * math.sqrt(2 / self._stake)
        own = math.sqrt(self._target - scores[self._seat] + self._stake / 2)
        total = 0.0
        for score in scores:
            lead = slope * (math.sqrt(self._target - score + self._stake / 2) - own)
            total += math.exp(min(lead, 50.0))
        return 1 / total


def worth_after(
    state: State, action: Action, call_uno: bool, worth: ValueFunction, seed: int
) -> float:
    """Return the action's worth in one play-out, on the order of the stock that `seed` gives."""
    future = state.unrecorded(seeded(seed))
    future.act(action, call_uno)
    return worth.of(_finish(future))


def calls_uno(state: State, acted: Acted) -> bool:
    """Return False if an UNO call was due and was not made, and otherwise True."""
    due = acted.action.card_index != NOTHING and state.hands[state.seat].size == 2
    return acted.called_uno or not due or state.rules.uno_penalty == 0


def advantage(match: Match, acted: Acted, worth: ValueFunction, samples: int = SAMPLES) -> float:
    """Return how much more this answer to the open decision is worth than the reference's."""
    state = match.state
    reference, called = heuristic_action(state), calls_uno(state, acted)
    if acted.action is reference and called:
        return 0.0
    total, seed = 0.0, sampling_seed(match)
    for sample in range(samples):
        total += worth_after(state, acted.action, called, worth, seed + sample)
        total -= worth_after(state, reference, True, worth, seed + sample)
    return total / samples


def sampling_seed(match: Match) -> int:
    """Return the seed of the open decision's play-outs, which all seatings of a deal share."""
    return match.deals.appraisal_seed() + (match.decisions << 12)


def luck_of_round(match: Match, events: list[Event], seat: int) -> float:
    """Apply one round's events to `match`, which must be at its start, and return its luck."""
    worth, state = ValueFunction(match.rules, match.scores, seat), match.state
    rng = seeded(sampling_seed(match), 1)
    expected = 0.0
    for _ in range(_FRESH_DEALS):
        expected += worth.of(_fresh_round(match.rules, match.players, state.dealer, rng))
    expected /= _FRESH_DEALS
    early: float | None = None
    for event in events:
        if isinstance(event, Acted):
            if early is None and any([hand.size == 1 for hand in state.hands]):
                reached = chance(state, worth, sampling_seed(match), _SAMPLES_FOR_LUCK)
                early, expected = reached - expected, reached
            expected += advantage(match, event, worth, _SAMPLES_FOR_LUCK)
            match.apply(event.action, event.called_uno)
    rest = worth.of(state) - expected
    return _EARLY_SHARE * rest if early is None else _EARLY_SHARE * early + rest


def chance(state: State, worth: ValueFunction, seed: int, samples: int) -> float:
    """Return the worth of a position, if the reference played on from it."""
    action = heuristic_action(state)
    worths = [worth_after(state, action, True, worth, seed + n) for n in range(samples)]
    return sum(worths) / samples
