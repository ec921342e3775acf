"""One bot process as the referee sees it, with its queue, its clock and its faults."""

from __future__ import annotations

from typing import Final, final

from arena.referee.answers import Answer
from arena.referee.blame import CLOSED, DRAINING, ISOLATING, CrashAttribution, TimeoutAttribution
from arena.referee.clock import SILENCE, DecisionClock, TimeControl, describe_overrun
from arena.referee.decision_queue import Batch, DecisionQueue
from arena.referee.faults import ILLEGAL, TIMEOUT, Fault, FaultRecord
from arena.referee.table import Inbox, Seat
from uno_sdk.wire.messages import NO_ANSWER

SPARE_MESSAGES: Final = 1000
"""How many useless messages or answers a connection may send, beyond one per decision."""
UNKNOWN_PER_SECOND: Final = 1000
"""How many more messages from a later version of the protocol are ignored each second."""
_PROBATION_PATIENCE: Final = 10.0
"""The total seconds of overruns allowed to a bot on probation, in a batch that it already has."""

AWAY: Final = 0
PLAYING: Final = 1
DISMISSED: Final = 2
"""The state in which the connection must be closed, and `dismissed_for` passed to `lose`."""


@final
class Player:
    """One bot process, whose decisions are batched and whose answers are timed and judged."""

    def __init__(self, control: TimeControl, fault_record: FaultRecord) -> None:
        self.control = control
        self.fault_record = fault_record
        self.inbox = Inbox()
        self.max_tables = 0
        """The most tables that the player may have open, or 0 for any number."""
        self.lockstep = False
        """Whether it is asked only when all of its tables are waiting, in the order they opened."""
        self.state = AWAY
        self.dismissed_for: Fault | None = None
        self._queue = DecisionQueue(self.inbox)
        self._clock = DecisionClock()
        self._crashes = CrashAttribution(fault_record)
        self._timeouts = TimeoutAttribution(control, self._crashes, fault_record)
        self._strays = 0
        self._unknown = (0, 0)
        """The current second, and the number of unknown messages in it."""
        self._overrun_on_probation = 0.0

    def is_seated(self) -> bool:
        return len(self.inbox.seats) > 0

    def has_room(self) -> bool:
        """Return whether the player can take one more table."""
        return (
            not self.max_tables or len(self.inbox.seats) + len(self.inbox.ended) < self.max_tables
        )

    def is_engaged(self) -> bool:
        """Return whether the player is seated, or has yet to be told how a match ended."""
        return self.is_seated() or (self.state == PLAYING and len(self.inbox.ended) > 0)

    # The connection

    def connect(self, round_trip: float = 0.0, max_tables: int = 0) -> None:
        self.max_tables = max_tables
        self.state = PLAYING
        self._clock.reset(round_trip)
        self._strays = 0
        self._overrun_on_probation = 0.0

    def dismiss(self, fault: Fault) -> None:
        if self.state == PLAYING:
            self.state = DISMISSED
            self.dismissed_for = fault

    def stop_asking(self) -> None:
        """Stop asking, since the connection has ended. Call `lose` once the cause is known."""
        self.state = AWAY

    def lose(self, fault: Fault | None) -> None:
        """Handle a lost connection. The bot is assumed to have forgotten its matches."""
        self.state = AWAY
        self.dismissed_for = None
        # Being late and then silent counts as one overrun, not two.
        self._timeouts.release(fault is None or fault.kind != TIMEOUT)
        unanswered = self._queue.forget()
        if fault is not None:
            self._crashes.open(unanswered, fault)

    # Asking

    def open_decisions(self) -> int:
        return self._queue.count_open()

    def due_id(self) -> int:
        return self._queue.due_id()

    def has_decisions(self) -> bool:
        """Return whether `take_batch` would have a decision to send."""
        if self.state != PLAYING:
            return False
        if self._crashes.state != CLOSED:
            return self.open_decisions() == 0
        if self.fault_record.on_probation:
            return self.open_decisions() == 0 and len(self._at_test_table()) > 0
        return len(self.inbox.waiting) > 0

    def is_out_of_step(self) -> bool:
        """Return whether a lockstep player must wait for more tables. Crash retries never wait."""
        if not self.lockstep or self._crashes.state != CLOSED:
            return False
        return len(self.inbox.waiting) < len(self.inbox.seats)

    def take_batch(self, now: float, with_decisions: bool = True) -> Batch:
        """Take what is waiting. Send it at once, because the decisions' clocks start now."""
        asked = self._take_decisions() if with_decisions and self.has_decisions() else []
        return self._queue.send(asked, now)

    def _take_decisions(self) -> list[Seat]:
        crashes, inbox = self._crashes, self.inbox
        if crashes.state == DRAINING and self.fault_record.on_probation:
            inbox.waiting = crashes.abort() + inbox.waiting
        if crashes.state == ISOLATING or crashes.state == DRAINING:
            suspect = crashes.next_suspect()
            if suspect is not None:
                return [suspect]
        if self.fault_record.on_probation:
            seats = self._at_test_table()
            inbox.waiting = [seat for seat in inbox.waiting if seat not in seats]
        else:
            seats = [seat for seat in inbox.waiting if seat.is_due()]
            if self.lockstep:
                seats = [seat for seat in inbox.seats if seat in seats]
            inbox.waiting = []
        crashes.charge_idle_faults(seats)
        return seats

    def _at_test_table(self) -> list[Seat]:
        table = self.fault_record.tested_at
        return [seat for seat in self.inbox.waiting if seat.table is table and seat.is_due()]

    # The clock

    def turn(self) -> int:
        """Return a number that identifies the decision on the clock, or 0 if there is none."""
        is_thinking = self.state == PLAYING and self.open_decisions() > 0
        return self._clock.turn if is_thinking else 0

    def note_time(self, seconds: float) -> None:
        """Record how long the oldest open decision has taken so far, and dismiss a stuck bot."""
        self._clock.note_time(seconds)
        spent, control = self._clock.spent, self.control
        if spent > control.move + control.margin + SILENCE:
            allowed = control.move + max([seat.bank for seat in self._queue.open_seats()])
            if spent > allowed + control.margin + SILENCE:
                what = f"{NO_ANSWER}, and was restarted, after {spent:.3f} s"
                is_first = self.due_id() == 1 and not self.fault_record.has_answered_well
                self.dismiss(Fault(TIMEOUT, describe_overrun(what, allowed, is_first)))

    def take_timings(self) -> tuple[int, float]:
        return self._clock.take_timings()

    def take_usage(self) -> tuple[int, float]:
        return self._clock.take_usage()

    # Answers

    def receive(self, answers: list[Answer], now: float) -> None:
        """Judge the answers in one message. An empty message counts as a stray."""
        queue = self._queue
        self._timeouts.begin_message()
        if not answers:
            self.note_strays(1)
        for answer in answers:
            if self.state != PLAYING:
                return
            due = queue.due_id()
            if queue.count_open() == 0 or 0 < answer.number < due:
                self.note_strays(1)
                continue
            if answer.number != due:
                what = f"answered decision {answer.number}" if answer.number else "sent no id"
                answer.fault = Fault(ILLEGAL, f"{what} when decision {due} was due")
            seat = queue.take_oldest()
            spent = self._clock.stop(seat.sent_at, now, answer.thinking_us)
            self._timeouts.judge(seat, answer, spent, due, queue.next_id - 1)
            self._limit_overruns(max(spent, answer.cpu_us / 1e6))

    def _limit_overruns(self, spent: float) -> None:
        """Limit the overruns of a bot on probation, which may owe thousands of slow answers."""
        if not self.fault_record.on_probation:
            self._overrun_on_probation = 0.0
        elif spent > self.control.move and self.open_decisions() > 0:
            self._overrun_on_probation += spent
            if self._overrun_on_probation > _PROBATION_PATIENCE:
                self.dismiss(Fault(TIMEOUT, "kept overrunning, and was restarted"))

    def note_strays(self, count: int) -> None:
        self._strays += count
        if self._strays > SPARE_MESSAGES + self._queue.next_id:
            self.dismiss(Fault(ILLEGAL, "flooded the referee with pointless messages"))

    def note_unknown(self, now: float) -> None:
        second, count = self._unknown
        self._unknown = (second, count + 1) if int(now) == second else (int(now), 1)
        if self._unknown[1] > UNKNOWN_PER_SECOND:
            self.note_strays(1)
