"""Why a bot failed, as a public summary and a private detail for its owner.

A stored reason can hold anything that the bot raised, printed or answered, such as a path with a
student's name in it. So no part of it is ever public, and a summary is always a fixed sentence.
"""

from __future__ import annotations

import re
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


def faults_that_retired(reason: str) -> int:
    """Return how many faults in a row retired a bot, or 0 if it was retired for another reason."""
    found = re.match(FAULTS_IN_A_ROW.format("([0-9]{1,7})"), reason)
    return 2 * int(found[1]) if found else 0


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
        if in_a_row := faults_that_retired(reason):
            return Failure(FOR_FAULTS, f"{FAULTS_IN_A_ROW.format(in_a_row // 2)}.", reason)
        return Failure("unable", "it could not play.", reason)

    def line(self, private: bool) -> str:
        """Return the line for a page: the detail if the page is `private`, or else the summary."""
        return brief(without_output(self.detail)) if private else self.summary
