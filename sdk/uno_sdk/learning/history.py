"""What each seat's play suggests about its hand. None is certain, as a seat may draw at will."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final, final

from librt.vecs import vec
from mypy_extensions import i64, mypyc_attr

from uno_engine.actions import DRAW, DRAWN, PHASES
from uno_engine.cards import NOTHING, PER_COLOR, WILD
from uno_engine.events import Acted, Drew, Event, HandsMoved
from uno_engine.knowledge import Knowledge
from uno_engine.rules import Rules

if TYPE_CHECKING:
    from uno_engine.state import State

WILDS: Final = 4
RANKS: Final = 5
_KINDS: Final = 18
"""The number of *kinds* of card: the four colours, `WILDS`, and `RANKS` plus each rank."""


@final
@mypyc_attr(acyclic=True)
class HandHistory:
    """A record of how one hand was played, which follows the hand through swaps."""

    def __init__(self) -> None:
        self.may_hold = vec[i64]([0] * _KINDS)
        """For each kind, the cards gained since the hand last drew instead of playing that kind."""
        self.drew_on = vec[i64]([0] * 4)
        self.left = vec[i64]([0] * 4)
        """For each colour, how often the hand switched away from it since last playing it."""
        self.named: i64 = NOTHING
        self.played: i64 = NOTHING
        """The colour of the last coloured card that it played."""
        self.draws_in_a_row: i64 = 0
        self.size: i64 = 0

    def gain(self, cards: i64) -> None:
        self.size += cards
        for kind in range(i64(_KINDS)):
            self.may_hold[kind] += cards

    def draw(self, before: State) -> None:
        self.may_hold[before.color] = self.may_hold[WILDS] = 0
        if before.top < WILD:
            self.may_hold[RANKS + before.top % PER_COLOR] = 0
        self.drew_on[before.color] += 1
        self.draws_in_a_row += 1

    def play(self, card: i64, color: i64, before: State, just_drawn: bool) -> None:
        self.size -= 1
        own_kind = WILDS if card >= WILD else color
        rank = NOTHING if card >= WILD else RANKS + card % PER_COLOR
        for kind in range(i64(_KINDS)):
            spent = 1 if just_drawn or kind == own_kind or kind == rank else 0
            self.may_hold[kind] = max(0, min(self.may_hold[kind] - spent, self.size))
        if card < WILD:
            self.played = color
        if not just_drawn:
            self.draws_in_a_row = 0
            self.left[before.color] += 1
            self.left[color] = 0


@final
@mypyc_attr(acyclic=True)
class OpponentHistory:
    """A `HandHistory` for each seat, built from the events that one seat saw."""

    def __init__(self, rules: Rules, seat: int, players: int) -> None:
        self.knowledge = Knowledge(rules, seat, players)
        self.seats = [HandHistory() for _ in range(players)]

    def note(self, event: Event) -> None:
        if isinstance(event, Acted):
            past, action, before = self.seats[event.seat], event.action, self.knowledge._sure
            card, color = action.card_index, action.color_index
            if color != NOTHING:
                past.named = color
            if card != NOTHING:
                color = color if card >= WILD else card // PER_COLOR
                past.play(card, color, before, event.phase is PHASES[DRAWN])
            elif action is DRAW:
                past.draw(before)
        elif isinstance(event, Drew):
            self.seats[event.seat].gain(event.count)
        elif isinstance(event, HandsMoved):
            self.seats = [self.seats[source] for source in event.sources]
        self.knowledge.note(event)
