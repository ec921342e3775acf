"""This module tracks what each seat's play hints at. Nothing is sure: a seat may draw at will."""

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
"""A *kind* of card is one of the four colours, `WILDS`, or `RANKS` plus a rank."""


@final
@mypyc_attr(acyclic=True)
class HandHistory:
    """A `HandHistory` records how one hand was played. It follows the hand through swaps."""

    def __init__(self) -> None:
        self.may_hold = vec[i64]([0] * _KINDS)
        """By kind, how many cards came after the hand last drew rather than play that kind."""
        self.drew_on = vec[i64]([0] * 4)
        self.left = vec[i64]([0] * 4)
        """By colour, how often it changed away from that, since it last played one."""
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
    """An `OpponentHistory` keeps a `HandHistory` for each seat, from the events one seat saw."""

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
