"""The rated table of a ladder or a tournament."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

from arena.referee.faults import FAULT_KINDS
from arena.results.base import BotFailure, BotResult, Result
from arena.results.document import BotName, Estimate, Line, TextTable
from arena.results.failures import Failure
from arena.stats.similarity import SimilarGroup
from arena.store.tally import HeadToHead
from arena.text.labels import short_hash
from arena.text.reasons import brief
from arena.text.spreadsheet import as_csv

RANK_KEY = "Range: where its true rank lies, at 95%. No bot is clearly above another of its tier."
_PROVISIONAL = "A provisional version is ranked last, with no range, until it has played enough."
SAMPLE = "sample:"
"""The prefix on the name of a sample bot that was run only to compare submissions with it."""
_CSV_COLUMNS = (
    *("rank", "name", "rating", "low", "high", "matches", "wins", "win_rate", *FAULT_KINDS),
    *("forfeits", "too_close_to_next", "retired", "note", "best_rank", "worst_rank", "tier"),
    *("points", "rounds", "points_per_round", "points_low", "points_high", "beats_baseline"),
    *("disqualified", "alike_with", "commit"),
)


@dataclass(frozen=True, kw_only=True)
class RatedBot(BotResult):
    """One bot's row in `Standings`: a `BotResult` with its rank and rating."""

    rank: int | None
    """The bot's place, from 1, or None if it is retired or has not played."""
    rating: float
    """Its rating in Elo. Only differences between ratings mean anything."""
    too_close_to_next: bool
    """Whether it is not clearly ahead of the next bot."""
    retired: bool
    retired_for: str | None
    """Why it was retired, if it was."""
    version: str = ""
    """Its name in the log, which includes any version number."""
    rank_range: tuple[int, int] | None = None
    """Where its true rank lies at 95%, among the bots that are not provisional."""
    tier: int | None = None
    """Its tier, from 1. No bot is clearly above another of its tier."""
    points: int = 0
    rounds: int = 0
    points_interval: tuple[float, float] | None = None
    """The 95% interval of `points_per_round`, if the table is ranked by points."""
    beats_baseline: bool | None = None
    """Whether it is clearly better than the baseline, or None if there is no baseline."""
    below_baseline: bool | None = None
    disqualified: bool = False
    provisional: bool = False
    """Whether it has played too few of a contest's matches to be ranked among the others."""
    house: bool = False
    """Whether it is one of the organiser's bots in a contest."""

    @property
    def logged_as(self) -> str:
        return self.version or self.name

    def describe_baseline(self) -> str:
        """Say whether the bot beats the baseline, as the table does."""
        if self.beats_baseline is None:
            return ""
        return (
            "yes" if self.beats_baseline else "no, worse" if self.below_baseline else "not clearly"
        )

    def describe_rating(self) -> Estimate:
        """Return the table's cell for the rating's interval."""
        low, high = self.interval
        return Estimate(
            f"{low:+z.0f} to {high:+z.0f}",
            value=self.rating,
            interval=self.interval,
            even=0,
            sets_scale=not self.retired,
        )

    def to_dict(self) -> dict[str, Any]:
        names = [*super().to_dict()]
        order = ["rank", *names[: names.index("interval")], "rating", "interval"]
        figures = dict.fromkeys(order) | super().to_dict()
        return {k: list(v) if isinstance(v, tuple) else v for k, v in figures.items()}


