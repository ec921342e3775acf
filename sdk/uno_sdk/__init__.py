"""The package for writing an UNO bot: subclass `Bot`, and return an action from `choose`."""

from typing import TYPE_CHECKING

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
from uno_sdk.errors import BotError, StopRun
from uno_sdk.loader import load_bot

if TYPE_CHECKING:
    from uno_sdk.local import PlayedMatch, Results, decide, play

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
    "StopRun",
    "TurnedUp",
    "View",
    "decide",
    "load_bot",
    "play",
]


if not TYPE_CHECKING:  # Otherwise a type checker would accept any name.

    def __getattr__(name: str) -> object:
        """Import in-process play at its first use, so that it does not slow every bot's start."""
        if name not in __all__:
            raise AttributeError(f"module 'uno_sdk' has no attribute {name!r}")
        from uno_sdk import local

        return getattr(local, name)

    def __dir__() -> list[str]:
        return [*{*globals(), *__all__}]
