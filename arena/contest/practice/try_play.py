"""The play and review of one try, which the server runs in a child process."""

from __future__ import annotations

import asyncio
import math
import shutil
from dataclasses import dataclass
from pathlib import Path

import msgspec
from msgspec.structs import replace

from arena.analysis.review.commands import review
from arena.bots.bot_toml import BOT_TOML
from arena.bots.spec import BotSpec
from arena.bots.submissions.assemble import SubmittedFile
from arena.bots.submissions.causes import explain
from arena.checking.scheduler import rounds_per_match
from arena.contest.config import ContestLimits
from arena.contest.ladder.quotas import NoteQuota
from arena.contest.practice.drafts import Draft, as_submission
from arena.contest.practice.try_report import Advice, TryReport
from arena.contest.submissions.reading import read_submission
from arena.errors import InputError
from arena.fs import scratch_folder
from arena.launch.building import build_folder, remove_build
from arena.launch.stack_dump import without_stacks
from arena.referee.faults import ERROR
from arena.results.failures import Failure
from arena.runner import settings
from arena.runner.scheduler import RunScheduler, SessionContext, SessionOptions
from arena.runner.session import play
from arena.runner.set_numbers import SetNumbers
from arena.runner.watcher import Watcher
from arena.store.manifest import GameConfig, Limits
from arena.store.run import Run, create_run
from arena.store.schema import PlayedSet
from arena.transport.tokens import new_token
from arena.worker.messages import Block, Order, Retired, Usage
from uno_sdk.wire.messages import WHY_NOT_LOADED

OUTPUT_KIB = 16
_REVIEWED_ROUNDS, _HABITS = 400, 3
_GROWTH, _LARGEST_BLOCK = 4, 512
_QUICK_SHARE = 0.1
"""The fraction of the time limit under which a block is followed by a larger one."""


@dataclass(frozen=True)
class TryRequest:
    """All that the child process needs to play a try."""

    folder: Path
    """The folder in which to create its run."""
    name: str
    """The draft's name in the log."""
    draft: Draft
    opponent: BotSpec
    game: GameConfig
    limits: Limits
    contest_limits: ContestLimits


class TryScheduler(RunScheduler):
    """A scheduler that plays a draft against copies of one opponent, until a fault or a limit.

    It plays one block at a time, and enlarges the blocks only while they are fast, so that a slow
    bot finishes a few matches instead of starting many.

    A fault is reported only when its whole set ends, and each hang or crash costs a restart. So the
    first match is played alone, to fail fast. It is then repeated with its set, unless it had a
    fault or the time is up.
    """

    reports_faults = False

    def __init__(self, context: SessionContext, seconds: float) -> None:
        super().__init__(context)
        self._draft, opponent = self.run.manifest.bots
        self._size = self.run.manifest.game.players
        self._lineup = (self._draft, *[opponent] * (self._size - 1))
        self._numbers, self._notes = SetNumbers(context.index), NoteQuota()
        self._clock, self._seconds = context.clock, seconds
        self._open = 0
        self._first: PlayedSet | None = None
        self._block_began, self._play_began = -math.inf, math.inf
        self.failure: Failure | None = None
        self.fault_at: tuple[int, int] | None = None
        self.won: dict[int, bool] = {}
        """Whether the draft won each match, by the match's number."""

    def next_block(self, matches: int, remote: bool) -> Block | None:
        if self._open or self.is_exhausted():
            return None
        if self._first is None:
            self._open = 1
            return Block(self._lineup, ((1, 1),))
        if self._clock() - self._block_began < _QUICK_SHARE * self._seconds:
            self._size = min(self._size * _GROWTH, _LARGEST_BLOCK)
        sets = self._numbers.take(self._size)
        self._open, self._block_began = len(sets), self._clock()
        return Block(self._lineup, sets)

    def is_exhausted(self) -> bool:
        return self._numbers.are_used_up()

    def accept(self, played: PlayedSet) -> list[PlayedSet]:
        self._open -= 1
        had_failed = bool(self.failure)
        self._play_began = min(self._play_began, self._clock())
        for match in played.matches:
            seat = match.bots.index(self._draft.name)
            self.won[match.match] = seat in match.winners
            if fault := next((fault for fault in match.faults if fault.seat == seat), None):
                self.failure = self.failure or Failure.of_fault(fault.kind, fault.reason)
                self.fault_at, self.done = self.fault_at or (match.match, fault.decision), True
        # The first faulty match is the one shown, so its notes are exempt from the quota.
        if had_failed or not self.failure:
            played = self._notes.within(played)
        if self._first is None:
            self._first = played
            return []
        return super().accept(played)

    def leftovers(self) -> list[PlayedSet]:
        return [self._first] if self._first and not self.matches else []

    def on_dropped(self, sets: list[int]) -> None:
        self._open -= len(sets)

    def on_usage(self, name: str, usage: Usage) -> None:
        super().on_usage(name, usage)
        self._play_began = min(self._play_began, self._clock())

    def on_retired(self, retired: Retired) -> None:
        super().on_retired(retired)
        self.done = True
        if retired.name == self._draft.name:
            self.failure = self.failure or Failure.of_retirement(retired.reason)

    def on_problem(self, name: str, text: str) -> None:
        if name == self._draft.name:
            self.failure = self.failure or Failure.of_fault(ERROR, text)
            self.closing = True

    def take_orders(self) -> list[Order]:
        played_for = self._clock() - self._play_began
        if self._first is None:  # A busy machine must not make the draft seem too slow.
            played_for = sum(self.speeds.seconds.values())
        self.closing |= played_for > self._seconds / 2
        self.done |= played_for > self._seconds
        return super().take_orders()


