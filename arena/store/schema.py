"""The types that a line of the match log is decoded into."""

from __future__ import annotations

import bisect
from typing import Annotated

import msgspec

from arena.referee.faults import FaultKind
from arena.store.events import read_event
from arena.store.manifest import stored_rules
from uno_engine import Rules
from uno_engine.events import Acted, Event, RoundStarted

LOG_FORMAT = 1
MAX_LINE_BYTES = 64 << 20

Seat = Annotated[int, msgspec.Meta(ge=0, lt=10)]
Count = Annotated[int, msgspec.Meta(ge=0, lt=2**53)]


class LoggedFault(msgspec.Struct, gc=False):
    """One fault in a line of the log."""

    seat: Seat
    decision: Count
    kind: FaultKind
    reason: str


class Restart(msgspec.Struct, gc=False):
    seat: Seat
    decision: Count


class Note(msgspec.Struct, gc=False):
    decision: Count
    text: str


class Header(msgspec.Struct, gc=False):
    """A line of the log without the play itself. Its lists are indexed by seat."""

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
        """Return a seat's share of the win."""
        return 1 / len(self.winners) if seat in self.winners else 0.0


class Summary(Header, gc=False):
    """A line whose rounds are left undecoded, which is many times faster to read."""

    rounds: list[msgspec.Raw]
    luck: float | None = None
    """NEW's luck, under `compare --cancel-luck`."""
    notes: list[Note] | None = None
    counters: list[dict[str, float]] | None = None
    """For each seat, the totals of its bot's counters."""
    params: dict[str, dict[str, str]] | None = None
    """Each bot's parameters for this match alone."""
    deal_key: str | None = None
    """The key to the deals, which an excerpt has in place of the run's seed."""

    def first_event(self) -> Event:
        """Return the start of the first round, which names the dealer."""
        return read_event(bytes(_split_round(self.rounds[0])[0]), len(self.bots))


UNREAD = msgspec.Raw()
"""A placeholder for a round that is only counted. A real one would keep its line in memory."""


class PlayedSet(msgspec.Struct, gc=False):
    """A finished set, on its way to the log."""

    number: int
    lines: list[bytes]
    matches: list[Summary]
    thinking_us: int = 0
    decisions: int = 0
    """How many decisions its bots were asked for."""


class _Line(Summary, gc=False, kw_only=True):
    thinking_us: list[Count | None]


class Record(Header, gc=False):
    """A whole line of the log: one match, with the events of every round."""

    thinking_us: list[int | None]
    rounds: list[list[Event]]
    luck: float | None = None
    notes: list[Note] | None = None
    counters: list[dict[str, float]] | None = None
    params: dict[str, dict[str, str]] | None = None
    deal_key: str | None = None

    def first_event(self) -> Event:
        """Return the start of the first round, which names the dealer."""
        return self.rounds[0][0]

    def note_on(self, decision: int) -> str:
        notes = self.notes or []
        place = bisect.bisect_left(notes, decision, key=lambda note: note.decision)
        return "".join(note.text for note in notes[place : place + 1] if note.decision == decision)

    def engine_rules(self) -> Rules:
        rules = stored_rules(self.rules)
        if rules is None:
            raise ValueError("its rules are not known to this version")
        return rules

    def actions(self) -> list[Acted]:
        """Return the answer to each decision."""
        return [event for events in self.rounds for event in events if isinstance(event, Acted)]


read_summary = msgspec.json.Decoder(Summary).decode
_read_line = msgspec.json.Decoder(_Line).decode
_split_round = msgspec.json.Decoder(list[msgspec.Raw]).decode


def read_record(text: bytes) -> Record:
    """Read and check a whole line of the log. Raises ValueError, or msgspec's DecodeError."""
    line = _read_line(text)
    players = len(line.bots)
    rounds = [[read_event(bytes(e), players) for e in _split_round(raw)] for raw in line.rounds]
    if not all(events and isinstance(events[0], RoundStarted) for events in rounds):
        raise ValueError("a round does not begin with round_started")
    fields = msgspec.structs.asdict(line)
    fields["rounds"] = rounds
    record = Record(**fields)
    if (actions := len(record.actions())) != len(record.thinking_us):
        raise ValueError(f"it has {actions} actions, {len(record.thinking_us)} thinking times")
    record.engine_rules()
    return record
