"""A contest's board: the ladder's table, with each team's state and the result of the final."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self, TypeVar

from arena.results.document import BotName, Estimate, Line, TextTable
from arena.results.standings import RANK_KEY, RatedBot, Standings
from arena.text.spreadsheet import as_csv
from arena.text.units import count

if TYPE_CHECKING:
    from arena.stats.collusion import SuspiciousPair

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
_PLACES = (
    "Places go by the stage reached, and then by the share won in it. "
    "In a stage, only the matches among its teams count."
)
_MANY_SEATS = (
    "With more than two seats, one team can still help another in the last stage, "
    "where all share one table and no other matches can show it."
)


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


@dataclass(frozen=True)
class StageRow:
    """One team's result in one stage of a final."""

    name: str
    matches: int
    win_rate: float
    interval: tuple[float, float]
    went_on: bool

    def cells(self, players: int) -> list[str | Line]:
        if not self.matches:
            return ["0", "", ""]
        text = "{:.1%} to {:.1%}".format(*self.interval)
        estimate = Estimate(text, value=self.win_rate, interval=self.interval, even=1 / players)
        return [f"{self.matches:,}", f"{self.win_rate:.1%}", estimate]


@dataclass(frozen=True)
class StageResult:
    """One stage of a final: a round robin among the teams that were still in."""

    teams: tuple[StageRow, ...]
    """Best first."""
    staying: int
    is_over: bool


