"""The choice of which decision is charged with a timeout or a lost connection.

Each overrun and each lost connection costs exactly one fault. A process cannot send its finished
answers if its next decision holds the GIL or crashes, so the decision that is late or unanswered is
not always the one at fault. An answer passes through `TimeoutAttribution`, then `CrashAttribution`,
and only then reaches its table. Nearly always, both pass it straight on.
"""

from __future__ import annotations

from typing import Final, final

from arena.referee.answers import Answer
from arena.referee.clock import TimeControl, describe_overrun
from arena.referee.faults import ILLEGAL, TIMEOUT, Fault, FaultRecord
from arena.referee.table import Seat

CLOSED: Final = 0
ISOLATING: Final = 1
"""The state in which a crash is not yet charged, and its open decisions are retried one by one."""
DRAINING: Final = 2
"""The state in which the crash has been charged, and the other suspects are still retried."""


@final
class CrashAttribution:
    """A search for the decision that caused a crash or a hang, by retrying the open ones.

    The suspect that fails again is charged. If none does, the oldest is.
    """

    def __init__(self, fault_record: FaultRecord) -> None:
        self.state = CLOSED
        self._fault_record = fault_record
        self._suspects: list[Seat] = []
        self._debt: Fault | None = None
        self._oldest: tuple[Seat, Answer] | None = None
        """The oldest suspect and its answer, which is held back in case it must be charged."""
        self._idle_faults: list[Fault] = []

    def open(self, unanswered: list[Seat], fault: Fault) -> None:
        if len(unanswered) == 1:
            self.clear_oldest()
            self._settle(unanswered[0], Answer(0, "", True, 0, fault))
        elif unanswered:
            self.state = ISOLATING
            self._suspects = unanswered
            self._debt = fault
        else:
            self._idle_faults.append(fault)

    def next_suspect(self) -> Seat | None:
        """Return the next suspect to ask, or None once the attribution is over."""
        while self._suspects:
            suspect = self._suspects.pop(0)
            if suspect.is_due():
                return suspect
        self._release_oldest()
        self.state = CLOSED
        return None

    def abort(self) -> list[Seat]:
        """End an attribution that is only draining, and return its suspects."""
        suspects, self._suspects = self._suspects, []
        self.state = CLOSED
        return suspects

    def charge_idle_faults(self, seats: list[Seat]) -> None:
        """Charge the next decision for a connection that was lost while none was open."""
        while self._idle_faults and seats:
            self._settle(seats.pop(0), Answer(0, "", True, 0, self._idle_faults.pop(0)))

    def accept(self, seat: Seat, answer: Answer) -> None:
        if self.state == ISOLATING and self._oldest is None:
            self._oldest = (seat, answer)
        else:
            self._settle(seat, answer)

    def clear_oldest(self) -> None:
        """Let the oldest suspect's answer stand, because another decision has failed again."""
        self._debt = None
        self._release_oldest()
        self.state = DRAINING if self._suspects else CLOSED

    def _release_oldest(self) -> None:
        debt, oldest = self._debt, self._oldest
        self._debt = None
        self._oldest = None
        if oldest is not None:
            seat, answer = oldest
            if debt is not None:
                answer.fault = debt
            self._settle(seat, answer)

    def _settle(self, seat: Seat, answer: Answer) -> None:
        if not seat.is_due() or self._fault_record.retired_for is not None:
            return
        if answer.note:
            seat.keep_note(answer.note)
        if answer.counts is not None:
            seat.keep_counts(answer.counts)
        fault = answer.fault
        if fault is None:
            try:
                seat.table.play(answer.action, answer.call_uno, answer.thinking_us)
            except ValueError as error:
                fault = Fault(ILLEGAL, str(error))
            else:
                seat.has_answered_well = True
                self._fault_record.note_good_answer()
                return
        seat.table.charge(fault, answer.thinking_us)
        self._fault_record.note_fault(fault, seat.table)


@final
class TimeoutAttribution:
    """A search for the decision that caused an overrun.

    Late answers are held back until one *admits* the overrun, by reporting a thinking time over the
    limit. If none does, the oldest is charged.
    """

    def __init__(
        self, control: TimeControl, crashes: CrashAttribution, record: FaultRecord
    ) -> None:
        self._record = record
        self._control = control
        self._crashes = crashes
        self._held: list[tuple[Seat, Answer]] = []
        self._last_that_may_admit = 0
        """The id of the last decision that was open when holding began."""
        self._owed = 0.0
        """The seconds that must be charged to one of the held answers."""
        self._unexplained = 0.0
        """The part of a late message's time that its slow answers have not yet explained."""

    def begin_message(self) -> None:
        self._unexplained = 0.0

    def judge(self, seat: Seat, answer: Answer, spent: float, number: int, last_sent: int) -> None:
        control = self._control
        cpu = answer.cpu_us / 1e6
        thought = max(answer.thinking_us / 1e6, cpu)
        admits = thought > control.move
        if admits:  # It may have shared a message with another slow answer.
            spent = max(spent, min(thought, self._unexplained))
        # A reading may include time for answers that the SDK held back. The margin covers that.
        late = spent > control.move + control.margin or cpu > control.move
        if not late and not self._held:
            self._crashes.accept(seat, answer)
            return
        if late and not admits:
            self.release(True)
        if not self._held:
            self._last_that_may_admit = last_sent
        if late or admits:
            self._owed = max(self._owed + spent, cpu)
        rest = self._owed - thought
        if admits and self._held and rest > control.move + control.margin:
            self._charge(seat, answer, thought)  # The rest is another decision's overrun.
            self._owed = rest
        elif admits:
            self._charge(seat, answer, self._owed)
            self._unexplained = rest
            self._owed = 0.0
        self._held.append((seat, answer))
        if not self._owed or number >= self._last_that_may_admit:
            self.release(True)

    def release(self, oldest_pays: bool) -> None:
        held = self._held
        self._held = []
        if held and oldest_pays and self._owed:
            self._charge(held[0][0], held[0][1], self._owed)
        self._owed = 0.0
        for seat, answer in held:
            self._crashes.accept(seat, answer)

    def _charge(self, seat: Seat, answer: Answer, seconds: float) -> None:
        allowed = self._control.move + seat.bank
        seat.bank = max(0.0, min(seat.bank, allowed - seconds))
        if seconds > allowed + self._control.margin:
            what = f"took {seconds:.3f} s"
            is_first = answer.number == 1 and not self._record.has_answered_well
            answer.fault = Fault(TIMEOUT, describe_overrun(what, allowed, is_first))
            self._crashes.clear_oldest()
