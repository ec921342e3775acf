"""A contest's final: a tournament in stages, each twice as long, until first place is settled."""

from __future__ import annotations

import hashlib

import msgspec

from arena.errors import InputError
from arena.league.round_robin import pairings
from arena.league.tournament import TournamentScheduler, default_matches
from arena.results.standings import FinalStandings
from arena.runner.kinds import SessionOptions
from arena.store.index import Index
from arena.store.reader import Warn
from arena.store.run import MANIFEST, Run, open_run

FIRST_STAGE, LAST_STAGE = 200, 12_800
"""The matches for each bot by the end of the first stage, and by default of the last."""
_STAGES_FILE = "stages.json"


class Stages(msgspec.Struct):
    done: int = 0
    settled: bool | None = None
    """None until play has ended."""


def final_of(contest: Run) -> Run | None:
    folder = contest.folder / "final"
    return open_run(folder) if (folder / MANIFEST).exists() else None


def seed_hash(seed: str) -> str:
    return hashlib.sha256(seed.encode()).hexdigest()


def whole_cycles(bots: int, players: int, cap: int | None) -> int:
    """The most matches that are balanced and within the cap, but at least one cycle."""
    cycle = len(pairings(bots, players)) * players
    return max(cycle, cap // cycle * cycle) if cap else default_matches(bots, players, LAST_STAGE)


class Final(TournamentScheduler):
    kind = "final"

    @classmethod
    def plan(cls, run: Run) -> list[int]:
        """The total of matches at which each stage ends."""
        manifest = run.manifest
        ends = [default_matches(len(manifest.bots), manifest.game.players, FIRST_STAGE)]
        while ends[-1] < (manifest.matches or 0):
            ends.append(2 * ends[-1])
        return [*ends[:-1], manifest.matches or 0]

    @classmethod
    def stages(cls, run: Run) -> Stages:
        return run.read_json(_STAGES_FILE, Stages) or Stages()

    @classmethod
    def _has_a_clear_first(cls, index: Index) -> bool:
        """Each look has an equal share of the 5% chance of settling on the wrong winner."""
        from arena.stats.ranks import has_a_clear_first
        from arena.stats.ratings import fit_ratings

        tally = cls.counted(index.run).tally(index)
        active = list(cls.bots(index.run, retired_too=False))
        if not active:
            return False
        ratings = fit_ratings(sorted({*tally.bots, *active}), tally.outcomes)
        return has_a_clear_first(ratings, active, 0.05 / len(cls.plan(index.run)))

    @classmethod
    def end_stage(cls, index: Index) -> None:
        run, settled = index.run, cls._has_a_clear_first(index)
        done, active = cls.stages(run).done + 1, cls.bots(run, retired_too=False)
        is_over = settled or done == len(cls.plan(run)) or len(active) < run.manifest.game.players
        run.write_json(_STAGES_FILE, Stages(done, settled if is_over else None))

    @classmethod
    def result(
        cls,
        index: Index,
        warn: Warn,
        anchor: str | None = None,
        baseline: str | None = None,
    ) -> FinalStandings:
        seed, settled = index.run.manifest.game.seed, cls.stages(index.run).settled
        return FinalStandings(
            **vars(super().result(index, warn, anchor, baseline)),
            # The team that was clearly first may have been disqualified since.
            settled=settled and cls._has_a_clear_first(index),
            seed=None if settled is None else seed,
            seed_hash=seed_hash(seed),
        )

    @classmethod
    def terms_to_resume(cls, run: Run) -> SessionOptions:
        raise InputError(f"{run.folder} is a final. Carry on with `arena contest final`.")
