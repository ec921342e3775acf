"""The comparison that ends `arena tune`, and the result of the search and the comparison."""

from __future__ import annotations

import hashlib
import json
from typing import cast

from msgspec.structs import replace

from arena.bots.services import may_cost_money
from arena.bots.snapshot import with_digest
from arena.comparing.gauntlet import in_whole_pairs
from arena.results.base import RunTotals
from arena.results.comparison import Comparison
from arena.results.tune import Tuning
from arena.runner.kinds import kind_of
from arena.runner.lineup import bot_results, retirements
from arena.stats.intervals import anytime_interval
from arena.store.index import Index, read_index
from arena.store.manifest import Manifest, SprtConfig
from arena.store.reader import Warn
from arena.store.run import MANIFEST, Run, open_run
from arena.tuning.generations import Generations
from arena.tuning.scheduler import as_params

PROOF_FOLDER = "proof"
_LEAST_GAIN_IN_A_ROUND, _LEAST_GAIN_IN_A_MATCH = 10.0, 30.0
"""The smallest gain to test for, in Elo. A full match magnifies an edge about three times."""


def proof_of(search: Run) -> Run | None:
    """Return the run that tests what this search found, if it has begun."""
    folder = search.folder / PROOF_FOLDER
    return open_run(folder) if (folder / MANIFEST).exists() else None


def proof_manifest(search: Manifest, found: Tuning) -> Manifest:
    """Plan a test on fresh deals, since the best of many noisy trials looks better than it is.

    The test plays until it has a verdict. If a bot may cost money, it stops at the search's length.
    """
    assert search.search is not None and search.matches is not None
    is_paid = any(map(may_cost_money, search.bots))
    (bot, *field), has_field = search.bots, search.search.has_field
    tuned = with_digest(replace(bot, params=bot.params | as_params(found.params)))
    seed = hashlib.sha256(f"proof {search.game.seed}".encode()).hexdigest()[:32]
    gain = _LEAST_GAIN_IN_A_MATCH if search.game.rules["target"] else _LEAST_GAIN_IN_A_ROUND
    return replace(
        search,
        kind="gauntlet" if has_field else "compare",
        game=replace(search.game, seed=seed),
        bots=[tuned, replace(bot, name=f"{bot.name} (before)"), *(field if has_field else [])],
        matches=in_whole_pairs(search.matches, search.game.players) if is_paid else None,
        test=SprtConfig(0.0, gain),
        shares_deals=has_field,
        search=None,
    )


def tuning_result(index: Index, warn: Warn) -> Tuning:
    """Return what the search found, with the proof as far as it has got."""
    run, tally, generations = index.run, index.tally(), Generations.of_log(index)
    params, proof = generations.best(), None
    if proving := proof_of(run):
        with read_index(proving, warn) as proof_index:
            proof = cast(Comparison, kind_of(proving).result(proof_index, warn))
        # The values are read from the proof, because another version of the optimiser might not
        # repeat the same search.
        params = {name: json.loads(proving.manifest.bots[0].params[name]) for name in params}
    return Tuning(
        totals=RunTotals.of(run, tally),
        bots=bot_results(run, tally, anytime_interval),
        retired=proof.retired if proof else retirements(run),
        ranges=generations.plan.ranges,
        params=params,
        generations=generations.generation,
        last_win_rate=generations.win_rate,
        proof=proof,
    )
