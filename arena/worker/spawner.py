"""How a worker starts a bot's process: a few at a time, each with a token, confined or not."""

from __future__ import annotations

import asyncio
import contextlib
import os
import socket
from collections.abc import AsyncIterator
from pathlib import Path

from arena.bots.spec import BotSpec
from arena.fs import scratch_folder
from arena.launch.building import Builder
from arena.launch.environment import bot_environment
from arena.launch.machine import check_room_for_files
from arena.launch.output import Output
from arena.launch.process import BotProcess, Launch, Launcher, new_launcher
from arena.launch.sandbox import Sandbox
from arena.store.run import path_for
from arena.system.locks import lock_for_writing
from arena.transport.connection import Caller
from arena.transport.service import Server
from arena.transport.tokens import new_token, token_hash
from arena.worker.messages import Setup
from uno_sdk import debugging


class BotSpawner:
    """Builds a worker's bots, and starts their processes a few at a time."""

    def __init__(self, setup: Setup, server: Server, launcher: Launcher | None) -> None:
        self._server, self._is_debugging = server, setup.limits.debugging
        self._output = setup.output.resolve()
        self._output.mkdir(exist_ok=True)
        self._at_once = max(4, 2 * len(setup.cores))
        self._turns = asyncio.Semaphore(self._at_once)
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
        self._builder = Builder(self._launcher, self._sandbox, setup.limits.start_time)
        self._building = asyncio.Semaphore(len(setup.cores))

    async def built(self, bot: BotSpec, core: int) -> BotSpec:
        """Return the bot as it runs once it is built. Raises BuildError."""
        async with self._building if bot.build else contextlib.nullcontext():
            return await self._builder.built(bot, self._output_of(bot), core)

    @contextlib.asynccontextmanager
    async def admitting(self, caller: Caller) -> AsyncIterator[str]:
        """Wait for a turn to start. It yields a token that works once, and only meanwhile."""
        token = new_token()
        async with self._turns:
            self._server.tokens.add(token_hash(token), caller, once=True)
            try:
                yield token
            finally:
                self._server.tokens.revoke(token_hash(token))

    async def launch(
        self, bot: BotSpec, token: str, core: int, line: socket.socket | None
    ) -> BotProcess:
        check_room_for_files(self._at_once + 6)  # The calls to come, and our own brief needs.
        if self._sandbox:
            launch = self._sandbox.launch(bot, token, core, bot.launch_command())
        else:
            environment = bot_environment(os.environ, self._address, token)
            launch = Launch(bot.name, bot.launch_command(), bot.folder, environment)
        if self._is_debugging:
            launch.environment[debugging.VARIABLE] = "1"
        return await self._launcher.start(launch, self._output_of(bot), line)

    def add_to_output(self, bot: BotSpec, text: str) -> None:
        Output(self._output_of(bot), lock_for_writing).write(text.encode())

    def _output_of(self, bot: BotSpec) -> Path:
        return path_for(bot.name, self._output, ".log")

    def close(self) -> None:
        self._cleanup.close()
