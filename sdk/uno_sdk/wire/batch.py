"""The decoding of a batch, which is the SDK's hottest code.

Protobuf's Python objects would cost more time than a fast bot spends thinking, so this reads the
wire format directly. It follows the specification: fields come in any order, the last value of a
singular field wins, and unknown fields are skipped.
"""

from __future__ import annotations

import math
import struct
from typing import TYPE_CHECKING, Final, final

from uno_engine.actions import Action, Phase
from uno_engine.cards import Card, Color
from uno_engine.rules import Rules
from uno_sdk.generated import referee_pb2 as pb
from uno_sdk.wire.events import OF_DECISION
from uno_sdk.wire.fields import DELIMITED, FIXED_64, VARINT, Fields, tag, varint
from uno_sdk.wire.messages import PHASE_BY_NUMBER, UnknownError, read_rules
from uno_sdk.wire.words import COLOR_BY_TEXT, read_action, read_card

if TYPE_CHECKING:
    from mypy_extensions import i64

_BATCH: Final[i64] = tag(pb.PlayResponse.BATCH_FIELD_NUMBER, DELIMITED)
_STARTS: Final[i64] = tag(pb.Batch.STARTS_FIELD_NUMBER, DELIMITED)
_DECISIONS: Final[i64] = tag(pb.Batch.DECISIONS_FIELD_NUMBER, DELIMITED)
_ENDS: Final[i64] = tag(pb.Batch.ENDS_FIELD_NUMBER, DELIMITED)
_ID: Final[i64] = tag(pb.Decision.ID_FIELD_NUMBER, VARINT)
_TABLE: Final[i64] = tag(pb.Decision.TABLE_FIELD_NUMBER, VARINT)
_ROUND: Final[i64] = tag(pb.Decision.ROUND_FIELD_NUMBER, VARINT)
_PHASE: Final[i64] = tag(pb.Decision.PHASE_FIELD_NUMBER, VARINT)
_LEGAL: Final[i64] = tag(pb.Decision.LEGAL_ACTIONS_FIELD_NUMBER, DELIMITED)
_HAND: Final[i64] = tag(pb.Decision.HAND_FIELD_NUMBER, DELIMITED)
_TOP: Final[i64] = tag(pb.Decision.TOP_FIELD_NUMBER, DELIMITED)
_COLOR: Final[i64] = tag(pb.Decision.COLOR_FIELD_NUMBER, DELIMITED)
_DIRECTION: Final[i64] = tag(pb.Decision.DIRECTION_FIELD_NUMBER, VARINT)
_STOCK: Final[i64] = tag(pb.Decision.STOCK_SIZE_FIELD_NUMBER, VARINT)
_PENALTY: Final[i64] = tag(pb.Decision.PENALTY_FIELD_NUMBER, VARINT)
_TIME_LEFT: Final[i64] = tag(pb.Decision.TIME_LEFT_FIELD_NUMBER, FIXED_64)
_SIZES_NUMBER: Final[i64] = pb.Decision.HAND_SIZES_FIELD_NUMBER
_SCORES_NUMBER: Final[i64] = pb.Decision.SCORES_FIELD_NUMBER
_START_TABLE: Final[i64] = tag(pb.MatchStart.TABLE_FIELD_NUMBER, VARINT)
_SEAT: Final[i64] = tag(pb.MatchStart.SEAT_FIELD_NUMBER, VARINT)
_PLAYERS: Final[i64] = tag(pb.MatchStart.PLAYERS_FIELD_NUMBER, VARINT)
_RULES: Final[i64] = tag(pb.MatchStart.RULES_FIELD_NUMBER, DELIMITED)
_SEED: Final[i64] = tag(pb.MatchStart.SEED_FIELD_NUMBER, VARINT)
_PARAMS: Final[i64] = tag(pb.MatchStart.PARAMS_FIELD_NUMBER, DELIMITED)
_END_TABLE: Final[i64] = tag(pb.MatchEnd.TABLE_FIELD_NUMBER, VARINT)


@final
class WireDecision:
    """A `Decision`. The fields that every bot needs are decoded at once, and the rest on demand."""

    def __init__(self, encoded: bytes) -> None:
        self.encoded = encoded
        self.id = self.table = self.round = 0
        self.unknown = ""
        """The name of any essential part of the decision that this version cannot read."""
        self._details: DecisionDetails | None = None
        self._events_at: i64 = -1
        legal: list[Action] = []
        hand: list[Card] = []
        fields = Fields(encoded)
        place = fields.place
        while fields.step():
            if fields.tag == _HAND:
                card = read_card(fields)
                if card is not None:
                    hand.append(card)
                else:
                    self.unknown = f"the card {_quoted(fields.content())}"
            elif fields.tag == _LEGAL:
                action = read_action(fields)
                # An action from a later version is skipped, since a bot can do without it.
                if action is not None:
                    legal.append(action)
            elif fields.tag == OF_DECISION:
                self._events_at = place if self._events_at < 0 else self._events_at
            elif fields.tag == _ID:
                self.id = fields.uint64()
            elif fields.tag == _TABLE:
                self.table = fields.uint64()
            elif fields.tag == _ROUND:
                self.round = fields.uint32()
            place = fields.place
        if not legal:
            self.unknown = "any of the legal actions"
        self.legal_actions = tuple(legal)
        self.hand = tuple(hand)

    def from_events_on(self) -> bytes:
        """Return the bytes from the first event on, which form a `Decision` with all the events."""
        return self.encoded[int(self._events_at) :] if self._events_at >= 0 else b""

    def details(self) -> DecisionDetails:
        if self._details is None:
            self._details = DecisionDetails(self.encoded)
        return self._details


