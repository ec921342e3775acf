"""What one seat can see of a round.

This module is never compiled, so that the SDK can subclass `View` and fill it in on demand.
"""

from __future__ import annotations

import math
import random
import time
from collections.abc import Callable
from typing import Any, Generic, TypeVar

from uno_engine import round as rounds
from uno_engine.actions import Action, Phase
from uno_engine.cards import Card, Color, notation
from uno_engine.events import Event
from uno_engine.knowledge import Knowledge
from uno_engine.randomness import seeded
from uno_engine.rules import Rules

T = TypeVar("T")


class lazy(Generic[T]):
    """An attribute made on first use. `functools.cached_property` takes a lock before 3.12."""

    def __init__(self, make: Callable[[Any], T]) -> None:
        self._make = make
        self.__doc__ = make.__doc__

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, instance: object, owner: type | None = None) -> T:
        if instance is None:
            return self  # type: ignore[return-value]
        value = instance.__dict__[self._name] = self._make(instance)
        return value


class View:
    """A snapshot of all that a seat may know. Changing it changes nothing in the game."""

    seat: int
    """Your seat. Seats count from 0."""
    hand: tuple[Card, ...]
    """Your cards, by colour and then by rank, with the wilds last."""
    top: Card
    color: Color | None
    """The colour to match. None only while the opening colour is being named."""
    direction: int
    """1 while play goes to higher seats, -1 after a Reverse."""
    hand_sizes: tuple[int, ...]
    stock_size: int
    scores: tuple[int, ...]
    """Each seat's total in the match, before this round."""
    rules: Rules
    phase: Phase
    legal_actions: tuple[Action, ...]
    """The plays first, and of the rest the passive one first."""
    events: tuple[Event, ...]
    """This round so far, as this seat saw it."""
    rng: random.Random
    """Use this for chance, and the run's seed will repeat your matches."""
    _asked: tuple[Phase, int]
    """The open decision and its seat, which differs from `seat` only for a waiting seat."""
    _deadline = math.inf

    def __init__(self, **fields: object) -> None:
        self.__dict__.update(fields)

    @property
    def time_left(self) -> float:
        """Seconds until this decision is late, time bank included. Infinite with no clock."""
        return max(0.0, self._deadline - time.perf_counter())

    @property
    def next_seat(self) -> int:
        """The seat after yours in the direction of play."""
        return (self.seat + self.direction) % len(self.hand_sizes)

    @property
    def discards(self) -> tuple[Card, ...]:
        """The discard pile from the bottom up, so it ends with `top`."""
        return self._knowledge.discards()

    @property
    def known_cards(self) -> tuple[tuple[Card, ...], ...]:
        """By seat, the cards that you are sure it holds, from challenges and swaps."""
        return self._knowledge.known_cards()

    @property
    def penalty(self) -> int:
        """The cards that `accept` would draw now, or that an open stack has reached."""
        return self._knowledge.penalty()

    def sample_round(self, seed: int | None = None) -> rounds.Round:
        """A round that looks the same from this seat, with the unseen cards dealt at random.

        The chance comes from `rng` unless you give a `seed`.
        """
        rng = seeded(self.rng.getrandbits(62) if seed is None else seed)
        return rounds.Round(self._knowledge.sample(rng), self.scores)

    @lazy
    def _knowledge(self) -> Knowledge:
        knowledge = Knowledge(self.rules, self.seat, len(self.hand_sizes), tuple(self.events))
        knowledge.situate(tuple(self.hand), tuple(self.hand_sizes), self.direction, *self._asked)
        return knowledge

    def _fields(self) -> dict[str, object]:
        return {name: getattr(self, name) for name in _SHOWN}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, View) and self._fields() == other._fields()

    def __reduce__(self) -> tuple[object, ...]:
        return View, (), self._fields() | {"rng": self.rng, "_asked": self._asked}

    def __repr__(self) -> str:
        return (
            f"<View of seat {self.seat}, {self.phase}: top {self.top}, colour {self.color}, "
            f"hand {notation(tuple(self.hand))}, hand sizes {list(self.hand_sizes)}, "
            f"legal {list(self.legal_actions)}>"
        )


_SHOWN = (
    *("seat", "hand", "top", "color", "direction", "hand_sizes", "stock_size"),
    *("scores", "rules", "phase", "legal_actions", "events"),
)
