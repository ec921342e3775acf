"""A match as a series of frames, for the terminal and the card table to show."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from arena.analysis.narration import describe_forfeit
from arena.analysis.seat_effects import SeatEffect, effects_of
from arena.analysis.table_state import TableState
from arena.errors import InputError
from arena.store.schema import LoggedFault, Record
from uno_engine import Acted, Event, HandsMoved, Judged, RoundEnded, RoundStarted, seen_by
from uno_engine.words.events import SeatNames, Words, narrate

_NOBODY = -1


@dataclass(frozen=True)
class RoundOutcome:
    """How a round ended. Its lists go by seat."""

    winner: int
    blocked: bool
    points: list[int]
    hand_values: list[int]


@dataclass
class ReplayFrame:
    """The table after a deal, or after one decision and all that followed from it."""

    round: int
    decision: int
    """The number of this decision, or of the last one before a deal, as the viewer counts them."""
    seat: int | None
    """The seat that decided, or None for a deal."""
    public: int = 0
    """The number of public decisions so far, which identifies this moment in any seat's view."""
    acted: Acted | None = None
    """The decision, or None in a frame that only continues another."""
    lines: list[Words] = field(default_factory=list)
    effects: list[SeatEffect] = field(default_factory=list)
    fault: LoggedFault | None = None
    forced: bool = False
    by_referee: bool = False
    """Whether the referee chose: after a fault, or for a seat that has forfeited."""
    forfeit: str = ""
    """A sentence that says who forfeits here, and why."""
    forfeited: list[int] = field(default_factory=list)
    note: str = ""
    outcome: RoundOutcome | None = None
    sources: tuple[int, ...] = ()
    """If hands moved, the seat that each seat's new hand came from."""
    shown: dict[int, list[str]] = field(default_factory=dict)
    """The hand that a challenge showed to the viewer, by its seat."""
    hands: list[list[str] | None] = field(default_factory=list)
    """Each seat's cards, or None where the viewer may not see them."""
    hand_sizes: list[int] = field(default_factory=list)
    top: str = ""
    color: str = ""
    direction: int = 1
    stock_size: int = 0
    penalty: int = 0
    scores: list[int] = field(default_factory=list)

    @property
    def played(self) -> bool:
        """Whether `seat` played the top card."""
        return self.acted is not None and self.acted.action.card is not None

    def continued(self) -> ReplayFrame:
        """Return a frame of the same table, for later events that follow from the same decision."""
        return replace(self, acted=None, lines=[], effects=[], sources=(), shown={})


class FrameBuilder:
    """A builder of a replay's frames, from all of a match's events or those that `viewer` saw."""

    def __init__(self, cast: SeatNames, viewer: int | None) -> None:
        self.round = self.decisions = self.public = 0
        self._cast = cast
        self._viewer = viewer
        self._laid_top_card = 0
        self._board = TableState(len(cast.names))
        self._scores = [0] * len(cast.names)

    def begin(self, event: Event) -> ReplayFrame:
        """Start a frame, for an event that is about to be added to it."""
        if isinstance(event, RoundStarted):
            self.round += 1
            self._laid_top_card = event.dealer
            self._board = TableState(len(self._scores))
        if not isinstance(event, Acted):
            return ReplayFrame(self.round, self.decisions, None, self.public)
        self.decisions += 1
        self.public += seen_by(event, _NOBODY) is not None
        if event.action.card:
            self._laid_top_card = event.seat
        return ReplayFrame(self.round, self.decisions, event.seat, self.public, event)

    def add(self, scene: ReplayFrame, event: Event) -> None:
        board = self._board
        board.apply(event)
        if isinstance(event, RoundEnded):
            values = [sum(card.value for card in hand) for hand in event.hands]
            scene.outcome = RoundOutcome(event.winner, event.blocked, list(event.points), values)
            self._scores = [sum(pair) for pair in zip(self._scores, event.points, strict=True)]
        elif isinstance(event, HandsMoved):
            scene.sources = event.sources
        elif isinstance(event, Judged) and event.cards:
            scene.shown = {event.seat: [card.text for card in event.cards]}
        scene.effects += effects_of(event, self._laid_top_card)
        if words := narrate(event, self._cast):
            scene.lines.append(words)
        scene.hands = [
            [card.text for card in sorted(hand, key=lambda card: card.index)]
            if self._viewer in (None, seat) or scene.outcome
            else None
            for seat, hand in enumerate(board.hands)
        ]
        scene.hand_sizes, scene.scores = list(board.sizes), self._scores
        scene.top, scene.color = str(board.top or ""), str(board.color or "")
        scene.direction, scene.penalty = board.direction, board.penalty
        scene.stock_size = board.stock_size


def scenes(record: Record, viewer: int | None, cast: SeatNames) -> list[ReplayFrame]:
    """Return the match's frames with nothing hidden, or as the seat `viewer` saw them."""
    if viewer is not None and not 0 <= viewer < len(record.bots):
        raise InputError(
            f"match {record.match} has seats 0 to {len(record.bots) - 1}, not {viewer}."
        )
    teller, told = FrameBuilder(cast, viewer), []
    faults = {fault.decision: fault for fault in record.faults}
    # A seat learns of the others' faults and forfeits only when the match ends.
    forfeits = {at: seat for at, seat in forfeits_of(record) if viewer in (None, seat)}
    forfeited: list[int] = []
    decision = 0
    for event in (event for events in record.rounds for event in events):
        decision += isinstance(event, Acted)
        seen = event if viewer is None else seen_by(event, viewer)
        if seen is None:
            continue
        if isinstance(event, Acted | RoundStarted):
            told.append(teller.begin(seen))
        scene = told[-1]
        if isinstance(event, Acted) and viewer in (None, event.seat):
            if decision in forfeits:
                forfeited = [*forfeited, event.seat]
                scene.forfeit = describe_forfeit(record, event.seat, cast)
            scene.fault, scene.note = faults.get(decision), record.note_on(decision)
            scene.by_referee = scene.fault is not None or event.seat in forfeited
            scene.forced = record.thinking_us[decision - 1] is None and not scene.by_referee
        scene.forfeited = forfeited
        teller.add(scene, seen)
    if told:
        told[-1].forfeited = record.forfeits
    return told


def forfeits_of(record: Record) -> Iterator[tuple[int, int]]:
    """Yield the decision at which each forfeit took effect, and the seat that forfeited."""
    actions = record.actions()
    for seat in record.forfeits:
        faults = [fault.decision for fault in record.faults if fault.seat == seat]
        own = [number for number, acted in enumerate(actions, 1) if acted.seat == seat]
        asked = max((n for n in own if record.thinking_us[n - 1] is not None), default=0)
        places = [asked] if asked in faults else [n for n in own if n > asked]
        yield from ((number, seat) for number in places[:1])
