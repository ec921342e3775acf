"""The kinds of run, and what any reader of a run's folder needs to know about its kind."""

from __future__ import annotations

import pkgutil
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from arena.bots.spec import BotSpec
from arena.errors import InputError
from arena.results.base import Result
from arena.results.standings import Standings
from arena.runner.options import ResumeOptions
from arena.store.counted import CountedMatches
from arena.store.index import Index
from arena.store.reader import Warn
from arena.store.roster import RECEIPTS, open_roster
from arena.store.run import Run

KINDS = {
    "host": "arena.comparing.host:KIND",
    "compare": "arena.comparing.compare:KIND",
    "gauntlet": "arena.comparing.gauntlet:KIND",
    "proof": "arena.proving.scheduler:KIND",
    "check": "arena.checking.scheduler:KIND",
    "tune": "arena.tuning.commands:KIND",
    "ladder": "arena.league.ladder_commands:KIND",
    "tournament": "arena.league.tournament_command:KIND",
    "play": "arena.human.scheduler:KIND",
    "contest": "arena.contest.kinds:CONTEST",
    "final": "arena.contest.kinds:FINAL",
    "qualifying": "arena.contest.kinds:QUALIFYING",
    "excerpt": "arena.contest.kinds:EXCERPT",
}
"""Where each kind is defined, by its name in run.json. Each is imported only when needed."""


@dataclass(frozen=True, kw_only=True)
class RunKind:
    """How to read one kind of run from its folder, and how to resume it."""

    result: Callable[[Index, Warn], Result]
    resume: Callable[[Run, ResumeOptions], Awaitable[Result]] | str
    """The function that resumes the run, or the end of a sentence that says why it cannot be."""
    extend: Callable[[Run, int, Warn], Run] | None = None
    """The function that sets a new total of matches before resuming, if that is supported."""
    counted: Callable[[Run], CountedMatches] = lambda run: CountedMatches()
    standings: Callable[[Index, Warn, str | None, str | None], Standings] | None = None
    """The function that makes the table of ratings from an anchor and a baseline, if any."""
    accepts_ladder_commands: bool = False
    hides_notes: bool = False
    """Whether its pages are for entrants, who must not read each other's notes."""


def kind_of(run: Run) -> RunKind:
    """Return the run's kind. Raises InputError for one that only a later release knows."""
    if (name := run.manifest.kind) not in KINDS:
        raise InputError(f"{run.folder} is a kind of run ({name}) that needs a newer uno-arena.")
    kind: RunKind = pkgutil.resolve_name(KINDS[name])
    return kind


def counted_in(run: Run) -> CountedMatches:
    """Return the filter that selects the matches of this run that count."""
    return kind_of(run).counted(run)


def bots_of(run: Run, retired_too: bool = True) -> dict[str, BotSpec]:
    """Return the run's bots by name: its roster's copies, or else those in its manifest."""
    with open_roster(run, writing=False) as roster:
        if members := roster.members():
            return {m.bot.name: m.bot for m in members if retired_too or m.active}
    return {bot.name: bot for bot in run.manifest.bots}


def has_submissions(run: Run) -> bool:
    """Return whether any of the run's bots are submissions, which came from `--entries`."""
    with open_roster(run, writing=False) as roster:
        return any(receipt.student for receipt in roster.get_metadata(RECEIPTS).values())


def hides_notes(run: Run) -> bool:
    """Return whether the run's pages must hide notes, because its bots have different owners."""
    return kind_of(run).hides_notes or has_submissions(run)
