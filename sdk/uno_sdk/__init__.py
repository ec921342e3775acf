"""Write a UNO bot: subclass `Bot`, and return an action from `choose`."""

from uno_engine import (
    DECK,
    Acted,
    Action,
    Card,
    Color,
    Drew,
    Event,
    HandsMoved,
    Judged,
    Phase,
    Reshuffled,
    Reversed,
    Round,
    RoundEnded,
    RoundStarted,
    Rules,
    Skipped,
    TurnedUp,
    View,
)
from uno_sdk.bot import Bot, MatchResult
from uno_sdk.errors import BotError
from uno_sdk.loading import load_bot
from uno_sdk.local import PlayedMatch, Results, play

__all__ = [
    "DECK",
    "Acted",
    "Action",
    "Bot",
    "BotError",
    "Card",
    "Color",
    "Drew",
    "Event",
    "HandsMoved",
    "Judged",
    "MatchResult",
    "Phase",
    "PlayedMatch",
    "Reshuffled",
    "Results",
    "Reversed",
    "Round",
    "RoundEnded",
    "RoundStarted",
    "Rules",
    "Skipped",
    "TurnedUp",
    "View",
    "load_bot",
    "play",
]
