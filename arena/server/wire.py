"""Batches to bytes, and answers from messages: the referee's hottest code.

Protobuf merges messages that are written one after another. So each card, action and common
event is encoded once, by the generated code, as a message with that one field, and a decision
is those pieces joined. Only lengths and counters are encoded here.
"""

from __future__ import annotations

import math
from typing import Any, Final, final

from arena.event_cache import EventCache
from arena.referee.faults import ILLEGAL, Fault
from arena.referee.player import Answer, Batch, failed_answer
from arena.referee.table import Seat
from uno_engine.actions import ACTIONS, OVER, PHASES
from uno_engine.cards import CARDS, COLORS, NOTHING
from uno_engine.events import Event
from uno_engine.rules import Rules
from uno_sdk.codec import PHASE_NUMBERS, write_event, write_rules
from uno_sdk.generated import referee_pb2 as pb

MESSAGE_BYTES: Final = 1 << 20
"""A batch is split at about this size, well under what gRPC clients accept by default."""


def _piece(**field: Any) -> bytes:
    return pb.Decision(**field).SerializeToString()


def _varint(number: int) -> bytes:
    digits = []
    while number >= 128:
        digits.append(number % 128 + 128)
        number //= 128
    return bytes([*digits, number])


_SMALL_VARINTS: Final[list[bytes]] = [_varint(number) for number in range(1024)]
_MORE_FOLLOWS: Final[list[bytes]] = [bytes([128 + digit]) for digit in range(128)]


def _tag(field: int, delimited: bool) -> bytes:
    return _varint(field * 8 + (2 if delimited else 0))


_BATCH: Final = _tag(pb.PlayResponse.BATCH_FIELD_NUMBER, True)
_START: Final = _tag(pb.Batch.STARTS_FIELD_NUMBER, True)
_DECISION: Final = _tag(pb.Batch.DECISIONS_FIELD_NUMBER, True)
_END: Final = _tag(pb.Batch.ENDS_FIELD_NUMBER, True)
_ID: Final = _tag(pb.Decision.ID_FIELD_NUMBER, False)
_TABLE: Final = _tag(pb.Decision.TABLE_FIELD_NUMBER, False)
_ROUND: Final = _tag(pb.Decision.ROUND_FIELD_NUMBER, False)
_SIZES: Final = _tag(pb.Decision.HAND_SIZES_FIELD_NUMBER, True)
_SCORES: Final = _tag(pb.Decision.SCORES_FIELD_NUMBER, True)
_STOCK: Final = _tag(pb.Decision.STOCK_SIZE_FIELD_NUMBER, False)
_PENALTY: Final = _tag(pb.Decision.PENALTY_FIELD_NUMBER, False)
_DECISION_EVENT: Final = _tag(pb.Decision.EVENTS_FIELD_NUMBER, True)
_END_EVENT: Final = _tag(pb.MatchEnd.EVENTS_FIELD_NUMBER, True)

_LEGAL: Final[list[bytes]] = [_piece(legal_actions=[action.text]) for action in ACTIONS]
_HELD: Final[list[bytes]] = [_piece(hand=[card.text]) for card in CARDS]
_TOP: Final[list[bytes]] = [_piece(top=card.text) for card in CARDS]
_COLOR: Final[list[bytes]] = [_piece(color=str(color)) for color in COLORS]
_PHASE: Final[list[bytes]] = [_piece(phase=PHASE_NUMBERS[phase]) for phase in PHASES[:OVER]]
_CLOCKWISE: Final = _piece(direction=1)
_ANTICLOCKWISE: Final = _piece(direction=-1)


def _sized_event(event: Event) -> bytes:
    encoded: bytes = write_event(event).SerializeToString()
    return _varint(len(encoded)) + encoded


_EVENTS: Final = EventCache(_sized_event)


@final
class _Pieces:
    def __init__(self) -> None:
        self._pieces: list[bytes] = []
        self.size = 0

    def add(self, piece: bytes) -> None:
        self._pieces.append(piece)
        self.size += len(piece)

    def add_number(self, tag: bytes, number: int) -> None:
        self.add(tag)
        self.add_varint(number)

    def add_varint(self, number: int) -> None:
        while number >= 1024:
            self.add(_MORE_FOLLOWS[number % 128])
            number //= 128
        self.add(_SMALL_VARINTS[number])

    def add_message(self, tag: bytes, message: bytes) -> None:
        self.add_number(tag, len(message))
        self.add(message)

    def add_events(self, tag: bytes, events: list[Event]) -> None:
        for event in events:
            self.add(tag)
            self.add(_EVENTS.get(event))

    def take(self) -> bytes:
        joined = b"".join(self._pieces)
        self._pieces.clear()
        self.size = 0
        return joined


