"""Events and rules, to and from their protobuf messages."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable
from typing import Any

from uno_engine import Action, Card, Event, Phase, Rules
from uno_engine.cards import CARD_BY_TEXT
from uno_engine.events import EVENT_NAMES
from uno_engine.options import OPTIONS
from uno_sdk.generated import referee_pb2 as pb

PROTOCOL_VERSION = 1
PLAY_METHOD = "/uno_arena.v1.RefereeService/Play"

PHASE_NUMBERS: dict[Phase, int] = {
    Phase[name.removeprefix("PHASE_")]: number for name, number in pb.Phase.items() if number
}
PHASE_BY_NUMBER = {number: phase for phase, number in PHASE_NUMBERS.items()}


def _read_cards(texts: Iterable[str]) -> tuple[Card, ...]:
    return tuple([CARD_BY_TEXT[text] for text in texts])


def _write_cards(cards: Iterable[Card]) -> list[str]:
    return [card.text for card in cards]


# An event and its message have the same field names. These fields differ in type.
_WRITE: dict[str, Callable[[Any], object]] = {
    "card": str,
    "action": str,
    "phase": PHASE_NUMBERS.__getitem__,
    "cards": _write_cards,
    "hands": lambda hands: [pb.Hand(cards=_write_cards(cards)) for cards in hands],
}
_READ: dict[str, Callable[[Any], object]] = {
    "card": CARD_BY_TEXT.__getitem__,
    "action": Action.parse,
    "phase": PHASE_BY_NUMBER.__getitem__,
    "cards": _read_cards,
    "hands": lambda hands: tuple([_read_cards(hand.cards) for hand in hands]),
    "sources": tuple,
    "points": tuple,
}
_EVENT_CLASSES: dict[str | None, type[Event]] = {name: cls for cls, name in EVENT_NAMES.items()}


def write_event(event: Event) -> pb.Event:
    fields = {k: _WRITE[k](v) if k in _WRITE else v for k, v in event.fields().items()}
    body: dict[str, Any] = {EVENT_NAMES[type(event)]: fields}
    return pb.Event(**body)


def read_events(messages: Iterable[pb.Event]) -> list[Event]:
    """The events in these messages, less any of a kind that this version does not know."""
    events = [_read_event(message.SerializeToString()) for message in messages]
    return [event for event in events if event is not None]


@functools.lru_cache(maxsize=4096)  # A few hundred events make up nearly all of play.
def _read_event(encoded: bytes) -> Event | None:
    message = pb.Event.FromString(encoded)
    kind = message.WhichOneof("kind")
    if kind is None:
        return None
    body = getattr(message, kind)
    values = {name: getattr(body, name) for name in body.DESCRIPTOR.fields_by_name}
    return _EVENT_CLASSES[kind](**{k: _READ[k](v) if k in _READ else v for k, v in values.items()})


def write_rules(rules: Rules) -> pb.Rules:
    options: dict[str, Any] = rules.as_dict()
    return pb.Rules(**options)


@functools.lru_cache(maxsize=64)
def read_rules(encoded: bytes) -> Rules:
    message = pb.Rules.FromString(encoded)
    return Rules({name: getattr(message, name) for name in OPTIONS})
