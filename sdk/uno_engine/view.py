"""`View`, which is what one seat can see of a round."""

from __future__ import annotations

import math
import random
from collections.abc import Callable, Mapping
from typing import Any, Final, SupportsFloat, final

from uno_engine import round as rounds
from uno_engine.actions import Action, Phase
from uno_engine.cards import Card, Color, notation
from uno_engine.counters import add_count, check_count
from uno_engine.events import Event
from uno_engine.knowledge import Knowledge
from uno_engine.randomness import seeded
from uno_engine.rules import Rules

MAX_NOTE: Final = 500
_SHOWN: Final = [
    *("seat", "hand", "top", "color", "direction", "hand_sizes", "stock_size"),
    *("scores", "rules", "phase", "legal_actions", "events"),
]


class View:
    """A snapshot of everything that a seat may know. Changing it does not affect the game.

    Most fields are properties, so that the SDK can decode them only when they are read.
    """

    def __init__(
        self, seat: int, rules: Rules, hand: tuple[Card, ...], legal_actions: tuple[Action, ...]
    ) -> None:
        self.seat = seat
        """Your seat. Seats count from 0."""
        self.rules = rules
        self.hand = hand
        """Your cards, by colour and then by rank, with the wilds last."""
        self.legal_actions = legal_actions
        """The actions that you may choose: the plays, then the passive one, then any others."""
        self.bot: Any = None
        """In `choose_many`, the bot instance that plays this seat in this match."""
        self._note = ""
        self._counts: dict[str, float] | None = None
        self._timer: Callable[[], float] | None = None
        self._told: Knowledge | None = None
        self._known: Knowledge | None = None

    @property
    def top(self) -> Card:
        """The top card of the discard pile."""
        raise NotImplementedError

    @property
    def color(self) -> Color | None:
        """The colour to match. It is None only while the opening colour is being named."""
        raise NotImplementedError

    @property
    def direction(self) -> int:
        """The direction of play: 1 towards higher seats, and -1 towards lower ones."""
        raise NotImplementedError

    @property
    def hand_sizes(self) -> tuple[int, ...]:
        """The number of cards that each seat holds."""
        raise NotImplementedError

    @property
    def stock_size(self) -> int:
        """The number of cards in the stock."""
        raise NotImplementedError

    @property
    def scores(self) -> tuple[int, ...]:
        """The seats' totals in the match, before this round."""
        raise NotImplementedError

    @property
    def phase(self) -> Phase:
        """The kind of decision that you face."""
        raise NotImplementedError

    @property
    def events(self) -> tuple[Event, ...]:
        """The events of this round so far, as this seat saw them."""
        raise NotImplementedError

    @property
    def rng(self) -> random.Random:
        """A random generator. Use it, and the run's seed will reproduce your matches."""
        raise NotImplementedError

    @property
    def time_left(self) -> float:
        """The seconds left to answer, including the time bank, or infinity with no clock."""
        return max(0.0, self._seconds_left())

    @property
    def next_seat(self) -> int:
        """The seat after yours in the direction of play."""
        return (self.seat + self.direction) % len(self.hand_sizes)

    @property
    def discards(self) -> tuple[Card, ...]:
        """The discard pile from the bottom up, so it ends with `top`."""
        return self._from_events().discards()

    @property
    def known_cards(self) -> tuple[tuple[Card, ...], ...]:
        """The cards that you know each seat holds, from challenges and swaps."""
        return self._knowledge().known_cards()

    @property
    def penalty(self) -> int:
        """The number of cards that `accept` would draw now, or that a stack has reached."""
        return self._knowledge().penalty()

    @property
    def named_colors(self) -> tuple[Color | None, ...]:
        """The colour that each seat last named in this round, or None."""
        return tuple(self._from_events().named)

    @property
    def drew_on(self) -> tuple[tuple[Color, ...], ...]:
        """For each seat, the colour that it had to match each time it drew in this round."""
        return tuple([tuple(colors) for colors in self._from_events().drew_on])

    @property
    def color_before_four(self) -> Color | None:
        """The colour by which a challenge is judged, while a Wild Draw Four is on top."""
        return self._from_events().before_four

    def note(self, text: object) -> None:
        """Record your reasoning beside this decision in the log. Each call adds a line."""
        if len(self._note) < MAX_NOTE:
            self._note = (f"{self._note}\n{text}" if self._note else str(text))[:MAX_NOTE]

    def describe(self, history: int | None = None) -> str:
        """Return the rules, the scores, this round so far, your hand and your actions, in words.

        `history` limits the round's events to that many of the latest.
        """
        from uno_engine.words.position import describe_view  # Most bots never need it.

        return describe_view(self, history)

    def find_action(self, text: str) -> Action | None:
        """Return the legal action that a loose answer settles on, or None if that is in doubt."""
        from uno_engine.words.answers import find_action

        return find_action(text, self)

    def count(self, name: str, amount: SupportsFloat = 1) -> None:
        """Add to a named counter, such as "tokens". The log has each match's totals."""
        check_count(name, float(amount))
        if self._counts is None:
            self._counts = {}
        add_count(self._counts, name, float(amount))

    def sample_round(
        self, seed: int | None = None, *, at_most: Mapping[int, Mapping[str, int]] | None = None
    ) -> rounds.Round:
        """Return a round that looks the same from this seat, with unseen cards dealt at random.

        It uses `rng` unless you give a `seed`. `at_most={1: {"R": 0, "W": 1}}` gives seat 1 no red
        card and at most one wild. Raises ValueError if no deal fits those limits.
        """
        rng = seeded(self.rng.getrandbits(62) if seed is None else seed)
        return rounds.Round(self._knowledge().sample(rng, at_most), self.scores)

    def _seconds_left(self) -> float:
        return math.inf if self._timer is None else self._timer()

    def _asked(self) -> tuple[Phase, int]:
        """Return the open decision's phase and seat. The seat is another if this one is waiting."""
        return self.phase, self.seat

    def _history(self) -> tuple[Event, ...]:
        """Return the events that lead to this position."""
        return self.events

    def _from_events(self) -> Knowledge:
        """Return the knowledge that comes from the events alone."""
        if self._told is None:
            self._told = Knowledge(self.rules, self.seat, len(self.hand_sizes))
            for event in self._history():
                self._told.note(event)
        return self._told

    def _knowledge(self) -> Knowledge:
        if self._known is None:
            phase, asked = self._asked()
            self._known = self._from_events().situated(
                self.hand, self.hand_sizes, self.direction, phase, asked, self._history()
            )
        return self._known

    def _fields(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in _SHOWN}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, View) and self._fields() == other._fields()

    def __reduce__(self) -> tuple[object, ...]:
        return StoredView, (self._fields() | {"history": self._history()}, self._asked(), self.rng)

    def __repr__(self) -> str:
        return (
            f"<View of seat {self.seat}, {self.phase}: top {self.top}, colour {self.color}, "
            f"hand {notation(self.hand)}, hand sizes {list(self.hand_sizes)}, "
            f"legal {list(self.legal_actions)}>"
        )


