"""Checking uploads in the sandbox. Teams take turns, and each has one check at a time."""

from __future__ import annotations

import contextlib
import functools
import shutil
import threading
import time
from collections.abc import Callable
from pathlib import Path

from msgspec.structs import replace

from arena.bots.archives import Allowance
from arena.bots.hand_ins import Upload, read_uploads
from arena.bots.scratch import scratch_folder
from arena.bots.snapshot import with_digest
from arena.bots.spec import BotSpec
from arena.contest.office import Office
from arena.errors import ArenaError, InputError, is_out_of_room
from arena.formats.base import Terms
from arena.formats.check import Finding
from arena.formats.doorway import Candidate, Doorway
from arena.results.document import Line
from arena.runs.checking import check_manifest
from arena.runs.sitting import play
from arena.runs.watcher import Watcher
from arena.store.desk import Version
from arena.store.manifest import Limits
from arena.store.roster import FAILURES
from arena.store.run import create_run
from arena.text.files import storable
from arena.text.reasons import with_package

_UNPACKED_TIMES = 4
_AT_ONCE, _SLOW_SECONDS = 3, 5.0
MOST_CHECKS = 2 * _AT_ONCE
"""A slow check is not counted among those at once, since its bot may only be asleep."""


class Checks:
    """Several threads may each call `work`."""

    def __init__(
        self,
        office: Office,
        limits: Limits,
        watcher: Watcher,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self._office, self._watcher, self._clock = office, watcher, clock
        self._limits = replace(limits, processes=4, idle_time=1.0, thinkers=None, tables=None)
        self._lock = threading.Lock()
        self._busy: dict[str, float] = {}
        """When each team's check began."""
        self._queue: list[str] = []
        self._spare: set[int] = set()
        """The threads that have a worker, and nothing to check."""

    def take(self, only_if_all_busy: bool = False) -> Version | None:
        """The oldest upload of the first team in the queue, if there is room for its check."""
        with self._lock:
            now = self._clock()
            fresh = sum(now - began < _SLOW_SECONDS for began in self._busy.values())
            if fresh >= _AT_ONCE or (only_if_all_busy and self._spare):
                return None
            waiting = self._line_up()
            if not self._queue:
                return None
            team = self._queue.pop(0)
            self._busy[team] = now
            return waiting[team]

    def release(self, version: Version) -> None:
        with self._lock:
            try:
                self._line_up()  # Those who came during its check go before its next upload.
            finally:
                self._busy.pop(version.team, None)

    def _line_up(self) -> dict[str, Version]:
        """Teams join the queue at its back. Returns each one's oldest upload."""
        waiting: dict[str, Version] = {}
        for version in self._office.desk.waiting_versions():
            if version.team not in self._busy:
                waiting.setdefault(version.team, version)
        self._queue = [team for team in dict.fromkeys([*self._queue, *waiting]) if team in waiting]
        return waiting

    async def work(self, lingers: bool) -> None:
        """Until no upload is waiting. If the arena fails, the one in hand waits again."""
        if (in_hand := self.take(only_if_all_busy=True)) is None:
            return
        has_begun = False

        def take_next() -> Candidate | None:
            nonlocal in_hand, has_begun
            while True:
                if has_begun:
                    in_hand = self._swap(in_hand)
                has_begun = True
                if in_hand is None or (candidate := self._read(in_hand, scratch)):
                    return candidate if in_hand else None

        try:
            with scratch_folder(self._office.run.folder) as scratch:
                manifest = check_manifest([], self._office.run.manifest.game, self._limits, "check")
                begin = functools.partial(Doorway, take_next=take_next, lingers=lingers)
                run, terms = create_run(scratch / "run", manifest), Terms(self._limits)
                _, doorway = await play(run, begin, terms, {"jobs": 1, "watcher": self._watcher})
                if doorway.retired:
                    raise ArenaError(f"the sparring bot failed: {doorway.retired[0].reason}")
        finally:
            self._spare.discard(threading.get_ident())
            if in_hand:
                self.release(in_hand)

    def _swap(self, done: Version | None) -> Version | None:
        if done:
            self.release(done)
        version = self.take()
        (self._spare.discard if version else self._spare.add)(threading.get_ident())
        return version

    def _read(self, version: Version, scratch: Path) -> Candidate | None:
        name, done = f"{version.team}@{version.number}", list[str]()
        with contextlib.suppress(FileNotFoundError):
            shutil.rmtree(scratch / "shelf")
        (shelf := scratch / "shelf").mkdir()
        (scratch / "upload").write_bytes(self._office.desk.upload(version))
        allowance = Allowance(_UNPACKED_TIMES * self._office.settings().limits.upload_mib)
        try:
            uploads = [Upload(scratch / "upload", version.file)]
            bot = read_uploads(uploads, BotSpec(name, "folder", ""), done, shelf, allowance)
            if bot.python:
                raise InputError("bot.toml: a contest's bots use the server's own Python.")
            bot = with_digest(replace(bot, name=name))
        except (InputError, ValueError, OSError) as error:
            if is_out_of_room(error):
                raise
            self._reject(version, str(error).replace(str(scratch), ""))
            return None
        return bot, functools.partial(self._judge, version, bot, done)

    def _judge(self, version: Version, bot: BotSpec, done: list[str], finding: Finding) -> None:
        if finding.fault and not finding.retired:
            fault = finding.fault[1]
            return self._reject(version, f"{fault.kind}: {with_package(fault.reason)}")
        if finding.retired or finding.problem:
            why = finding.retired or f"it raised at the end of a match: {finding.problem}"
            return self._reject(version, why)
        with self._office.roster() as roster:
            name = roster.add_version(bot, version.team)
            roster.record(FAILURES, {name: None})
        if name != bot.name:
            done.append(f"it is the same as version {name.rpartition('@')[2]}, and has its record")
        self._office.desk.judge(version, "accepted", storable("; ".join(done)), name)
        self._watcher.on_note(Line(f"{version.team}: version {version.number} is accepted."))

    def _reject(self, version: Version, why: str) -> None:
        self._office.desk.judge(version, "rejected", storable(why))
        self._watcher.on_note(Line(f"{version.team}: version {version.number} is rejected."))
