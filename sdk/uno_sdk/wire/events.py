"""The decoding of events. Most come from a cache, and draws and round ends have fast paths."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from uno_engine.cards import Card
from uno_engine.events import Drew, Event, RoundEnded
from uno_sdk.generated import referee_pb2 as pb
from uno_sdk.wire.fields import DELIMITED, VARINT, Fields, tag
from uno_sdk.wire.messages import read_event
from uno_sdk.wire.words import read_card

if TYPE_CHECKING:
    from mypy_extensions import i64

OF_DECISION: Final[i64] = tag(pb.Decision.EVENTS_FIELD_NUMBER, DELIMITED)
OF_MATCH_END: Final[i64] = tag(pb.MatchEnd.EVENTS_FIELD_NUMBER, DELIMITED)
_DREW: Final[i64] = tag(pb.Event.DREW_FIELD_NUMBER, DELIMITED)
_SEAT: Final[i64] = tag(pb.Drew.SEAT_FIELD_NUMBER, VARINT)
_COUNT: Final[i64] = tag(pb.Drew.COUNT_FIELD_NUMBER, VARINT)
_DRAWN: Final[i64] = tag(pb.Drew.CARDS_FIELD_NUMBER, DELIMITED)
_REASON: Final[i64] = tag(pb.Drew.REASON_FIELD_NUMBER, DELIMITED)
_ENDED: Final[i64] = tag(pb.Event.ROUND_ENDED_FIELD_NUMBER, DELIMITED)
_WINNER: Final[i64] = tag(pb.RoundEnded.WINNER_FIELD_NUMBER, VARINT)
_POINTS_NUMBER: Final[i64] = pb.RoundEnded.POINTS_FIELD_NUMBER
_HANDS: Final[i64] = tag(pb.RoundEnded.HANDS_FIELD_NUMBER, DELIMITED)
_BLOCKED: Final[i64] = tag(pb.RoundEnded.BLOCKED_FIELD_NUMBER, VARINT)
_HELD: Final[i64] = tag(pb.Hand.CARDS_FIELD_NUMBER, DELIMITED)

_MOST_KNOWN: Final = 20_000
_SHORT: Final = 20
_KNOWN: Final[dict[bytes, Event]] = {}
"""The cache of short events, a few hundred of which make up nearly all of play."""


def events_in(messages: bytes, wanted: i64 = OF_DECISION) -> list[Event]:
    """Return the events in concatenated messages, without any that this version does not know."""
    events: list[Event] = []
    fields = Fields(messages)
    while fields.step():
        if fields.tag == wanted:
            encoded = fields.content()
            event = _KNOWN.get(encoded)
            if event is None:
                event = _read(encoded)
                if event is None:
                    continue
                if len(encoded) <= _SHORT and len(_KNOWN) < _MOST_KNOWN:
                    _KNOWN[encoded] = event
            events.append(event)
    return events


def _read(encoded: bytes) -> Event | None:
    fields = Fields(encoded)
    if fields.step() and fields.place == len(encoded):
        if fields.tag == _DREW:
            return _read_drew(fields.inner())
        if fields.tag == _ENDED:
            return _read_round_ended(fields.inner())
    return read_event(encoded)


def _read_drew(fields: Fields) -> Event | None:
    seat = count = 0
    cards: list[Card] = []
    reason = b""
    while fields.step():
        if fields.tag == _DRAWN:
            card = read_card(fields)
            if card is None:
                return None
            cards.append(card)
        elif fields.tag == _SEAT:
            seat = fields.uint32()
        elif fields.tag == _COUNT:
            count = fields.uint32()
        elif fields.tag == _REASON:
            reason = fields.content()
    return Drew(seat, count, tuple(cards), reason.decode())


def _read_round_ended(fields: Fields) -> Event | None:
    winner, blocked = 0, False
    points: list[int] = []
    hands: list[tuple[Card, ...]] = []
    while fields.step():
        if fields.tag == _HANDS:
            held = fields.inner()
            cards: list[Card] = []
            while held.step():
                if held.tag == _HELD:
                    card = read_card(held)
                    if card is None:
                        return None
                    cards.append(card)
            hands.append(tuple(cards))
        elif fields.tag == _WINNER:
            winner = fields.uint32()
        elif fields.tag == _BLOCKED:
            blocked = fields.uint64() != 0
        elif fields.tag >> 3 == _POINTS_NUMBER:
            fields.add_uint32s(points)
    return RoundEnded(winner, tuple(points), tuple(hands), blocked)
