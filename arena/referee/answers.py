"""The decoding of a bot's message into answers."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final, final

from arena.referee.faults import ERROR, ILLEGAL, Fault
from uno_engine.actions import Action
from uno_engine.counters import MAX_COUNTERS, check_count
from uno_engine.view import MAX_NOTE
from uno_sdk.generated import referee_pb2 as pb
from uno_sdk.wire.fields import DELIMITED, VARINT, Fields, tag
from uno_sdk.wire.messages import STRAY_LINE
from uno_sdk.wire.words import read_action

if TYPE_CHECKING:
    from mypy_extensions import i64

_ID: Final[i64] = tag(pb.Answer.ID_FIELD_NUMBER, VARINT)
_ACTION: Final[i64] = tag(pb.Answer.ACTION_FIELD_NUMBER, DELIMITED)
_ERROR: Final[i64] = tag(pb.Answer.ERROR_FIELD_NUMBER, DELIMITED)
_CALL_UNO: Final[i64] = tag(pb.Answer.CALL_UNO_FIELD_NUMBER, VARINT)
_NOTE: Final[i64] = tag(pb.Answer.NOTE_FIELD_NUMBER, DELIMITED)
_THINKING: Final[i64] = tag(pb.Answer.THINKING_US_FIELD_NUMBER, VARINT)
_CPU: Final[i64] = tag(pb.Answer.CPU_US_FIELD_NUMBER, VARINT)
_COUNTS: Final[i64] = tag(pb.Answer.COUNTS_FIELD_NUMBER, DELIMITED)


@final
class Answer:
    """A bot's answer to one decision, before it is judged."""

    def __init__(
        self,
        number: int,
        action: Action | str,
        call_uno: bool = True,
        thinking_us: int = 0,
        fault: Fault | None = None,
    ) -> None:
        self.number = number
        self.action = action
        self.call_uno = call_uno
        self.thinking_us = thinking_us
        self.cpu_us = 0
        self.fault = fault
        self.note = ""
        self.counts: list[tuple[str, float]] | None = None


def is_unknown(request: pb.PlayRequest) -> bool:
    """Return whether a message is from a later version of the protocol, not merely empty."""
    return request.WhichOneof("body") is None and bool(request.ByteSize())


def read_answers(request: pb.PlayRequest) -> list[Answer]:
    """Return the answers in a message. An empty message is one answer without an id."""
    if request.WhichOneof("body") is None:
        return [Answer(0, "")]
    # Protobuf has validated the message, so the fast reader sees only its canonical encoding.
    request.DiscardUnknownFields()
    fields = Fields(request.answers.SerializeToString())
    answers = []
    while fields.step():
        answers.append(_read_answer(fields.inner()))
    return answers


def _read_answer(fields: Fields) -> Answer:
    answer = Answer(0, "", False)
    is_empty = True
    while fields.step():
        if fields.tag == _ID:
            answer.number = fields.uint64()
        elif fields.tag == _ACTION:
            action = read_action(fields)
            answer.action = fields.content().decode() if action is None else action
            is_empty = action is None and not fields.content()
        elif fields.tag == _CALL_UNO:
            answer.call_uno = fields.uint32() != 0
        elif fields.tag == _THINKING:
            answer.thinking_us = fields.uint32()
        elif fields.tag == _CPU:
            answer.cpu_us = fields.uint32()
        elif fields.tag == _NOTE:
            answer.note = fields.content().decode()[:MAX_NOTE]
        elif fields.tag == _COUNTS:
            _read_count(fields.content(), answer)
        elif fields.tag == _ERROR:
            reason = fields.content().decode()
            answer.fault = Fault(ILLEGAL if reason.startswith(STRAY_LINE) else ERROR, reason)
    if is_empty and answer.fault is None:
        answer.fault = Fault(ILLEGAL, "answered with no action")
    return answer


def _read_count(encoded: bytes, answer: Answer) -> None:
    """Add a count to an answer. A count that is not allowed makes the answer an error."""
    if answer.counts is None:
        answer.counts = []
    if len(answer.counts) > MAX_COUNTERS:  # The SDK may send one more, for all the other names.
        answer.fault = answer.fault or Fault(ERROR, f"sent over {MAX_COUNTERS} counters")
        return
    count = pb.Answer.CountsEntry.FromString(encoded)
    try:
        check_count(count.key, count.value)
        answer.counts.append((count.key, count.value))
    except ValueError as error:
        answer.fault = answer.fault or Fault(ERROR, str(error))
