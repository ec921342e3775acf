"""Reading a batch from its bytes: the SDK's hottest code.

Going through protobuf's Python objects costs more than a quick bot thinks. So the few fields
that every bot needs are read here, straight from the wire format. All the others are left to
the generated code, which parses a decision only if the bot asks for one of them.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Final, final

from uno_engine.actions import ACTIONS, Action
from uno_engine.cards import CARDS, Card
from uno_sdk.generated import referee_pb2 as pb
from uno_sdk.wire_format import Fields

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

_ACTIONS: Final[dict[bytes, Action]] = {action.text.encode(): action for action in ACTIONS}
_CARDS: Final[dict[bytes, Card]] = {card.text.encode(): card for card in CARDS}


@final
class Question:
    """A `Decision` message."""

    def __init__(self, encoded: bytes) -> None:
        self.encoded = encoded
        self._message: pb.Decision | None = None
        self.id = self.table = self.round = 0
        legal: list[Action] = []
        hand: list[Card] = []
        fields = Fields(encoded)
        # Like every protobuf encoder, the referee writes fields in the order of their numbers.
        while fields.step() and fields.number <= _HAND:
            if fields.number == _HAND:
                hand.append(_CARDS[fields.content()])
            elif fields.number == _LEGAL:
                legal.append(_ACTIONS[fields.content()])
            elif fields.number == _ID:
                self.id = fields.value
            elif fields.number == _TABLE:
                self.table = fields.value
            elif fields.number == _ROUND:
                self.round = fields.value
        self.legal_actions = tuple(legal)
        self.hand = tuple(hand)

    def message(self) -> pb.Decision:
        if self._message is None:
            self._message = pb.Decision.FromString(self.encoded)
        return self._message


@final
class Batch:
    """A `Batch` message, whose decisions are still encoded."""

    def __init__(self, encoded: bytes) -> None:
        self.starts: list[pb.MatchStart] = []
        self.decisions: list[bytes] = []
        self.ends: list[pb.MatchEnd] = []
        fields = Fields(encoded)
        while fields.step():
            if fields.number == _DECISIONS:
                self.decisions.append(fields.content())
            elif fields.number == _STARTS:
                self.starts.append(pb.MatchStart.FromString(fields.content()))
            elif fields.number == _ENDS:
                self.ends.append(pb.MatchEnd.FromString(fields.content()))


def read_response(encoded: bytes) -> Batch | pb.PlayResponse:
    fields = Fields(encoded)
    if fields.step() and fields.number == _BATCH:
        return Batch(fields.content())
    response: pb.PlayResponse = pb.PlayResponse.FromString(encoded)
    return response
