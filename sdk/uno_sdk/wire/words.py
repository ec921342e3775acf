"""Readers of cards, actions and colours that do not copy the message's text."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Final

from uno_engine.actions import ACTIONS, Action
from uno_engine.cards import CARDS, COLORS, Card, Color
from uno_sdk.wire.fields import WORD_CODES, Fields, word_code


def _by_code(words: Sequence[object]) -> list[Any]:
    known = {word_code(str(word).encode(), 0, len(str(word))): word for word in words}
    assert len(known) == len(words)
    return [known.get(code) for code in range(WORD_CODES)]


_ACTIONS: Final[list[Action | None]] = _by_code(ACTIONS)
_CARDS: Final[list[Card | None]] = _by_code(CARDS)
_ACTION_TEXTS: Final[list[bytes]] = [action.text.encode() for action in ACTIONS]
_CARD_TEXTS: Final[list[bytes]] = [card.text.encode() for card in CARDS]
COLOR_BY_TEXT: Final[dict[bytes, Color]] = {str(color).encode(): color for color in COLORS}


def read_action(field: Fields) -> Action | None:
    """Return the action that the field holds, or None if its text is not exactly an action's."""
    action = _ACTIONS[field.word()]
    return action if action is not None and field.holds(_ACTION_TEXTS[action.index]) else None


def read_card(field: Fields) -> Card | None:
    """Return the card that the field holds, or None if its text is not exactly a card's."""
    card = _CARDS[field.word()]
    return card if card is not None and field.holds(_CARD_TEXTS[card.index]) else None