@final
class StoredView(View):
    """A view that stores all of its fields, so that it can be copied and pickled."""

    def __init__(
        self, fields: dict[str, Any], asked: tuple[Phase, int], rng: random.Random
    ) -> None:
        super().__init__(fields["seat"], fields["rules"], fields["hand"], fields["legal_actions"])
        self._top: Card = fields["top"]
        self._color: Color | None = fields["color"]
        self._direction: int = fields["direction"]
        self._hand_sizes: tuple[int, ...] = fields["hand_sizes"]
        self._stock_size: int = fields["stock_size"]
        self._scores: tuple[int, ...] = fields["scores"]
        self._phase: Phase = fields["phase"]
        self._events: tuple[Event, ...] = fields["events"]
        self._past: tuple[Event, ...] = fields.get("history", self._events)
        self._open = asked
        self._rng = rng

    @property
    def top(self) -> Card:
        return self._top

    @property
    def color(self) -> Color | None:
        return self._color

    @property
    def direction(self) -> int:
        return self._direction

    @property
    def hand_sizes(self) -> tuple[int, ...]:
        return self._hand_sizes

    @property
    def stock_size(self) -> int:
        return self._stock_size

    @property
    def scores(self) -> tuple[int, ...]:
        return self._scores

    @property
    def phase(self) -> Phase:
        return self._phase

    @property
    def events(self) -> tuple[Event, ...]:
        return self._events

    @property
    def rng(self) -> random.Random:
        return self._rng

    def _asked(self) -> tuple[Phase, int]:
        return self._open

    def _history(self) -> tuple[Event, ...]:
        return self._past
