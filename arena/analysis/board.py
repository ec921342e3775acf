"""The table as a round's logged events leave it. It only moves cards: it knows no turn order."""

from __future__ import annotations

from collections.abc import Mapping

from arena.store import records as log

_DECK_SIZE = 108


class Board:
    def __init__(self, players: int, rules: Mapping[str, object]) -> None:
        self.rules = rules
        self.hands: list[list[str]] = [[] for _ in range(players)]
        self.top = ""
        self.color = ""
        self.direction = 1
        self.discards = 0

    @property
    def stock_size(self) -> int:
        return _DECK_SIZE - self.discards - sum(map(len, self.hands))

    def apply(self, event: log.LoggedEvent) -> None:
        if isinstance(event, log.Acted):
            name, _, color = event.action.partition(">")[0].partition(":")
            if name[0].isupper():
                if name in self.hands[event.seat]:  # `arena verify` is the judge of a bad log.
                    self.hands[event.seat].remove(name)
                self._lay(name)
            self.color = color or self.color
        elif isinstance(event, log.Drew):
            self.hands[event.seat] += event.cards
        elif isinstance(event, log.TurnedUp) and not event.returned:
            self._lay(event.card)
        elif isinstance(event, log.Reversed):
            self.direction = event.direction
        elif isinstance(event, log.HandsMoved):
            self.hands = [list(hand) for hand in event.hands]
        elif isinstance(event, log.Reshuffled):
            self.discards = 1

    def would_bluff(self, seat: int) -> bool:
        """Whether a Wild Draw Four from this seat would lose a challenge now."""
        if self.rules.get("wild_draw_four") != "challenge":
            return False
        by_rank = (
            self.rules.get("wild_draw_four_barred_by") == "any_match" and self.top[:1] not in "W"
        )
        return any(
            card[0] == self.color or (by_rank and card[0] != "W" and card[1] == self.top[1])
            for card in self.hands[seat]
        )

    def _lay(self, card: str) -> None:
        self.top = card
        self.color = "" if card[0] == "W" else card[0]
        self.discards += 1
