"""The encoding of a `View` as numbers, which is the same in training and in the arena."""

from __future__ import annotations

import functools
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from uno_engine import ACTIONS, Action, View
from uno_engine.actions import PHASES
from uno_engine.spelling import did_you_mean
from uno_sdk.learning import layouts
from uno_sdk.learning.features import FEATURE_NAMES, write_features
from uno_sdk.learning.matrix import SCALE, Int16Matrix
from uno_sdk.learning.seat_state import (
    action_at,
    history_of,
    number_of,
    seat_state_of,
    without_optional_draw,
)

Layout = Literal["basic", "history"]
ACTION_COUNT = len(ACTIONS)
OBSERVATION_SIZE = layouts.BASIC_SIZE
OBSERVATION_SIZES = {"basic": layouts.BASIC_SIZE, "history": layouts.HISTORY_SIZE}


def size_of(layout: str) -> int:
    if layout not in OBSERVATION_SIZES:
        raise ValueError(did_you_mean("layout", layout, list(OBSERVATION_SIZES)))
    return OBSERVATION_SIZES[layout]


def rows_of(matrix: Int16Matrix) -> NDArray[np.int16]:
    values: Any = matrix.values
    return np.frombuffer(values, np.int16, matrix.rows * matrix.width).reshape(-1, matrix.width)


def observed(matrix: Int16Matrix, target: int) -> NDArray[np.float32]:
    values = rows_of(matrix).astype(np.float32)
    values /= _units(matrix.width, target)
    return values


def shares(matrix: Int16Matrix) -> NDArray[np.float32]:
    values = rows_of(matrix).astype(np.float32)
    values /= SCALE
    return values


@functools.lru_cache
def _units(size: int, target: int) -> NDArray[np.float32]:
    return np.array(layouts.units(size, target), np.float32)


def encode_view(view: View, layout: Layout = "basic") -> NDArray[np.float32]:
    """Return the view as `OBSERVATION_SIZES[layout]` numbers from 0 to 1."""
    row, seen = Int16Matrix(size_of(layout)), seat_state_of(view)
    row.new_row()
    layouts.write_basic(seen, row)
    if layout == "history":
        layouts.write_history(seen, history_of(view), row)
    return observed(row, view.rules.target).ravel()


def action_features(*views: View) -> NDArray[np.float32]:
    """Return a row of `FEATURE_NAMES`, from 0 to 1, for each legal action of each view in turn."""
    rows = Int16Matrix(len(FEATURE_NAMES), 1 + sum([len(view.legal_actions) for view in views]))
    for view in views:
        write_features(seat_state_of(view), history_of(view), view.legal_actions, rows)
    return shares(rows)


def encode_action(view: View, action: Action) -> int:
    """Return the action's number, which is below `ACTION_COUNT`."""
    return number_of(action, view.seat, view.direction, len(view.hand_sizes))


def decode_action(view: View, number: int) -> Action:
    """Return the action that has this number. It is the inverse of `encode_action`."""
    return action_at(int(number), view.seat, view.direction, len(view.hand_sizes))


def action_mask(view: View, eager: bool = False) -> NDArray[np.int8]:
    """Return an array with 1 at each legal action's number. `eager` is as for an environment."""
    legal = view.legal_actions
    if eager:
        legal = without_optional_draw(legal, PHASES.index(view.phase))
    mask = np.zeros(ACTION_COUNT, np.int8)
    mask[[encode_action(view, action) for action in legal]] = 1
    return mask
