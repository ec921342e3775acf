"""The kinds of run in a contest's folder: the ladder, the final, and excerpts."""

from __future__ import annotations

import dataclasses
from contextlib import closing

from arena.contest.config import ConfigWatcher
from arena.contest.db import ContestDb
from arena.contest.final.stored import final_of, final_standings
from arena.contest.standings import ContestStandings
from arena.contest.team_state import TeamStates, is_provisional
from arena.league.standings import counted_in_league, league_standings
from arena.results.base import BotResult, RunTotals
from arena.results.comparison import ExcerptResult
from arena.runner.kinds import RunKind
from arena.stats.intervals import fixed_interval
from arena.store.counted import CountedMatches
from arena.store.index import Index, read_index
from arena.store.reader import Warn
from arena.store.roster import open_roster
from arena.store.run import Run


def contest_standings(
    index: Index, warn: Warn, anchor: str | None = None, baseline: str | None = None
) -> ContestStandings:
    """Return the leaderboard: the ladder's table, each team's state, and any final."""
    run, final = index.run, None
    config = ConfigWatcher(run, warn)()
    if final_run := final_of(run):
        with read_index(final_run, warn) as final_index:
            final = final_standings(final_index, warn)
    with closing(ContestDb(run, writing=False)) as db, open_roster(run, writing=False) as roster:
        teams = db.teams()
        table = league_standings(
            index,
            warn,
            anchor,
            baseline,
            entrants=teams,
            is_provisional=lambda member: is_provisional(member, index, config),
        )
        view = TeamStates(index, db, roster, config, final)
    states = {team: view.of(team) for team in teams}
    barred = {team for team, state in states.items() if state.name == "disqualified"}
    return ContestStandings(
        totals=table.totals,
        bots=[  # A team can be disqualified before it has a bot.
            dataclasses.replace(bot, disqualified=True) if bot.name in barred else bot
            for bot in table.bots
        ],
        broken=table.broken,
        baseline=table.baseline,
        alike=(final and final.alike) or table.alike,
        states=states,
        why_paused=view.why_paused,
        final=final,
    )


def _counted_in_contest(run: Run) -> CountedMatches:
    with open_roster(run, writing=False) as roster:
        return CountedMatches.of(roster.members(), latest_version_only=True, all_numbered=True)


def _excerpt_result(index: Index, warn: Warn) -> ExcerptResult:
    """Return the figures of every bot that played, though the manifest lists only the reader's."""
    tally, players = index.tally(), index.run.manifest.game.players
    bots = [
        BotResult.of(name, totals, fixed_interval(tally.set_scores(name), players))
        for name, totals in tally.bots.items()
    ]
    return ExcerptResult(totals=RunTotals.of(index.run, tally), bots=bots)


CONTEST = RunKind(
    result=contest_standings,
    standings=contest_standings,
    resume="is a contest. Carry on with `arena contest serve`.",
    counted=_counted_in_contest,
    hides_notes=True,
)
FINAL = RunKind(
    result=final_standings,
    standings=final_standings,
    resume="is a final. Carry on with `arena contest final`.",
    counted=lambda run: counted_in_league(run, latest_version_only=True),
    hides_notes=True,
)
QUALIFYING = RunKind(
    result=_excerpt_result,
    resume="has the matches by which release 0.2 chose a final's teams.",
    hides_notes=True,
)
EXCERPT = RunKind(result=_excerpt_result, resume="has matches from a contest, but not its bots.")
