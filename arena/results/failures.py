"""Why a bot failed, in two parts: what anyone may read, and what is for its owner.

A stored reason can hold anything that the bot raised, printed or answered, such as a path with a
student's name in it. So no part of one is ever public: a summary is one of the sentences here.
"""

from __future__ import annotations

from dataclasses import dataclass

from arena.referee.faults import FAULTS_IN_A_ROW
from arena.store.roster import REPLACED, RETIRED_BY_HAND
from arena.text.reasons import brief, without_output

DISQUALIFIED = "disqualified"
FOR_FAULTS = "faults"

_OF_FAULTS = {
    "timeout": "it did not answer in time",
    "illegal": "it gave an answer that is not allowed",
    "error": "it raised an exception",
    "crash": "its process ended, or lost its connection",
}


@dataclass(frozen=True)
class Failure:
    """A fault or a retirement, with a public summary and the private detail."""

    kind: str
    summary: str
    detail: str

    @staticmethod
    def of_fault(kind: str, reason: str) -> Failure:
        return Failure(kind, _OF_FAULTS[kind], reason)

    @staticmethod
    def of_retirement(reason: str) -> Failure:
        if reason in (REPLACED, RETIRED_BY_HAND, DISQUALIFIED):
            return Failure("withdrawn", reason, reason)
        if reason.startswith(FAULTS_IN_A_ROW):
            return Failure(FOR_FAULTS, f"{FAULTS_IN_A_ROW}.", reason)
        return Failure("unable", "it could not play.", reason)

    def line(self, private: bool) -> str:
        """Return the line that a page shows: the cause if it is `private`, or else the summary."""
        return brief(without_output(self.detail)) if private else self.summary
