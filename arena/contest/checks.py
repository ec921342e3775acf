"""Checking uploads in the sandbox. Teams take turns, and each has one check at a time."""

from __future__ import annotations

import contextlib
import functools
import itertools
import shutil
import threading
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


class Checks:
    """Several threads may each call `work`."""

    def __init__(self, office: Office, limits: Limits, watcher: Watcher) -> None:
        self._office, self._watcher = office, watcher
        self._limits = replace(limits, processes=4, idle_time=1.0, thinkers=None, tables=None)
        self._lock = threading.Lock()
        self._busy: set[str] = set()
        self._turns: dict[str, int] = {}
        self._count = itertools.count(1)
        self._spare: set[int] = set()
        """The threads that have a worker, and nothing to check."""

    def take(self, only_if_all_busy: bool = False) -> Version | None:
        """The oldest upload of the team that has waited longest for a turn."""
        with self._lock:
            if only_if_all_busy and self._spare:
                return None
            waiting = [v for v in self._office.desk.waiting_versions() if v.team not in self._busy]
            version = min(waiting, key=lambda v: self._turns.get(v.team, 0), default=None)
            if version:
                self._busy.add(version.team)
                self._turns[version.team] = next(self._count)
            return version

    def release(self, version: Version) -> None:
        with self._lock:
            self._busy.discard(version.team)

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
