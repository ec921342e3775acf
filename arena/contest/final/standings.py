"""The result of a final: its stages, its places, and whether first place is settled."""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

from arena.results.document import BotName, Estimate, Line, TextTable
from arena.results.standings import RANK_KEY, RatedBot, Standings
from arena.runner.sharing import Lineup
from arena.store.tally import Outcome
from arena.text.spreadsheet import as_csv
from arena.text.units import count
from uno_engine.schedule import match_number

if TYPE_CHECKING:
    from arena.stats.collusion import SuspiciousPair

_PLACES = (
    "Places go by the stage reached, and then by the share won in it. "
    "In a stage, only the matches among its teams count."
)
_MANY_SEATS = (
    "With more than two seats, one team can still help another in the last stage, "
    "where all share one table and no other matches can show it."
)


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


@dataclass
class PairResult:
    """How a team did against one opponent in one stage."""

    opponent: str
    matches: int = 0
    won: float = 0.0
    lost: float = 0.0


@dataclass(frozen=True)
class StageResult:
    """One stage of a final, among the teams that were still in."""

    teams: tuple[StageRow, ...]
    """Best first."""
    staying: int
    is_over: bool
    outcomes: Mapping[Outcome, int]
    sets: Mapping[Lineup, Sequence[int]]
    """The numbers of the sets that count for each line-up. It is empty until the stage is over."""

    def meetings_of(self, team: str) -> list[PairResult]:
        """Return a team's result against each opponent that it met, from the best opponent down."""
        results = {row.name: PairResult(row.name) for row in self.teams}
        for (names, wins, size), sets in self.outcomes.items():
            for opponent, its_wins in zip(names, wins, strict=True) if team in names else ():
                results[opponent].matches += size * sets
                results[opponent].won += wins[names.index(team)] * sets
                results[opponent].lost += its_wins * sets
        return [each for each in results.values() if each.matches and each.opponent != team]

    def matches_between(self, team: str, opponent: str) -> list[int]:
        """Return the numbers of the matches that count, and had both teams at the table."""
        return sorted(
            match_number(number, rotation, len(lineup))
            for lineup, numbers in self.sets.items()
            if team in lineup and opponent in lineup
            for number in numbers
            for rotation in range(len(lineup))
        )


@dataclass(frozen=True, kw_only=True)
class FinalStandings(Standings):
    """The table of a contest's final, with its stages, its seed and whether it is settled."""

    settled: bool | None
    """Whether first place is statistically settled, or None until play has ended."""
    seed_hash: str
    seed: str | None
    """The seed of the deals, or None until play has ended."""
    stages: tuple[StageResult, ...] = ()
    """The stages that have begun. A final from release 0.1 has none."""
    stage_sizes: tuple[int, ...] = ()
    """The number of teams in each stage, with those that are still to come."""
    not_beaten: tuple[str, ...] = ()
    """Once play has ended, the teams that the winner did not clearly beat."""
    left_out: tuple[str, ...] = ()
    """The teams that `--top` did not take."""
    suspicious: tuple[SuspiciousPair, ...] | None = None
    """The pairs whose results suggest collusion, or None unless the organiser is reading."""

    @property
    def stage_count(self) -> int:
        return len(self.stage_sizes)

    @property
    def placed(self) -> list[RatedBot]:
        return [bot for bot in self.bots if bot.rank]

    @property
    def decided(self) -> list[RatedBot]:
        """The teams that will play no more: all of them, once the final has ended."""
        still_in = {row.name for stage in self.stages if not stage.is_over for row in stage.teams}
        return [bot for bot in self.bots if bot.name not in still_in]

    def shows_match(self, number: int) -> bool:
        """Return whether anyone may see a match, because it counts in a stage that has ended."""
        return (number - 1) // self.players + 1 in self._public_sets

    @functools.cached_property
    def _public_sets(self) -> set[int]:
        return {n for stage in self.stages for numbers in stage.sets.values() for n in numbers}

    @property
    def summary(self) -> str:
        ranked = [bot.name for bot in self.placed]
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
        return self._reached.get(team)

    @functools.cached_property
    def _reached(self) -> dict[str, tuple[int, StageRow]]:
        return {row.name: (n, row) for n, stage in enumerate(self.stages, 1) for row in stage.teams}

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
        """Return the organiser's warnings about collusion."""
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
            "stages": [
                {"teams": [*map(vars, s.teams)], "staying": s.staying, "is_over": s.is_over}
                for s in self.stages
            ],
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
