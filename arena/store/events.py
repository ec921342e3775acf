"""The validation and decoding of a log's events."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import msgspec

from uno_engine.actions import ACTION_BY_TEXT, OVER, PHASES
from uno_engine.cards import CARD_BY_TEXT, DECK
from uno_engine.events import EVENT_CLASSES, Acted, Event, HandsMoved, RoundEnded

_SEATS = ("seat", "dealer", "challenger", "winner")
_REASONS = ("deal", "turn", "penalty", "challenge", "uno")
_PHASES = {phase.value: phase for phase in PHASES[:OVER]}
_read_object = msgspec.json.Decoder(dict[str, Any]).decode


def _number(least: int, most: int) -> Callable[[Any], int]:
    def read(value: Any) -> int:
        if type(value) is not int or not least <= value <= most:
            raise ValueError
        return value

    return read


def _each(read: Callable[[Any], object]) -> Callable[[Any], tuple[object, ...]]:
    return lambda values: tuple(map(read, list.__iter__(values)))


_cards = _each(CARD_BY_TEXT.__getitem__)
_FIELDS: dict[str, Callable[[Any], object]] = {
    **dict.fromkeys(_SEATS, _number(0, 9)),
    **dict.fromkeys(["returned", "called_uno", "guilty", "passed_over", "blocked"], bool.__bool__),
    "card": CARD_BY_TEXT.__getitem__,
    "cards": _cards,
    "hands": _each(_cards),
    "action": ACTION_BY_TEXT.__getitem__,
    "phase": _PHASES.__getitem__,
    "reason": dict(zip(_REASONS, _REASONS, strict=True)).__getitem__,
    "count": _number(0, len(DECK) - 1),
    "direction": _number(-1, 1),
    "sources": _each(_number(0, 9)),
    "points": _each(_number(0, 2**53)),
}


@functools.lru_cache(maxsize=8192)  # A few hundred events make up nearly all of play.
def read_event(text: bytes, players: int) -> Event:
    """Decode an event, checking that its values are in range. `arena verify` checks the rules."""
    try:
        fields = _read_object(text)
        values = {name: _FIELDS[name](value) for name, value in fields.items() if name in _FIELDS}
        event = EVENT_CLASSES[fields["type"]](**values)
    except (KeyError, TypeError, ValueError):
        raise ValueError(f"{text[:100].decode(errors='replace')} is not an event") from None
    if any(fields[name] >= players for name in _SEATS if name in fields) or not _fits(
        event, players
    ):
        raise ValueError(f"{event} does not fit a table of {players}")
    return event


def _fits(event: Event, players: int) -> bool:
    if isinstance(event, Acted):
        return (event.action.target or 0) < players
    if isinstance(event, HandsMoved):
        return sorted(event.sources) == list(range(players)) and len(event.hands) == players
    return not isinstance(event, RoundEnded) or players == len(event.points) == len(event.hands)
