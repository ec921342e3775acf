"""The encoding of batches, which is the referee's hottest code.

Protobuf merges messages that are concatenated. So each card, action and common event is encoded
once by the generated code, as a message with only that field, and a decision is made by joining
those pieces. Only lengths and counters are encoded here.
"""

from __future__ import annotations

import math
from typing import Any, Final, final

from librt.strings import BytesWriter
from mypy_extensions import i64, u8

from arena.referee.decision_queue import Batch
from arena.referee.event_cache import EventCache
from arena.referee.table import Seat
from uno_engine.actions import ACTIONS, OVER, PHASES
from uno_engine.cards import CARDS, COLORS, NOTHING
from uno_engine.events import Drew, Event, Judged, RoundEnded
from uno_engine.hand import first, rest
from uno_engine.rules import Rules
from uno_sdk.generated import referee_pb2 as pb
from uno_sdk.wire.fields import DELIMITED, VARINT, tag, varint
from uno_sdk.wire.messages import PHASE_NUMBERS, write_event, write_rules

MESSAGE_BYTES: Final = 1 << 20
"""The size at which a batch is split, well under what gRPC clients accept by default."""


def _piece(**field: Any) -> bytes:
    return pb.Decision(**field).SerializeToString()


def _add_varint(out: BytesWriter, number: int) -> None:
    if number < 128:  # Nearly all numbers fit one byte, and `append` is inlined.
        out.append(number)
    else:
        out.write(varint(number))


def _add_number(out: BytesWriter, key: i64, number: int) -> None:
    _add_varint(out, key)
    _add_varint(out, number)


def _add_message(out: BytesWriter, key: i64, message: bytes) -> None:
    _add_number(out, key, len(message))
    out.write(message)


def _add_packed(out: BytesWriter, key: i64, numbers: tuple[int, ...]) -> None:
    """Append a packed list. No list has more than ten numbers, so its length takes one byte."""
    _add_number(out, key, 0)
    start = len(out)
    for number in numbers:
        _add_varint(out, number)
    out[start - 1] = u8(len(out) - start)


def _take(out: BytesWriter) -> bytes:
    written = out.getvalue()
    out.truncate(0)
    return written


