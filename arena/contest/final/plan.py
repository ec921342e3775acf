"""The plan of a final's race: how many teams each stage has, whom they meet, and how often."""

from __future__ import annotations

import bisect
import functools
import math
from collections.abc import Sequence

import msgspec

from arena.league.round_robin import pairings

DEFAULT_SECONDS = 2 * 3600.0
"""The default `--duration` of a final, which is the limit that slow bots reach first."""
_BASE_MATCHES, _MATCHES_PER_TEAM = 12_000, 1200
_STAYING = 0.6
"""The fraction of a stage's teams that go on to the next.

It is over half, so that four teams become three. A team that loses on purpose is then eliminated
before it can help a friend into the last two.
"""
_MOST_OPPONENTS = 30
"""Roughly how many opponents a team has in a large stage, which keeps the cost linear."""
_MOST_LINEUPS = 220


class PlannedStage(msgspec.Struct, frozen=True, omit_defaults=True):
    """One stage of a race, before it is known who plays in it."""

    teams: int
    sets: int
    """The most sets that count for each line-up, including those from earlier stages."""
    reach: int | None = None
    """How many steps around the ring a team's opponents may be, or None for a round robin."""

    def is_ring(self, teams: int, players: int) -> bool:
        """Return whether this many teams play on a ring, being too many for a round robin."""
        return self.reach is not None and self.reach <= _longest_reach(teams, players)

    def lineups(self, ring: Sequence[str], players: int) -> list[tuple[str, ...]]:
        """Return the line-ups, each in name order. `ring` has the teams in their drawn order.

        On a ring, the opponents who go on with a team are still its neighbours, so their matches
        still count. Few bots need to run at once, and a disqualification changes few line-ups.
        """
        if not (self.reach and self.is_ring(len(ring), players)):
            names = sorted(ring)
            return [tuple(names[n] for n in at) for at in _round_robin(len(ring), players)]
        return [
            tuple(sorted(ring[(first + seat * step) % len(ring)] for seat in range(players)))
            for step in range(1, self.reach + 1)
            for first in range(len(ring))
        ]

    def count_lineups(self, players: int) -> int:
        if self.reach and self.is_ring(self.teams, players):
            return self.teams * self.reach
        return len(_round_robin(self.teams, players))

    def lengths(self, teams: int, players: int) -> list[PlannedStage]:
        """Return the possible shortened forms of this stage, from the shortest up to itself.

        Each step first adds opponents for each team, and then adds sets against each opponent.
        """
        most = min(_longest_reach(teams, players), (self.reach or _usual_reach(players)) - 1)
        return [
            *(PlannedStage(self.teams, 1, reach) for reach in range(1, most + 1)),
            *(PlannedStage(self.teams, sets, self.reach) for sets in range(1, self.sets + 1)),
        ]


def _longest_reach(teams: int, players: int) -> int:
    """Return the longest reach at which a team's opponents do not go all round the ring."""
    return (teams - 2) // (2 * (players - 1))


def _usual_reach(players: int) -> int:
    return math.ceil(_MOST_OPPONENTS / (2 * (players - 1)))


@functools.lru_cache(64)
def _round_robin(teams: int, players: int) -> list[tuple[int, ...]]:
    return pairings(teams, players, _MOST_LINEUPS)


def default_cap(teams: int) -> int:
    """Return the default `--matches` of a final, which is the limit that fast bots reach first."""
    return _BASE_MATCHES + _MATCHES_PER_TEAM * teams


def fewest_matches(teams: int, players: int) -> int:
    """Return the most matches that the shortest possible final can need."""
    return planned_matches(plan_race(teams, players, 0), players)


def stage_share(place: int, stages: int) -> float:
    """Return a stage's fraction of the remaining matches or time. The last counts double."""
    return 1.0 if place == stages - 1 else 1 / (stages - place + 1)


def plan_race(teams: int, players: int, cap: int) -> list[PlannedStage]:
    """Divide `cap` matches among the stages. Each gets its minimum, even if that exceeds it."""
    sizes = [teams]
    while sizes[-1] > players:
        sizes.append(max(players, min(sizes[-1] - 1, math.ceil(sizes[-1] * _STAYING))))
    plan: list[PlannedStage] = []
    for place, size in enumerate(sizes):
        share = max(0, cap - planned_matches(plan, players)) * stage_share(place, len(sizes))
        plan.append(_longest_stage(size, players, share, plan[-1] if plan else None))
    return plan


def _longest_stage(
    teams: int, players: int, matches: float, before: PlannedStage | None
) -> PlannedStage:
    def cost(stage: PlannedStage) -> int:
        return new_matches(stage, before, players)

    def whole(sets: int) -> PlannedStage:
        return PlannedStage(teams, sets, _usual_reach(players))

    too_many = int(matches) + (before.sets if before else 0) + 1
    if sets := bisect.bisect(range(1, too_many), matches, key=lambda sets: cost(whole(sets))):
        return whole(sets)
    shortest, *others = whole(1).lengths(teams, players)
    return next((stage for stage in reversed(others) if cost(stage) <= matches), shortest)


def new_matches(stage: PlannedStage, before: PlannedStage | None, players: int) -> int:
    """Return the most matches that a stage adds to those which it keeps from the one before."""
    lineups, kept = stage.count_lineups(players), 0
    if before and before.count_lineups(players) == math.comb(before.teams, players):
        kept = lineups
    elif before and before.reach and players == 2:
        # Each team that goes out takes at most its own line-ups off the ring.
        reach = min(before.reach, stage.reach or before.reach)
        kept = min(lineups, max(0, reach * (2 * stage.teams - before.teams)))
    return (lineups * stage.sets - kept * min(before.sets if before else 0, stage.sets)) * players


def planned_matches(plan: list[PlannedStage], players: int) -> int:
    """Return the most matches that these stages can play."""
    earlier: list[PlannedStage | None] = [None, *plan]
    return sum(new_matches(*pair, players) for pair in zip(plan, earlier, strict=False))
