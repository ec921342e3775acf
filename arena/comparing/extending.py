"""`resume --matches`: a new length for a run of `host` or `compare`."""

from __future__ import annotations

import contextlib

from arena.errors import InputError
from arena.runner.lineup import require_same_code
from arena.runner.set_numbers import set_size
from arena.store.reader import Warn
from arena.store.run import Run, open_run
from arena.store.writer import LogWriter, remove_set


def extend(run: Run, matches: int, warn: Warn) -> Run:
    """Return the run with a new total of matches, as if that had been its total from the start.

    If the old total cut the last set short, that set is removed from the log and played again.
    """
    players = run.manifest.game.players
    require_same_code(run)
    with run.locked():
        with contextlib.closing(LogWriter(run, warn)) as log:
            last = log.index.highest_set()
            size, frame = log.index.size_and_frame_of(last)
        if matches < (reached := (last - 1) * players + size):
            raise InputError(
                f"{run.folder} has played up to match {reached:,}. --matches is the new total, "
                f"so for {matches:,} more give --matches {reached + matches}."
            )
        if 0 < size < set_size(last, players, matches):
            remove_set(run, last, frame)
        run.set_length(matches)
    return open_run(run.folder)