_BATCH: Final[i64] = tag(pb.PlayResponse.BATCH_FIELD_NUMBER, DELIMITED)
_START: Final[i64] = tag(pb.Batch.STARTS_FIELD_NUMBER, DELIMITED)
_DECISION: Final[i64] = tag(pb.Batch.DECISIONS_FIELD_NUMBER, DELIMITED)
_END: Final[i64] = tag(pb.Batch.ENDS_FIELD_NUMBER, DELIMITED)
_ID: Final[i64] = tag(pb.Decision.ID_FIELD_NUMBER, VARINT)
_TABLE: Final[i64] = tag(pb.Decision.TABLE_FIELD_NUMBER, VARINT)
_ROUND: Final[i64] = tag(pb.Decision.ROUND_FIELD_NUMBER, VARINT)
_SIZES: Final[i64] = tag(pb.Decision.HAND_SIZES_FIELD_NUMBER, DELIMITED)
_SCORES: Final[i64] = tag(pb.Decision.SCORES_FIELD_NUMBER, DELIMITED)
_STOCK: Final[i64] = tag(pb.Decision.STOCK_SIZE_FIELD_NUMBER, VARINT)
_PENALTY: Final[i64] = tag(pb.Decision.PENALTY_FIELD_NUMBER, VARINT)
_SEED: Final[i64] = tag(pb.MatchStart.SEED_FIELD_NUMBER, VARINT)
_START_TABLE: Final[i64] = tag(pb.MatchStart.TABLE_FIELD_NUMBER, VARINT)
_END_TABLE: Final[i64] = tag(pb.MatchEnd.TABLE_FIELD_NUMBER, VARINT)
_END_SCORES: Final[i64] = tag(pb.MatchEnd.SCORES_FIELD_NUMBER, DELIMITED)
_WINNERS: Final[i64] = tag(pb.MatchEnd.WINNERS_FIELD_NUMBER, DELIMITED)
_FORFEITS: Final[i64] = tag(pb.MatchEnd.FORFEITS_FIELD_NUMBER, DELIMITED)
_DECISION_EVENT: Final[i64] = tag(pb.Decision.EVENTS_FIELD_NUMBER, DELIMITED)
_END_EVENT: Final[i64] = tag(pb.MatchEnd.EVENTS_FIELD_NUMBER, DELIMITED)
_DREW: Final[i64] = tag(pb.Event.DREW_FIELD_NUMBER, DELIMITED)
_DREW_SEAT: Final[i64] = tag(pb.Drew.SEAT_FIELD_NUMBER, VARINT)
_DREW_COUNT: Final[i64] = tag(pb.Drew.COUNT_FIELD_NUMBER, VARINT)
_DREW_REASON: Final[i64] = tag(pb.Drew.REASON_FIELD_NUMBER, DELIMITED)
_JUDGED: Final[i64] = tag(pb.Event.JUDGED_FIELD_NUMBER, DELIMITED)
_JUDGED_SEAT: Final[i64] = tag(pb.Judged.SEAT_FIELD_NUMBER, VARINT)
_CHALLENGER: Final[i64] = tag(pb.Judged.CHALLENGER_FIELD_NUMBER, VARINT)
_GUILTY: Final[i64] = tag(pb.Judged.GUILTY_FIELD_NUMBER, VARINT)
_ENDED: Final[i64] = tag(pb.Event.ROUND_ENDED_FIELD_NUMBER, DELIMITED)
_ENDED_WINNER: Final[i64] = tag(pb.RoundEnded.WINNER_FIELD_NUMBER, VARINT)
_ENDED_POINTS: Final[i64] = tag(pb.RoundEnded.POINTS_FIELD_NUMBER, DELIMITED)
_ENDED_HAND: Final[i64] = tag(pb.RoundEnded.HANDS_FIELD_NUMBER, DELIMITED)
_ENDED_BLOCKED: Final[i64] = tag(pb.RoundEnded.BLOCKED_FIELD_NUMBER, VARINT)

_LEGAL: Final[list[bytes]] = [_piece(legal_actions=[action.text]) for action in ACTIONS]
_HELD: Final[list[bytes]] = [_piece(hand=[card.text]) for card in CARDS]
_DRAWN: Final[list[bytes]] = [pb.Drew(cards=[card.text]).SerializeToString() for card in CARDS]
_SHOWN: Final[list[bytes]] = [pb.Judged(cards=[card.text]).SerializeToString() for card in CARDS]
_LEFT: Final[list[bytes]] = [pb.Hand(cards=[card.text]).SerializeToString() for card in CARDS]
_TOP: Final[list[bytes]] = [_piece(top=card.text) for card in CARDS]
_COLOR: Final[list[bytes]] = [_piece(color=str(color)) for color in COLORS]
_PHASE: Final[list[bytes]] = [_piece(phase=PHASE_NUMBERS[phase]) for phase in PHASES[:OVER]]
_CLOCKWISE: Final = _piece(direction=1)
_ANTICLOCKWISE: Final = _piece(direction=-1)


def _encode_event(event: Event) -> bytes:
    """Encode an event. Three kinds are common but too varied to cache, so they have fast paths."""
    out = BytesWriter()
    if isinstance(event, Drew):
        _add_number(out, _DREW_SEAT, event.seat)
        _add_number(out, _DREW_COUNT, event.count)
        out.write(b"".join([_DRAWN[card.index] for card in event.cards]))
        _add_message(out, _DREW_REASON, event.reason.encode())
        _add_message(out, _DREW, _take(out))
    elif isinstance(event, Judged):
        _add_number(out, _JUDGED_SEAT, event.seat)
        _add_number(out, _CHALLENGER, event.challenger)
        _add_number(out, _GUILTY, 1 if event.guilty else 0)
        out.write(b"".join([_SHOWN[card.index] for card in event.cards]))
        _add_message(out, _JUDGED, _take(out))
    elif isinstance(event, RoundEnded):
        _add_number(out, _ENDED_WINNER, event.winner)
        _add_packed(out, _ENDED_POINTS, event.points)
        for cards in event.hands:
            _add_message(out, _ENDED_HAND, b"".join([_LEFT[card.index] for card in cards]))
        _add_number(out, _ENDED_BLOCKED, 1 if event.blocked else 0)
        _add_message(out, _ENDED, _take(out))
    else:
        out.write(write_event(event).SerializeToString())
    return out.getvalue()


