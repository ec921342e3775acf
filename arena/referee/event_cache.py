"""A cache of the encoded forms of the engine's shared events, which are nearly all of play."""

from __future__ import annotations

from collections.abc import Callable
from typing import final

from uno_engine.events import Event


@final
class EventCache:
    """The encoded form of each shared event that has been seen."""

    def __init__(self, encode: Callable[[Event], bytes]) -> None:
        self._encode = encode
        self._known: list[bytes | None] = []

    def get(self, event: Event) -> bytes:
        serial = event._serial
        if serial < 0:
            return self._encode(event)
        while len(self._known) <= serial:
            self._known.append(None)
        encoded = self._known[serial]
        if encoded is None:
            encoded = self._known[serial] = self._encode(event)
        return encoded
