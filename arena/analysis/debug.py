"""The `debug` command's rerun of one logged decision, with the bot's memory and `rng` rebuilt."""

from __future__ import annotations

import codecs
import contextlib
import os
import pickle
import random
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import msgspec

from arena.analysis.replaying import Replay
from arena.bots.spec import BotSpec
from arena.errors import InputError
from arena.fs import scratch_folder
from arena.launch.environment import bot_environment
from arena.launch.machine import available_cores
from arena.launch.process import Exit, Launch
from arena.launch.sandbox import Sandbox
from arena.runner.kinds import bots_of, kind_of
from arena.store.manifest import GameConfig, Limits
from arena.store.run import Run
from arena.store.schema import Record
from uno_engine import Event, View
from uno_engine.match import EventCursor

_SCRIPT = Path(__file__).parent.parent / "launch" / "rerun.py"
_MAX_REPORT = 16 << 20


class Rerun(msgspec.Struct):
    """The report of a bot that was run again on one decision: its answer, or how it failed."""

    earlier: list[str | None] = []
    choice: str = ""
    seconds: float = 0.0
    note: str = ""
    raised: str = ""
    unloadable: str = ""
    died: str = ""
    differed: bool = False
    """Whether any of the bot's earlier answers differed from the log."""


def params_in_seat(run: Run, record: Record, name: str, bot: BotSpec) -> dict[str, str]:
    """Return the parameters that the bot played with, or its own if another bot had the seat."""
    played = bots_of(run).get(name)
    if played is None:
        return bot.params
    # Paths cannot be compared if a ladder holds a copy or the run was moved, so names are.
    by_name = kind_of(run).standings is not None or not played.path.exists()
    same = played.path == bot.path or (by_name and name.partition("@")[0] == bot.name)
    for_the_match = (record.params or {}).get(name, {})
    return {**bot.params, **played.params, **for_the_match} if same else bot.params


def rerun(
    run: Run,
    record: Record,
    decision: int,
    bot: BotSpec,
    limits: Limits,
    *,
    use_pdb: bool,
    show: Callable[[str], None],
) -> Rerun:
    """Run the bot up to one decision, in a child process that shares the terminal.

    A sandboxed bot prints through `show` instead.
    """
    asked, logged = _questions(record, run.manifest.game, decision)
    with contextlib.ExitStack() as cleanup:
        scratch = cleanup.enter_context(scratch_folder())
        questions = cleanup.enter_context((scratch / "questions").open("w+b"))
        report = cleanup.enter_context((scratch / "report").open("w+b"))
        pickle.dump({"params": bot.params, "asked": asked}, questions)
        questions.seek(0)
        descriptors = [questions.fileno(), report.fileno()] if limits.sandbox else []
        command = [bot.python or sys.executable, "-P", "-c", _SCRIPT.read_text("utf-8"), bot.file]
        command += map(str, descriptors or [questions.name, report.name])
        command += ["pdb"] if use_pdb else []
        if limits.sandbox:
            sandbox = Sandbox(scratch, limits.memory_limit, [run.folder.resolve()])
            launch = sandbox.launch(bot, "", available_cores()[0], command)
        else:
            # The child shares our stdout.
            own = {"PYTHONIOENCODING": f"{sys.stdout.encoding}:replace"}
            environment = bot_environment(os.environ, "", "") | own
            launch = Launch(bot.name, command, bot.folder, environment)
        status = _run(launch, descriptors, show if limits.sandbox else None)
        report.seek(0)
        try:
            found = msgspec.json.decode(report.read(_MAX_REPORT), type=Rerun)
        except msgspec.DecodeError:
            return Rerun(died=str(Exit(status, "")))
    if found.unloadable:
        raise InputError(found.unloadable)
    pairs = zip(found.earlier, logged, strict=False)
    found.differed = any(now and then and now.upper() != then.upper() for now, then in pairs)
    return found


def _questions(
    record: Record, game: GameConfig, decision: int
) -> tuple[list[tuple[list[Event], View, float]], list[str]]:
    """Return the seat's decisions since its last restart, and its logged answers.

    Each decision comes with the seconds that the seat had for it. An answer that faulted is "".
    """
    replay = Replay(record, game.seed)
    match, bank = replay.match, game.time_bank
    seat = record.actions()[decision - 1].seat
    restarts = (r.decision for r in record.restarts if r.seat == seat and r.decision <= decision)
    start = max(restarts, default=0)
    cursor, rng = EventCursor(match, seat), random.Random(match.deals.bot_seed(seat))
    asked, answers = [], []
    for step in replay.steps():
        if step.number == start:
            cursor.rewind()
        was_asked = step.acted.seat == seat and step.thinking_us is not None
        if step.number == decision or (step.number >= start and was_asked):
            asked.append((cursor.news(), match.round.view(seat, rng), game.move_seconds + bank))
            answers.append("" if step.fault else step.acted.action.text)
        if was_asked:
            bank -= min(bank, max(0.0, (step.thinking_us or 0) / 1e6 - game.move_seconds))
        if step.number == decision:
            break
    return asked, answers


def _run(launch: Launch, files: list[int], show: Callable[[str], None] | None) -> int:
    with subprocess.Popen(
        launch.command,
        cwd=launch.folder,
        env=launch.environment,
        pass_fds=files,
        stdout=subprocess.PIPE if show else None,
        stderr=subprocess.STDOUT if show else None,
    ) as process:
        try:
            if show and process.stdout:
                printed = process.stdout.fileno()
                chunks = iter(lambda: os.read(printed, 1 << 16), b"")
                for text in codecs.iterdecode(chunks, "utf-8", "replace"):
                    show(text)
            return process.wait()
        finally:
            process.kill()
