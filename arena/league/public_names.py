"""The run's private copy of `--names`, which is kept for entrants who submit later."""

from __future__ import annotations

from pathlib import Path

from arena.bots.submissions.entrant_names import any_is_public
from arena.store.roster import RECEIPTS, open_roster
from arena.store.run import Run
from arena.text.files import read_text

_FILE = "names.csv"


def keep_names(run: Run, names: Path | None) -> None:
    """Copy the file of public names into the folder, if one was given."""
    if names is not None:
        run.write_atomic(_FILE, read_text(names, names.stat().st_size).encode(), mode=0o600)


def kept_names(run: Run) -> Path | None:
    return path if (path := run.folder / _FILE).exists() else None


def has_public_names(run: Run) -> bool:
    """Return whether the entrants have public names. Runs from 0.1 show it only in receipts."""
    with open_roster(run, writing=False) as roster:
        return bool(kept_names(run)) or any_is_public(roster.get_metadata(RECEIPTS))
