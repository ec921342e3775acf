"""A line of a match log, as it is read. Nothing here needs the engine."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Literal

import msgspec

from arena.referee.faults import FaultKind

LOG_FORMAT = 1
MAX_LINE_BYTES = 64 << 20

Seat = Annotated[int, msgspec.Meta(ge=0, lt=10)]
Count = Annotated[int, msgspec.Meta(ge=0, lt=2**53)]
_COLORED = [color + rank for color in "RYGB" for rank in "0123456789SRD"]
_ACTIONS = [
    *_COLORED,
    *(f"{name}:{color}" for name in ("W", "W4", "color") for color in "RYGB"),
    *(f"{color}7>{seat}" for color in "RYGB" for seat in range(10)),
    *("draw", "pass", "accept", "challenge", "catch"),
]
if TYPE_CHECKING:
    CardText = str
    ActionText = str
else:
    CardText = Literal[(*_COLORED, "W", "W4")]
    ActionText = Literal[tuple(_ACTIONS)]


class _Event(msgspec.Struct, tag_field="type", gc=False):
    pass


class RoundStarted(_Event, tag="round_started"):
    dealer: Seat


class TurnedUp(_Event, tag="turned_up"):
    card: CardText
    returned: bool


class Acted(_Event, tag="acted"):
    seat: Seat
    action: ActionText
    phase: Literal["turn", "drawn", "penalty", "catch", "jump_in", "color"]
    called_uno: bool


class Drew(_Event, tag="drew"):
    seat: Seat
    count: Annotated[int, msgspec.Meta(ge=0, lt=108)]
    cards: list[CardText]
    reason: Literal["deal", "turn", "penalty", "challenge", "uno"]


class Judged(_Event, tag="judged"):
    seat: Seat
    challenger: Seat
    guilty: bool
    cards: list[CardText]


class Skipped(_Event, tag="skipped"):
    seat: Seat
    passed_over: bool


class Reversed(_Event, tag="reversed"):
    direction: int


class HandsMoved(_Event, tag="hands_moved"):
    sources: list[Seat]
    hands: list[list[CardText]]


class Reshuffled(_Event, tag="reshuffled"):
    count: Count


class RoundEnded(_Event, tag="round_ended"):
    winner: Seat
    points: list[Count]
    hands: list[list[CardText]]
    blocked: bool


LoggedEvent = (
    RoundStarted
    | TurnedUp
    | Acted
    | Drew
    | Judged
    | Skipped
    | Reversed
    | HandsMoved
    | Reshuffled
    | RoundEnded
)


class LoggedFault(msgspec.Struct, gc=False):
    seat: Seat
    decision: Count
    kind: FaultKind
    reason: str


class Restart(msgspec.Struct, gc=False):
    seat: Seat
    decision: Count


class Header(msgspec.Struct, gc=False):
    """All of a line but the play itself. Lists go by seat."""

    format: int
    match: Count
    set: Count
    set_size: Annotated[int, msgspec.Meta(ge=1, le=10)]
    deal: str
    rules: dict[str, bool | int | str]
    bots: Annotated[list[str], msgspec.Meta(min_length=2, max_length=10)]
    scores: list[Count]
    winners: Annotated[list[Seat], msgspec.Meta(min_length=1)]
    forfeits: list[Seat]
    faults: list[LoggedFault]
    restarts: list[Restart]

    def __post_init__(self) -> None:
        seats = [*self.winners, *self.forfeits, *(fault.seat for fault in self.faults)]
        if len(self.scores) != len(self.bots) or max(seats) >= len(self.bots):
            raise ValueError("its seats do not agree with its bots")

    def share(self, seat: int) -> float:
        """A seat's part of the win."""
        return 1 / len(self.winners) if seat in self.winners else 0.0


class Summary(Header, gc=False):
    """A line with its rounds left unread, which is many times quicker."""

    rounds: list[msgspec.Raw]


UNREAD = msgspec.Raw()
"""A round of a `Summary` that is only counted. A real one would keep its whole line in memory."""


class PlayedSet(msgspec.Struct, gc=False):
    """A finished set, on its way to the log."""

    number: int
    lines: list[bytes]
    matches: list[Summary]


class Record(Header, gc=False):
    thinking_us: list[Count | None]
    rounds: list[list[LoggedEvent]]

    def __post_init__(self) -> None:
        """Whether it keeps to the rules is for `arena verify`. This makes it safe to follow."""
        super().__post_init__()
        players, actions = len(self.bots), 0
        for events in self.rounds:
            if not events or not isinstance(events[0], RoundStarted):
                raise ValueError("a round does not begin with round_started")
            for event in events:
                actions += type(event) is Acted
                if not _fits(event, players):
                    raise ValueError(f"{event} does not fit a table of {players}")
        if actions != len(self.thinking_us):
            raise ValueError(f"it has {actions} actions, {len(self.thinking_us)} thinking times")


def _fits(event: LoggedEvent, players: int) -> bool:
    if type(event) is Acted:
        return event.seat < players and (">" not in event.action or int(event.action[3]) < players)
    match event:
        case Drew(seat) | Skipped(seat) | RoundStarted(seat):
            return seat < players
        case Judged(seat, challenger):
            return max(seat, challenger) < players
        case HandsMoved(sources, hands):
            return sorted(sources) == list(range(players)) and len(hands) == players
        case RoundEnded(winner, points, hands):
            return winner < players == len(points) == len(hands)
    return True


read_summary = msgspec.json.Decoder(Summary).decode
read_record = msgspec.json.Decoder(Record).decode
