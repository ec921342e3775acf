"""A contest's final as it is stored: its folder, its plan, and the table that its log gives."""

from __future__ import annotations

import dataclasses
import hashlib
import itertools
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

import msgspec

from arena.contest.final import round_robin
from arena.contest.final.plan import PlannedStage
from arena.contest.final.race import (
    Race,
    Stage,
    drawn_order,
    not_clearly_beaten,
    trace_race,
)
from arena.contest.final.standings import FinalStandings, StageResult, StageRow
from arena.errors import InputError
from arena.league.standings import league_standings
from arena.results.standings import RatedBot
from arena.runner.kinds import counted_in
from arena.runner.sharing import Lineup
from arena.stats.intervals import fixed_interval
from arena.store.index import Index, read_index
from arena.store.reader import Warn
from arena.store.roster import DISQUALIFIED, MetadataKey, Roster, open_roster
from arena.store.run import MANIFEST, Run, open_run
from arena.store.tally import Outcome

FINAL_FOLDER, PLAN_FILE = "final", "race.json"


class RacePlan(msgspec.Struct):
    """The contents of race.json. With the log and the roster, it fixes every decision."""

    stages: list[PlannedStage]
    left_out: list[str] = []
    """The teams that `--top` did not take, best first."""
    top: int | None = None
    """The `--top` with which the final was started."""
    unbegun: int = 0
    """How many stages at the end have never begun. Only those may be dropped for lack of time."""


class Ending(msgspec.Struct):
    """The state of a finished final, from before a disqualification was made or undone."""

    disqualified: list[str]
    stages: list[PlannedStage]


ENDINGS = MetadataKey("endings", Ending)
"""A final's earlier endings, oldest first.

Further play may shorten the stages in race.json, so undoing a disqualification needs the stages
that are kept here to restore the old places.
"""


def final_of(contest: Run) -> Run | None:
    folder = contest.folder / FINAL_FOLDER
    return open_run(folder) if (folder / MANIFEST).exists() else None


def seed_hash(seed: str) -> str:
    return hashlib.sha256(seed.encode()).hexdigest()


def is_race(final: Run) -> bool:
    """Return whether a final is a race. One from release 0.1 is not, and has no duration."""
    return final.manifest.duration is not None


def read_plan(final: Run) -> RacePlan:
    plan = final.read_json(PLAN_FILE, RacePlan)
    if not (plan and plan.stages and all(stage.sets > 0 for stage in plan.stages)):
        raise InputError(
            f"{final.folder / PLAN_FILE} is lost or damaged. Restore it from a backup."
        )
    return plan


def write_plan(final: Run, plan: RacePlan) -> None:
    final.write_json(PLAN_FILE, plan)


def sets_by_lineup(outcomes: Iterable[tuple[int, Outcome]]) -> defaultdict[Lineup, list[int]]:
    """Return the numbers of each line-up's sets, in order."""
    numbers: defaultdict[Lineup, list[int]] = defaultdict(list)
    for number, (lineup, _, _) in sorted(outcomes):
        numbers[lineup].append(number)
    return numbers


def trace_final(
    final: Run, plan: RacePlan, outcomes: Iterable[tuple[int, Outcome]], roster: Roster
) -> Race:
    """Return the race as it stands. It is run as if no disqualified team had ever been in it."""
    results: defaultdict[Lineup, list[tuple[float, ...]]] = defaultdict(list)
    for _, (lineup, wins, _) in sorted(outcomes):
        results[lineup].append(wins)
    barred = roster.get_metadata(DISQUALIFIED)
    teams = (bot.name for bot in final.manifest.bots if bot.name not in barred)
    retired = {member.bot.name for member in roster.members() if member.retired_for}
    order = drawn_order(teams, final.manifest.game.seed)
    ending = roster.get_metadata(ENDINGS).get(_ending_name(barred))
    if ending and (race := next(trace_race(ending.stages, order, results, retired))).is_over:
        return race
    return next(trace_race(plan.stages, order, results, retired))


def _ending_name(disqualified: Iterable[str]) -> str:
    return "/".join(sorted(disqualified))


def note_ending(final: Run) -> None:
    """Store a finished final's state, before its disqualifications change."""
    with open_roster(final, writing=True) as roster:
        name = _ending_name(barred := roster.get_metadata(DISQUALIFIED))
        ending = Ending([*barred], read_plan(final).stages if is_race(final) else [])
        roster.set_metadata(ENDINGS, {name: roster.get_metadata(ENDINGS).get(name, ending)})


