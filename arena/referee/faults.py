"""What a bot can do wrong, and what it takes to be retired."""

from __future__ import annotations

from typing import Final, Literal, final

FaultKind = Literal["timeout", "illegal", "error", "crash"]
TIMEOUT: Final = "timeout"
ILLEGAL: Final = "illegal"
ERROR: Final = "error"
CRASH: Final = "crash"
FAULT_KINDS: Final = (TIMEOUT, ILLEGAL, ERROR, CRASH)

FAULTS_TO_FORFEIT: Final = 3
FAULTS_TO_PROBATION: Final = 5
FAULTS_TO_RETIRE: Final = 5
"""How many more faults in a row retire a bot that is on probation."""
FAULTS_IN_A_ROW: Final = f"{FAULTS_TO_PROBATION} faults in a row, then {FAULTS_TO_RETIRE} more"
"""How the reason begins for a bot that is retired for its faults."""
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
    """

    def __init__(self, may_return: bool = False) -> None:
        self.may_return: Final = may_return
        """Whether the bot comes back when it likes. If so, it forfeits its open matches."""
        self.has_answered_well = False
        self.on_probation = False
        self.retired_for: str | None = None
        self.tested_at: object = None
        """On probation, the one table at which it is asked."""
        self._faults_in_a_row = 0

    def note_good_answer(self) -> None:
        self.has_answered_well = True
        self._faults_in_a_row = 0
        self.on_probation = False
        self.tested_at = None

    def note_fault(self, fault: Fault, table: object) -> None:
        if not self.on_probation or table is self.tested_at:
            self._faults_in_a_row += 1
        self.on_probation = self._faults_in_a_row >= FAULTS_TO_PROBATION
        if self._faults_in_a_row >= FAULTS_TO_PROBATION + FAULTS_TO_RETIRE:
            self.retire(f"{FAULTS_IN_A_ROW}. The last ({fault.kind}): {fault.reason}")

    def retire(self, reason: str) -> None:
        if self.retired_for is None:
            self.retired_for = reason