@dataclass(frozen=True, kw_only=True)
class Standings(Result):
    """The table of a ladder or a tournament. Its `bots` are in the order of their ranks."""

    bots: Sequence[RatedBot]
    broken: tuple[BotFailure, ...]
    """The submissions that never played."""
    head_to_head: HeadToHead | None = None
    """For each pair of bots that met, their matches together and the first one's wins."""
    baseline: str | None = None
    """The name of the bot that the submissions must beat, if there is one."""
    rank_by: str = "rating"
    """What the table is ranked by: "rating" or "points"."""
    alike: tuple[SimilarGroup, ...] = ()
    """The groups of bots that chose alike."""

    @property
    def failure(self) -> str | None:
        if sum(not bot.retired for bot in self.bots) < self.players:
            return "too few working bots are left to fill a table."
        return None

    @property
    def summary(self) -> str:
        ranked = [bot for bot in self.bots if bot.rank]
        if len(ranked) < 2:
            return "Too few bots have played for an order."
        if ranked[0].provisional:
            return "It is early: every place is provisional."
        first, second, highest = ranked[0], ranked[1], max(ranked, key=lambda bot: bot.rating)
        doubt = ""
        if first.too_close_to_next and not second.provisional:
            doubt = f", but is too close to call against {second.name}"
        if highest.provisional:
            return (
                f"{highest.name} is rated highest, but is still provisional. "
                f"Of the others, {first.name} is first{doubt}."
            )
        return f"{first.name} leads{doubt}."

    def document(self) -> list[Line | TextTable]:
        parts: list[Line | TextTable] = [self._table(), Line(), Line(self.summary, "strong")]
        if sum(bool(bot.rank) for bot in self.bots) > 1:
            parts.append(Line(RANK_KEY, "quiet"))
        if any(bot.provisional for bot in self.bots):
            parts.append(Line(_PROVISIONAL, "quiet"))
        # A disqualified bot's row already says why it is out.
        out = (bot for bot in self.bots if not bot.disqualified)
        retired = [BotFailure(bot.name, bot.retired_for) for bot in out if bot.retired_for]
        for heading, failures in (("Retired", retired), ("Broken submissions", self.broken)):
            parts += [Line(f"\n{heading}:", "strong")] if failures else []
            parts += [Line(f"  {each.name}: {brief(each.reason)}") for each in failures]
        if self.alike:
            parts.append(Line("\nThese bots choose alike. That is not proof of copying:", "strong"))
            parts += [Line(f"  {_describe_group(group)}") for group in self.alike]
        if self.head_to_head:
            title = "\nHead to head: how often the row's bot won with the column's at the table"
            parts += [Line(title, "strong"), self._meetings(self.head_to_head)]
        return parts

    def why_retired(self, bot: BotResult) -> str | None:
        return bot.retired_for if isinstance(bot, RatedBot) else None

    def about(self, name: str) -> list[Line | TextTable]:
        why = [bot.retired_for for bot in self.bots if bot.name == name and bot.retired_for]
        own = dataclasses.replace(self, bots=[bot for bot in self.bots if bot.name == name])
        return [own._table(), *(Line(f"Retired: {brief(reason)}", "error") for reason in why)]

    def for_page(self, private: bool) -> Self:
        def shown(reason: str | None) -> str | None:
            return reason and Failure.of_retirement(reason).line(private)

        bots = [dataclasses.replace(bot, retired_for=shown(bot.retired_for)) for bot in self.bots]
        broken = tuple(each.for_page(private) for each in self.broken)
        return dataclasses.replace(self, bots=bots, broken=broken, alike=())

    def to_csv(self) -> str:
        """Return the table as the text of a CSV file."""
        return as_csv(_CSV_COLUMNS, self.csv_rows())

    def csv_rows(self) -> list[dict[str, Any]]:
        """Return a row of the CSV file for each bot and each broken submission."""
        alike = {name: group.bots for group in self.alike for name in group.bots}
        rows = []
        for bot in self.bots:
            pairs = (bot.interval, bot.rank_range or (), bot.points_interval or ())
            names = (("low", "high"), ("best_rank", "worst_rank"), ("points_low", "points_high"))
            row = vars(bot) | bot.faults | {"note": brief(bot.retired_for or "")}
            for pair, keys in zip(pairs, names, strict=True):
                row |= zip(keys, pair, strict=False)
            row["beats_baseline"] = bot.describe_baseline()
            row["alike_with"] = "; ".join(n for n in alike.get(bot.name, ()) if n != bot.name)
            if not bot.matches:
                row |= dict.fromkeys(("rating", "low", "high", "win_rate", "points_per_round"))
            rows.append(row)
        rows += [{"name": e.name, "retired": True, "note": brief(e.reason)} for e in self.broken]
        return [{column: row.get(column) for column in _CSV_COLUMNS} for row in rows]

    def rows_for_marks(self) -> list[dict[str, Any]]:
        """Return the rows of a report's marks.csv, in their order."""
        return self.csv_rows()

    def _table(self) -> TextTable:
        by_points = self.rank_by == "points"
        baseline = [f"Beats {self.baseline}"] if self.baseline else []
        merits = (
            ("Points", "Rounds", "Per round", "95% interval")
            if by_points
            else ("Elo", "95% interval", "Matches", "Pts/round")
        )
        commit = ["Commit"] if any(bot.commit for bot in self.bots) else []
        headers = ("Rank", "Bot", "Range", "Tier", *merits, "Won", *baseline, *commit, "Faults")
        rows: list[list[str | Line]] = []
        for bot in self.bots:
            figures = self._points_of(bot) if by_points else _rating_of(bot)
            rows.append(
                [
                    str(bot.rank or "-"),
                    BotName(bot.name + _state_of(bot), bot=bot.name),
                    "–".join(map(str, dict.fromkeys(bot.rank_range or ()))),
                    str(bot.tier or ""),
                    *figures,
                    f"{bot.win_rate:.1%}" if bot.matches else "",
                    *([bot.describe_baseline()] if baseline else []),
                    *([short_hash(bot.commit)] if commit else []),
                    self.faults_of(bot),
                ]
            )
        return TextTable(headers, rows, (1, *range(9, len(headers))))

    def _points_of(self, bot: RatedBot) -> list[str | Line]:
        if bot.points_interval is None:
            return ["", "0", "", ""]
        estimate = Estimate(
            "{:.1f} to {:.1f}".format(*bot.points_interval),
            value=bot.points_per_round,
            interval=bot.points_interval,
            even=sum(b.points for b in self.bots) / sum(b.rounds for b in self.bots),
        )
        return [f"{bot.points:,}", f"{bot.rounds:,}", f"{bot.points_per_round:.1f}", estimate]

    def _meetings(self, meetings: HeadToHead) -> TextTable:
        names = [bot.name for bot in self.bots if bot.matches]

        def cell(name: str, other: str) -> str:
            met = meetings.get(name, {}).get(other)
            return f"{met['wins'] / met['matches']:.0%}" if met else "·"

        rows = [[f"{i} {n}", *(cell(n, other) for other in names)] for i, n in enumerate(names, 1)]
        return TextTable(["", *map(str, range(1, len(names) + 1))], rows)

    def _more_for_json(self) -> dict[str, Any]:
        more: dict[str, Any] = {"broken": [*map(dataclasses.asdict, self.broken)]}
        more |= {"baseline": self.baseline, "rank_by": self.rank_by}
        more["alike"] = [vars(group) | {"bots": list(group.bots)} for group in self.alike]
        return more if self.head_to_head is None else more | {"head_to_head": self.head_to_head}


def _state_of(bot: RatedBot) -> str:
    if bot.disqualified or bot.retired:
        return " (disqualified)" if bot.disqualified else " (retired)"
    return (" (house)" if bot.house else "") + (" (provisional)" if bot.provisional else "")


def _rating_of(bot: RatedBot) -> list[str | Line]:
    if not bot.matches:
        return ["", "", "0", ""]
    return [
        f"{bot.rating:+z.0f}",
        bot.describe_rating(),
        f"{bot.matches:,}",
        f"{bot.points_per_round:.1f}",
    ]


def _describe_group(group: SimilarGroup) -> str:
    names = (name.replace(f"{SAMPLE}starter", "the starter bot") for name in group.bots)
    first, *others = (name.replace(SAMPLE, "the sample bot ") for name in names)
    least = "at least " if len(others) > 1 else ""
    often = f"in {least}{group.alike} of {group.positions} positions"
    return f"{', '.join(others)}: the same choice as {first}, {often}."