@dataclass(frozen=True, kw_only=True)
class FinalStandings(Standings):
    """The table of a contest's final, with its stages, its seed and whether it is settled."""

    settled: bool | None
    """Whether first place is beyond doubt. None until play has ended."""
    seed_hash: str
    seed: str | None
    """Once play has ended."""
    stages: tuple[StageResult, ...] = ()
    """Those that have begun. A final that release 0.1 called has none."""
    stage_count: int = 0
    not_beaten: tuple[str, ...] = ()
    """Once play has ended, the teams that the winner did not clearly beat."""
    left_out: tuple[str, ...] = ()
    """The teams that `--top` did not take."""
    suspicious: tuple[SuspiciousPair, ...] | None = None
    """The pairs whose results are odd, or None if the reader is not the organiser."""

    @property
    def summary(self) -> str:
        ranked = [bot.name for bot in self.bots if bot.rank]
        if self.settled is None and self.stages:
            teams = count(len(self.stages[-1].teams), "team")
            stage = f"stage {len(self.stages)} of {self.stage_count}"
            return f"The final has not ended: it is in {stage}, with {teams}."
        if self.settled is None:
            return "The final has not ended."
        if not ranked:
            return "Too few teams are left in the final for an order."
        if self.settled or len(ranked) == 1:
            return f"{ranked[0]} wins. First place is settled."
        if self.not_beaten and ranked[1] not in self.not_beaten:
            doubt = f"won the last stage, but did not clearly beat {_some_of(self.not_beaten)}"
        else:
            doubt = f"takes it, but is not clearly ahead of {ranked[1]}"
        return f"Play ended before first place was settled: {ranked[0]} {doubt}."

    def reached(self, team: str) -> tuple[int, StageRow] | None:
        """Return the number of the last stage that a team was in, and its result there."""
        found = [(n, r) for n, s in enumerate(self.stages, 1) for r in s.teams if r.name == team]
        return found[-1] if found else None

    def document(self) -> list[Line | TextTable]:
        parts = [
            Line(_PLACES, "quiet") if self.stages and part == Line(RANK_KEY, "quiet") else part
            for part in Standings.document(self)
        ]
        if self.left_out:
            parts.append(Line(f"Not among the best on the ladder: {', '.join(self.left_out)}."))
        seed = [Line(f"Seed: {self.seed}", "quiet")] if self.seed else []
        promise = Line(f"The seed's SHA-256: {self.seed_hash}", "quiet")
        return [*parts, *seed, promise, *self.warnings()]

    def warnings(self) -> list[Line]:
        """Return what the organiser should know of collusion."""
        if self.suspicious is None:
            return []
        lines = [
            Line(
                f"Suspicious: {pair.bot} won {pair.win_rate:.0%} of {count(pair.matches, 'match')} "
                f"with {pair.other} at the table, where the other matches predict "
                f"{pair.expected:.0%}. Look at their bots.",
                "warning",
            )
            for pair in self.suspicious
        ]
        return [*lines, Line(_MANY_SEATS, "quiet")] if self.players > 2 else lines

    def stage_table(self, stage: StageResult) -> TextTable:
        def fate(row: StageRow) -> str:
            if not stage.is_over or stage.staying == 1:
                return ""
            return "went on" if row.went_on else "out"

        rows = [
            [str(place), BotName(row.name, bot=row.name), *row.cells(self.players), fate(row)]
            for place, row in enumerate(stage.teams, 1)
        ]
        return TextTable(("Rank", "Team", "Matches", "Won", "95% interval", "Then"), rows, (1, 5))

    def _table(self) -> TextTable:
        if not self.stages:
            return super()._table()
        headers = ("Place", "Team", "Stage", "Matches there", "Won", "95% interval", "Faults")
        return TextTable(headers, [*map(self._row_of, self.bots)], (1, 6))

    def _row_of(self, bot: RatedBot) -> list[str | Line]:
        figures: list[str | Line] = ["", "", "", ""]
        if reached := self.reached(bot.name):
            figures = [f"{reached[0]} of {self.stage_count}", *reached[1].cells(self.players)]
        state = " (disqualified)" if bot.disqualified else " (retired)" if bot.retired else ""
        name = BotName(bot.name + state, bot=bot.name)
        return [str(bot.rank or "-"), name, *figures, self.faults_of(bot)]

    def for_page(self, private: bool) -> Self:
        shown = super().for_page(private)
        return shown if private else dataclasses.replace(shown, suspicious=None)

    def csv_rows(self) -> list[dict[str, Any]]:
        return [row | {"stage": self._stage_of(row["name"])} for row in super().csv_rows()]

    def to_csv(self) -> str:
        return as_csv(tuple(rows[0]), rows) if (rows := self.csv_rows()) else super().to_csv()

    def _stage_of(self, team: str) -> int | None:
        return reached[0] if (reached := self.reached(team)) else None

    def progress(self) -> dict[str, Any]:
        """Return the JSON of the stages, and for the organiser that of the suspicious pairs."""
        figures = {
            "stages": [*map(dataclasses.asdict, self.stages)],
            "stage_count": self.stage_count,
            "not_clearly_beaten": list(self.not_beaten),
            "left_out": list(self.left_out),
        }
        if self.suspicious is None:
            return figures
        return figures | {"suspicious": [*map(dataclasses.asdict, self.suspicious)]}

    def _more_for_json(self) -> dict[str, Any]:
        own = {"settled": self.settled, "seed": self.seed, "seed_hash": self.seed_hash}
        return super()._more_for_json() | own | self.progress()


def _some_of(names: tuple[str, ...]) -> str:
    return ", ".join(names[:3]) + (f" and {len(names) - 3} more" if len(names) > 3 else "")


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
            return f"The ladder is over, and the{self.final.summary.removeprefix('The')}"
        return f"The final has ended. {self.final.summary}"

    def document(self) -> list[Line | TextTable]:
        parts = [*map(self._with_states, Standings.document(self))]
        if self.final:
            headline = Line(self.summary, "strong")
            caption = Line("This table is the ladder's, which decides no place.", "quiet")
            rest = (part for part in parts if part != headline)
            return [headline, *self.final.warnings(), caption, *rest]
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
        more = {"summary": self.summary, "paused": self.why_paused, "final": final}
        return figures | more | {"race": self.final and self.final.progress()}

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
