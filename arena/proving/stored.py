"""The proofs that `review --prove` has left in a run's folder."""

from __future__ import annotations

import contextlib
from typing import cast

from arena.errors import ArenaError
from arena.results.proof import Proof
from arena.runner.kinds import kind_of
from arena.store.index import read_index
from arena.store.run import MANIFEST, Run, open_run

PROOFS_FOLDER = "proofs"
UNCHANGED = "as it is"
"""The label of the variant in which the bot is not overruled."""


def variant_name(bot: str, label: str) -> str:
    """Return the name under which one variant of a bot plays in a proof."""
    return f"{bot} ({label})"


def latest_proof(run: Run, bot: str) -> Proof | None:
    """Return a bot's newest finished proof, skipping any that are damaged."""
    found: list[Run] = []
    for manifest in run.folder.glob(f"{PROOFS_FOLDER}/*/{MANIFEST}"):
        with contextlib.suppress(ArenaError):
            found.append(open_run(manifest.parent))
    own = [each for each in found if each.manifest.bots[0].name == variant_name(bot, UNCHANGED)]
    own.sort(key=lambda each: each.manifest.created, reverse=True)
    return next(filter(None, map(_result_if_finished, own)), None)


def _result_if_finished(run: Run) -> Proof | None:
    if run.is_playing():
        return None
    with read_index(run, lambda problem: None) as index:
        proof = cast(Proof, kind_of(run).result(index, lambda problem: None))
    ran_out_of_time = run.manifest.duration and all(proof.measured) and not proof.retired
    return proof if proof.matches == run.manifest.matches or ran_out_of_time else None
