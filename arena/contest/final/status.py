"""Whether a final is being played, how far it has got, and why it has stopped or reopened."""

from __future__ import annotations

import contextlib
from dataclasses import dataclass

import msgspec

from arena.contest.final.stored import ENDINGS
from arena.errors import ArenaError
from arena.store.roster import DISQUALIFIED, open_roster
from arena.store.run import Run
from arena.system.locks import has_writer, lock_for_writing
from arena.text.units import rough_duration

_PROGRESS_FILE, _LOCK_FILE = "progress.json", "final.lock"


class FinalProgress(msgspec.Struct, frozen=True):
    """The progress that `contest final` reports to the site. It does not affect the result."""

    stage: int = 0
    stage_done: float = 0.0
    seconds_left: float | None = None
    why_stopped: str = "its program is no longer running"
    """The reason that the site gives if the command is not running and has not finished."""


@dataclass(frozen=True)
class FinalStatus:
    """The state of a final that has been started, in words that are safe to publish."""

    is_running: bool
    progress: FinalProgress
    why_reopened: str

    def describe(self) -> list[str]:
        """Return the sentences for a final that has not ended."""
        lines = [f"The final was reopened because {self.why_reopened}."] * bool(self.why_reopened)
        if not self.is_running:
            why = self.progress.why_stopped and f", because {self.progress.why_stopped}"
            return [*lines, f"Play has stopped{why}. It goes on when it is restarted."]
        if (left := self.progress.seconds_left) is None:
            return [*lines, "The bots are being checked and started."]
        return [*lines, f"About {rough_duration(left)} left."]


def final_lock(contest: Run) -> contextlib.AbstractContextManager[bool]:
    """Take the lock that `contest final` holds while it runs. Yield False if another has it."""
    return lock_for_writing(contest.folder / _LOCK_FILE, patience=0.2)


def save_progress(final: Run, progress: FinalProgress) -> None:
    """Store the progress. A full disk is ignored here, since writing the log reports it."""
    with contextlib.suppress(ArenaError):
        final.write_json(_PROGRESS_FILE, progress)


def _read_progress(final: Run) -> FinalProgress:
    progress = None
    with contextlib.suppress(ArenaError):
        progress = final.read_json(_PROGRESS_FILE, FinalProgress)
    return progress or FinalProgress(why_stopped="")


def note_stop(final: Run, why: str) -> None:
    save_progress(final, msgspec.structs.replace(_read_progress(final), why_stopped=why))


def status_of(contest: Run, final: Run | None) -> FinalStatus:
    is_running = has_writer(contest.folder / _LOCK_FILE)
    if final is None:
        return FinalStatus(is_running, FinalProgress(), "")
    with open_roster(final, writing=False) as roster:
        now = roster.get_metadata(DISQUALIFIED).keys()
        endings = [*roster.get_metadata(ENDINGS).values()]
    before = set(endings[-1].disqualified if endings else now)
    changes = [f"{team} was disqualified" for team in sorted(now - before)]
    changes += [f"{team} was let back in" for team in sorted(before - now)]
    return FinalStatus(is_running, _read_progress(final), " and ".join(changes))
