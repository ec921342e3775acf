"""A bot's message as the referee's answers."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from arena.referee.faults import ERROR, ILLEGAL, Fault
from arena.referee.player import Answer
from uno_engine.actions import ACTIONS
from uno_sdk.generated import referee_pb2 as pb
from uno_sdk.wire.fields import Fields

if TYPE_CHECKING:
    from mypy_extensions import i64

_ID: Final[i64] = pb.Answer.ID_FIELD_NUMBER
_ACTION: Final[i64] = pb.Answer.ACTION_FIELD_NUMBER
_ERROR: Final[i64] = pb.Answer.ERROR_FIELD_NUMBER
_CALL_UNO: Final[i64] = pb.Answer.CALL_UNO_FIELD_NUMBER
_THINKING: Final[i64] = pb.Answer.THINKING_US_FIELD_NUMBER
_TEXTS: Final[dict[bytes, str]] = {action.text.encode(): action.text for action in ACTIONS}


def read_answers(request: pb.PlayRequest) -> list[Answer]:
    """A message that has no body at all is an answer without an id."""
    if request.WhichOneof("body") is None:
        return [Answer(0, "")]
    # Protobuf has checked what the bot sent. Only protobuf's own encoding of that is read here.
    request.DiscardUnknownFields()
    fields = Fields(request.answers.SerializeToString())
    answers = []
    while fields.step():
        answers.append(_read_answer(fields.inner()))
    return answers


def _read_answer(fields: Fields) -> Answer:
    answer = Answer(0, "", False)
    while fields.step():
        if fields.number == _ID:
            answer.number = fields.value
        elif fields.number == _ACTION:
            encoded = fields.content()
            answer.action = _TEXTS.get(encoded) or encoded.decode()
        elif fields.number == _CALL_UNO:
            answer.call_uno = fields.value != 0
        elif fields.number == _THINKING:
            answer.thinking_us = fields.value
        elif fields.number == _ERROR:
            answer.fault = Fault(ERROR, fields.content().decode())
    if not answer.action and answer.fault is None:
        answer.fault = Fault(ILLEGAL, "answered with no action")
    return answer
