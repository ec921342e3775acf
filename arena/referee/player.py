"""One bot process as the referee sees it: its open decisions, its clock, and whom to blame.

Invariants:
- Open decisions have consecutive ids and are answered in order. Only the oldest one's clock runs.
- Every overrun and every lost connection costs exactly one fault.

Finished answers cannot leave a process whose next decision holds the GIL, or dies. So the
decision that is late, or open at a crash, is not always the guilty one:
- Late answers are held until one admits to an overrun. If none does, the oldest pays.
- After a crash or a silence the open decisions are suspects, asked again one at a time. The
  one that fails again pays, and if none does the oldest, whose answer is held until then.
"""

from __future__ import annotations

from typing import Final, final

from arena.referee.clock import MAX_GIVEN_BACK, MAX_ROUND_TRIP, SILENCE, TimeControl
from arena.referee.faults import ILLEGAL, TIMEOUT, Conduct, Fault
from arena.referee.prefetch import prefetch
from arena.referee.table import Inbox, Seat

SPARE_MESSAGES: Final = 1000
"""Beyond one for each decision, how many pointless messages or answers a connection may send."""


@final
class Answer:
    def __init__(
        self,
        number: int,
        action: str,
        call_uno: bool = True,
        thinking_us: int = 0,
        fault: Fault | None = None,
    ) -> None:
        self.number = number
        self.action = action
        self.call_uno = call_uno
        self.thinking_us = thinking_us
        self.fault = fault


@final
class Batch:
    """What to send a player. The decisions' ids count up from `first_id`."""

    def __init__(self, first_id: int) -> None:
        self.first_id = first_id
        self.starts: list[Seat] = []
        self.decisions: list[Seat] = []
        self.ends: list[Seat] = []


