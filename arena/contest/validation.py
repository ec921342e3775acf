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

from arena.bots.snapshot import size_of
from arena.bots.spec import BotSpec
from arena.bots.submissions.assemble import Upload
from arena.checking.commands import check_manifest
from arena.checking.scheduler import CheckState
from arena.contest.db import Version
from arena.contest.service import ContestService
from arena.contest.upload_check import Candidate, UploadCheck
from arena.contest.uploads import read_upload
from arena.errors import ArenaError, InputError, is_out_of_room
from arena.fs import scratch_folder
from arena.launch.building import build_folder, remove_build
from arena.results.document import Line
from arena.runner.scheduler import SessionOptions
from arena.runner.session import play
from arena.runner.watcher import Watcher
from arena.store.manifest import Limits
from arena.store.roster import FAILURES
from arena.store.run import create_run
from arena.text.files import escape_surrogates
from arena.text.reasons import with_package

_UNPACKED_TIMES = 4
_AT_ONCE, _SLOW_SECONDS = 3, 5.0
MOST_CHECKS = 2 * _AT_ONCE
"""A slow check is not counted among those at once, since its bot may only be asleep."""


class UploadValidator:
    """Several threads may each call `work`."""

    def __init__(
        self,
        service: ContestService,
        limits: Limits,
        watcher: Watcher,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self._service, self._watcher, self._clock = service, watcher, clock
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
        for version in self._service.db.waiting_versions():
            if version.team not in self._busy:
                waiting.setdefault(version.team, version)
        self._queue = [team for team in dict.fromkeys([*self._queue, *waiting]) if team in waiting]
        return waiting

    async def work(self, keep_alive: bool) -> None:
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
            with scratch_folder(self._service.run.folder) as scratch:
                manifest = check_manifest(
                    [], self._service.run.manifest.game, self._limits, "check"
                )
                begin = functools.partial(UploadCheck, take_next=take_next, keep_alive=keep_alive)
                run, asked = create_run(scratch / "run", manifest), SessionOptions(self._limits)
                _, check = await play(run, begin, asked, {"jobs": 1, "watcher": self._watcher})
                if check.retired:
                    raise ArenaError(f"the sparring bot failed: {check.retired[0].reason}")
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
        name = f"{version.team}@{version.number}"
        with contextlib.suppress(FileNotFoundError):
            shutil.rmtree(scratch / "shelf")
        (cache_dir := scratch / "shelf").mkdir()
        (scratch / "upload").write_bytes(self._service.db.upload(version))
        upload = Upload(scratch / "upload", version.file)
        quota = _UNPACKED_TIMES * self._service.settings().limits.upload_mib
        try:
            bot, done = read_upload(upload, name, cache_dir, quota)
        except (InputError, ValueError, OSError) as error:
            if is_out_of_room(error):
                raise
            self._reject(version, str(error).replace(str(scratch), ""))
            return None
        return bot, functools.partial(self._judge, version, bot, done, quota)

    def _judge(
        self, version: Version, bot: BotSpec, done: list[str], quota: int, finding: CheckState
    ) -> None:
        built = build_folder(bot, sandboxed=True) if bot.build else None
        if why := (built and _over_quota(bot, built, quota)) or _failure(finding):
            # A version that was accepted with the same files has the same build.
            if built and all(m.bot.digest != bot.digest for m in self._service.members()):
                remove_build(built)
            return self._reject(version, why)
        if built and not built.exists():
            return  # It was removed before it could be measured, so the upload waits again.
        with self._service.roster() as roster:
            name = roster.add_version(bot, version.team)
            roster.set_metadata(FAILURES, {name: None})
        if name != bot.name:
            done.append(f"it is the same as version {name.rpartition('@')[2]}, and has its record")
        self._service.db.set_version_state(
            version, "accepted", escape_surrogates("; ".join(done)), name
        )
        self._watcher.on_note(Line(f"{version.team}: version {version.number} is accepted."))

    def _reject(self, version: Version, why: str) -> None:
        self._service.db.set_version_state(version, "rejected", escape_surrogates(why))
        self._watcher.on_note(Line(f"{version.team}: version {version.number} is rejected."))


def _over_quota(bot: BotSpec, built: Path, quota: int) -> str:
    """Say so if a bot's files and its build together take more than `quota` MiB."""
    size = size_of(Path(bot.folder)) + size_of(built)
    if size <= quota << 20:
        return ""
    return (
        f"with its build it takes {size / (1 << 20):,.1f} MiB, over the limit of {quota:,} MiB. "
        "Have the build delete what the bot does not need."
    )


def _failure(finding: CheckState) -> str:
    """Say why a bot failed its trial, if it did."""
    if finding.retired:
        return finding.retired
    if finding.fault:
        return f"{finding.fault[1].kind}: {with_package(finding.fault[1].reason)}"
    return f"it raised at the end of a match: {finding.problem}" if finding.problem else ""
