"""The kinds of choice, and the situations in which they are made."""

from __future__ import annotations

from typing import NamedTuple

from uno_engine import Action
from uno_engine.cards import WILD_FOUR
from uno_engine.state import State, barring

Answer = tuple[Action, bool]
"""An action, with whether UNO is called."""
ALWAYS = ""
SITUATIONS = (
    "an opponent has 2 cards or fewer",
    "every opponent has 3 cards or more",
    "holding 3 cards or fewer",
    "holding 4 to 7 cards",
    "holding 8 cards or more",
)


class Choice(NamedTuple):
    """A kind of choice: what the bot chose, and what is proposed instead."""

    chose: str
    instead_of: str
    detail: str = ""
    """`color`, `target` or `uno` if only that differed, or `bluff` if either action is a bluff."""


BLUFFING = Choice("W4", "other", "bluff")
NOT_BLUFFING = Choice("other", "W4", "bluff")
NOT_CHALLENGING = Choice("accept", "challenge")


def kind_of(action: Action) -> str:
    if action.card is None:
        return action.kind
    return (
        action.card.rank if action.card.is_wild else "number" if action.card.is_number else "action"
    )


def choice_between(chosen: Action, other: Action) -> Choice:
    """Return the kind of choice that prefers `chosen` to `other`. Neither may be a bluff."""
    same_card = chosen.card is not None and chosen.card is other.card
    detail = ("color" if chosen.color else "target") if same_card else ""
    return Choice(kind_of(chosen), kind_of(other), detail)


def is_bluff(state: State, action: Action) -> bool:
    """Return whether the action is a Wild Draw Four that a challenge would find guilty."""
    if action.card_index != WILD_FOUR or not state.rules._challenges:
        return False
    return state.hands[state.seat].held & barring(state.rules, state.top, state.color) != 0


def is_call_due(state: State, action: Action) -> bool:
    """Return whether the action leaves one card, under rules that punish a missed UNO call."""
    is_last_but_one = action.card is not None and state.hands[state.seat].size == 2
    return is_last_but_one and state.rules.uno_penalty > 0


def situations(state: State) -> tuple[str, str]:
    sizes = [hand.size for hand in state.hands]
    own = sizes.pop(state.seat)
    return SITUATIONS[min(sizes) > 2], SITUATIONS[2 + (own > 3) + (own > 7)]
