"""The `build` command of a bot.toml. Each machine runs it once and caches the result."""

from __future__ import annotations

import asyncio
import contextlib
import os
import platform
import socket
import sys
import time
from pathlib import Path

from msgspec.structs import replace

from arena import system
from arena.bots.cache import cache_folder, key_of
from arena.bots.snapshot import hashes_of, take_snapshot
from arena.bots.spec import BotSpec
from arena.bots.submissions.archives import UnpackBudget, unpack
from arena.errors import ArenaError, InputError
from arena.fs import scratch_folder
from arena.launch import build_script
from arena.launch.process import Exit, Launch, Launcher, new_launcher
from arena.launch.sandbox import BUILD_BYTES, Sandbox
from arena.system.locks import lock_when_free
from arena.text.reasons import with_errors

START_TIMES = 4
"""A build may take this many times `--start-time`."""
_KEPT_SECONDS = 30 * 86400


class BuildError(InputError):
    """A build that failed because of the bot's own code."""


class Builder:
    """A builder that runs each bot's build once, or finds the result in the cache."""

    def __init__(self, launcher: Launcher, sandbox: Sandbox | None, start_time: float) -> None:
        self._launcher = launcher
        self._sandbox = sandbox
        self._seconds = START_TIMES * start_time
        self._results: dict[str, BotSpec | BuildError] = {}

    async def built(self, bot: BotSpec, output: Path, core: int) -> BotSpec:
        """Return the bot with its folder set to the built copy. Raises BuildError."""
        if not bot.build:
            return bot
        known = self._results.get(bot.name)
        if known is None or (isinstance(known, BotSpec) and not Path(known.folder).exists()):
            self._results.pop(bot.name, None)
            home = build_folder(bot, bool(self._sandbox))
            (marker := home.with_suffix(".lock")).touch()  # Its date is the build's last use.
            async with lock_when_free(marker):
                try:
                    if not home.exists() and bot.name not in self._results:
                        await self._build(bot, home, output, core)
                        _forget_unused(home.parent)
                    self._results.setdefault(bot.name, replace(bot, folder=str(home)))
                except BuildError as error:
                    self._results[bot.name] = error
        if isinstance(result := self._results[bot.name], BuildError):
            raise result
        return replace(bot, folder=result.folder)

    async def _build(self, bot: BotSpec, home: Path, output: Path, core: int) -> None:
        with scratch_folder(home.parent) as scratch:
            archive = scratch / "built.zip"
            if self._sandbox:
                launch = self._sandbox.build(bot, core)
                ended = await run_build(self._launcher, launch, self._seconds, output, archive)
            else:
                source = take_snapshot(bot, scratch / "source").folder
                script = [build_script.__file__, source, bot.build, str(archive)]
                (work := scratch / "work").mkdir()
                command = [sys.executable, "-I", *script]
                launch = Launch(bot.name, command, str(work), dict(os.environ))
                process = await self._launcher.start(launch, output, None)
                try:
                    await process.wait_within(self._seconds)
                finally:
                    ended = await process.stop()
                _check_not_lost(launch, ended)
            if ended.status != 0:
                late = f"was over its limit of {self._seconds:g} s or {BUILD_BYTES >> 20} MiB"
                what = late if ended.status is None else ended
                raise BuildError(with_errors(f"its build {what}", ended.output))
            budget = UnpackBudget(BUILD_BYTES >> 20)
            try:
                await asyncio.to_thread(unpack, archive, scratch / "built", budget)
            except InputError as error:
                raise BuildError(f"what its build made cannot be used: {error}") from None
            system.move(scratch / "built", home)


async def run_build(
    launcher: Launcher, launch: Launch, seconds: float, output: Path, archive: Path
) -> Exit:
    """Run a sandboxed build and save its zip to `archive`. The status is None if it hit a limit."""
    ours, theirs = socket.socketpair()
    with theirs:
        process = await launcher.start(launch, output, theirs)
    reader, writer = await asyncio.open_connection(sock=ours)

    async def receive() -> None:
        with archive.open("wb") as file:
            while data := await reader.read(1 << 20):
                if file.write(data) and file.tell() > BUILD_BYTES:
                    return
        await asyncio.shield(process.exit)

    receiving = asyncio.create_task(receive())
    try:
        await process.wait_within(seconds, receiving)
        if process.exit.done() or receiving.done():
            await receiving
    finally:
        receiving.cancel()
        writer.close()
        ended = await process.stop()
    _check_not_lost(launch, ended)
    return ended


def _check_not_lost(launch: Launch, ended: Exit) -> None:
    if ended.lost:
        raise ArenaError(f"the arena cannot build {launch.name}: {ended.lost}.")


def build_folder(bot: BotSpec, sandboxed: bool) -> Path:
    """Return the cache folder of a bot's build. Bots with the same files share it."""
    return cache_folder("builds") / key_of([*hashes_of(bot), platform.machine(), sandboxed])


def remove_build(folder: Path) -> None:
    """Remove a build atomically, so that no other process finds half of it."""
    with scratch_folder(folder.parent) as scratch, contextlib.suppress(FileNotFoundError):
        folder.rename(scratch / "removed")
    folder.with_suffix(".lock").unlink(missing_ok=True)


def build_here(bot: BotSpec) -> BotSpec:
    """Build a bot for its own author, outside the sandbox and with a limit of one hour."""
    with contextlib.closing(new_launcher()) as launcher, scratch_folder() as scratch:
        builder = Builder(launcher, None, 3600 / START_TIMES)
        return asyncio.run(builder.built(bot, scratch / "output", 0))


def _forget_unused(cache_dir: Path) -> None:
    for file in cache_dir.glob("*.lock"):
        with contextlib.suppress(OSError):
            if file.stat().st_mtime < time.time() - _KEPT_SECONDS:
                remove_build(file.with_suffix(""))
