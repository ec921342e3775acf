"""A `View` over a decision message, which decodes only the fields that the bot reads."""

from __future__ import annotations

import random

from uno_engine import Card, Color, Event, Phase, RoundStarted, Rules, View
from uno_engine.actions import ACTION_BY_TEXT
from uno_engine.cards import CARD_BY_TEXT
from uno_engine.view import lazy
from uno_sdk.codec import PHASE_BY_NUMBER, read_cards, read_events
from uno_sdk.generated import referee_pb2 as pb
from uno_sdk.sitting import Entry, Sitting


class WireSitting(Sitting):
    """A seat at a referee's table, with the messages of the round in play."""

    def __init__(self, entry: Entry, start: pb.MatchStart, rules: Rules) -> None:
        super().__init__(entry, start.seat, start.players, rules, start.seed)
        self._story = _Story(0)

    def view(self, decision: pb.Decision, now: float) -> WireView:
        if decision.round != self._story.round:
            self._story = _Story(decision.round)
        self._story.decisions.append(decision)
        return WireView(self, decision, self._story, now)


class _Story:
    """The events of one round, decoded as far as any view has asked for them."""

    def __init__(self, round_number: int) -> None:
        self.round = round_number
        self.decisions: list[pb.Decision] = []
        self._events: list[Event] = []
        self._lengths: list[int] = []

    def up_to(self, decisions: int) -> tuple[Event, ...]:
        for decision in self.decisions[len(self._lengths) : decisions]:
            for event in read_events(decision.events):
                if isinstance(event, RoundStarted):
                    self._events.clear()
                self._events.append(event)
            self._lengths.append(len(self._events))
        return tuple(self._events[: self._lengths[decisions - 1]])


class WireView(View):
    def __init__(
        self, sitting: WireSitting, decision: pb.Decision, story: _Story, now: float
    ) -> None:
        self._sitting = sitting
        self._decision = decision
        self._story = story
        self._decisions = len(story.decisions)
        self._started = now
        self.seat = sitting.seat
        self.rules = sitting.rules
        self.legal_actions = tuple(map(ACTION_BY_TEXT.__getitem__, decision.legal_actions[:]))

    @lazy
    def hand(self) -> tuple[Card, ...]:
        return read_cards(self._decision.hand[:])

    @lazy
    def top(self) -> Card:
        return CARD_BY_TEXT[self._decision.top]

    @lazy
    def color(self) -> Color | None:
        return _COLORS.get(self._decision.color)

    @lazy
    def direction(self) -> int:
        return self._decision.direction

    @lazy
    def hand_sizes(self) -> tuple[int, ...]:
        return tuple(self._decision.hand_sizes[:])

    @lazy
    def stock_size(self) -> int:
        return self._decision.stock_size

    @lazy
    def scores(self) -> tuple[int, ...]:
        return tuple(self._decision.scores[:])

    @lazy
    def phase(self) -> Phase:
        return PHASE_BY_NUMBER[self._decision.phase]

    @lazy
    def events(self) -> tuple[Event, ...]:
        return self._story.up_to(self._decisions)

    @lazy
    def rng(self) -> random.Random:
        return self._sitting.rng

    @lazy
    def _asked(self) -> tuple[Phase, int]:
        return PHASE_BY_NUMBER[self._decision.phase], self._sitting.seat

    @lazy
    def _deadline(self) -> float:
        timed = self._decision.HasField("time_left")
        return self._started + self._decision.time_left if timed else View._deadline

    @property
    def penalty(self) -> int:
        return self._decision.penalty


_COLORS = {color.value: color for color in Color}