_EVENTS: Final = EventCache(_encode_event)


def _add_events(out: BytesWriter, key: i64, seat: Seat) -> None:
    for event in seat.cursor.news():
        _add_message(out, key, _EVENTS.get(event))


@final
class BatchWriter:
    """An encoder of batches as `PlayResponse` messages."""

    def __init__(self, move_time: float) -> None:
        self._move_time = move_time
        self._plain_time = b"" if math.isinf(move_time) else _piece(time_left=move_time)
        self._rules: Rules | None = None
        self._seat_pieces: list[bytes] = []
        self._batch = BytesWriter()
        self._item = BytesWriter()

    def write(self, batch: Batch) -> list[bytes]:
        messages: list[bytes] = []
        for seat in batch.starts:
            self._write_start(seat)
            self._close_item(_START, messages)
        for place, seat in enumerate(batch.decisions):
            _add_number(self._item, _ID, batch.first_id + place)
            _add_number(self._item, _TABLE, seat.handle)
            self._write_decision(seat)
            self._close_item(_DECISION, messages)
        for seat in batch.ends:
            self._write_end(seat)
            self._close_item(_END, messages)
        if len(self._batch):
            messages.append(self._take_message())
        return messages

    def _close_item(self, key: i64, messages: list[bytes]) -> None:
        _add_message(self._batch, key, _take(self._item))
        if len(self._batch) >= MESSAGE_BYTES:
            messages.append(self._take_message())

    def _take_message(self) -> bytes:
        _add_message(self._item, _BATCH, _take(self._batch))
        return _take(self._item)

    def _write_start(self, seat: Seat) -> None:
        match = seat.table.match
        if match.rules is not self._rules or match.players != len(self._seat_pieces):
            self._rules = match.rules
            rules = write_rules(match.rules)
            self._seat_pieces = [
                pb.MatchStart(seat=index, players=match.players, rules=rules).SerializeToString()
                for index in range(match.players)
            ]
        self._item.write(self._seat_pieces[seat.index])
        self._item.write(seat.params)
        _add_number(self._item, _START_TABLE, seat.handle)
        _add_number(self._item, _SEED, match.deals.bot_seed(seat.index))

    def _write_decision(self, seat: Seat) -> None:
        match = seat.table.match
        state = match.state
        out = self._item
        _add_number(out, _ROUND, len(match.rounds))
        out.write(_PHASE[state.phase])
        for action in match.legal_actions:
            out.write(_LEGAL[action.index])
        hand = state.hands[seat.index]
        cards = hand.held
        while cards:
            card = first(cards)
            for _ in range(hand.copies(card)):
                out.write(_HELD[card])
            cards = rest(cards)
        out.write(_TOP[state.top])
        if state.color != NOTHING:
            out.write(_COLOR[state.color])
        out.write(_CLOCKWISE if state.direction == 1 else _ANTICLOCKWISE)
        _add_number(out, _SIZES, match.players)  # No hand reaches 128, so each takes one byte.
        for hand in state.hands:
            _add_varint(out, hand.size)
        _add_number(out, _STOCK, len(state.stock))
        _add_packed(out, _SCORES, match.scores)
        if state.penalty:
            _add_number(out, _PENALTY, state.penalty)
        _add_events(out, _DECISION_EVENT, seat)
        if seat.bank and self._plain_time:
            out.write(_piece(time_left=self._move_time + seat.bank))
        else:
            out.write(self._plain_time)

    def _write_end(self, seat: Seat) -> None:
        table = seat.table
        _add_number(self._item, _END_TABLE, seat.handle)
        _add_events(self._item, _END_EVENT, seat)
        _add_packed(self._item, _END_SCORES, table.match.scores)
        _add_packed(self._item, _WINNERS, tuple(table.winners))
        _add_packed(self._item, _FORFEITS, tuple(table.forfeits))
