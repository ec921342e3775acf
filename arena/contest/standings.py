"""A contest's board: the ladder's table, with each team's state and the result of the final."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Self, TypeVar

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


@dataclass(frozen=True)
class TeamState:
    """Where a team stands, in words that anyone may read."""

    name: StateName
    text: str
    version: str = ""
    """The log's name for the version that the state is about, if it is about one."""
    place: int | None = None
    """The team's place in a final that has ended."""

    @property
    def label(self) -> str:
        return f"place {self.place} in the final" if self.place else self.name


@dataclass(frozen=True, kw_only=True)
class FinalStandings(Standings):
    """The table of a contest's final, with its seed and whether first place is settled."""

    settled: bool | None
    """Whether first place is beyond doubt. None until play has ended."""
    seed_hash: str
    seed: str | None
    """Once play has ended."""

    @property
    def summary(self) -> str:
        ranked = [bot.name for bot in self.bots if bot.rank]
        if self.settled is None or not ranked:
            return "The final has not ended."
        if self.settled or len(ranked) == 1:
            return f"{ranked[0]} wins. First place is settled."
        return (
            f"Play ended before first place was settled: {ranked[0]} leads, "
            f"but not clearly, and {ranked[1]} is next."
        )

    def document(self) -> list[Line | TextTable]:
        seed = [Line(f"Seed: {self.seed}", "quiet")] if self.seed else []
        return [*super().document(), *seed, Line(f"The seed's SHA-256: {self.seed_hash}", "quiet")]

    def _more_for_json(self) -> dict[str, Any]:
        own = {"settled": self.settled, "seed": self.seed, "seed_hash": self.seed_hash}
        return super()._more_for_json() | own


@dataclass(frozen=True, kw_only=True)
class ContestStandings(Standings):
    """A contest's ladder table, with each team's state and the final's result."""

    states: Mapping[str, TeamState]
    """Each team's state. House bots have none."""
    why_paused: str | None
    final: FinalStandings | None

    @property
    def failure(self) -> None:
        """A contest with too few bots has not failed: it waits for more."""

    @property
    def summary(self) -> str:
        if self.final is None:
            return super().summary
        if self.final.settled is None:
            return "The ladder is over, and the final has not ended."
        return f"The final has ended. {self.final.summary}"

    def document(self) -> list[Line | TextTable]:
        bots = [  # A disqualified team is not listed again among the retired.
            dataclasses.replace(b, retired_for=None) if b.disqualified else b for b in self.bots
        ]
        parts = [*map(self._with_states, Standings.document(dataclasses.replace(self, bots=bots)))]
        if self.final:
            headline = Line(self.summary, "strong")
            caption = Line("This table is the ladder's, which decides no place.", "quiet")
            return [headline, caption, *(part for part in parts if part != headline)]
        if self.why_paused:
            return [Line(f"Play is paused: {self.why_paused}.", "warning"), *parts]
        return parts

    def about(self, name: str) -> list[Line | TextTable]:
        table, *rest = map(self._with_states, super().about(name))
        return [table, Line(self.states[name].text)] if name in self.states else [table, *rest]

    def for_page(self, private: bool) -> Self:
        """Return the table as `Standings` does, and without the folder's path on the server."""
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
        return figures | {"summary": self.summary, "paused": self.why_paused, "final": final}

    def to_csv(self) -> str:
        rows = self.csv_rows()
        for row in rows:
            state = self.states.get(row["name"])
            row |= {"state": state and state.name, "final_place": state and state.place}
        return as_csv(tuple(rows[0]), rows) if rows else super().to_csv()

    def _with_states(self, part: Line | TextTable) -> Line | TextTable:
        """Return the table with each team's state after its name, unless it simply plays."""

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
