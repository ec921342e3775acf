"""Sets of cards, and hands, stored as bits. All of the engine's bit manipulation is here.

A *card set* is an integer with one bit for each card index. Other modules combine sets with
`&`, `|` and `~`, and use the functions below for everything else.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Final, final

from uno_engine.cards import CARDS, NOTHING, PER_COLOR, WILD, WILD_FOUR, Card

if TYPE_CHECKING:
    from mypy_extensions import i64

_ONE_COLOR: Final = (1 << 13) - 1
_ONE_RANK: Final = 1 | 1 << 13 | 1 << 26 | 1 << 39

ACTION_CARDS: Final = _ONE_RANK * (0b111 << 10)
PLAIN_WILDS: Final = 1 << 52
WILD_FOURS: Final = 1 << 53


def _size(cards: i64) -> i64:
    """Count the set bits, without a multiplication that could overflow when compiled."""
    cards -= cards >> 1 & 0x1555555555555555
    cards = (cards & 0x3333333333333333) + (cards >> 2 & 0x3333333333333333)
    cards = cards + (cards >> 4) & 0x0F0F0F0F0F0F0F0F
    cards += cards >> 8
    cards += cards >> 16
    return cards + (cards >> 32) & 0x7F


def only(card: i64) -> i64:
    """Return the set that has just this card."""
    return 1 << card


def of_color(color: i64) -> i64:
    """Return the set of all cards of a colour."""
    return _ONE_COLOR << (color * PER_COLOR)


def of_rank(rank: i64) -> i64:
    """Return the set of all coloured cards with a number or symbol."""
    return _ONE_RANK << rank


def matching(top: i64, color: i64) -> i64:
    """Return the set of coloured cards that have the active colour or the top card's rank."""
    if top >= WILD:
        return of_color(color)
    return of_color(color) | of_rank(top - color * PER_COLOR)


def first(cards: i64) -> i64:
    """Return the lowest card of a set that is not empty."""
    return _size((cards & -cards) - 1)


def rest(cards: i64) -> i64:
    """Return the set without its lowest card."""
    return cards & (cards - 1)


@final
class Hand:
    """One seat's cards, stored by their indices."""

    def __init__(self) -> None:
        self.held: i64 = 0
        """The set of cards of which the hand has at least one copy."""
        self.size: i64 = 0
        self._twice: i64 = 0
        self._wilds: i64 = 0
        self._wild_fours: i64 = 0

    def add(self, card: i64) -> None:
        if card == WILD:
            self._wilds += 1
        elif card == WILD_FOUR:
            self._wild_fours += 1
        else:
            self._twice |= self.held & only(card)
        self.held |= only(card)
        self.size += 1

    def remove(self, card: i64) -> None:
        if self.copies(card) == 1:
            self.held &= ~only(card)
        if card == WILD:
            self._wilds -= 1
        elif card == WILD_FOUR:
            self._wild_fours -= 1
        else:
            self._twice &= ~only(card)
        self.size -= 1

    def copies(self, card: i64) -> i64:
        if card == WILD:
            return self._wilds
        if card == WILD_FOUR:
            return self._wild_fours
        return (self.held >> card & 1) + (self._twice >> card & 1)

    def count(self, cards: i64) -> i64:
        """Return how many of the hand's cards are in the set, copies included."""
        total = _size(self.held & cards & ~(PLAIN_WILDS | WILD_FOURS)) + _size(self._twice & cards)
        return (
            total + (cards >> WILD & 1) * self._wilds + (cards >> WILD_FOUR & 1) * self._wild_fours
        )

    def count_color(self, color: i64) -> i64:
        shift = color * PER_COLOR
        return _size(self.held >> shift & _ONE_COLOR | (self._twice >> shift & _ONE_COLOR) << 16)

    def nth(self, cards: i64, position: i64) -> i64:
        """Return the card at `position` among those that `count` counts."""
        cards &= self.held
        while cards:
            card = first(cards)
            position -= self.copies(card)
            if position < 0:
                return card
            cards = rest(cards)
        return NOTHING

    def cards(self) -> tuple[Card, ...]:
        """Return every card, by colour and then by rank, with the wilds last."""
        found: list[Card] = []
        left = self.held
        while left:
            card = first(left)
            for _ in range(self.copies(card)):
                found.append(CARDS[card])
            left = rest(left)
        return tuple(found)

    def value(self) -> int:
        total = 0
        left = self.held
        while left:
            card = first(left)
            total += CARDS[card].value * int(self.copies(card))
            left = rest(left)
        return total

    def copy(self) -> Hand:
        twin = Hand()
        twin.held = self.held
        twin.size = self.size
        twin._twice = self._twice
        twin._wilds = self._wilds
        twin._wild_fours = self._wild_fours
        return twin

    def __reduce__(self) -> tuple[object, ...]:
        return hand_of, (self.cards(),)


def hand_of(cards: tuple[Card, ...]) -> Hand:
    hand = Hand()
    for card in cards:
        hand.add(card.index)
    return hand