@final
class Player:
    def __init__(self, control: TimeControl, conduct: Conduct) -> None:
        self.control = control
        self.conduct = conduct
        self.inbox = Inbox()
        self.connected = False
        self.dismissed_for: Fault | None = None
        """Set when the connection must be ended. Whoever ends it passes this to `lose`."""
        self._timed_answers = 0
        self._timed_seconds = 0.0
        self._thought_us = 0
        self._round_trip = 0.0
        self._open: list[Seat] = []
        self._answered = 0
        """How many at the front of `_open` have been answered."""
        self._next_id = 1
        self._handles = 0
        self._strays = 0
        self._last_arrival = 0.0
        self._given_back = 0.0
        self._held: list[tuple[Seat, Answer]] = []
        self._held_until_id = 0
        self._lateness = 0.0
        self._unexplained = 0.0
        self._suspects: list[Seat] = []
        self._debt: Fault | None = None
        self._oldest_suspect: tuple[Seat, Answer] | None = None
        self._idle_faults: list[Fault] = []

    # The connection

    def connect(self, round_trip: float = 0.0) -> None:
        self.connected = True
        self._round_trip = min(round_trip, MAX_ROUND_TRIP)
        self._next_id = 1
        self._handles = 0
        self._strays = 0

    def lose(self, fault: Fault | None) -> None:
        """The connection has ended, and the bot's memory is taken to have gone with it."""
        self.connected = False
        self.dismissed_for = None
        if self._held:
            # If it was then silent, the lateness and the silence were one overrun.
            self._release(-1 if fault is not None and fault.kind == TIMEOUT else 0)
        unanswered = self._open[self._answered :]
        self._open = []
        self._answered = 0
        self._given_back = 0.0
        for seat in [*self.inbox.seats, *self.inbox.ended]:
            seat.forgot = seat.forgot or seat.handle != 0
            seat.handle = 0
        if fault is None:
            return
        if len(unanswered) == 1:
            self._acquit()
            self._settle(unanswered[0], Answer(0, "", True, 0, fault))
        elif unanswered:
            self._suspects = unanswered
            self._debt = fault
        else:
            self._idle_faults.append(fault)

    # Asking

    def open_decisions(self) -> int:
        return len(self._open) - self._answered

    def has_decisions(self) -> bool:
        """Whether `take_batch` would have a decision to send."""
        if not self.connected or self.dismissed_for is not None:
            return False
        if self._suspects or self._debt is not None:
            return self.open_decisions() == 0
        return len(self.inbox.waiting) > 0

    def take_batch(self, now: float, with_decisions: bool = True) -> Batch:
        """Hand over what is waiting. Send it at once: the decisions' clocks start now."""
        batch = Batch(self._next_id)
        if with_decisions and self.has_decisions():
            self._open = self._open[self._answered :]
            self._answered = 0
            for seat in self._take_decisions():
                self._announce(seat, batch)
                seat.sent_at = now
                batch.decisions.append(seat)
                self._open.append(seat)
            self._next_id += len(batch.decisions)
        batch.ends = self.inbox.ended
        self.inbox.ended = []
        for seat in batch.ends:
            seat.forgot = False  # The table's record is closed.
            self._announce(seat, batch)
        return batch

    def _take_decisions(self) -> list[Seat]:
        while self._suspects:
            suspect = self._suspects.pop(0)
            if suspect.is_due():
                return [suspect]
        self._convict_oldest()
        seats = [seat for seat in self.inbox.waiting if seat.is_due()]
        self.inbox.waiting = []
        while self._idle_faults and seats:
            self._settle(seats.pop(0), Answer(0, "", True, 0, self._idle_faults.pop(0)))
        return seats

    def _announce(self, seat: Seat, batch: Batch) -> None:
        if seat.handle == 0:
            self._handles += 1
            seat.announce(self._handles)
            batch.starts.append(seat)

    # The clock

    def due_id(self) -> int:
        return self._next_id - self.open_decisions()

    def spent(self, now: float) -> float:
        """Seconds on the clock of the oldest open decision."""
        if self.open_decisions() == 0:
            return 0.0
        started = max(self._open[self._answered].sent_at, self._last_arrival)
        return now - started - self._round_trip - self._given_back

    def forgive(self, seconds: float) -> None:
        """Take off the running clock the time that the bot has spent waiting for a processor."""
        self._given_back = min(seconds, MAX_GIVEN_BACK * self.control.move)

    def take_pace(self) -> tuple[int, float]:
        """The answers since the last call, and the seconds that they were on the clock.

        Small batches are mostly in transit, so it is capped by what the bot says that it took.
        """
        most = 2 * self._thought_us / 1e6 if self._thought_us else self._timed_seconds
        pace = (self._timed_answers, min(self._timed_seconds, most))
        self._timed_answers = self._thought_us = 0
        self._timed_seconds = 0.0
        return pace

    def check_silence(self, now: float) -> None:
        control = self.control
        overdue = self.spent(now) - control.move - control.margin - SILENCE
        if overdue > 0 and self.connected and self.dismissed_for is None:
            bank = max([seat.bank for seat in self._open[self._answered :]])
            if overdue > bank:
                reason = f"gave no answer in {self.spent(now):.1f} s, and was restarted"
                self.dismissed_for = Fault(TIMEOUT, reason)

    # Answers

    def receive(self, answers: list[Answer], now: float) -> None:
        """Judge one message. One with no answers in it counts as pointless."""
        self._unexplained = 0.0
        if not answers:
            self.note_strays(1)
        for answer in answers:
            if not self.connected or self.dismissed_for is not None:
                return
            due = self.due_id()
            if self.open_decisions() == 0 or 0 < answer.number < due:
                self.note_strays(1)
                continue
            if answer.number != due:
                what = f"answered decision {answer.number}" if answer.number else "sent no id"
                answer.fault = Fault(ILLEGAL, f"{what} when decision {due} was due")
            prefetch(self._open, self._answered)
            spent = self.spent(now)
            seat = self._open[self._answered]
            self._answered += 1
            self._last_arrival = now
            self._given_back = 0.0
            self._timed_answers += 1
            self._thought_us += answer.thinking_us
            self._timed_seconds += max(spent, 0.0)
            self._judge_time(seat, answer, spent)

    def note_strays(self, count: int) -> None:
        self._strays += count
        if self._strays > SPARE_MESSAGES + self._next_id and self.dismissed_for is None:
            self.dismissed_for = Fault(ILLEGAL, "flooded the referee with pointless messages")

    def _judge_time(self, seat: Seat, answer: Answer, spent: float) -> None:
        control = self.control
        thought = answer.thinking_us / 1e6
        admits = thought > control.move
        if admits:  # It may have shared a message with another slow answer.
            spent = max(spent, min(thought, self._unexplained))
        late = spent > control.move + (0.0 if control.bank else control.margin)
        if not late and not self._held:
            self._accept(seat, answer)
            return
        if late and self._held and not admits:
            self._release(0)
        if not self._held:
            self._held_until_id = self._next_id
            self._lateness = 0.0
        self._held.append((seat, answer))
        if late or admits:
            self._lateness += spent
        if admits:
            self._unexplained = self._lateness - thought
            self._release(len(self._held) - 1)
        elif self.due_id() >= self._held_until_id:
            self._release(0)

    def _release(self, guilty: int) -> None:
        """Pass the held answers on, and charge the lateness to the one at `guilty`."""
        held = self._held
        self._held = []
        control = self.control
        if guilty >= 0:
            seat, answer = held[guilty]
            allowed = control.move + seat.bank
            seat.bank = max(0.0, allowed - self._lateness)
            if self._lateness > allowed + control.margin:
                reason = f"took {self._lateness:.3f} s of the {allowed:.3f} s allowed"
                answer.fault = Fault(TIMEOUT, reason)
                self._acquit()
        for seat, answer in held:
            self._accept(seat, answer)

    def _accept(self, seat: Seat, answer: Answer) -> None:
        if self._debt is not None and self._oldest_suspect is None:
            self._oldest_suspect = (seat, answer)
        else:
            self._settle(seat, answer)

    def _acquit(self) -> None:
        """Another decision has failed again, so the oldest suspect's answer stands."""
        self._debt = None
        self._convict_oldest()

    def _convict_oldest(self) -> None:
        debt, oldest = self._debt, self._oldest_suspect
        self._debt = None
        self._oldest_suspect = None
        if oldest is not None:
            seat, answer = oldest
            if debt is not None:
                answer.fault = debt
            self._settle(seat, answer)

    def _settle(self, seat: Seat, answer: Answer) -> None:
        if not seat.is_due() or self.conduct.retired_for is not None:
            return
        fault = answer.fault
        if fault is None:
            try:
                seat.table.play(answer.action, answer.call_uno, answer.thinking_us)
            except ValueError as error:
                fault = Fault(ILLEGAL, str(error))
            else:
                self.conduct.faults_in_a_row = 0
                return
        seat.table.charge(fault, answer.thinking_us)
        self.conduct.note(fault)
