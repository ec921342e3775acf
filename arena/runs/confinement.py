"""Once a folder has been played in the sandbox, its bots run there until someone says otherwise."""

from __future__ import annotations

import msgspec
from msgspec.structs import replace

from arena.errors import InputError
from arena.formats.base import format_of
from arena.launch.sandbox import check_sandbox
from arena.runs.options import Confinement
from arena.runs.settings import read_memory_limit
from arena.store.manifest import Limits
from arena.store.run import Run

_FILE = "sandbox.json"


class _Record(msgspec.Struct):
    memory_limit: int


def confine(limits: Limits, options: Confinement, run: Run | None = None) -> Limits:
    """The limits, with the sandbox that these options and the folder's past call for."""
    asked, memory = options.get("sandbox"), read_memory_limit(options)
    earlier = _earlier_memory_limit(run) if run else None
    if not (asked or (asked is None and earlier)):
        if memory:
            raise InputError("--memory-limit is enforced only by --sandbox. Give both.")
        return replace(limits, sandbox=False)
    try:
        check_sandbox()
    except InputError as error:
        if asked or run is None:
            raise
        raise InputError(
            f"{run.folder} has been played in the sandbox, and keeps to that. {error} "
            "If you trust its bots, give --no-sandbox."
        ) from None
    return replace(limits, sandbox=True, memory_limit=memory or earlier or Limits().memory_limit)


def remember(run: Run, limits: Limits) -> None:
    """Call it before the folder's bots run. `--no-sandbox` holds for one command only."""
    memory = limits.memory_limit if limits.sandbox else _earlier_memory_limit(run)
    if memory:
        run.write_note(_FILE, _Record(memory))


def _earlier_memory_limit(run: Run) -> int | None:
    if record := run.read_note(_FILE, _Record):
        return record.memory_limit
    confined = [limits for limits in format_of(run).earlier_limits(run) if limits.sandbox]
    return confined[-1].memory_limit if confined else None