@final
class BatchWriter:
    """Encodes batches as `PlayResponse` messages."""

    def __init__(self, move_time: float) -> None:
        self._move_time = move_time
        self._plain_time = b"" if math.isinf(move_time) else _piece(time_left=move_time)
        self._rules: Rules | None = None
        self._rules_piece = b""
        self._batch = _Pieces()
        self._item = _Pieces()
        self._scores = _Pieces()

    def write(self, batch: Batch) -> list[bytes]:
        messages: list[bytes] = []
        for seat in batch.starts:
            self._add(_START, self._start(seat), messages)
        for place, seat in enumerate(batch.decisions):
            self._add(_DECISION, self._decision(seat, batch.first_id + place), messages)
        for seat in batch.ends:
            self._add(_END, self._end(seat), messages)
        if self._batch.size:
            messages.append(self._take_message())
        return messages

    def _add(self, tag: bytes, item: bytes, messages: list[bytes]) -> None:
        self._batch.add_message(tag, item)
        if self._batch.size >= MESSAGE_BYTES:
            messages.append(self._take_message())

    def _take_message(self) -> bytes:
        self._item.add_message(_BATCH, self._batch.take())
        return self._item.take()

    def _start(self, seat: Seat) -> bytes:
        match = seat.table.match
        if match.rules is not self._rules:
            self._rules = match.rules
            self._rules_piece = pb.MatchStart(rules=write_rules(match.rules)).SerializeToString()
        seed = match.deals.bot_seed(seat.index)
        start = pb.MatchStart(table=seat.handle, seat=seat.index, players=match.players, seed=seed)
        return start.SerializeToString() + self._rules_piece

    def _decision(self, seat: Seat, number: int) -> bytes:
        match = seat.table.match
        state = match.state
        out = self._item
        out.add_number(_ID, number)
        out.add_number(_TABLE, seat.handle)
        out.add_number(_ROUND, len(match.rounds))
        out.add(_PHASE[state.phase])
        for action in match.legal_actions:
            out.add(_LEGAL[action.index])
        for card in state.hands[seat.index].cards():
            out.add(_HELD[card.index])
        out.add(_TOP[state.top])
        if state.color != NOTHING:
            out.add(_COLOR[state.color])
        out.add(_CLOCKWISE if state.direction == 1 else _ANTICLOCKWISE)
        out.add_number(_SIZES, match.players)  # No hand reaches 128, so each takes one byte.
        for hand in state.hands:
            out.add_varint(hand.size)
        out.add_number(_STOCK, len(state.stock))
        for score in match.scores:
            self._scores.add_varint(score)
        out.add_message(_SCORES, self._scores.take())
        if state.penalty:
            out.add_number(_PENALTY, state.penalty)
        out.add_events(_DECISION_EVENT, seat.bookmark.news())
        if seat.bank and self._plain_time:
            out.add(_piece(time_left=self._move_time + seat.bank))
        else:
            out.add(self._plain_time)
        return out.take()

    def _end(self, seat: Seat) -> bytes:
        table = seat.table
        end = pb.MatchEnd(
            table=seat.handle,
            scores=table.match.scores,
            winners=table.winners,
            forfeits=table.forfeits,
        )
        self._item.add(end.SerializeToString())
        self._item.add_events(_END_EVENT, seat.bookmark.news())
        return self._item.take()


def read_answers(request: pb.PlayRequest) -> list[Answer]:
    """The answers in a message. One that has no body at all is an answer without an id."""
    if request.WhichOneof("body") is None:
        return [Answer(0, "")]
    answers = []
    for message in request.answers.answers[:]:
        action: str = message.action
        if action:
            answers.append(Answer(message.id, action, message.call_uno, message.thinking_us))
        elif message.HasField("error"):
            answers.append(failed_answer(message.id, message.error, message.thinking_us))
        else:
            fault = Fault(ILLEGAL, "answered with no action")
            answers.append(Answer(message.id, "", True, message.thinking_us, fault))
    return answers
