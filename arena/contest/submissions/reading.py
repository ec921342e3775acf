"""The conversion of a submission to a bot. It is parsed in the sandbox, never by the server."""

from __future__ import annotations

import asyncio
import contextlib
import functools
import io
import random
import shlex
import shutil
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import msgspec
from msgspec.structs import replace

import arena
from arena.bots.bot_toml import with_programs
from arena.bots.snapshot import size_of, with_digest
from arena.bots.spec import BotSpec
from arena.bots.submissions import sandboxed_reader
from arena.bots.submissions.archives import UnpackBudget, unpack
from arena.bots.submissions.assemble import Found, SubmittedFile, assemble_bot, is_one_python_file
from arena.bots.submissions.limited import MEMORY_BYTES, WAIT_TIMES
from arena.bots.submissions.sandboxed_reader import ANSWER, BEGUN, SUBMISSION
from arena.errors import ArenaError, InputError
from arena.fs import scratch_folder
from arena.launch.building import run_build
from arena.launch.machine import available_cores
from arena.launch.process import Launch, new_launcher
from arena.launch.sandbox import BUILD_BYTES, Sandbox

_MOST_ANSWER_BYTES = 1 << 20


def read_submission(
    submission: SubmittedFile, name: str, cache_dir: Path, quota: int
) -> tuple[BotSpec, list[str]]:
    """Return the bot, with its files in `cache_dir`, and the steps taken to read it.

    `quota` is in MiB. InputError blames the submission, and any other ArenaError the server.
    """
    bot, budget, steps = BotSpec(name, "folder", ""), UnpackBudget(quota), list[str]()
    if is_one_python_file([submission]):
        return with_digest(assemble_bot([submission], bot, steps, cache_dir, budget)), steps
    home = cache_dir.resolve() / "bot"
    with scratch_folder(cache_dir) as scratch:
        seconds = (WAIT_TIMES + 1) * budget.seconds
        archive = _run(_reader(submission, quota, scratch), seconds, scratch)
        unpack(archive, home, UnpackBudget(BUILD_BYTES >> 20))
    found = _take_answer(home / ANSWER)
    if found.bot is None:
        raise InputError(found.problem)
    budget.take(size_of(home), 0)
    # The submission may have subverted the reader, so only fields that a bot.toml can set are used.
    said = {key: getattr(found.bot, key) for key in ("command", "stdio", "build", "tables")}
    bot = replace(bot, folder=str(home), file=found.bot.file, params=found.bot.params, **said)
    if found.bot.python:
        raise InputError("bot.toml: a contest's bots use the server's own Python.")
    if not bot.path.resolve().is_relative_to(home):
        raise InputError("its file is outside its folder.")
    return with_digest(with_programs(bot, "bot.toml")), found.done


def _reader(submission: SubmittedFile, quota: int, scratch: Path) -> Launch:
    """Return the reader's launch. It runs as a build, since a build can send files back."""
    (code := scratch / "code").mkdir()
    (code / "arena.zip").write_bytes(_own_code())
    shutil.copyfile(submission.path, code / SUBMISSION)
    (private := scratch / "sandbox").mkdir()
    words = [sys.executable, "-P", "-m", sandboxed_reader.__name__, submission.name, str(quota)]
    command = f'env PYTHONPATH="$PWD/arena.zip:$PYTHONPATH" {shlex.join(words)}'
    reader = BotSpec("reader", "folder", "", str(code), build=command)
    sandbox = Sandbox(private, 2 * MEMORY_BYTES, [], low_priority=True)
    return sandbox.build(reader, random.choice(available_cores()))


@functools.cache
def _own_code() -> bytes:
    """Return the arena's modules as a zip, since the sandbox may not show where they are."""
    package, packed = Path(arena.__file__).parent, io.BytesIO()
    with zipfile.ZipFile(packed, "w", strict_timestamps=False) as archive:
        for file in package.rglob("*.py"):
            archive.write(file, file.relative_to(package.parent))
    return packed.getvalue()


def _run(launch: Launch, seconds: int, scratch: Path) -> Path:
    """Run the reader, and return the zip that it sends."""
    output, archive = scratch / "output", scratch / "sent.zip"
    output.touch()
    # It needs its own thread, because the caller's may already be running an event loop.
    with (
        contextlib.closing(new_launcher(sandboxed=True)) as launcher,
        ThreadPoolExecutor(1) as thread,
    ):
        job = run_build(launcher, launch, seconds, output, archive)
        ended = thread.submit(asyncio.run, job).result()
    # Only something outside the sandbox can send a signal to its outermost process.
    if BEGUN.encode() not in output.read_bytes() or (ended.status or 0) < 0:
        raise ArenaError(f"the arena's reader of submissions {ended}. {ended.output[-2000:]}")
    if ended.status is None:
        raise InputError(
            f"reading it took over the limit of {seconds} s or {BUILD_BYTES >> 20} MiB."
        )
    if ended.status:
        raise InputError(f"reading it crashed (status {ended.status}).")
    return archive


def _take_answer(file: Path) -> Found:
    with file.open("rb") as opened:
        answer = opened.read(_MOST_ANSWER_BYTES)
    file.unlink()
    try:
        return msgspec.json.decode(answer, type=Found)
    except (ValueError, RecursionError):
        raise InputError("reading it gave no answer that can be used.") from None
