"""The plan of a final's race: how many teams each stage has, and the most that they play."""

from __future__ import annotations

import functools
import math

import msgspec

from arena.league.round_robin import pairings

DEFAULT_SECONDS = 2 * 3600.0
"""The default `--duration` of a final, which is what limits a field of slow bots."""
_BASE_MATCHES, _MATCHES_PER_TEAM = 12_000, 1200
_STAYING = 0.6
"""The part of a stage's teams that goes on. It is over half, so that four become three, and a
team that throws its matches is gone before its friend can take a place in the last two."""
_MOST_LINEUPS = 220


class PlannedStage(msgspec.Struct, frozen=True):
    """One stage of a race, before it is known who plays in it."""

    teams: int
    sets: int
    """The most sets that count for each line-up, with those that it played in earlier stages."""


def default_cap(teams: int) -> int:
    """Return the default `--matches` of a final, which is what limits a field of quick bots."""
    return _BASE_MATCHES + _MATCHES_PER_TEAM * teams


def fewest_matches(teams: int, players: int) -> int:
    """Return the matches that a final plays however short its time: a set for each line-up."""
    return planned_matches(plan_race(teams, players, 0), players)


@functools.lru_cache(64)
def stage_lineups(teams: int, players: int) -> list[tuple[int, ...]]:
    """Return the line-ups of a stage's round robin, by the teams' places in name order."""
    return pairings(teams, players, _MOST_LINEUPS)


def stage_share(place: int, stages: int) -> float:
    """Return a stage's part of the matches, or the time, that is left. The last counts as two."""
    return 1.0 if place == stages - 1 else 1 / (stages - place + 1)


def plan_race(teams: int, players: int, cap: int) -> list[PlannedStage]:
    """Share the cap among the stages. Every line-up gets a set, even beyond the cap."""
    sizes = [teams]
    while sizes[-1] > players:
        sizes.append(max(players, min(sizes[-1] - 1, math.ceil(sizes[-1] * _STAYING))))
    plan: list[PlannedStage] = []
    for place, size in enumerate(sizes):
        share = int(max(0, cap - planned_matches(plan, players)) * stage_share(place, len(sizes)))
        more = share // (len(stage_lineups(size, players)) * players)
        carried = sets_carried(plan[-1], players) if plan else 0
        plan.append(PlannedStage(size, max(1, carried + more)))
    return plan


def sets_carried(stage: PlannedStage, players: int) -> int:
    """Return the sets that every line-up of the next stage is sure to have from this one."""
    has_all = len(stage_lineups(stage.teams, players)) == math.comb(stage.teams, players)
    return stage.sets if has_all else 0


def planned_matches(plan: list[PlannedStage], players: int) -> int:
    """Return the matches that these stages play if none of them ends early."""
    total = carried = 0
    for stage in plan:
        total += max(0, stage.sets - carried) * len(stage_lineups(stage.teams, players)) * players
        carried = sets_carried(stage, players)
    return total