def has_ended(final: Run) -> bool:
    with read_index(final, lambda problem: None) as index:
        if not is_race(final):
            return round_robin.is_settled(index) is not None
        with open_roster(final, writing=False) as roster:
            return trace_final(final, read_plan(final), index.outcomes(), roster).is_over


def final_standings(
    index: Index, warn: Warn, anchor: str | None = None, baseline: str | None = None
) -> FinalStandings:
    """Return the final's table, with its seed once it has ended."""
    from arena.stats.collusion import suspicious_pairs  # NumPy and SciPy are slow to import.

    run, seed = index.run, index.run.manifest.game.seed
    table = league_standings(index, warn, anchor, baseline)
    final = FinalStandings(
        totals=table.totals,
        bots=table.bots,
        broken=table.broken,
        baseline=table.baseline,
        alike=table.alike,
        suspicious=tuple(suspicious_pairs(counted_in(run).tally(index).outcomes)),
        settled=None if is_race(run) else round_robin.is_settled(index),
        seed=None,
        seed_hash=seed_hash(seed),
    )
    final = _with_race(final, index) if is_race(run) else final
    return final if final.settled is None else dataclasses.replace(final, seed=seed)


def _with_race(final: FinalStandings, index: Index) -> FinalStandings:
    plan, outcomes = read_plan(index.run), list(index.outcomes())
    with open_roster(index.run, writing=False) as roster:
        race = trace_final(index.run, plan, outcomes, roster)
    suspects = [(pair.bot, pair.other) for pair in final.suspicious or ()]
    doubtful = [*not_clearly_beaten(race, suspects)] if race.is_over else []
    to_come = [] if race.is_over else plan.stages[race.stages[-1].planned + 1 :]
    numbers = sets_by_lineup(outcomes)
    return dataclasses.replace(
        final,
        bots=_placed(final.bots, race, doubtful),
        stages=tuple(_result_of(stage, race, numbers) for stage in race.stages),
        stage_sizes=(*(len(s.teams) for s in race.stages), *(s.teams for s in to_come)),
        not_beaten=tuple(doubtful),
        left_out=tuple(plan.left_out),
        settled=bool(race.order and not doubtful) if race.is_over else None,
    )


def _placed(bots: Sequence[RatedBot], race: Race, doubtful: list[str]) -> list[RatedBot]:
    """Return the rows in the race's order, without the rank ranges and tiers from ratings."""
    from arena.stats.ratings import fit_ratings

    able = {bot.name for bot in bots if not bot.retired}
    if race.stages and not race.stages[0].is_over:
        able = {team for team in able if race.stages[0].scores.get(team)}
    order = [team for team in race.order if team in able]
    places = {team: n for n, team in enumerate(order, 1) if race.stages or len(order) == 1}
    too_close: dict[str, bool] = {}
    for stage in race.stages:  # Two teams are compared in the last stage that had them both.
        ratings = fit_ratings(stage.teams, stage.outcomes)
        pairs = (pair for pair in itertools.pairwise(order) if set(pair) <= stage.scores.keys())
        too_close |= {pair[0]: ratings.too_close(*pair) for pair in pairs}
    if race.is_over and len(order) > 1:
        too_close[order[0]] = order[1] in doubtful
    return [
        dataclasses.replace(
            bot,
            rank=places.get(bot.name),
            rank_range=None,
            tier=None,
            too_close_to_next=too_close.get(bot.name, False),
        )
        for bot in sorted(bots, key=lambda bot: places.get(bot.name, len(bots) + 1))
    ]


def _result_of(stage: Stage, race: Race, numbers: Mapping[Lineup, list[int]]) -> StageResult:
    rows, players = [], len(stage.lineups[0])
    for team in stage.teams:
        scores = stage.scores[team]
        low, high = fixed_interval(scores, players)
        rows.append(
            StageRow(
                name=team,
                matches=round(sum(scores.values())) * players,
                win_rate=round(stage.win_rates[team], 6),
                interval=(round(low, 6), round(high, 6)),
                went_on=race.last_stage_of(team) is not stage,
            )
        )
    sets = {at: numbers[at][: stage.sets] for at in stage.lineups} if stage.is_over else {}
    return StageResult(tuple(rows), stage.staying, stage.is_over, stage.outcomes, sets)
