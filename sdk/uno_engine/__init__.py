"""The rules of UNO: rounds, matches, events and views, with no input or output."""

from typing import TYPE_CHECKING

from uno_engine import state as _state
from uno_engine.actions import ACTIONS, Action, Phase
from uno_engine.cards import DECK, Color
from uno_engine.events import (
    Acted,
    Arranged,
    Drew,
    Event,
    HandsMoved,
    Judged,
    Reshuffled,
    Reversed,
    RoundEnded,
    RoundStarted,
    Skipped,
    TurnedUp,
)
from uno_engine.round import Round
from uno_engine.rules import Rules
from uno_engine.view import View
from uno_engine.visibility import seen_by

if TYPE_CHECKING:
    from uno_engine.cards import Card
else:
    from uno_engine.cards import PUBLIC_CARD as Card

COMPILED = not _state.__file__.endswith(".py")
"""Whether this install runs the engine as compiled by mypyc."""

__all__ = [
    "ACTIONS",
    "COMPILED",
    "DECK",
    "Acted",
    "Action",
    "Arranged",
    "Card",
    "Color",
    "Drew",
    "Event",
    "HandsMoved",
    "Judged",
    "Phase",
    "Reshuffled",
    "Reversed",
    "Round",
    "RoundEnded",
    "RoundStarted",
    "Rules",
    "Skipped",
    "TurnedUp",
    "View",
    "seen_by",
]
