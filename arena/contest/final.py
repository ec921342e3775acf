"""A contest's final: a tournament in stages, each twice as long, until first place is settled."""

from __future__ import annotations

import hashlib

import msgspec

from arena.contest.standings import FinalStandings
from arena.league.round_robin import pairings
from arena.league.standings import league_standings
from arena.league.tournament import default_matches
from arena.runner.kinds import bots_of, counted_in
from arena.store.index import Index
from arena.store.reader import Warn
from arena.store.run import MANIFEST, Run, open_run

FIRST_STAGE, LAST_STAGE = 200, 12_800
"""The matches for each bot by the end of the first stage, and by default of the last."""
_STAGES_FILE = "stages.json"


class Stages(msgspec.Struct):
    """How far a final has got, as stages.json stores it."""

    done: int = 0
    settled: bool | None = None
    """None until play has ended."""


def final_of(contest: Run) -> Run | None:
    folder = contest.folder / "final"
    return open_run(folder) if (folder / MANIFEST).exists() else None


def seed_hash(seed: str) -> str:
    return hashlib.sha256(seed.encode()).hexdigest()


def whole_cycles(bots: int, players: int, cap: int | None) -> int:
    """Return the most matches that are balanced and within the cap, but at least one cycle."""
    cycle = len(pairings(bots, players)) * players
    return max(cycle, cap // cycle * cycle) if cap else default_matches(bots, players, LAST_STAGE)


def stage_ends(run: Run) -> list[int]:
    """Return the total of matches at which each stage ends."""
    manifest = run.manifest
    ends = [default_matches(len(manifest.bots), manifest.game.players, FIRST_STAGE)]
    while ends[-1] < (manifest.matches or 0):
        ends.append(2 * ends[-1])
    return [*ends[:-1], manifest.matches or 0]


def read_stages(run: Run) -> Stages:
    return run.read_json(_STAGES_FILE, Stages) or Stages()


def _has_a_clear_first(index: Index) -> bool:
    """Test the leader. Each stage has an equal share of the 5% chance of a wrong winner."""
    from arena.stats.ranks import has_a_clear_first
    from arena.stats.ratings import fit_ratings

    tally, active = counted_in(index.run).tally(index), list(bots_of(index.run, retired_too=False))
    if not active:
        return False
    ratings = fit_ratings(sorted({*tally.bots, *active}), tally.outcomes)
    return has_a_clear_first(ratings, active, 0.05 / len(stage_ends(index.run)))


def end_stage(index: Index) -> None:
    """Record that a stage has been played, and whether the final is over."""
    run, settled = index.run, _has_a_clear_first(index)
    done, active = read_stages(run).done + 1, bots_of(run, retired_too=False)
    is_over = settled or done == len(stage_ends(run)) or len(active) < run.manifest.game.players
    run.write_json(_STAGES_FILE, Stages(done, settled if is_over else None))


def final_standings(
    index: Index, warn: Warn, anchor: str | None = None, baseline: str | None = None
) -> FinalStandings:
    """Return the final's table, with its seed once it has ended."""
    seed, settled = index.run.manifest.game.seed, read_stages(index.run).settled
    table = league_standings(index, warn, anchor, baseline)
    return FinalStandings(
        totals=table.totals,
        bots=table.bots,
        broken=table.broken,
        baseline=table.baseline,
        # The team that was clearly first may have been disqualified since.
        settled=settled and _has_a_clear_first(index),
        seed=None if settled is None else seed,
        seed_hash=seed_hash(seed),
    )
