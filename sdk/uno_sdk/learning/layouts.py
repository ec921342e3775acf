"""The layouts of observations. Trained models depend on them, so they must not change.

Seats are counted from the viewer in the direction of play, so one policy fits every seat.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from uno_engine.cards import COLORS, NOTHING, WILD, ZERO
from uno_engine.hand import PLAIN_WILDS, WILD_FOURS, Hand, first, of_rank, only, rest
from uno_engine.state import State
from uno_sdk.learning.history import WILDS, OpponentHistory
from uno_sdk.learning.matrix import SCALE, Int16Matrix, share
from uno_sdk.learning.seat_state import SeatState

if TYPE_CHECKING:
    from mypy_extensions import i64

CARD_COLUMNS: Final = 54
_HAND: Final = 0
_DISCARDS: Final = 54
_TOP: Final = 108
_COLOR: Final = 162
_PHASE: Final = 166
_SIZES: Final = 174
_SCORES: Final = 184
_PENALTY: Final = 194
_STOCK: Final = 195
BASIC_SIZE: Final = 196
_BEFORE_FOUR: Final = 196
_KNOWN: Final = 200
_SEATS: Final = 254
_PER_SEAT: Final = 27
HISTORY_SIZE: Final = 524

_MANY_CARDS: Final = 20


def units(size: int, target: int) -> list[int]:
    """Return the integer that represents 1 in each column. Scores stay in points, to be exact."""
    whole_score = min(target or SCALE, SCALE)
    return [whole_score if _SCORES <= at < _PENALTY else SCALE for at in range(size)]


def write_basic(seen: SeatState, row: Int16Matrix) -> None:
    _write_hand(seen.hand, row, _HAND)
    card: i64
    for card in seen.buried:
        row.add(_DISCARDS + card, _one_copy(card))
    row.add(_DISCARDS + seen.top, _one_copy(seen.top))
    row.add(_TOP + seen.top, SCALE)
    _mark(row, _COLOR, seen.color)
    row.add(_PHASE + seen.phase, SCALE)
    target: i64 = min(seen.rules.target, 1 << 40)
    for steps in range(seen.players):
        seat = seen.seat_at(steps)
        row.add(_SIZES + steps, share(seen.sizes[seat], _MANY_CARDS))
        if target:
            row.add(_SCORES + steps, min(seen.scores[seat], target) * min(target, SCALE) // target)
    row.add(_PENALTY, share(seen.penalty, _MANY_CARDS))
    row.add(_STOCK, share(seen.stock, 108))


def write_history(seen: SeatState, history: OpponentHistory, row: Int16Matrix) -> None:
    """Write the columns that the `history` layout adds to `basic`."""
    before, known = history.knowledge.before_four, history.knowledge._sure.hands
    _mark(row, _BEFORE_FOUR, NOTHING if before is None else COLORS.index(before))
    _write_hand(known[seen.seat_at(1)], row, _KNOWN)
    for steps in range(seen.players):
        seat, start = seen.seat_at(steps), _SEATS + steps * _PER_SEAT
        past, hand = history.seats[seat], known[seat] if steps else seen.hand
        color: i64
        for color in range(4):
            row.add(start + color, share(past.may_hold[color], seen.sizes[seat]))
            row.add(start + 5 + color, share(hand.count_color(color), 8))
            row.add(start + 10 + color, share(past.drew_on[color], 4))
            row.add(start + 14 + color, share(past.left[color], 2))
        row.add(start + 4, share(past.may_hold[WILDS], seen.sizes[seat]))
        row.add(start + 9, share(hand.count(PLAIN_WILDS | WILD_FOURS), 8))
        _mark(row, start + 18, past.named)
        _mark(row, start + 22, past.played)
        row.add(start + 26, share(past.draws_in_a_row, 4))


def write_hidden(seen: SeatState, state: State, row: Int16Matrix) -> None:
    """Write the other seats' hands, which a critic's state adds to `basic`."""
    for steps in range(1, seen.players):
        hand = state.hands[seen.seat_at(steps)]
        _write_hand(hand, row, BASIC_SIZE + (steps - 1) * CARD_COLUMNS)


def _write_hand(hand: Hand, row: Int16Matrix, start: i64) -> None:
    left = hand.held
    while left:
        card = first(left)
        row.add(start + card, hand.copies(card) * _one_copy(card))
        left = rest(left)


def _one_copy(card: i64) -> i64:
    """Return one copy's share of all the copies of this card in the deck."""
    return SCALE // 4 if card >= WILD else SCALE if of_rank(ZERO) & only(card) else SCALE // 2


def _mark(row: Int16Matrix, start: i64, color: i64) -> None:
    if color != NOTHING:
        row.add(start + color, SCALE)
