"""One seat's view in the engine's own integers, and the numbering of its actions."""

from __future__ import annotations

from typing import final

from librt.vecs import vec
from mypy_extensions import i64

from uno_engine.actions import ACTIONS, DRAWN, OVER, PHASES, SWAPS, Action
from uno_engine.cards import COLORS, NOTHING
from uno_engine.hand import Hand, hand_of
from uno_engine.rules import Rules
from uno_engine.state import State
from uno_engine.view import View
from uno_sdk.learning.history import OpponentHistory


@final
class SeatState:
    """The position as one seat sees it. Every encoding is made from this."""

    def __init__(self, rules: Rules, players: i64) -> None:
        self.rules = rules
        self.players: i64 = players
        self.seat: i64 = 0
        self.hand = Hand()
        self.top: i64 = NOTHING
        self.color: i64 = NOTHING
        self.direction: i64 = 1
        self.phase: i64 = OVER
        self.penalty: i64 = 0
        self.stock: i64 = 0
        self.sizes = vec[i64]([0] * players)
        self.scores: tuple[int, ...] = ()
        self.buried: list[int] = []

    def update(self, state: State, scores: tuple[int, ...], seat: i64) -> None:
        """Read the position. It shares lists with `state`, so it is valid until the next action."""
        self.seat = seat
        self.hand = state.hands[seat]
        self.top = state.top
        self.color = state.color
        self.direction = state.direction
        self.phase = state.phase if state.seat == seat or state.phase == OVER else OVER + 1
        self.penalty = state.penalty
        self.stock = len(state.stock)
        for other in range(self.players):
            self.sizes[other] = state.hands[other].size
        self.scores = scores
        self.buried = state.buried

    def seat_at(self, steps: i64) -> i64:
        """Return the seat that is `steps` after the viewer, in the direction of play."""
        seat = self.seat + steps * self.direction
        if seat < 0:
            return seat + self.players
        return seat - self.players if seat >= self.players else seat


def seat_state_of(view: View) -> SeatState:
    seen, color = SeatState(view.rules, len(view.hand_sizes)), view.color
    seen.seat = view.seat
    seen.hand = hand_of(view.hand)
    seen.top = view.top.index
    seen.color = NOTHING if color is None else COLORS.index(color)
    seen.direction = view.direction
    seen.phase = PHASES.index(view.phase)
    seen.penalty = view.penalty
    seen.stock = view.stock_size
    seen.sizes = vec[i64]([size for size in view.hand_sizes])  # noqa: C416
    seen.scores = view.scores
    seen.buried = view._from_events()._sure.buried
    return seen


def history_of(view: View) -> OpponentHistory:
    history = OpponentHistory(view.rules, view.seat, len(view.hand_sizes))
    for event in view._history():
        history.note(event)
    return history


def number_of(action: Action, seat: i64, direction: i64, players: i64) -> i64:
    """Return an action's index in `ACTIONS`, with a 7's target counted from its player."""
    if action.target_index == NOTHING:
        return action.index
    return SWAPS[action.card_index][(action.target_index - seat) * direction % players].index


def action_at(number: i64, seat: i64, direction: i64, players: i64) -> Action:
    if not 0 <= number < len(ACTIONS):
        raise ValueError(f"an action's number is from 0 to {len(ACTIONS) - 1}, not {number}")
    action = ACTIONS[number]
    if action.target_index == NOTHING or action.target_index >= players:
        return action
    return SWAPS[action.card_index][(seat + action.target_index * direction) % players]


def without_optional_draw(legal: tuple[Action, ...], phase: i64) -> tuple[Action, ...]:
    """Return the legal actions without `draw` or `pass`, if there is a card to play."""
    may_decline = phase <= DRAWN and len(legal) > 1 and legal[-1].card_index == NOTHING
    return legal[:-1] if may_decline else legal
