"""The choice of whether a command's bots run in the sandbox, which the run's folder remembers."""

from __future__ import annotations

from typing import cast

import msgspec
from msgspec.structs import replace

from arena.errors import InputError
from arena.launch.sandbox import check_sandbox
from arena.results.document import Line
from arena.runner.kinds import has_submissions
from arena.runner.options import SandboxOptions, WatcherOptions
from arena.runner.settings import read_memory_limit
from arena.store.manifest import Limits
from arena.store.roster import open_roster
from arena.store.run import Run

_FILE = "sandbox.json"
_WAY_OUT = "If you would run every one of these bots by hand, give --no-sandbox."


class _SandboxSetting(msgspec.Struct):
    memory_limit: int


def with_sandbox(limits: Limits, options: SandboxOptions, run: Run | None = None) -> Limits:
    """Return the limits, with the sandbox on or off as the options and the folder require.

    Unless the user says otherwise, it is on for `entries`, for a folder that holds submissions, and
    for a folder that has used it before.
    """
    asked, memory = options.get("sandbox"), read_memory_limit(options)
    if options.get("entries") is not None or (run and has_submissions(run)):
        limits = replace(limits, has_submissions=True)
    earlier = _earlier_memory_limit(run) if run else None
    reason = _reason_for_sandbox(options, run, earlier) if asked is None else None
    if not (asked or reason):
        if memory:
            raise InputError("--memory-limit is enforced only by --sandbox. Give both.")
        return replace(limits, sandbox=False)
    try:
        check_sandbox()
    except InputError as error:
        if asked:
            raise
        raise InputError(f"{reason}, but {error}\n{_WAY_OUT}") from None
    if reason and not earlier and (watcher := cast(WatcherOptions, options).get("watcher")):
        watcher.on_note(Line("Submissions run in the sandbox, unless you give --no-sandbox."))
    return replace(limits, sandbox=True, memory_limit=memory or earlier or Limits().memory_limit)


def save_sandbox_setting(run: Run, limits: Limits) -> None:
    """Record that the folder uses the sandbox. `--no-sandbox` never clears this record."""
    memory = limits.memory_limit if limits.sandbox else _earlier_memory_limit(run)
    if memory:
        run.write_json(_FILE, _SandboxSetting(memory))


def inherit_sandbox_setting(run: Run, source: Run) -> None:
    """Make a run of another folder's bots use the sandbox if that folder does."""
    if (memory := _earlier_memory_limit(source)) or has_submissions(source):
        run.write_json(_FILE, _SandboxSetting(memory or Limits().memory_limit))


def _reason_for_sandbox(
    options: SandboxOptions, run: Run | None, earlier: int | None
) -> str | None:
    if options.get("entries") is not None:
        return "submissions run in the sandbox"
    if run and earlier:
        return f"{run.folder} has been played in the sandbox, so it still uses it"
    if run and has_submissions(run):
        return f"{run.folder} holds submissions, which run in the sandbox"
    return None


def _earlier_memory_limit(run: Run) -> int | None:
    if record := run.read_json(_FILE, _SandboxSetting):
        return record.memory_limit
    with open_roster(run, writing=False) as roster:  # Release 0.1 did not write that file.
        earlier = [run.manifest.limits, *(s.limits for s in [roster.last_session] if s)]
    confined = [limits for limits in earlier if limits.sandbox]
    return confined[-1].memory_limit if confined else None
