"""The table as a round's logged events leave it. It only moves cards: it knows no turn order."""

from __future__ import annotations

from uno_engine import (
    DECK,
    Acted,
    Card,
    Color,
    Drew,
    Event,
    HandsMoved,
    Reshuffled,
    Reversed,
    TurnedUp,
)


class Board:
    def __init__(self, players: int) -> None:
        self.hands: list[list[Card]] = [[] for _ in range(players)]
        self.top: Card | None = None
        self.color: Color | None = None
        self.direction = 1
        self.discards = 0

    @property
    def stock_size(self) -> int:
        return len(DECK) - self.discards - sum(map(len, self.hands))

    def apply(self, event: Event) -> None:
        if isinstance(event, Acted):
            if card := event.action.card:
                if card in self.hands[event.seat]:  # `arena verify` is the judge of a bad log.
                    self.hands[event.seat].remove(card)
                self._lay(card)
            self.color = event.action.color or self.color
        elif isinstance(event, Drew):
            self.hands[event.seat] += event.cards
        elif isinstance(event, TurnedUp) and not event.returned:
            self._lay(event.card)
        elif isinstance(event, Reversed):
            self.direction = event.direction
        elif isinstance(event, HandsMoved):
            self.hands = [list(hand) for hand in event.hands]
        elif isinstance(event, Reshuffled):
            self.discards = 1

    def _lay(self, card: Card) -> None:
        self.top, self.color = card, card.color
        self.discards += 1
