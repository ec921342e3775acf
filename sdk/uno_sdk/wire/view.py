"""A `View` over a decision message, which decodes only what the bot reads."""

from __future__ import annotations

import random
from typing import Final, final

from uno_engine.actions import Phase
from uno_engine.cards import Card, Color
from uno_engine.events import Event, RoundStarted
from uno_engine.view import View
from uno_sdk.seated import SeatedBot
from uno_sdk.wire.batch import DECISION_EVENTS, WireDecision
from uno_sdk.wire.fields import Fields
from uno_sdk.wire.messages import read_event

_MOST_KNOWN: Final = 20_000
_SHORT: Final = 24
_KNOWN: Final[dict[bytes, Event]] = {}
"""A few hundred short events make up nearly all of play."""


def events_in(decisions: bytes) -> list[Event]:
    """The events of `Decision` messages that lie end to end, less any that are unknown."""
    events: list[Event] = []
    fields = Fields(decisions)
    while fields.step():
        if fields.tag == DECISION_EVENTS:
            encoded = fields.content()
            event = _KNOWN.get(encoded)
            if event is None:
                event = read_event(encoded)
                if event is None:
                    continue
                if len(encoded) <= _SHORT and len(_KNOWN) < _MOST_KNOWN:
                    _KNOWN[encoded] = event
            events.append(event)
    return events


@final
class RoundSoFar:
    """A seat's decisions in one round, and their events as far as any view has asked for them."""

    def __init__(self, round_number: int) -> None:
        self.round = round_number
        self.decisions = bytearray()
        """The end of each, in turn."""
        self._events: list[Event] = []
        self._read = 0

    def read_up_to(self, end: int) -> list[Event]:
        """Decode that far, and return the events that are new. They may begin in earlier rounds."""
        if end < self._read:  # A view that the bot has kept from earlier.
            self._events, self._read = [], 0
        news = events_in(bytes(self.decisions[self._read : end])) if end > self._read else []
        for event in news:
            if isinstance(event, RoundStarted):
                self._events.clear()
            self._events.append(event)
        self._read = end
        return news

    def events_up_to(self, end: int) -> tuple[Event, ...]:
        self.read_up_to(end)
        return tuple(self._events)


@final
class WireView(View):
    """`decision` is the last one in `so_far`."""

    def __init__(
        self, seated: SeatedBot, decision: WireDecision, so_far: RoundSoFar, started: float
    ) -> None:
        super().__init__(seated.seat, seated.rules, decision.hand, decision.legal_actions)
        self._seated = seated
        self._decision = decision
        self._so_far = so_far
        self._end = len(so_far.decisions)
        self._started = started

    @property
    def top(self) -> Card:
        return self._decision.details().top()

    @property
    def color(self) -> Color | None:
        return self._decision.details().color()

    @property
    def direction(self) -> int:
        return self._decision.details().direction

    @property
    def hand_sizes(self) -> tuple[int, ...]:
        return self._decision.details().hand_sizes

    @property
    def stock_size(self) -> int:
        return self._decision.details().stock_size

    @property
    def scores(self) -> tuple[int, ...]:
        return self._decision.details().scores

    @property
    def phase(self) -> Phase:
        return self._decision.details().phase()

    @property
    def penalty(self) -> int:
        return self._decision.details().penalty

    @property
    def events(self) -> tuple[Event, ...]:
        return self._so_far.events_up_to(self._end)

    @property
    def rng(self) -> random.Random:
        return self._seated.rng()

    def _deadline(self) -> float:
        return self._started + self._decision.details().seconds_allowed
