"""Estimates of what a contest's time limits cost, and of when new versions will be rated."""

from __future__ import annotations

import contextlib
from collections.abc import Mapping

import numpy as np

from arena.contest.config import default_limits
from arena.contest.final.plan import DEFAULT_SECONDS, fewest_matches
from arena.errors import ArenaError
from arena.runner.sharing import BLOCKS_PER_CORE, TimeSharing
from arena.runner.speeds import decisions_per_seat
from arena.store.manifest import GameConfig
from arena.store.run import Run
from arena.text.units import count, rough_duration

_WAITS_FILE = "waits.json"
_EXAMPLE_TEAMS = 30
_CHECK_SECONDS = 1.0
"""Roughly the CPU time of one submission's check."""


def seconds_per_seat(game: GameConfig) -> float:
    """Return the thinking time in one match of a bot that uses all of its time."""
    return decisions_per_seat(game) * game.move_seconds + game.time_bank


def describe_cost(game: GameConfig, cores: int) -> str:
    """Return a description of the time limits, and of their cost here if every team uses them."""
    seat, teams = seconds_per_seat(game), _EXAMPLE_TEAMS
    each = seat * game.players / cores
    if (fewest := fewest_matches(teams, game.players)) * each > DEFAULT_SECONDS:
        final = f"their final takes at least {rough_duration(fewest * each)}"
    else:
        fitting = int(float(f"{DEFAULT_SECONDS / each:.2g}"))
        final = f"their final plays {fitting:,} matches in its {DEFAULT_SECONDS / 3600:g} h"
    bank = f", with a bank of {game.time_bank:g} s for each match" if game.time_bank else ""
    match = rough_duration(seat * game.players)
    ratings = rough_duration(teams * default_limits(game).provisional_matches * seat / cores)
    return (
        f"The clock is {game.move_seconds * 1000:,g} ms a decision{bank}. "
        f"If every team uses all of it, a match takes about {match}. "
        f"On {count(cores, 'core')}, {teams} such teams have ratings after {ratings}, and {final}."
    )


def seconds_to_play(
    sharing: TimeSharing, matches: Mapping[str, int], unchecked: int, cores: int
) -> dict[str, float]:
    """Estimate when each version will have played these matches, if all get equal time.

    The `unchecked` submissions are assumed to be checked meanwhile, and then to need the median
    time.
    """
    if not matches:
        return {}
    work = np.array([n * sharing.seat_seconds(name) for name, n in matches.items()])
    at_once = np.array([sharing.blocks_at_once(name) / BLOCKS_PER_CORE for name in matches])
    shared = (np.minimum.outer(work, work) / at_once).sum(axis=1)
    coming = unchecked * (_CHECK_SECONDS + np.minimum(work, np.median(work))) / cores
    return dict(zip(matches, np.maximum(work, shared + coming).tolist(), strict=True))


def save_waits(run: Run, seconds: Mapping[str, float]) -> None:
    """Store each provisional version's wait. A full disk is ignored, as the log reports it."""
    with contextlib.suppress(ArenaError):
        run.write_json(_WAITS_FILE, seconds)


def wait_of(run: Run, version: str) -> float | None:
    """Return the estimated seconds until a version is no longer provisional, if known."""
    with contextlib.suppress(ArenaError):
        return (run.read_json(_WAITS_FILE, dict[str, float]) or {}).get(version)
    return None
