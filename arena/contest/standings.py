"""A contest's leaderboard: the ladder's table, each team's state and the final's result."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Self, TypeVar

from arena.contest.final.standings import FinalStandings
from arena.results.document import BotName, Line, TextTable
from arena.results.standings import Standings
from arena.text.spreadsheet import as_csv

StateName = Literal[
    "no bot",
    "being checked",
    "provisional",
    "playing",
    "paused",
    "retired",
    "disqualified",
    "in the final",
    "out of the final",
    "placed",
]


S = TypeVar("S", bound=Standings)
_ONLY_THE_LADDER = Line("This table is the ladder's, which decides no place.", "quiet")


@dataclass(frozen=True)
class TeamState:
    """A team's current state, in words that are safe to publish."""

    name: StateName
    text: str
    version: str = ""
    """The name in the log of the version that the state describes, if any."""
    place: int | None = None
    """The team's place in a final that has ended."""

    @property
    def label(self) -> str:
        return f"place {self.place} in the final" if self.place else self.name


@dataclass(frozen=True, kw_only=True)
class ContestStandings(Standings):
    """A contest's ladder table, with each team's state and the final's result."""

    states: Mapping[str, TeamState]
    """Each team's state. House bots have none."""
    why_paused: str | None
    final: FinalStandings | None

    @property
    def failure(self) -> None:
        """None, because a contest with too few bots waits for more rather than failing."""

    @property
    def summary(self) -> str:
        if self.final is None:
            return super().summary
        if self.final.settled is None:
            return f"The ladder is over, and the{self.final.summary.removeprefix('The')}"
        return f"The final has ended. {self.final.summary}"

    def document(self) -> list[Line | TextTable]:
        parts = [*map(self._with_states, Standings.document(self))]
        if self.final:
            headline = Line(self.summary, "strong")
            rest = (part for part in parts if part != headline)
            return [headline, *self.final.warnings(), _ONLY_THE_LADDER, *rest]
        if self.why_paused:
            return [Line(f"Play is paused: {self.why_paused}.", "warning"), *parts]
        return parts

    def about(self, name: str) -> list[Line | TextTable]:
        table, *rest = map(self._with_states, super().about(name))
        if name in self.states:
            rest = [Line(self.states[name].text)]
        return [table, _ONLY_THE_LADDER, *rest] if self.final else [table, *rest]

    def for_page(self, private: bool) -> Self:
        """Return the table as `Standings` does, but without the folder's path on the server."""
        final = self.final and _without_path(self.final.for_page(private))
        return dataclasses.replace(_without_path(super().for_page(private)), final=final)

    def to_dict(self) -> dict[str, Any]:
        figures = super().to_dict()
        for row in figures["bots"]:
            state = self.states.get(row["name"])
            row["team_state"] = state and dataclasses.asdict(state)
        final = self.final and {
            "winner": next((team for team, s in self.states.items() if s.place == 1), None),
            "settled": self.final.settled,
        }
        more = {"summary": self.summary, "paused": self.why_paused, "final": final}
        return figures | more | {"race": self.final and self.final.progress()}

    def to_csv(self) -> str:
        rows = self.csv_rows()
        for row in rows:
            state = self.states.get(row["name"])
            row |= {"state": state and state.name, "final_place": state and state.place}
        return as_csv(tuple(rows[0]), rows) if rows else super().to_csv()

    def rows_for_marks(self) -> list[dict[str, Any]]:
        """Return the teams' rows. Once the final has begun, `rank` is the place in the final."""
        rows = [row for row in self.csv_rows() if row["name"] in self.states]
        if self.final is None:
            return rows
        for row in rows:
            state = self.states[row["name"]]
            row |= {"ladder_rank": row["rank"], "rank": state.place, "note": state.text}
            row |= dict.fromkeys(("best_rank", "worst_rank", "tier", "too_close_to_next"))
        return sorted(rows, key=lambda row: row["rank"] or len(rows) + 1)

    def _with_states(self, part: Line | TextTable) -> Line | TextTable:
        """Return the table with each team's state after its name, unless that is "playing"."""

        def labelled(cell: str | Line) -> str | Line:
            if not isinstance(cell, BotName) or cell.bot not in self.states:
                return cell
            state = self.states[cell.bot]
            text = cell.bot if state.name == "playing" else f"{cell.bot} ({state.label})"
            return dataclasses.replace(cell, text=text)

        if isinstance(part, Line):
            return part
        return dataclasses.replace(part, rows=[[*map(labelled, row)] for row in part.rows])


def _without_path(table: S) -> S:
    return dataclasses.replace(
        table, totals=dataclasses.replace(table.totals, run=Path(table.kind))
    )
