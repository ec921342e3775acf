"""What `arena check` found."""

from __future__ import annotations

import dataclasses
from dataclasses import dataclass
from typing import Any

from rich.cells import cell_len

from arena.results.document import Line, Printable, TextTable
from arena.text.reasons import brief
from arena.text.units import duration

_TRACEBACK_LINES = 4
_NAME_COLUMN = 20


@dataclass(frozen=True)
class CheckedBot:
    """The outcome of checking one bot. A figure is None if it could not be measured."""

    name: str
    ok: bool
    problem: str | None = None
    """Why it failed, with any traceback."""
    next: str | None = None
    """The command that reproduces the problem."""
    decisions: int | None = None
    """The number of decisions that it was asked."""
    phases: list[str] | None = None
    slowest_move: float | None = None
    """The seconds that its slowest decision took."""
    seconds_per_100_matches: float | None = None

    def finding(self) -> str:
        """Return the bot's problem, or else its speed, on one line."""
        if self.problem is not None:
            return brief(self.problem)
        slowest, cost = (
            duration(s or 0) for s in (self.slowest_move, self.seconds_per_100_matches)
        )
        return f"slowest move {slowest}; about {cost} of thinking in 100 matches"


@dataclass(frozen=True)
class Checks(Printable):
    """The result of `check`."""

    bots: list[CheckedBot]

    @property
    def ok(self) -> bool:
        """Whether every bot passed."""
        return all(bot.ok for bot in self.bots)

    def to_dict(self) -> dict[str, Any]:
        """Return what `--json` prints."""
        rows = map(dataclasses.asdict, self.bots)
        return {"bots": [{k: v for k, v in row.items() if v is not None} for row in rows]}

    def document(self) -> list[Line | TextTable]:
        rows = [(bot.name, "fine" if bot.ok else "FAILED", bot.finding()) for bot in self.bots]
        return [TextTable(("Bot", "Check", "Finding"), rows, (0, 1, 2))]

    def lines(self) -> list[Line]:
        """Return the findings for a terminal, with the end of each traceback."""
        width = min(max(cell_len(bot.name) for bot in self.bots), _NAME_COLUMN)
        lines = []
        for bot in self.bots:
            name = bot.name + " " * (width - cell_len(bot.name))
            if bot.ok:
                lines.append(Line(f"{name}  fine    {bot.finding()}"))
                continue
            lines.append(Line(f"{name}  FAILED  {bot.finding()}", "error"))
            details = (bot.problem or "").splitlines()[1:-1][-_TRACEBACK_LINES:]
            indent = " " * (width + 10)
            lines += [Line(indent + text, "quiet") for text in [*details, bot.next] if text]
        return lines
