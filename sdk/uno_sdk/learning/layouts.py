"""The layouts of an observation. Trained models depend on them, so they do not change.

Seats are counted from the viewer in the direction of play, so a policy need not learn each apart.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from uno_engine.cards import COLORS, NOTHING, WILD, ZERO
from uno_engine.hand import PLAIN_WILDS, WILD_FOURS, Hand, first, of_rank, only, rest
from uno_engine.state import State
from uno_sdk.learning.history import WILDS, Tells
from uno_sdk.learning.matrix import ONE, Sheet, share
from uno_sdk.learning.seat_state import Sight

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
    """What stands for 1 in each column. Scores are kept in points, so that they are exact."""
    return [min(target or ONE, ONE) if _SCORES <= at < _PENALTY else ONE for at in range(size)]


def write_basic(sight: Sight, row: Sheet) -> None:
    _write_hand(sight.hand, row, _HAND)
    card: i64
    for card in sight.buried:
        row.add(_DISCARDS + card, _one_copy(card))
    row.add(_DISCARDS + sight.top, _one_copy(sight.top))
    row.add(_TOP + sight.top, ONE)
    _mark(row, _COLOR, sight.color)
    row.add(_PHASE + sight.phase, ONE)
    target: i64 = min(sight.rules.target, 1 << 40)
    for steps in range(sight.players):
        seat = sight.seat_at(steps)
        row.add(_SIZES + steps, share(sight.sizes[seat], _MANY_CARDS))
        if target:
            row.add(_SCORES + steps, min(sight.scores[seat], target) * min(target, ONE) // target)
    row.add(_PENALTY, share(sight.penalty, _MANY_CARDS))
    row.add(_STOCK, share(sight.stock, 108))


def write_history(sight: Sight, tells: Tells, row: Sheet) -> None:
    """What the second layout adds to the first."""
    before, known = tells.knowledge.before_four, tells.knowledge._sure.hands
    _mark(row, _BEFORE_FOUR, NOTHING if before is None else COLORS.index(before))
    _write_hand(known[sight.seat_at(1)], row, _KNOWN)
    for steps in range(sight.players):
        seat, start = sight.seat_at(steps), _SEATS + steps * _PER_SEAT
        tell, hand = tells.seats[seat], known[seat] if steps else sight.hand
        color: i64
        for color in range(4):
            row.add(start + color, share(tell.could[color], sight.sizes[seat]))
            row.add(start + 5 + color, share(hand.count_color(color), 8))
            row.add(start + 10 + color, share(tell.drew_on[color], 4))
            row.add(start + 14 + color, share(tell.left[color], 2))
        row.add(start + 4, share(tell.could[WILDS], sight.sizes[seat]))
        row.add(start + 9, share(hand.count(PLAIN_WILDS | WILD_FOURS), 8))
        _mark(row, start + 18, tell.named)
        _mark(row, start + 22, tell.played)
        row.add(start + 26, share(tell.draws_in_a_row, 4))


def write_hidden(sight: Sight, state: State, row: Sheet) -> None:
    """What a critic's state adds to the first layout: the other hands."""
    for steps in range(1, sight.players):
        hand = state.hands[sight.seat_at(steps)]
        _write_hand(hand, row, BASIC_SIZE + (steps - 1) * CARD_COLUMNS)


def _write_hand(hand: Hand, row: Sheet, start: i64) -> None:
    left = hand.held
    while left:
        card = first(left)
        row.add(start + card, hand.copies(card) * _one_copy(card))
        left = rest(left)


def _one_copy(card: i64) -> i64:
    """Its share of those in the deck."""
    return ONE // 4 if card >= WILD else ONE if of_rank(ZERO) & only(card) else ONE // 2


def _mark(row: Sheet, start: i64, color: i64) -> None:
    if color != NOTHING:
        row.add(start + color, ONE)
