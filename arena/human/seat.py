"""A person's seat: what they have seen, and the decision that is waiting for them."""

from __future__ import annotations

import dataclasses
import threading
from collections.abc import Callable
from dataclasses import dataclass, field

from arena.analysis.narration import seat_names
from arena.analysis.replay_frames import FrameBuilder, ReplayFrame
from arena.errors import InputError
from arena.store.schema import Summary
from arena.worker.messages import Forfeited
from uno_engine import Acted, Action, Event, Phase, RoundStarted, View
from uno_engine.words.events import SeatNames


class RunEnded(BaseException):
    """The end of the run. It is not an Exception, which the SDK would report as a bot's fault."""


@dataclass(frozen=True)
class Question:
    """A decision that waits for the person."""

    number: int
    """The question's ID. An answer quotes it, so an answer that is sent twice counts once."""
    phase: Phase
    actions: tuple[Action, ...]
    needs_uno: bool


@dataclass
class MatchState:
    """One match, as far as the seat has seen it."""

    number: int = 0
    seats: SeatNames = field(default_factory=lambda: SeatNames([]))
    frames: list[ReplayFrame] = field(default_factory=list)
    last_answer: int = 0
    """How many frames there were when the person last answered."""
    question: Question | None = None
    forfeits: tuple[Forfeited, ...] = ()
    """The forfeits so far. They arrive separately from the frames, and may be ahead or behind."""
    result: Summary | None = None
    """The match as it is in the log, once it has ended."""


class HumanSeat:
    """The state shared by the page, the scheduler and the referee's client. It is thread-safe."""

    def __init__(self, shorten: Callable[[list[str]], list[str]] = list) -> None:
        """Create the seat. `shorten` turns the bots' names into labels for the page."""
        self.names: list[str] = []
        self.closed: str | None = None
        """The reason why play has ended, once it has."""
        self._shorten = shorten
        self._changed = threading.Condition()
        self._version = self._asked = 0
        self._match = MatchState()
        self._builder = FrameBuilder(self._match.seats, None)
        self._unpublished: list[ReplayFrame] = []
        self._forfeits: tuple[Forfeited, ...] = ()
        self._answer: tuple[Action, bool] | None = None
        self._echo: Acted | None = None
        self._has_answered = self._heard_all = False
        self._wants = True
        self._result: Summary | None = None

    # The page calls these.

    def watch(self, version: int, seconds: float) -> tuple[int, MatchState]:
        """Return the version and the state, once it differs from `version` or `seconds` pass."""
        with self._changed:
            self._changed.wait_for(lambda: self._version != version or self.closed, seconds)
            return self._version, dataclasses.replace(self._match)

    def answer(self, number: int, action: str, calls_uno: bool) -> None:
        with self._changed:
            match, question = self._match, self._match.question
            if question is None or question.number != number:
                raise InputError("that decision is not open.")
            if action not in question.actions:
                raise InputError(f"{action[:20]!r} is not one of this decision's actions.")
            chosen = Action.parse(action)
            match.question, match.last_answer = None, len(match.frames)
            self._answer, self._has_answered = (chosen, calls_uno), True
            if chosen.card and match.seats.you is not None:
                # The play is shown now, since the referee reports it only after the bots have
                # moved.
                echo = Acted(
                    match.seats.you, chosen, question.phase, calls_uno and question.needs_uno
                )
                self.hear(echo)
                self._echo = echo
            self._publish()

    def play_again(self, after: int) -> None:
        with self._changed:
            if self._match.number == after and self._result and self._heard_all:
                self._wants, self._result = True, None

    # The scheduler calls these.

    def wants_a_match(self) -> bool:
        return self._wants

    def on_seated(self, bots: list[str]) -> None:
        """Record the bots, by seat, of the match that is about to begin."""
        with self._changed:
            self._wants, self.names, self._forfeits = False, seat_names(bots), ()

    def on_forfeit(self, forfeit: Forfeited) -> None:
        with self._changed:
            self._forfeits += (forfeit,)
            if self._match.frames and not self._heard_all:
                self._announce()

    def on_finished(self, match: Summary) -> None:
        """Record that the match is in the log, so that its review can be opened."""
        with self._changed:
            self._result = match
            if self._heard_all:
                self._publish()

    def close(self, why: str) -> None:
        with self._changed:
            self.closed = self.closed or why
            self._match.question = None
            self._publish()

    # The referee's client calls these.

    def begin(self, seat: int) -> None:
        with self._changed:
            seats = SeatNames(self._shorten(self.names), seat)
            self._match = MatchState(self._match.number + 1, seats)
            self._builder = FrameBuilder(seats, seat)
            self._unpublished, self._echo = [], None
            self._has_answered = self._heard_all = False

    def hear(self, event: Event) -> None:
        with self._changed:
            if self._echo and isinstance(event, Acted):
                self._echo = None
                return
            if isinstance(event, Acted | RoundStarted):
                self._unpublished.append(self._builder.begin(event))
            elif not self._unpublished:
                self._unpublished.append(self._match.frames[-1].continued())
            if isinstance(event, Acted) and event.seat == self._match.seats.you:
                self._unpublished[-1].forced, self._has_answered = not self._has_answered, False
            self._builder.add(self._unpublished[-1], event)

    def ask(self, view: View) -> tuple[Action, bool]:
        """Wait for the person, and return their action and whether they call UNO."""
        plays = any(action.card for action in view.legal_actions)
        needs_uno = plays and len(view.hand) == 2 and bool(view.rules.uno_penalty)
        with self._changed:
            self._asked += 1
            self._answer = None
            self._match.question = Question(self._asked, view.phase, view.legal_actions, needs_uno)
            self._publish()
            self._changed.wait_for(lambda: self._answer or self.closed)
            if self._answer is None:
                raise RunEnded
            return self._answer

    def end(self) -> None:
        with self._changed:
            self._heard_all = True
            self._publish()

    def _publish(self) -> None:
        match = self._match
        match.frames, self._unpublished = [*match.frames, *self._unpublished], []
        if self._result and self._heard_all:
            match.result = self._result
        self._announce()

    def _announce(self) -> None:
        self._match.forfeits = self._forfeits
        self._version += 1
        self._changed.notify_all()