@final
class DecisionDetails:
    """The fields of a `Decision` that the simplest bots never read."""

    def __init__(self, encoded: bytes) -> None:
        self.direction = self.stock_size = self.penalty = 0
        self._time_left = b""
        self._phase = 0
        self._top: Card | bytes = b""
        self._color = b""
        sizes: list[int] = []
        scores: list[int] = []
        fields = Fields(encoded)
        while fields.step():
            if fields.tag == _PHASE:
                self._phase = fields.uint32()
            elif fields.tag == _TOP:
                card = read_card(fields)
                self._top = fields.content() if card is None else card
            elif fields.tag == _COLOR:
                self._color = fields.content()
            elif fields.tag == _DIRECTION:
                self.direction = fields.sint32()
            elif fields.tag == _STOCK:
                self.stock_size = fields.uint32()
            elif fields.tag == _PENALTY:
                self.penalty = fields.uint32()
            elif fields.tag == _TIME_LEFT:
                self._time_left = fields.content()
            elif fields.tag >> 3 == _SIZES_NUMBER:
                fields.add_uint32s(sizes)
            elif fields.tag >> 3 == _SCORES_NUMBER:
                fields.add_uint32s(scores)
        self.hand_sizes = tuple(sizes)
        self.scores = tuple(scores)

    @property
    def seconds_allowed(self) -> float:
        seconds: float = struct.unpack("<d", self._time_left)[0] if self._time_left else math.inf
        return seconds

    def top(self) -> Card:
        if isinstance(self._top, Card):
            return self._top
        raise UnknownError(f"the card {_quoted(self._top)}")

    def color(self) -> Color | None:
        color = COLOR_BY_TEXT.get(self._color)
        if color is None and self._color:
            raise UnknownError(f"the colour {_quoted(self._color)}")
        return color

    def phase(self) -> Phase:
        phase = PHASE_BY_NUMBER.get(self._phase)
        if phase is None:
            raise UnknownError(f"phase {self._phase}")
        return phase


def _quoted(text: bytes) -> str:
    return repr(text[:40].decode(errors="replace"))


@final
class WireStart:
    """A decoded `MatchStart` message."""

    def __init__(self, fields: Fields) -> None:
        self.table = self.seat = self.players = self.seed = 0
        self._rules = b""
        self.params = b""
        """A `MatchStart` with only its parameters."""
        while fields.step():
            if fields.tag == _START_TABLE:
                self.table = fields.uint64()
            elif fields.tag == _SEAT:
                self.seat = fields.uint32()
            elif fields.tag == _PLAYERS:
                self.players = fields.uint32()
            elif fields.tag == _RULES:
                self._rules += fields.content()  # Protobuf merges repeated parts of a message.
            elif fields.tag == _SEED:
                self.seed = fields.uint64()
            elif fields.tag == _PARAMS:
                self.params += varint(_PARAMS) + varint(len(fields.content())) + fields.content()

    def rules(self) -> Rules:
        return read_rules(self._rules)


@final
class WireBatch:
    """A `Batch` message, whose decisions are decoded on demand."""

    def __init__(self, encoded: bytes) -> None:
        self.starts: list[WireStart] = []
        self.ends: list[tuple[int, bytes]] = []
        """The table and the encoded `MatchEnd` of each match that has ended."""
        self.unread = 0
        """How many decisions are left."""
        self._fields = Fields(encoded)
        fields = Fields(encoded)
        while fields.step():
            if fields.tag == _DECISIONS:
                self.unread += 1
            elif fields.tag == _STARTS:
                self.starts.append(WireStart(fields.inner()))
            elif fields.tag == _ENDS:
                self.ends.append((_table_of_end(fields.inner()), fields.content()))

    def decisions(self, most: int) -> list[WireDecision]:
        """Decode and return up to `most` more decisions."""
        found: list[WireDecision] = []
        while len(found) < most and self._fields.step():
            if self._fields.tag == _DECISIONS:
                found.append(WireDecision(self._fields.content()))
        self.unread -= len(found)
        return found


def _table_of_end(fields: Fields) -> int:
    table = 0
    while fields.step():
        if fields.tag == _END_TABLE:
            table = fields.uint64()
    return table


def read_response(encoded: bytes) -> WireBatch | pb.PlayResponse:
    fields = Fields(encoded)
    if fields.step() and fields.tag == _BATCH and fields.place == len(encoded):
        return WireBatch(fields.content())
    response: pb.PlayResponse = pb.PlayResponse.FromString(encoded)
    return WireBatch(response.batch.SerializeToString()) if response.HasField("batch") else response
