"""The cards on the table after a round's events. Turn order is not tracked."""

from __future__ import annotations

from uno_engine import (
    DECK,
    Acted,
    Card,
    Color,
    Drew,
    Event,
    HandsMoved,
    Phase,
    Reshuffled,
    Reversed,
    RoundEnded,
    TurnedUp,
)
from uno_engine.state import penalty_of


class TableState:
    """The cards on the table, tracked from all of a log's events or from one seat's."""

    def __init__(self, players: int) -> None:
        self.hands: list[list[Card]] = [[] for _ in range(players)]
        """The known cards of each seat."""
        self.sizes = [0] * players
        self.top: Card | None = None
        self.color: Color | None = None
        self.direction = 1
        self.discards = 0
        self._stacked = self._on_top = 0

    @property
    def stock_size(self) -> int:
        return len(DECK) - self.discards - sum(self.sizes)

    @property
    def penalty(self) -> int:
        """The number of cards that a seat is about to draw."""
        return self._stacked + self._on_top

    def apply(self, event: Event) -> None:
        if isinstance(event, Acted):
            self._act(event)
        elif isinstance(event, Drew):
            self.hands[event.seat] += event.cards
            self.sizes[event.seat] += event.count
            if event.reason in ("penalty", "challenge"):
                self._stacked = self._on_top = 0
        elif isinstance(event, TurnedUp) and not event.returned:
            self._lay(event.card)
        elif isinstance(event, Reversed):
            self.direction = event.direction
        elif isinstance(event, HandsMoved):
            self.hands = [list(hand) for hand in event.hands]
            self.sizes = [self.sizes[source] for source in event.sources]
        elif isinstance(event, Reshuffled):
            self.discards = 1
        elif isinstance(event, RoundEnded):
            self.hands = [list(hand) for hand in event.hands]
            self._stacked = self._on_top = 0

    def _act(self, event: Acted) -> None:
        if card := event.action.card:
            if card in self.hands[event.seat]:
                self.hands[event.seat].remove(card)
            # A bad log must not crash this. `verify` reports it.
            self.sizes[event.seat] = max(0, self.sizes[event.seat] - 1)
            if event.phase is Phase.PENALTY:
                self._stacked += self._on_top
            self._lay(card)
        self.color = event.action.color or self.color

    def _lay(self, card: Card) -> None:
        self.top, self.color, self._on_top = card, card.color, penalty_of(card.index)
        self.discards += 1
