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
FAULTS_TO_RETIRE: Final = 5
MAX_REASON: Final = 4000


@final
class Fault:
    def __init__(self, kind: FaultKind, reason: str) -> None:
        self.kind: Final[FaultKind] = kind
        self.reason: Final[str] = reason[-MAX_REASON:]


@final
class Conduct:
    """One bot's run of faults, over all of its processes."""

    def __init__(self) -> None:
        self.faults_in_a_row = 0
        self.retired_for: str | None = None

    def note(self, fault: Fault) -> None:
        self.faults_in_a_row += 1
        if self.faults_in_a_row >= FAULTS_TO_RETIRE:
            self.retire(
                f"{FAULTS_TO_RETIRE} faults in a row. The last ({fault.kind}): {fault.reason}"
            )

    def retire(self, reason: str) -> None:
        if self.retired_for is None:
            self.retired_for = reason
