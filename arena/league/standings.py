"""What a ladder and a tournament share: a roster, and a table of ratings."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping
from pathlib import PurePath
from typing import ClassVar

from arena.bots.spec import BotSpec
from arena.bots.submissions.entrant_names import Receipt
from arena.errors import InputError
from arena.results.base import BotFailure
from arena.results.standings import SAMPLE, Standings
from arena.runner.kinds import Format, SessionContext, SessionOptions, format_of, totals_of
from arena.stats.similarity import SimilarGroup, groups
from arena.store.counted import CountedMatches
from arena.store.index import Index
from arena.store.manifest import Limits
from arena.store.reader import Warn
from arena.store.roster import BASELINE, CHOICES, HOUSE, RECEIPTS, ROSTER_FILE, Member, open_roster
from arena.store.run import Run
from uno_engine.spelling import did_you_mean

STANDINGS_FILE = "standings.csv"
MOST_DUPLICATE_SEATS = 2
"""Line-ups keep changing here, and a process for each seat of each bot would be mostly start-up."""


class Rated(Format):
    rated = True
    keeps_csv: ClassVar[bool] = False
    one_row_each: ClassVar[bool] = False
    """Whether a version that has been replaced leaves the table, and takes its matches along."""

    def __init__(self, context: SessionContext, terms: SessionOptions) -> None:
        super().__init__(context, terms)
        self._roster = context.cleanup.enter_context(open_roster(self.run, writing=True))
        self._players = self.run.manifest.game.players

    @classmethod
    def bots(cls, run: Run, retired_too: bool = True) -> dict[str, BotSpec]:
        with open_roster(run, writing=False) as roster:
            members = roster.members()
        if not members:  # A tournament's entries are copied as it begins.
            return super().bots(run)
        return {m.bot.name: m.bot for m in members if retired_too or m.active}

    @classmethod
    def earlier_limits(cls, run: Run) -> list[Limits]:
        with open_roster(run, writing=False) as roster:
            return [
                run.manifest.limits,
                *([roster.last_session.limits] if roster.last_session else []),
            ]

    @classmethod
    def has_rivals(cls, run: Run) -> bool:
        with open_roster(run, writing=False) as roster:
            return cls.one_row_each or any(
                each.student for each in roster.get_metadata(RECEIPTS).values()
            )

    @classmethod
    def counted(cls, run: Run) -> CountedMatches:
        with open_roster(run, writing=False) as roster:
            return cls._counted_among(roster.members())

    @classmethod
    def _counted_among(cls, members: list[Member]) -> CountedMatches:
        return CountedMatches.of(members, cls.one_row_each)

    @classmethod
    def entrants(cls, run: Run) -> list[str]:
        """Those who have a row even before they have a bot."""
        return []

    @classmethod
    def _provisional(cls, index: Index, rows: Mapping[str, Member]) -> set[str]:
        """The rows that have played too little to be ranked above the others."""
        return set()

    @classmethod
    def set_token(cls, run: Run, name: str, hashed: str) -> None:
        with open_roster(run, writing=True) as roster:
            roster.set_token(name, hashed)

    @classmethod
    def result(
        cls,
        index: Index,
        warn: Warn,
        anchor: str | None = None,
        baseline: str | None = None,
    ) -> Standings:
        from arena.league.rows import rate  # NumPy and SciPy are slow to import.

        run = index.run
        with open_roster(run, writing=False) as roster:
            members, receipts = roster.members(), roster.get_metadata(RECEIPTS)
            choices, house = roster.get_metadata(CHOICES), roster.get_metadata(HOUSE)
            baselines = roster.get_metadata(BASELINE)
        counted = cls._counted_among(members)
        tally = counted.tally(index)
        rows = {
            counted.display_name(m.bot.name): m
            for m in members
            if not (cls.one_row_each and m.replaced)
        }
        if lost := describe_loss(run, [name for name in tally.bots if name not in rows]):
            warn(lost)
        everyone = dict.fromkeys([*tally.bots, *cls.entrants(run)]) | rows
        for flag, name in (("--anchor", anchor), ("--baseline", baseline)):
            if name is not None and name not in everyone:
                raise InputError(f"{flag}: {did_you_mean('bot', name, sorted(everyone))}")
        baseline = baseline or baselines.get("", run.manifest.baseline)
        provisional = cls._provisional(index, rows)
        bots = (
            rate(index, counted, tally, everyone, anchor, baseline, provisional) if everyone else []
        )
        return Standings(
            **totals_of(run, tally),
            bots=[dataclasses.replace(b, house=True) if b.name in house else b for b in bots],
            broken=_broken(run, receipts, {member.entrant for member in members}),
            baseline=baseline,
            rank_by=run.manifest.rank_by,
            alike=_alike(choices, rows),
        )

    def conclude(self, index: Index, warn: Warn) -> Standings:
        standings = rated_format(self.run).result(index, warn)
        if self.keeps_csv or (self.run.folder / STANDINGS_FILE).exists():
            save_csv(self.run, standings)
        return standings


def rated_format(run: Run) -> type[Rated]:
    """A tournament's folder can be played on as a ladder, and stays a tournament's."""
    kind = format_of(run)
    if not issubclass(kind, Rated):
        raise InputError(f"{run.folder} is a run of `arena {run.manifest.kind}`, not a ladder.")
    return kind


def _broken(run: Run, receipts: Mapping[str, Receipt], entered: set[str]) -> tuple[BotFailure, ...]:
    """Less those who have since handed in a bot that works."""
    problems = run.manifest.rejected | {n: r.problem for n, r in receipts.items() if r.problem}
    mended = entered.intersection(receipts)
    return tuple(
        BotFailure(name, reason)
        for name, reason in problems.items()
        if mended.isdisjoint([name, PurePath(name).stem])
    )


def _alike(
    choices: Mapping[str, list[str]], rows: Mapping[str, Member]
) -> tuple[SimilarGroup, ...]:
    samples = {name: rounds for name, rounds in choices.items() if name.startswith(SAMPLE)}
    own = {
        n: choices[m.bot.name] for n, m in rows.items() if m.bot.name in choices and not m.replaced
    }
    found = groups({n: [*map(str.split, rounds)] for n, rounds in (samples | own).items()})
    return tuple(group for group in found if group.bots[-1] in own)


def save_csv(run: Run, standings: Standings) -> None:
    run.write_atomic(STANDINGS_FILE, standings.to_csv().encode("utf-8-sig"))  # Excel needs the BOM.


def describe_loss(run: Run, strangers: list[str]) -> str:
    """For bots that are in the log, but not in the roster."""
    if not strangers:
        return ""
    return (
        f"{run.folder / ROSTER_FILE} has been lost or damaged, so these keep their results, but "
        f"play no more: {', '.join(sorted(strangers))}. Restore it, or add them again from "
        f"{run.folder / 'bots'}, which starts a new record for each."
    )
