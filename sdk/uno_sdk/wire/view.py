"""The `View` of a decision message, which decodes only what the bot reads."""

from __future__ import annotations

import random
from typing import final

from uno_engine.actions import Phase
from uno_engine.cards import Card, Color
from uno_engine.events import Event, RoundStarted
from uno_engine.knowledge import Knowledge
from uno_engine.view import View
from uno_sdk.clock import Clock
from uno_sdk.instance import BotInstance
from uno_sdk.wire.batch import WireDecision
from uno_sdk.wire.events import events_in


@final
class RoundHistory:
    """A seat's encoded events of one round, which are decoded on demand."""

    def __init__(self, instance: BotInstance, round_number: int) -> None:
        self.round = round_number
        self.decisions = bytearray()
        """Each decision's bytes from its first event on, concatenated."""
        self._instance = instance
        self._events: list[Event] = []
        self._read = 0
        self._known: Knowledge | None = None
        self._noted = 0

    def add_news(self, decision: WireDecision) -> list[Event]:
        """Add a decision, and return its events at once. They may begin in earlier rounds."""
        encoded = decision.from_events_on()
        news = events_in(encoded)
        if self._read == len(self.decisions):
            self._take(news)
            self._read += len(encoded)
        self.decisions.extend(encoded)
        return news

    def events_up_to(self, end: int) -> list[Event]:
        if end < self._read:  # The bot is reading a view that it kept from earlier.
            self._restart()
            self._read = 0
        if end > self._read:
            self._take(events_in(bytes(self.decisions[self._read : end])))
            self._read = end
        return self._events

    def knowledge_up_to(self, end: int) -> Knowledge:
        events, instance = self.events_up_to(end), self._instance
        if self._known is None:
            self._known = Knowledge(instance.rules, instance.seat, instance.players)
        while self._noted < len(events):
            self._known.note(events[self._noted])
            self._noted += 1
        return self._known

    def _take(self, news: list[Event]) -> None:
        for event in news:
            if isinstance(event, RoundStarted):
                self._restart()
            self._events.append(event)

    def _restart(self) -> None:
        self._events = []
        self._known = None
        self._noted = 0


@final
class WireView(View):
    """The `View` of one decision, which must be the last one in `history`."""

    def __init__(
        self,
        instance: BotInstance,
        decision: WireDecision,
        history: RoundHistory,
        clock: Clock,
        started: float,
    ) -> None:
        super().__init__(instance.seat, instance.rules, decision.hand, decision.legal_actions)
        self._instance = instance
        self._decision = decision
        self._round_history = history
        self._end = len(history.decisions)
        self._clock = clock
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
        return tuple(self._round_history.events_up_to(self._end))

    @property
    def rng(self) -> random.Random:
        return self._instance.rng()

    def _from_events(self) -> Knowledge:
        return self._round_history.knowledge_up_to(self._end)

    def _seconds_left(self) -> float:
        return self._started + self._decision.details().seconds_allowed - self._clock.read()
