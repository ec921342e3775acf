"""The background jobs of a served contest. Each has a thread, and is retried when it fails."""

from __future__ import annotations

import asyncio
import contextlib
import functools
import sqlite3
import threading
import time
import traceback
from collections.abc import Callable

from msgspec.structs import replace

from arena.contest.ladder import maintenance
from arena.contest.ladder.scheduler import ContestScheduler
from arena.contest.likeness import follow_submissions
from arena.contest.practice.challenges import play_next_challenge
from arena.contest.practice.team_reports import VersionReports
from arena.contest.practice.tries import Tries
from arena.contest.service import ContestService
from arena.contest.submissions.validation import SubmissionValidator
from arena.contest.team_queue import TeamQueue
from arena.errors import ArenaError, InputError, StoppedError
from arena.launch.machine import available_cores
from arena.results.document import Line
from arena.runner import sandboxing, settings
from arena.runner.options import LadderOptions, LimitOptions
from arena.runner.scheduler import SessionOptions
from arena.runner.session import play
from arena.runner.watcher import Watcher
from arena.store.manifest import Limits
from arena.store.run import Run
from arena.system.locks import lock

_START_SECONDS, _IDLE_SECONDS = 15.0, 10.0
_PAUSE_SECONDS, _RETRY_SECONDS, _REPEAT_SECONDS = 0.2, 2.0, 600.0
_THINKERS_PER_CORE = 20
"""How many bots may think at once on a core. It is high, so fast bots never queue."""
_LOCK_FILE = "serving.lock"


def read_limits(run: Run, options: LimitOptions) -> Limits:
    """Return the limits on a contest's bots, which always include the sandbox."""
    if options.get("sandbox") is False:
        raise InputError("a contest's bots always run in the sandbox.")
    usual: LimitOptions = {
        "start_time": _START_SECONDS,
        "thinkers": _THINKERS_PER_CORE * len(available_cores()),
    }
    given = usual | {key: value for key, value in options.items() if value is not None}
    limits = replace(settings.read_limits(given), idle_time=_IDLE_SECONDS, guarded=True)  # type: ignore[arg-type]
    memory = options.get("memory_limit")
    return sandboxing.with_sandbox(limits, {"sandbox": True, "memory_limit": memory}, run)


def server_lock(run: Run) -> contextlib.AbstractContextManager[bool]:
    """Take the lock for checking submissions. It yields False if another process holds it."""
    return lock(run.folder / _LOCK_FILE, patience=0)


class _QuietWatcher(Watcher):
    """A watcher that forwards notes, but drops repeats and progress.

    It does not own the process, so workers run outside the site's process.
    """

    def __init__(self, above: Watcher) -> None:
        self._above = above
        self._said: dict[str, float] = {}

    def on_note(self, note: Line) -> None:
        now = time.monotonic()
        self._said = {text: at for text, at in self._said.items() if at > now - _REPEAT_SECONDS}
        if note.tone != "strong" and note.text not in self._said:
            self._said[note.text] = now
            self._above.on_note(note)


class BackgroundJobs:
    """The threads for the ladder, submission checks, tries, reviews, challenges and maintenance."""

    def __init__(self, service: ContestService, options: LadderOptions, watcher: Watcher) -> None:
        """Check the options and set up the house bots. Raises InputError before any job starts."""
        self._service, self._watcher = service, _QuietWatcher(watcher)
        self._options: LadderOptions = {**options, "watcher": self._watcher}
        self._limits = read_limits(service.run, options)
        settings.read_jobs(options)
        self._house: list[str] | None = None
        try:
            self._sync_house()
        except InputError:
            # A running contest restarts with its old house bots, and `_maintain` reports the error.
            if not service.members():
                raise
        self.tries = Tries(service, self._limits, len(available_cores()), self._watcher)
        self.reports = VersionReports(service.run, self._watcher)
        self._threads: list[threading.Thread] = []

    def start(self) -> None:
        service, limits, watcher = self._service, self._limits, self._watcher
        validator = SubmissionValidator(service, limits, watcher)
        challenges = TeamQueue(service.db.challenges)
        self.repeat(self._play_ladder)
        self.repeat(lambda: asyncio.run(follow_submissions(service, limits, watcher)), pause=0.5)
        self.repeat(self._maintain, pause=1.0)
        self.repeat(lambda: asyncio.run(play_next_challenge(challenges, service, limits, watcher)))
        self.repeat(self.reports.make_next)
        for _ in range(self.tries.queue.threads):
            self.repeat(self.tries.play_next)
        for _ in range(validator.queue.threads):
            self.repeat(lambda: asyncio.run(validator.check_next()))

    def repeat(self, job: Callable[[], object], pause: float = _PAUSE_SECONDS) -> None:
        self._threads.append(threading.Thread(target=functools.partial(self._loop, job, pause)))
        self._threads[-1].start()

    def stop(self) -> None:
        self._watcher.stop()
        for thread in self._threads:
            thread.join()

    def _loop(self, job: Callable[[], object], pause: float) -> None:
        while not self._watcher.stopping:
            try:
                job()
            except StoppedError:
                pass
            except Exception as error:
                is_known = isinstance(error, ArenaError | OSError | sqlite3.Error)
                said = error if is_known else traceback.format_exc()
                self._watcher.warn(f"{said} Trying again.")
                time.sleep(_RETRY_SECONDS)
            time.sleep(pause)

    def _play_ladder(self) -> None:
        # The scheduler limits open tables itself. A limit here would let slow blocks take them all.
        limits = replace(self._limits, tables=self._limits.tables or 1 << 20)
        asyncio.run(
            play(self._service.run, ContestScheduler, SessionOptions(limits), self._options)
        )

    def _maintain(self) -> None:
        maintenance.rotate_output(self._service)
        self._sync_house()

    def _sync_house(self) -> None:
        if self._house != (wanted := self._service.settings().house):
            maintenance.sync_house_bots(self._service)
            self._house = wanted
