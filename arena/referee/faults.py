"""The kinds of fault, and the rules for probation and retirement."""

from __future__ import annotations

from typing import Final, Literal, final

FaultKind = Literal["timeout", "illegal", "error", "crash"]
TIMEOUT: Final = "timeout"
ILLEGAL: Final = "illegal"
ERROR: Final = "error"
CRASH: Final = "crash"
FAULT_KINDS: Final = (TIMEOUT, ILLEGAL, ERROR, CRASH)

FAULTS_TO_FORFEIT: Final = 3
"""The default of `--faults`."""
FAULTS_TO_PROBATION: Final = 5
"""How many faults in a row put a bot on probation. As many again retire it."""
FAULTS_IN_A_ROW: Final = "{0} faults in a row, then {0} more"
"""The start of the reason for a bot that is retired for its faults."""
MAX_REASON: Final = 4000


@final
class Fault:
    """One thing that a bot did wrong: its kind, and the reason that its owner is shown."""

    def __init__(self, kind: FaultKind, reason: str) -> None:
        self.kind: Final[FaultKind] = kind
        self.reason: Final[str] = reason[-MAX_REASON:]


@final
class FaultRecord:
    """One bot's standing, over all of its processes.

    in good standing -> on probation    five faults in a row
    on probation -> in good standing    a good answer
    on probation -> retired             five more faults in a row, at the table where it is tested

    Faults at many tables come in a row only because they were asked together. So they cannot
    retire a bot: on probation it is asked at one table, as `--tables 1` would ask it.

    Where `--faults` allows more than five in a match, that number takes the place of five.
    """

    def __init__(self, may_return: bool = False, fault_limit: int = FAULTS_TO_FORFEIT) -> None:
        self.may_return: Final = may_return
        """Whether the bot may reconnect later. If so, retirement forfeits its open matches."""
        self.has_answered_well = False
        self.on_probation = False
        self.retired_for: str | None = None
        self.tested_at: object = None
        """The one table at which the bot is asked while it is on probation."""
        self.timeouts_in_a_row = 0
        self.most_timeouts_in_a_row = 0
        self._faults_in_a_row = 0
        self._to_probation = max(FAULTS_TO_PROBATION, fault_limit)

    def note_good_answer(self) -> None:
        self.has_answered_well = True
        self._faults_in_a_row = self.timeouts_in_a_row = 0
        self.on_probation = False
        self.tested_at = None

    def note_fault(self, fault: Fault, table: object) -> None:
        self.timeouts_in_a_row = self.timeouts_in_a_row + 1 if fault.kind == TIMEOUT else 0
        self.most_timeouts_in_a_row = max(self.most_timeouts_in_a_row, self.timeouts_in_a_row)
        if not self.on_probation or table is self.tested_at:
            self._faults_in_a_row += 1
        self.on_probation = self._faults_in_a_row >= self._to_probation
        if self._faults_in_a_row >= 2 * self._to_probation:
            in_a_row = FAULTS_IN_A_ROW.format(self._to_probation)
            self.retire(f"{in_a_row}. The last ({fault.kind}): {fault.reason}")

    def retire(self, reason: str) -> None:
        if self.retired_for is None:
            self.retired_for = reason
