"""A `View` as numbers, the same in training and in the arena.

Seats are counted from the viewer in the direction of play, in observations and in actions, so a
policy need not learn each seat apart. Trained models depend on this layout: it does not change.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from uno_engine import ACTIONS, Action, Phase, View
from uno_engine.actions import MAX_PLAYERS, SWAPS
from uno_engine.cards import CARDS, COLORS, COPIES

ACTION_COUNT = len(ACTIONS)

_PHASES = list(Phase)
_HAND, _DISCARDS, _TOP = 0, len(CARDS), 2 * len(CARDS)
_COLOR = _TOP + len(CARDS)
_PHASE = _COLOR + len(COLORS)
_SIZES = _PHASE + len(_PHASES)
_SCORES = _SIZES + MAX_PLAYERS
_PENALTY, _STOCK = _SCORES + MAX_PLAYERS, _SCORES + MAX_PLAYERS + 1
OBSERVATION_SIZE = _STOCK + 1
_MANY_CARDS = 20


def encode_view(view: View) -> NDArray[np.float32]:
    """`OBSERVATION_SIZE` numbers from 0 to 1. docs/learning.md lists them."""
    values = [0.0] * OBSERVATION_SIZE
    for start, cards in ((_HAND, view.hand), (_DISCARDS, view.discards)):
        for card in cards:
            values[start + card.index] += 1 / COPIES[card.index]
    values[_TOP + view.top.index] = 1
    if view.color is not None:
        values[_COLOR + COLORS.index(view.color)] = 1
    values[_PHASE + _PHASES.index(view.phase)] = 1
    sizes, scores, direction = view.hand_sizes, view.scores, view.direction
    for steps in range(len(sizes)):
        seat = (view.seat + steps * direction) % len(sizes)
        values[_SIZES + steps] = min(sizes[seat] / _MANY_CARDS, 1)
        values[_SCORES + steps] = min(scores[seat] / (view.rules.target or np.inf), 1)
    values[_PENALTY] = min(view.penalty / _MANY_CARDS, 1)
    values[_STOCK] = view.stock_size / 108
    return np.array(values, np.float32)


def encode_action(view: View, action: Action) -> int:
    """Its number, below `ACTION_COUNT`."""
    if action.target is None:
        return action.index
    steps = (action.target - view.seat) * view.direction % len(view.hand_sizes)
    return SWAPS[action.card_index][steps].index


def decode_action(view: View, number: int) -> Action:
    """The inverse of `encode_action`."""
    if not 0 <= number < ACTION_COUNT:
        raise ValueError(f"an action's number is from 0 to {ACTION_COUNT - 1}, not {number}")
    action = ACTIONS[int(number)]
    if action.target is None or action.target >= len(view.hand_sizes):
        return action
    seat = (view.seat + action.target * view.direction) % len(view.hand_sizes)
    return SWAPS[action.card_index][seat]


def action_mask(view: View) -> NDArray[np.int8]:
    """1 at the number of each legal action."""
    mask = np.zeros(ACTION_COUNT, np.int8)
    mask[[encode_action(view, action) for action in view.legal_actions]] = 1
    return mask
