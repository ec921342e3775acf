"""The finals that release 0.1 started: one round robin, tested whenever its length doubles."""

from __future__ import annotations

from collections.abc import Mapping

import msgspec

from arena.league.tournament import default_matches
from arena.league.tournament_command import play_tournament
from arena.results.base import SessionStats
from arena.runner.kinds import bots_of, counted_in
from arena.runner.options import WorkerOptions
from arena.runner.scheduler import SessionOptions
from arena.runner.session import watcher_of
from arena.store.index import Index, read_index
from arena.store.manifest import Limits
from arena.store.run import Run
from arena.store.tally import Outcome

_FIRST_STAGE = 200
"""How many matches each bot has played by the end of the first stage."""
STAGES_FILE = "stages.json"


class _Stages(msgspec.Struct):
    """How far the final has got, as stages.json stores it."""

    done: int = 0
    settled: bool | None = None
    """Whether first place is settled, or None until play has ended."""


def stage_ends(teams: int, players: int, cap: int) -> list[int]:
    """Return the total of matches at which each stage ends."""
    ends = [default_matches(teams, players, _FIRST_STAGE)]
    while ends[-1] < cap:
        ends.append(2 * ends[-1])
    return [*ends[:-1], cap]


def has_a_clear_winner(outcomes: Mapping[Outcome, int], active: list[str], stages: int) -> bool:
    """Test the leader. Each stage has an equal share of the 5% chance of a wrong winner."""
    from arena.stats.ranks import has_a_clear_first  # NumPy and SciPy are slow to import.
    from arena.stats.ratings import fit_ratings

    names = sorted({*active, *(name for outcome in outcomes for name in outcome[0])})
    return bool(active) and has_a_clear_first(fit_ratings(names, outcomes), active, 0.05 / stages)


def _ends_of(run: Run) -> list[int]:
    return stage_ends(len(run.manifest.bots), run.manifest.game.players, run.manifest.matches or 0)


def _read(run: Run) -> _Stages:
    return run.read_json(STAGES_FILE, _Stages) or _Stages()


def _test(index: Index, done: int) -> bool | None:
    run, ends = index.run, _ends_of(index.run)
    active = [*bots_of(run, retired_too=False)]
    if has_a_clear_winner(counted_in(run).tally(index).outcomes, active, len(ends)):
        return True
    return False if done >= len(ends) or len(active) < run.manifest.game.players else None


def is_settled(index: Index) -> bool | None:
    """Return whether first place is settled, or None if there is more to play.

    A final that has ended is tested afresh, since a team may have been disqualified since.
    """
    stages = _read(index.run)
    return None if stages.settled is None else _test(index, stages.done)


async def play_stage(run: Run, limits: Limits, options: WorkerOptions) -> SessionStats | None:
    """Play the next stage, and record whether that ends the final."""
    done, ends = _read(run).done, _ends_of(run)
    run.write_json(STAGES_FILE, _Stages(done))
    asked = SessionOptions(limits, matches=ends[min(done, len(ends) - 1)], resumed=True)
    result = await play_tournament(run, asked, options)
    if not result.interrupted:
        with read_index(run, watcher_of(options).warn) as index:
            run.write_json(STAGES_FILE, _Stages(done + 1, _test(index, done + 1)))
    return result.session
