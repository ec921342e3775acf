"""The check of a submission, which reads it, plays it in the sandbox, and gives a verdict."""

from __future__ import annotations

from pathlib import Path

from msgspec.structs import replace

from arena.bots.snapshot import size_of
from arena.bots.spec import BotSpec
from arena.bots.submissions.assemble import SubmittedFile
from arena.bots.submissions.causes import explain
from arena.checking.commands import check_manifest, run_check
from arena.checking.scheduler import CheckState
from arena.contest.db import Version
from arena.contest.service import ContestService
from arena.contest.submissions.reading import read_submission
from arena.contest.team_queue import TeamQueue
from arena.errors import InputError, is_out_of_room
from arena.fs import scratch_folder
from arena.launch.building import build_folder, remove_build
from arena.referee.faults import ERROR
from arena.results.document import Line
from arena.runner.speeds import save_speeds
from arena.runner.watcher import Watcher
from arena.store.manifest import Limits
from arena.store.roster import FAILURES
from arena.store.run import create_run
from arena.text.files import escape_surrogates

_ENOUGH_THINKING_US = 3_000_000


class SubmissionValidator:
    """The checker of waiting submissions. Several threads may call `check_next` at once."""

    def __init__(self, service: ContestService, limits: Limits, watcher: Watcher) -> None:
        self._service, self._watcher = service, watcher
        self._limits = replace(limits, processes=4, thinkers=None, tables=None, debugging=True)
        self.queue = TeamQueue(service.db.waiting_versions, at_once=3, spare=3, slow_seconds=5)

    async def check_next(self) -> None:
        """Check the next submission, if any. It stays in the queue if the arena fails or stops."""
        with self.queue.turn() as version:
            if version:
                with scratch_folder(self._service.run.folder) as scratch:
                    await self._check(version, scratch)

    async def _check(self, version: Version, scratch: Path) -> None:
        quota = self._service.settings().limits.unpacked_mib
        submission = SubmittedFile(scratch / "submission", version.file)
        name = f"{version.team}@{version.number}"
        submission.path.write_bytes(self._service.db.submitted_content(version))
        (files := scratch / "files").mkdir()
        try:
            bot, steps = read_submission(submission, name, files, quota)
        except (InputError, ValueError, OSError) as error:
            if is_out_of_room(error):
                raise
            return self._reject(version, str(error).replace(str(scratch), ""))

        game = self._service.run.manifest.game
        run = create_run(scratch / "run", check_manifest([bot], game, self._limits))
        states = await run_check(run, [game.engine_rules()], self._watcher, _ENOUGH_THINKING_US)

        built = build_folder(bot, sandboxed=True) if bot.build else None
        if why := (built and _over_quota(bot, built, quota)) or _failure(states[name]):
            # An accepted version with the same files shares this build, which must then stay.
            if built and all(m.bot.digest != bot.digest for m in self._service.members()):
                remove_build(built)
            self._reject(version, explain(why, bot))
        # If the build was deleted before it was measured, the submission is checked again.
        elif built is None or built.exists():
            save_speeds(self._service.run, {name: states[name].usage})
            self._accept(version, bot, steps)

    def _accept(self, version: Version, bot: BotSpec, steps: list[str]) -> None:
        with self._service.roster() as roster:
            name = roster.add_version(bot, version.team)
            roster.set_metadata(FAILURES, {name: None})
        if name != bot.name:
            steps.append(f"it is the same as version {name.rpartition('@')[2]}, whose results stay")
        message = escape_surrogates("; ".join(steps))
        self._service.db.set_version_state(version, "accepted", message, name)
        self._watcher.on_note(Line(f"{version.team}: version {version.number} is accepted."))

    def _reject(self, version: Version, why: str) -> None:
        self._service.db.set_version_state(version, "rejected", escape_surrogates(why))
        self._watcher.on_note(Line(f"{version.team}: version {version.number} is rejected."))


def _over_quota(bot: BotSpec, built: Path, quota: int) -> str:
    """Return an error message if a bot's files and build exceed `quota` MiB, or else ""."""
    size = size_of(Path(bot.folder)) + size_of(built)
    if size <= quota << 20:
        return ""
    return (
        f"with its build it takes {size / (1 << 20):,.1f} MiB, over the limit of {quota:,} MiB. "
        "Have the build delete what the bot does not need."
    )


def _failure(state: CheckState) -> str:
    """Return the reason why a bot failed its check, or "" if it passed."""
    if state.retired:
        return state.retired
    if state.fault:
        fault = state.fault[1]  # An exception's reason already names its kind.
        return fault.reason if fault.kind == ERROR else f"{fault.kind}: {fault.reason}"
    return f"it raised at the end of a match: {state.problem}" if state.problem else ""
