"""The rated table of a ladder or a tournament."""

from __future__ import annotations

import csv
import dataclasses
import io
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

from arena.referee.faults import FAULT_KINDS
from arena.results.base import BotResult, Problem, Result
from arena.results.document import BotName, Estimate, Line, Table
from arena.store.tally import HeadToHead
from arena.text.reasons import brief, public
from arena.text.spreadsheet import as_text

_CSV_COLUMNS = ("rank", "name", "rating", "low", "high", "matches", "wins", "win_rate")


@dataclass(frozen=True, kw_only=True)
class RatedBot(BotResult):
    rank: int | None
    """None if it is retired, or has not played."""
    rating: float
    too_close_to_next: bool
    retired: bool
    retired_for: str | None

    def describe_rating(self) -> Estimate:
        return Estimate(
            "{:+.0f} to {:+.0f}".format(*self.interval),
            value=self.rating,
            interval=self.interval,
            even=0,
            sets_scale=not self.retired,
        )

    def to_dict(self) -> dict[str, Any]:
        names = [*super().to_dict()]
        order = ["rank", *names[: names.index("interval")], "rating", "interval"]
        return dict.fromkeys(order) | super().to_dict()


@dataclass(frozen=True, kw_only=True)
class Standings(Result):
    """Its `bots` are in the order of their ranks."""

    bots: Sequence[RatedBot]
    broken: tuple[Problem, ...]
    """The entries that never played."""
    head_to_head: HeadToHead | None = None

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
        if ranked[0].too_close_to_next:
            return f"{ranked[0].name} leads, but is too close to call against {ranked[1].name}."
        return f"{ranked[0].name} leads."

    def document(self) -> list[Line | Table]:
        parts: list[Line | Table] = [self._table(), Line(), Line(self.summary, "strong")]
        if any(bot.too_close_to_next for bot in self.bots):
            parts.append(Line("≈ too close to call against the next bot down", "quiet"))
        retired = [Problem(bot.name, bot.retired_for) for bot in self.bots if bot.retired_for]
        for heading, entries in (("Retired", retired), ("Broken entries", self.broken)):
            parts += [Line(f"\n{heading}:", "strong")] if entries else []
            parts += [Line(f"  {entry.name}: {brief(entry.reason)}") for entry in entries]
        if self.head_to_head:
            title = "\nHead to head: how often the row's bot won with the column's at the table"
            parts += [Line(title, "strong"), self._meetings(self.head_to_head)]
        return parts

    def about(self, name: str) -> list[Line | Table]:
        why = [bot.retired_for for bot in self.bots if bot.name == name and bot.retired_for]
        own = dataclasses.replace(self, bots=[bot for bot in self.bots if bot.name == name])
        return [own._table(), *(Line(f"Retired: {brief(reason)}", "error") for reason in why)]

    def in_public(self) -> Self:
        bots = [
            dataclasses.replace(bot, retired_for=bot.retired_for and public(bot.retired_for))
            for bot in self.bots
        ]
        return dataclasses.replace(
            self, bots=bots, broken=tuple(e.in_public() for e in self.broken)
        )

    def to_csv(self) -> str:
        text = io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        writer.writerow(
            [*_CSV_COLUMNS, *FAULT_KINDS, "forfeits", "too_close_to_next", "retired", "note"]
        )
        for bot in self.bots:
            writer.writerow(
                [
                    *(bot.rank, as_text(bot.name), bot.rating, *bot.interval),
                    *(bot.matches, bot.wins, bot.win_rate, *bot.faults.values(), bot.forfeits),
                    *(bot.too_close_to_next, bot.retired, as_text(brief(bot.retired_for or ""))),
                ]
            )
        blanks = [""] * (len(_CSV_COLUMNS) + len(FAULT_KINDS))
        for entry in self.broken:
            writer.writerow(["", as_text(entry.name), *blanks, True, as_text(brief(entry.reason))])
        return text.getvalue()

    def _table(self) -> Table:
        rows: list[list[str | Line]] = [
            [
                f"{bot.rank or '-'}{'≈' if bot.too_close_to_next else ' '}",
                BotName(bot.name + " (retired)" * bot.retired, bot=bot.name),
                f"{bot.rating:+.0f}" if bot.matches else "",
                bot.describe_rating() if bot.matches else "",
                f"{bot.matches:,}",
                f"{bot.win_rate:.1%}" if bot.matches else "",
                bot.describe_faults(),
            ]
            for bot in self.bots
        ]
        return Table(
            ("Rank", "Bot", "Elo", "95% interval", "Matches", "Won", "Faults"), rows, (1, 6)
        )

    def _meetings(self, meetings: HeadToHead) -> Table:
        names = [bot.name for bot in self.bots if bot.matches]

        def cell(name: str, other: str) -> str:
            met = meetings.get(name, {}).get(other)
            return f"{met['wins'] / met['matches']:.0%}" if met else "·"

        rows = [[f"{i} {n}", *(cell(n, other) for other in names)] for i, n in enumerate(names, 1)]
        return Table(["", *map(str, range(1, len(names) + 1))], rows)

    def _more_for_json(self) -> dict[str, Any]:
        more: dict[str, Any] = {"broken": [*map(dataclasses.asdict, self.broken)]}
        return more if self.head_to_head is None else more | {"head_to_head": self.head_to_head}
