"""The protocol's constants, and the conversion of events and rules to and from protobuf."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable
from typing import Any

from uno_engine import Card, Event, Phase, Rules
from uno_engine.actions import ACTION_BY_TEXT
from uno_engine.cards import CARD_BY_TEXT
from uno_engine.events import EVENT_CLASSES, EVENT_NAMES
from uno_engine.options import OPTIONS
from uno_sdk.generated import referee_pb2 as pb

PROTOCOL_VERSION = 1
PLAY_METHOD = "/uno_arena.v1.RefereeService/Play"
DIRECT_LINE = "ARENA_DIRECT_LINE"
"""The environment variable that holds the descriptor of a launched bot's socket."""
CANNOT_LOAD = 78
"""The exit status (EX_CONFIG) which tells the arena that the file or its parameters are wrong."""
WHY_NOT_LOADED = "\n[uno_sdk: the bot cannot be loaded]\n"
"""The line that separates the reason from whatever the bot had printed."""
NO_ANSWER = "gave no answer"
"""The start of the reason when the referee disconnects a stuck bot."""
STRAY_LINE = (
    "printed a stray line. Standard output takes one action for each decision, and all else "
    "belongs on standard error. The end of its output:"
)
"""The start of an error that counts as an illegal answer."""

PHASE_NUMBERS: dict[Phase, int] = {
    Phase[name.removeprefix("PHASE_")]: number for name, number in pb.Phase.items() if number
}
PHASE_BY_NUMBER = {number: phase for phase, number in PHASE_NUMBERS.items()}


class UnknownError(Exception):
    """The error for something from a later version of the referee that cannot be ignored."""

    def __str__(self) -> str:
        return f"this SDK does not know {self.args[0]}. Upgrade uno-arena."


def framed(message: bytes) -> bytes:
    """Return the message with its length in front, as it is sent over the local socket."""
    return len(message).to_bytes(4) + message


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
    "action": ACTION_BY_TEXT.__getitem__,
    "phase": PHASE_BY_NUMBER.__getitem__,
    "cards": _read_cards,
    "hands": lambda hands: tuple([_read_cards(hand.cards) for hand in hands]),
    "sources": tuple,
    "points": tuple,
}


def write_event(event: Event) -> pb.Event:
    fields = {k: _WRITE[k](v) if k in _WRITE else v for k, v in event.fields().items()}
    body: dict[str, Any] = {EVENT_NAMES[type(event)]: fields}
    return pb.Event(**body)


def read_event(encoded: bytes) -> Event | None:
    """Decode an event, or return None if anything in it is from a later version."""
    message = pb.Event.FromString(encoded)
    kind = message.WhichOneof("kind")
    if kind is None:
        return None
    body = getattr(message, kind)
    values = {name: getattr(body, name) for name in body.DESCRIPTOR.fields_by_name}
    try:
        fields = {k: _READ[k](v) if k in _READ else v for k, v in values.items()}
    except KeyError:
        return None
    return EVENT_CLASSES[kind](**fields)


def write_rules(rules: Rules) -> pb.Rules:
    options: dict[str, Any] = rules.as_dict()
    return pb.Rules(**options)


@functools.lru_cache(maxsize=64)
def read_rules(encoded: bytes) -> Rules:
    message = pb.Rules.FromString(encoded)
    try:
        return Rules({name: getattr(message, name) for name in OPTIONS})
    except ValueError as error:
        raise UnknownError(f"these rules ({error})") from None