class _OwnProcess(Watcher):
    """A watcher that lets the run use this process as its worker, and ignores its notes."""

    owns_process = True

    def on_note(self, note: object) -> None:
        """Ignore the note, since the report says what the team needs to know."""


def play_try(request: TryRequest) -> TryReport:
    """Read the draft as a submission is read, play it, and review it. Raises ArenaError."""
    contents = request.draft.files()
    # This makes the build's key unique, so that deleting it later harms no other bot.
    if BOT_TOML in contents:
        contents[BOT_TOML] += f"# {new_token()}\n".encode()
    file, content = as_submission(contents)
    with scratch_folder(request.folder.parent) as scratch:
        submission = SubmittedFile(scratch / "submission", file)
        submission.path.write_bytes(content)
        (files := scratch / "files").mkdir()
        try:
            bot, _ = read_submission(
                submission, request.name, files, request.contest_limits.unpacked_mib
            )
        except InputError as error:
            return TryReport.of_failure(str(error).replace(str(scratch), ""), request.draft)
        try:
            return _play(request, bot)
        finally:
            if bot.build:
                remove_build(build_folder(bot, sandboxed=True))


def _play(request: TryRequest, bot: BotSpec) -> TryReport:
    game, limits = msgspec.structs.replace(request.game, faults=1), request.contest_limits
    matches = game.players * math.ceil(limits.try_rounds / rounds_per_match(game) / game.players)
    bots = [bot, request.opponent]
    manifest = settings.new_manifest(
        "host", game, bots=bots, limits=request.limits, matches=matches
    )
    run = create_run(request.folder, manifest)
    result, scheduler = asyncio.run(
        play(
            run,
            lambda context, session: TryScheduler(context, limits.try_seconds),
            SessionOptions(request.limits),
            {"jobs": 1, "watcher": _OwnProcess()},
        )
    )
    failure, remark = scheduler.failure, ""
    # The reason is not shown, as it may reveal the house bot's code.
    if scheduler.retired and not failure:
        remark = "The house bot failed, so play ended early. Choose another."
    elif not (result.matches or failure):
        remark = f"No match ended within the limit of {limits.try_seconds} s. The bot is too slow."
    elif result.matches < matches and not failure:
        remark = f"Play ended early, to keep within the limit of {limits.try_seconds} s."
    report = TryReport(remark=remark)
    if failure:
        detail = explain(failure.detail, bot).replace(f"{bot.folder}/", "")
        report = TryReport.of_failure(detail, request.draft, failure.kind)
    report = replace(report, output=_take_output(run, bot.name))
    if not result.matches:
        return report
    match, decision = scheduler.fault_at or (
        min(sorted(scheduler.won), key=scheduler.won.__getitem__),
        None,
    )
    own = result.bots[0]
    report = replace(report, matches=own.matches, win_rate=own.win_rate, interval=own.interval)
    report = replace(report, match=match, decision=decision)
    if failure:
        return report
    found = review(run.folder, bot=bot.name, rounds=_REVIEWED_ROUNDS)
    advice = [Advice.of(found.bots[0], habit) for habit in found.bots[0].habits[:_HABITS]]
    return replace(report, advice=advice, advice_note=found.bots[0].conclusion() or found.key)


def _take_output(run: Run, name: str) -> str:
    """Return the start and the end of what a bot printed, and delete every bot's output.

    What the SDK added about a failure is left out, since the report already gives its cause.
    """
    path, half = run.output_of(name), (OUTPUT_KIB << 10) // 2
    whole = path.read_bytes().decode(errors="replace") if path.exists() else ""
    text = without_stacks(whole).partition(WHY_NOT_LOADED)[0].encode()
    shutil.rmtree(run.output, ignore_errors=True)
    if (left_out := len(text) - 2 * half) > 0:
        text = text[:half] + f"\n[arena: {left_out:,} bytes are left out]\n".encode() + text[-half:]
    return text.decode(errors="replace")
