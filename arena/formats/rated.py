"""What a ladder and a tournament share: a roster, and a table of ratings."""

from __future__ import annotations

import itertools

from arena.bots.spec import BotSpec
from arena.errors import InputError
from arena.formats.base import Format, Means, Terms, totals_of
from arena.results.base import Problem, figures_of
from arena.results.standings import RatedBot, Standings
from arena.store.index import Index
from arena.store.manifest import Limits
from arena.store.reader import Complain
from arena.store.roster import ROSTER_FILE, open_roster
from arena.store.run import Run
from arena.store.tally import Tally, Totals
from uno_engine.spelling import unknown

STANDINGS_FILE = "standings.csv"
MOST_DUPLICATE_SEATS = 2
"""Line-ups keep changing here, and a process for each seat of each bot would be mostly start-up."""


class Rated(Format):
    rated = True

    def __init__(self, means: Means, terms: Terms) -> None:
        super().__init__(means, terms)
        self._roster = means.cleanup.enter_context(open_roster(self.run, writing=True))
        self._players = self.run.manifest.game.players

    @classmethod
    def bots(cls, run: Run, retired_too: bool = True) -> dict[str, BotSpec]:
        with open_roster(run, writing=False) as roster:
            members = roster.members()
        if not members:  # A tournament's entries are copied as it begins.
            return super().bots(run)
        return {m.bot.name: m.bot for m in members if retired_too or m.retired_for is None}

    @classmethod
    def earlier_limits(cls, run: Run) -> list[Limits]:
        with open_roster(run, writing=False) as roster:
            return [run.manifest.limits, *([roster.sitting.limits] if roster.sitting else [])]

    @classmethod
    def result(cls, index: Index, complain: Complain, anchor: str | None = None) -> Standings:
        run, tally = index.run, index.tally()
        with open_roster(run, writing=False) as roster:
            retired = {member.bot.name: member.retired_for for member in roster.members()}
        if lost := describe_loss(run, [name for name in tally.bots if name not in retired]):
            complain(lost)
        names = sorted({*retired, *tally.bots})
        if anchor is not None and anchor not in names:
            raise InputError(f"--anchor: {unknown('bot', anchor, names)}")
        return Standings(
            **totals_of(run, tally),
            bots=_rate(names, tally, retired, anchor) if names else [],
            broken=tuple(itertools.starmap(Problem, run.manifest.rejected.items())),
        )

    def conclude(self, index: Index, complain: Complain) -> Standings:
        standings = self.result(index, complain)
        if (self.run.folder / STANDINGS_FILE).exists():
            save_csv(self.run, standings)
        return standings


def save_csv(run: Run, standings: Standings) -> None:
    run.write_whole(STANDINGS_FILE, standings.to_csv().encode("utf-8-sig"))  # Excel needs the BOM.


def describe_loss(run: Run, strangers: list[str]) -> str:
    """For bots that are in the log, but not in the roster."""
    if not strangers:
        return ""
    return (
        f"{run.folder / ROSTER_FILE} has been lost or damaged, so these keep their results, but "
        f"play no more: {', '.join(sorted(strangers))}. Restore it, or add them again from "
        f"{run.folder / 'bots'}, which starts a new record for each."
    )


def _rate(
    names: list[str], tally: Tally, retired: dict[str, str | None], anchor: str | None
) -> list[RatedBot]:
    from arena.stats.ratings import fit_ratings  # NumPy and SciPy are slow to import.

    played = [name for name in names if name in tally.bots]
    ranked = [name for name in played if not retired.get(name)]
    centre = [anchor] if anchor else ranked or played or names
    ratings = fit_ratings(names, tally.outcomes).relative_to(centre)
    # Bots that are retired or have not played come last, and have no rank.
    order = sorted(names, key=lambda name: (name not in ranked, -round(ratings.rating(name), 6)))
    rows = []
    for place, (name, below) in enumerate(itertools.zip_longest(order, order[1:]), 1):
        low, high = (round(edge, 2) + 0.0 for edge in ratings.interval(name))
        rows.append(
            RatedBot(
                **figures_of(name, tally.bots.get(name, Totals())),
                rank=place if name in ranked else None,
                rating=round(ratings.rating(name), 2) + 0.0,
                interval=(low, high),
                too_close_to_next=below in ranked and ratings.too_close(name, below),
                retired=bool(retired.get(name)),
                retired_for=retired.get(name),
            )
        )
    return rows
