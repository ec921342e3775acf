"""The encoding of answers, from pieces that the generated code encodes only once."""

from __future__ import annotations

from typing import Final

from uno_engine.actions import ACTIONS
from uno_sdk.generated import referee_pb2 as pb
from uno_sdk.wire.fields import DELIMITED, VARINT, tag, varint

_MESSAGE_BYTES: Final = 1 << 20
_LONGEST_US: Final = 2**32 - 1
_ID: Final = varint(tag(pb.Answer.ID_FIELD_NUMBER, VARINT))
_THINKING: Final = varint(tag(pb.Answer.THINKING_US_FIELD_NUMBER, VARINT))
_ANSWER: Final = varint(tag(pb.Answers.ANSWERS_FIELD_NUMBER, DELIMITED))
_ANSWERS: Final = varint(tag(pb.PlayRequest.ANSWERS_FIELD_NUMBER, DELIMITED))
_WITH_THE_CALL: Final[dict[str, bytes]] = {
    action.text: pb.Answer(action=action.text, call_uno=True).SerializeToString()
    for action in ACTIONS
}


def chosen(action: str, call_uno: bool) -> bytes:
    """Encode the outcome of a decision that the bot answered."""
    known = _WITH_THE_CALL.get(action) if call_uno else None
    return known or pb.Answer(action=action, call_uno=call_uno).SerializeToString()


def noted(note: str) -> bytes:
    """Encode a note, which can be appended to an outcome."""
    return pb.Answer(note=note.encode(errors="replace").decode()).SerializeToString()


def counted(counts: dict[str, float]) -> bytes:
    """Encode amounts for the bot's counters, which can be appended to an outcome."""
    return pb.Answer(counts=counts).SerializeToString()


def used_cpu(seconds: float) -> bytes:
    """Encode a decision's CPU time, which can be appended to an outcome."""
    return pb.Answer(cpu_us=_micros(seconds)).SerializeToString()


def _micros(seconds: float) -> int:
    return min(max(int(seconds * 1e6), 0), _LONGEST_US)


def failed(error: str) -> bytes:
    """Encode the outcome of a decision at which the bot raised an exception."""
    return pb.Answer(error=error).SerializeToString()


def answer(number: int, outcome: bytes, seconds: float) -> bytes:
    body = b"".join([_ID, varint(number), outcome, _THINKING, varint(_micros(seconds))])
    return _ANSWER + varint(len(body)) + body


def requests(answers: list[bytes]) -> list[bytes]:
    """Return the answers as one `PlayRequest`, or as several if they exceed a mebibyte."""
    body = b"".join(answers)
    if len(body) > _MESSAGE_BYTES:
        half = len(answers) // 2
        return requests(answers[:half]) + requests(answers[half:])
    return [_ANSWERS + varint(len(body)) + body]
