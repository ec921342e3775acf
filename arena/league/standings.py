"""A league's table of ratings, from its log and its roster."""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Callable, Collection, Mapping
from pathlib import PurePath

from arena.bots.submissions.entrant_names import Receipt
from arena.errors import ArenaError, InputError
from arena.results.base import BotFailure, RunTotals
from arena.results.standings import SAMPLE, Standings
from arena.runner.kinds import counted_in, kind_of
from arena.runner.watcher import Watcher
from arena.stats.similarity import SimilarGroup, groups
from arena.store.counted import CountedMatches
from arena.store.index import Index
from arena.store.reader import Warn
from arena.store.roster import BASELINE, CHOICES, HOUSE, RECEIPTS, ROSTER_FILE, Member, open_roster
from arena.store.run import Run
from arena.text.commands import command
from uno_engine.spelling import did_you_mean

STANDINGS_FILE = "standings.csv"
MOST_DUPLICATE_SEATS = 2
"""The largest table with duplicate deals.

Line-ups change often here, so at a larger table most of the time would go on starting a process for
each seat of each bot.
"""


def counted_in_league(run: Run, latest_version_only: bool) -> CountedMatches:
    """Return the matches that count. `latest_version_only` voids those of replaced versions."""
    with open_roster(run, writing=False) as roster:
        return CountedMatches.of(roster.members(), latest_version_only)


def league_standings(
    index: Index,
    warn: Warn,
    anchor: str | None = None,
    baseline: str | None = None,
    *,
    entrants: Collection[str] = (),
    is_provisional: Callable[[Member], bool] = lambda member: False,
) -> Standings:
    """Rate the matches that count. Each of `entrants` has a row, even without a bot."""
    from arena.league.rows import rate  # NumPy and SciPy are slow to import.

    run, counted = index.run, counted_in(index.run)
    with open_roster(run, writing=False) as roster:
        members, receipts = roster.members(), roster.get_metadata(RECEIPTS)
        choices, house = roster.get_metadata(CHOICES), roster.get_metadata(HOUSE)
        baselines = roster.get_metadata(BASELINE)
    tally = counted.tally(index)
    rows = {counted.display_name(m.bot.name): m for m in members if counted.has_row(m)}
    if lost := describe_loss(run, [name for name in tally.bots if name not in rows]):
        warn(lost)
    everyone = dict.fromkeys([*tally.bots, *entrants]) | rows
    for flag, name in (("--anchor", anchor), ("--baseline", baseline)):
        if name is not None and name not in everyone:
            raise InputError(f"{flag}: {did_you_mean('bot', name, sorted(everyone))}")
    baseline = baseline or baselines.get("", run.manifest.baseline)
    provisional = {name for name, member in rows.items() if is_provisional(member)}
    bots = rate(index, counted, tally, everyone, anchor, baseline, provisional) if everyone else []
    return Standings(
        totals=RunTotals.of(run, tally),
        bots=[dataclasses.replace(b, house=True) if b.name in house else b for b in bots],
        broken=_broken(run, receipts, {member.entrant for member in members}),
        baseline=baseline,
        rank_by=run.manifest.rank_by,
        alike=_alike(choices, rows),
    )


def read_standings(
    index: Index, warn: Warn, anchor: str | None = None, baseline: str | None = None
) -> Standings:
    """Return the table of any kind of run that has ratings. Raises InputError for the others."""
    if (standings := kind_of(index.run).standings) is None:
        raise not_a_league(index.run)
    return standings(index, warn, anchor, baseline)


def not_a_league(run: Run) -> InputError:
    return InputError(f"{run.folder} is a run of `arena {run.manifest.kind}`, not a ladder.")


def _broken(run: Run, receipts: Mapping[str, Receipt], entered: set[str]) -> tuple[BotFailure, ...]:
    """Return the broken submissions, except where the entrant has since sent a working bot."""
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
    found = _groups(tuple((name, *rounds) for name, rounds in (samples | own).items()))
    return tuple(group for group in found if group.bots[-1] in own)


@functools.lru_cache(2)
def _groups(choices: tuple[tuple[str, ...], ...]) -> list[SimilarGroup]:
    """Return the groups of similar bots. It is cached, since a leaderboard asks very often."""
    return groups({name: [*map(str.split, rounds)] for name, *rounds in choices})


def save_csv(run: Run, standings: Standings, warn: Warn | None = None) -> None:
    """Save the table, or warn that it cannot be saved: Windows locks a file that Excel has open."""
    try:
        # Excel needs the byte order mark.
        run.write_atomic(STANDINGS_FILE, standings.to_csv().encode("utf-8-sig"))
    except ArenaError as error:
        (warn or Watcher().warn)(
            f"{error} Is it open in Excel? That file is now out of date, but no result is lost. "
            f"This prints the new table: {command('ladder', 'show', '--dir', run.folder, '--csv')}"
        )


def describe_loss(run: Run, missing: list[str]) -> str:
    """Return a warning about bots that are in the log but not in the roster, if there are any."""
    if not missing:
        return ""
    return (
        f"{run.folder / ROSTER_FILE} has been lost or damaged, so these keep their results, but "
        f"play no more: {', '.join(sorted(missing))}. Restore it, or add them again from "
        f"{run.folder / 'bots'}, which starts a new record for each."
    )
