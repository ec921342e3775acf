"""The result of a try that a team sees. It is stored as JSON, so a new field needs a default."""

from __future__ import annotations

import msgspec

from arena.analysis.review.habits import Habit
from arena.analysis.review.judge import Mistake
from arena.analysis.review.text import BotReview
from arena.contest.practice.drafts import Draft
from arena.text.reasons import brief

_LEAD_INS = {
    "timeout": "It ran out of time, perhaps in a loop that never ends: it ",
    "illegal": "Its answer was not allowed: ",
}
"""The introduction to a fault's reason, for the kinds whose reason is unclear alone."""


class Advice(msgspec.Struct, frozen=True):
    """A habit from a review, as a team's page shows it."""

    title: str
    details: list[str]
    code: str
    """The Python code that implements its tip, if it has one."""
    example: Mistake | None

    @staticmethod
    def of(review: BotReview, habit: Habit) -> Advice:
        details, example = [*review.details(habit)], next(iter(habit.examples), None)
        return Advice(review.describe_habit(habit), details, review.code_of(habit), example)


class TryReport(msgspec.Struct, frozen=True):
    """The result of one try."""

    failure: str = ""
    """What the draft did wrong, with any traceback."""
    cause: str = ""
    """A one-line summary of `failure`."""
    line: int | None = None
    """The line of the draft at which it failed."""
    remark: str = ""
    """Why play ended early, if the draft did nothing wrong."""
    matches: int = 0
    win_rate: float = 0.0
    interval: tuple[float, float] = (0.0, 1.0)
    match: int | None = None
    """The match to replay: the one with its fault, or else its first loss, or else the first."""
    decision: int | None = None
    """The decision at which it faulted."""
    output: str = ""
    advice: list[Advice] = []
    advice_note: str = ""
    """What the figures in the advice mean, or why there is none."""

    @staticmethod
    def of_failure(detail: str, draft: Draft, kind: str = "") -> TryReport:
        """Return the report of a draft that failed. `kind` is that of its fault, if it had one."""
        cause = _LEAD_INS.get(kind, "") + brief(detail)
        return TryReport(failure=detail, cause=cause, line=draft.line_in(detail))

    @property
    def outcome(self) -> str:
        """The result in a few words, for the team's history."""
        if self.failure:
            return f"failed at line {self.line}" if self.line else "failed"
        return f"won {self.win_rate:.1%}" if self.matches else "no result"
