"""Reading a batch from its bytes: the SDK's hottest code.

Going through protobuf's Python objects costs more than a quick bot thinks. So the few fields
that every bot needs are read here, straight from the wire format. All the others are left to
the generated code, which parses a decision only if the bot asks for one of them.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Final, final

from uno_engine.actions import ACTIONS, Action
from uno_engine.cards import CARDS, Card
from uno_sdk.generated import referee_pb2 as pb
from uno_sdk.wire.fields import WORD_CODES, Fields, word_code
from uno_sdk.wire.messages import read_rules

if TYPE_CHECKING:
    from mypy_extensions import i64

_BATCH: Final[i64] = pb.PlayResponse.BATCH_FIELD_NUMBER
_STARTS: Final[i64] = pb.Batch.STARTS_FIELD_NUMBER
_DECISIONS: Final[i64] = pb.Batch.DECISIONS_FIELD_NUMBER
_ENDS: Final[i64] = pb.Batch.ENDS_FIELD_NUMBER
_ID: Final[i64] = pb.Decision.ID_FIELD_NUMBER
_TABLE: Final[i64] = pb.Decision.TABLE_FIELD_NUMBER
_ROUND: Final[i64] = pb.Decision.ROUND_FIELD_NUMBER
_LEGAL: Final[i64] = pb.Decision.LEGAL_ACTIONS_FIELD_NUMBER
_HAND: Final[i64] = pb.Decision.HAND_FIELD_NUMBER
_EVENTS: Final[i64] = pb.Decision.EVENTS_FIELD_NUMBER
_START_TABLE: Final[i64] = pb.MatchStart.TABLE_FIELD_NUMBER
_SEAT: Final[i64] = pb.MatchStart.SEAT_FIELD_NUMBER
_PLAYERS: Final[i64] = pb.MatchStart.PLAYERS_FIELD_NUMBER
_RULES: Final[i64] = pb.MatchStart.RULES_FIELD_NUMBER
_SEED: Final[i64] = pb.MatchStart.SEED_FIELD_NUMBER
_END_TABLE: Final[i64] = pb.MatchEnd.TABLE_FIELD_NUMBER


def _by_code(words: Sequence[Action | Card]) -> list[Any]:
    known = {word_code(word.text.encode(), 0, len(word.text)): word for word in words}
    assert len(known) == len(words)
    return [known.get(code) for code in range(WORD_CODES)]


_ACTIONS: Final[list[Action]] = _by_code(ACTIONS)
_CARDS: Final[list[Card]] = _by_code(CARDS)


@final
class WireDecision:
    """A `Decision` message."""

    def __init__(self, encoded: bytes) -> None:
        self.encoded = encoded
        self._message: pb.Decision | None = None
        self.id = self.table = self.round = 0
        legal: list[Action] = []
        hand: list[Card] = []
        fields = Fields(encoded)
        # Like every protobuf encoder, the referee writes fields in the order of their numbers.
        self._events_at = fields.place
        while fields.step() and fields.number < _EVENTS:
            self._events_at = fields.place
            if fields.number == _HAND:
                hand.append(_CARDS[fields.word()])
            elif fields.number == _LEGAL:
                legal.append(_ACTIONS[fields.word()])
            elif fields.number == _ID:
                self.id = fields.value
            elif fields.number == _TABLE:
                self.table = fields.value
            elif fields.number == _ROUND:
                self.round = fields.value
        self.legal_actions = tuple(legal)
        self.hand = tuple(hand)

    def from_events_on(self) -> bytes:
        """Its end, which is a `Decision` with the same events."""
        return self.encoded[int(self._events_at) :]

    def message(self) -> pb.Decision:
        if self._message is None:
            self._message = pb.Decision.FromString(self.encoded)
        return self._message

    def seconds_allowed(self) -> float:
        message = self.message()
        return message.time_left if message.HasField("time_left") else math.inf


@final
class WireStart:
    """A `MatchStart` message."""

    def __init__(self, fields: Fields) -> None:
        self.table = self.seat = self.players = self.seed = 0
        rules = b""
        while fields.step():
            if fields.number == _START_TABLE:
                self.table = fields.value
            elif fields.number == _SEAT:
                self.seat = fields.value
            elif fields.number == _PLAYERS:
                self.players = fields.value
            elif fields.number == _RULES:
                rules = fields.content()
            elif fields.number == _SEED:
                self.seed = fields.value
        self.rules = read_rules(rules)


@final
class WireBatch:
    """A `Batch` message. Its decisions are read as they are wanted."""

    def __init__(self, encoded: bytes) -> None:
        self.starts: list[WireStart] = []
        self.ends: list[tuple[int, bytes]] = []
        """Each `MatchEnd`, which most bots never read, after its table."""
        self.unread = 0
        """How many of them are left."""
        self._fields = Fields(encoded)
        fields = Fields(encoded)
        while fields.step():
            if fields.number == _DECISIONS:
                self.unread += 1
            elif fields.number == _STARTS:
                self.starts.append(WireStart(fields.inner()))
            elif fields.number == _ENDS:
                self.ends.append((fields.inner().find(_END_TABLE), fields.content()))

    def decisions(self, most: int) -> list[WireDecision]:
        """The next decisions."""
        found: list[WireDecision] = []
        while len(found) < most and self._fields.step():
            if self._fields.number == _DECISIONS:
                found.append(WireDecision(self._fields.content()))
        self.unread -= len(found)
        return found


def read_response(encoded: bytes) -> WireBatch | pb.PlayResponse:
    fields = Fields(encoded)
    if fields.step() and fields.number == _BATCH:
        return WireBatch(fields.content())
    response: pb.PlayResponse = pb.PlayResponse.FromString(encoded)
    return response
