"""The start of bots' processes, a few at a time, each with a token and perhaps a sandbox."""

from __future__ import annotations

import asyncio
import contextlib
import os
import socket
from collections.abc import AsyncIterator
from pathlib import Path

from arena.bots.services import may_wait, python_files
from arena.bots.spec import BotSpec
from arena.errors import InputError
from arena.fs import scratch_folder
from arena.launch.building import Builder
from arena.launch.environment import bot_environment
from arena.launch.machine import check_room_for_files
from arena.launch.output import Output
from arena.launch.preloading import libraries_in
from arena.launch.process import BotProcess, Launch, Launcher, new_launcher
from arena.launch.sandbox import Sandbox
from arena.store.run import path_for
from arena.system.locks import lock, lock_for_writing, lock_when_free
from arena.transport.connection import Caller
from arena.transport.service import Server
from arena.transport.tokens import new_token, token_hash
from arena.worker.messages import Setup
from uno_sdk import debugging


class BotSpawner:
    def __init__(self, setup: Setup, server: Server, launcher: Launcher | None) -> None:
        self._server, self._is_debugging = server, setup.limits.debugging
        self._output = setup.output.resolve()
        self._output.mkdir(exist_ok=True)
        self._at_once = max(4, 2 * len(setup.cores))
        self._turns = asyncio.Semaphore(self._at_once)
        self._start_time = setup.limits.start_time
        self._starting = self._output.parent / "starting.lock"
        """The file on which each of the run's workers holds a shared lock while it starts a bot."""
        self._cleanup = contextlib.ExitStack()
        self._sandbox: Sandbox | None = None
        scratch = None
        if setup.limits.sandbox:
            scratch = self._cleanup.enter_context(scratch_folder())
            limits, hidden = setup.limits, [self._output.parent]
            self._sandbox = Sandbox(scratch, limits.memory_limit, hidden, limits.guarded)
            server.listen_on_socket(self._sandbox.socket)
        else:
            self._address = server.listen_on_loopback()
        self._launcher = launcher or new_launcher(setup.limits.sandbox, scratch)
        self.passes_sockets = self._launcher.passes_sockets
        self._cleanup.callback(self._launcher.close)
        self._trusts_bots = setup.limits.trusts_bots
        self._libraries: dict[str, tuple[str, ...]] = {}
        self._launchers: dict[tuple[str, ...], Launcher] = {(): self._launcher}
        """The launchers, by the libraries that they load for their bots to share."""
        self._builder = Builder(self._launcher, self._sandbox, setup.limits.start_time)
        self._building = asyncio.Semaphore(len(setup.cores))

    async def built(self, bot: BotSpec, core: int) -> BotSpec:
        """Return the bot with its folder set to the built copy. Raises BuildError."""
        async with self._building if bot.build else contextlib.nullcontext():
            return await self._builder.built(bot, self._output_of(bot), core)

    @contextlib.asynccontextmanager
    async def admitting(self, caller: Caller) -> AsyncIterator[str]:
        """Wait for a turn to start, and yield a token that works once within the `with` block."""
        token = new_token()
        async with self._turns:
            # These are for the bots that are starting, and a few that we open briefly.
            check_room_for_files(self._at_once + 7)
            self._server.tokens.add(token_hash(token), caller, once=True)
            try:
                with lock(self._starting, shared=True):
                    yield token
            finally:
                self._server.tokens.revoke(token_hash(token))

    async def wait_for_other_starts(self) -> None:
        """Wait until no worker of this run is starting a bot, for at most `--start-time`."""
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(self._start_time), lock_when_free(self._starting):
                pass

    async def launch(
        self, bot: BotSpec, token: str, core: int, line: socket.socket | None
    ) -> BotProcess:
        if self._sandbox:
            launch = self._sandbox.launch(bot, token, core, bot.launch_command())
        else:
            environment = bot_environment(os.environ, self._address, token)
            launch = Launch(bot.name, bot.launch_command(), bot.folder, environment)
        if self._is_debugging:
            launch.environment[debugging.VARIABLE] = "1"
        return await self._launcher_for(bot).start(launch, self._output_of(bot), line)

    def _launcher_for(self, bot: BotSpec) -> Launcher:
        if bot.name not in self._libraries:
            can_share = self._trusts_bots and bot.uses_our_sdk
            self._libraries[bot.name] = _libraries_to_share(bot) if can_share else ()
        if (libraries := self._libraries[bot.name]) not in self._launchers:
            self._launchers[libraries] = new_launcher(preload=libraries)
            self._cleanup.callback(self._launchers[libraries].close)
        return self._launchers[libraries]

    def add_to_output(self, bot: BotSpec, text: str) -> None:
        Output(self._output_of(bot), lock_for_writing).write(text.encode())

    def _output_of(self, bot: BotSpec) -> Path:
        return path_for(bot.name, self._output, ".log")

    def close(self) -> None:
        self._cleanup.close()


def _libraries_to_share(bot: BotSpec) -> tuple[str, ...]:
    """Return the client libraries of a bot that may have many processes, judging by its source."""
    try:
        if not may_wait(bot, files := python_files(bot)):
            return ()
        return libraries_in("\n".join(file.read_text("utf-8", "replace") for file in files))
    except (OSError, InputError):  # If the bot cannot be read, its own start will say so.
        return ()
