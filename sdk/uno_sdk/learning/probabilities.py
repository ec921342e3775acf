"""Estimates of what other seats hold, from the unseen cards and from their play."""

from __future__ import annotations

import math
from typing import Final, final

from mypy_extensions import i64, mypyc_attr

from uno_engine.cards import DECK, PER_COLOR, WILD
from uno_engine.hand import PLAIN_WILDS, WILD_FOURS, first, hand_of, of_color, of_rank, rest
from uno_sdk.learning.history import RANKS, WILDS, OpponentHistory
from uno_sdk.learning.seat_state import SeatState

ANY_WILD: Final = PLAIN_WILDS | WILD_FOURS
_WHOLE_DECK: Final = hand_of(DECK)


@final
@mypyc_attr(acyclic=True)
class HandProbabilities:
    """The chances that a seat lacks a colour, a rank or a wild."""

    def __init__(self, seen: SeatState, history: OpponentHistory) -> None:
        self.seats = history.seats
        self.known = history.knowledge._sure.hands
        self.unseen = unseen = _WHOLE_DECK.copy()
        unseen.remove(seen.top)
        for card in seen.buried:
            unseen.remove(card)
        for seat in range(seen.players):
            hand = seen.hand if seat == seen.seat else self.known[seat]
            left = hand.held
            while left:
                for _ in range(hand.copies(first(left))):
                    unseen.remove(first(left))
                left = rest(left)

    def lacks_by_history(self, seat: i64, color: i64) -> float:
        """Return the chance that the seat lacks the colour, ignoring its known cards."""
        return self._misses(self.unseen.count_color(color), self.seats[seat].may_hold[color])

    def lacks_color(self, seat: i64, color: i64) -> float:
        if self.known[seat].held & of_color(color):
            return 0.0
        return self._misses(self.unseen.count_color(color), self._open(seat, color))

    def lacks_rank(self, seat: i64, top: i64) -> float:
        """Return the chance that the seat has no card of this rank in another colour."""
        if top >= WILD:
            return 1.0
        cards = of_rank(top % PER_COLOR) & ~of_color(top // PER_COLOR)
        return self._lacks(seat, cards, RANKS + top % PER_COLOR)

    def lacks_wild(self, seat: i64) -> float:
        return self._lacks(seat, ANY_WILD, WILDS)

    def _lacks(self, seat: i64, cards: i64, kind: i64) -> float:
        if self.known[seat].held & cards:
            return 0.0
        return self._misses(self.unseen.count(cards), self._open(seat, kind))

    def _open(self, seat: i64, kind: i64) -> i64:
        past = self.seats[seat]
        return min(past.may_hold[kind], max(0, past.size - self.known[seat].size))

    def _misses(self, cards: i64, tries: i64) -> float:
        return math.pow(1.0 - float(cards) / float(max(self.unseen.size, 1)), float(tries))
