"""A `View` over a decision message, which decodes only what the bot reads."""

from __future__ import annotations

import random
from typing import Final, final

from uno_engine.actions import Phase
from uno_engine.cards import CARD_BY_TEXT, COLORS, Card, Color
from uno_engine.events import Event, RoundStarted
from uno_engine.view import View
from uno_sdk.generated import referee_pb2 as pb
from uno_sdk.seated import SeatedBot
from uno_sdk.wire.batch import WireDecision
from uno_sdk.wire.messages import PHASE_BY_NUMBER, read_events

_COLORS: Final[dict[str, Color]] = {str(color): color for color in COLORS}


@final
class RoundSoFar:
    """A seat's decisions in one round, and their events as far as any view has asked for them."""

    def __init__(self, round_number: int) -> None:
        self.round = round_number
        self.decisions = bytearray()
        """The end of each, in turn. Protobuf reads that as one message with all their events."""
        self._events: list[Event] = []
        self._read = 0

    def events_up_to(self, end: int) -> tuple[Event, ...]:
        if end < self._read:  # A view that the bot has kept from earlier.
            self._events, self._read = [], 0
        unread = pb.Decision.FromString(bytes(self.decisions[self._read : end]))
        for event in read_events(unread.events):
            if isinstance(event, RoundStarted):
                self._events.clear()
            self._events.append(event)
        self._read = end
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
        return CARD_BY_TEXT[self._decision.message().top]

    @property
    def color(self) -> Color | None:
        return _COLORS.get(self._decision.message().color)

    @property
    def direction(self) -> int:
        return self._decision.message().direction

    @property
    def hand_sizes(self) -> tuple[int, ...]:
        return tuple(self._decision.message().hand_sizes[:])

    @property
    def stock_size(self) -> int:
        return self._decision.message().stock_size

    @property
    def scores(self) -> tuple[int, ...]:
        return tuple(self._decision.message().scores[:])

    @property
    def phase(self) -> Phase:
        return PHASE_BY_NUMBER[self._decision.message().phase]

    @property
    def penalty(self) -> int:
        return self._decision.message().penalty

    @property
    def events(self) -> tuple[Event, ...]:
        return self._so_far.events_up_to(self._end)

    @property
    def rng(self) -> random.Random:
        return self._seated.rng()

    def _deadline(self) -> float:
        return self._started + self._decision.seconds_allowed()
