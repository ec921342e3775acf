"""A sitting of a ladder or of a tournament."""

from __future__ import annotations

import functools
from collections.abc import Mapping

from arena.bots.snapshot import with_digest
from arena.cli import results, sitting
from arena.cli.options import Venue
from arena.cli.progress import Display
from arena.cli.terminal import note
from arena.errors import ArenaError, InputError
from arena.formats.ladder import LadderPlan
from arena.formats.tournament import TournamentPlan
from arena.launch.sandbox import check_sandbox
from arena.store.index import Index
from arena.store.roster import Sitting, open_roster
from arena.store.run import Run

STANDINGS_FILE = "standings.csv"


def play_ladder(run: Run, venue: Venue, asked: Sitting | None) -> None:
    """`asked.target` counts from now. With None, finish what the last sitting was asked."""
    with open_roster(run, writing=True) as roster:
        terms = asked or roster.sitting
        if terms is None:
            raise InputError(f"{run.folder} has never been run. Use `arena ladder run`.")
        if terms.limits.sandbox and not asked:
            check_sandbox()
        bots = [member.bot for member in roster.members() if member.retired_for is None]

        def make_plan(index: Index) -> LadderPlan:
            if asked and asked.target is not None:
                asked.target += index.tally().matches
            plan = LadderPlan(index, roster, terms)
            roster.begin(terms)
            return plan

        ending = sitting.play(
            run,
            make_plan,
            venue,
            Display(run, bots, {}, terms.duration),
            limits=terms.limits,
            listen=sitting.read_venue(venue, bots),
            seconds=terms.duration,
        )
    sitting.report(run, ending, venue.json)
    _check_enough_left(run, ending)


def play_tournament(
    run: Run, venue: Venue, resumed: bool, tokens: Mapping[str, str] | None = None
) -> None:
    manifest = run.manifest
    with open_roster(run, writing=True) as roster:
        enrolled = {member.bot.name for member in roster.members()}
        for bot in manifest.bots:
            if bot.name not in enrolled:
                if with_digest(bot).digest != bot.digest:
                    raise InputError(f"the code of {bot.name} has changed since it was entered.")
                roster.add(bot, even_if_known=True)
        ending = sitting.play(
            run,
            functools.partial(TournamentPlan, roster=roster, resumed=resumed),
            venue,
            Display(run, manifest.bots, tokens or {}, manifest.duration),
            limits=manifest.limits,
            listen=sitting.read_venue(venue, manifest.bots),
            seconds=manifest.duration,
        )
    results.save_csv(ending.standings, run.folder / STANDINGS_FILE)
    sitting.report(run, ending, venue.json)
    note(f"The standings are also in {run.folder / STANDINGS_FILE}")
    _check_enough_left(run, ending)


def _check_enough_left(run: Run, ending: sitting.Ending) -> None:
    if sum(not bot["retired"] for bot in ending.standings["bots"]) < run.manifest.game.players:
        raise ArenaError("too few working bots are left to fill a table.")
