"""Encodes each of the common events once: a few hundred make up nearly all of play."""

from __future__ import annotations

from collections.abc import Callable
from typing import Final, final

from uno_engine.actions import PHASES
from uno_engine.events import Acted, Drew, Event, Reversed, RoundStarted, Skipped, TurnedUp

_RARE: Final = -1
_REASONS: Final = ["turn", "penalty", "deal", "challenge", "uno"]


@final
class EventCache:
    def __init__(self, encode: Callable[[Event], bytes]) -> None:
        self._encode = encode
        self._known: dict[int, bytes] = {}

    def get(self, event: Event) -> bytes:
        key = _key(event)
        encoded = self._known.get(key)
        if encoded is None:
            encoded = self._encode(event)
            if key != _RARE:
                self._known[key] = encoded
        return encoded


def _key(event: Event) -> int:
    """A number that only equal events share, or _RARE for those with too many forms to keep."""
    if isinstance(event, Acted):
        detail = PHASES.index(event.phase) * 2 + (1 if event.called_uno else 0)
        return _pack(0, event.seat, event.action.index, detail)
    if isinstance(event, Drew):
        if not event.cards:
            return _pack(1, event.seat, event.count, _REASONS.index(event.reason))
        if event.count == 1:
            return _pack(2, event.seat, event.cards[0].index, _REASONS.index(event.reason))
    elif isinstance(event, Skipped):
        return _pack(3, event.seat, 0, 1 if event.passed_over else 0)
    elif isinstance(event, Reversed):
        return _pack(4, 0, 0, event.direction + 1)
    elif isinstance(event, RoundStarted):
        return _pack(5, event.dealer, 0, 0)
    elif isinstance(event, TurnedUp):
        return _pack(6, 0, event.card.index, 1 if event.returned else 0)
    return _RARE


def _pack(kind: int, seat: int, subject: int, detail: int) -> int:
    return ((detail * 128 + subject) * 16 + seat) * 8 + kind
