"""The link to a bot that the arena runs, which is started on demand and after each crash."""

from __future__ import annotations

import asyncio
import math
import socket
from collections.abc import Coroutine
from typing import Any, Protocol

import grpc

from arena.bots.spec import BotSpec
from arena.errors import ArenaError
from arena.launch.building import BuildError
from arena.launch.process import BotProcess, Exit
from arena.launch.stack_dump import running_line
from arena.referee.faults import CRASH, FAULTS_TO_PROBATION, MAX_REASON, TIMEOUT, Fault
from arena.referee.player import Player
from arena.system.stopwatch import COUNTS_CPU
from arena.text.reasons import with_output
from arena.transport.connection import Connection
from arena.transport.local_socket import serve_local_socket
from arena.worker.bot_link import GOODBYE_SECONDS, Link, Owner
from arena.worker.messages import ParamsDeclared
from arena.worker.spawner import BotSpawner
from uno_sdk.errors import BotError
from uno_sdk.generated import referee_pb2 as pb
from uno_sdk.params import CONCURRENCY, read_concurrency
from uno_sdk.wire.messages import CANNOT_LOAD, WHY_NOT_LOADED

MAX_ATTEMPTS = 3
"""How often to try something that fails through no fault of a bot."""
_NO_FLUSH = "It sat idle: if it printed its answer, it did not end the line and flush it"
_DYING_SECONDS = 0.5
"""How long to wait for a process to exit after its stream ends, to learn its status."""


class LaunchingOwner(Owner, Protocol):
    """What a launched bot's link needs from its worker."""

    spawner: BotSpawner

    def spawn(self, job: Coroutine[Any, Any, None]) -> asyncio.Task[None]: ...

    def play_again(self, link: Link, cause: str) -> None:
        """Play a bot's open matches again, because the arena itself lost the bot's process."""

    def note_concurrency(self, bot: BotSpec, concurrency: int) -> None:
        """Record that a bot mostly waits. This comes before its process is given any table."""


class LaunchedLink(Link):
    """A link that starts a bot's process, serves its connection, and restarts it after a crash."""

    _owner: LaunchingOwner

    def __init__(
        self,
        owner: LaunchingOwner,
        bot: BotSpec,
        player: Player,
        core: int,
        leaving: set[asyncio.Task[None]],
    ) -> None:
        """Make a link whose bot starts after the tasks in `leaving` have ended other processes."""
        super().__init__(owner, bot, player)
        self._leaving = leaving
        self._core = core
        self._life: asyncio.Task[None] | None = None
        self._process: BotProcess | None = None
        self._joined = asyncio.Event()
        self._has_played = False
        self._lost_starts = 0
        self._is_second_try = False
        """Whether the last process ended at start-up, so that the next one is the bot's last."""
        self._short_lives = 0
        """How many processes in a row ended before the bot was asked anything."""

    def welcome(self) -> pb.Welcome:
        welcome = super().welcome()
        welcome.cpu_clock = COUNTS_CPU
        return welcome

    def on_ready(self, connection: Connection, round_trip: float) -> None:
        if self._joined.is_set():  # It has both a token and a local socket, but may use only one.
            connection.close("it is connected already", grpc.StatusCode.ABORTED)
            return
        self.connection = connection
        self._joined.set()
        if connection.ready.defaults:
            self._owner.tell(ParamsDeclared(self.bot.name, dict(connection.ready.defaults)))
        if declared := self.bot.concurrency or connection.ready.concurrency:
            try:
                concurrency = read_concurrency(self.bot.params.get(CONCURRENCY, declared))
            except BotError as error:
                self.unloadable = True
                return self.player.fault_record.retire(str(error))
            self._owner.note_concurrency(self.bot, concurrency)

    def tick(self, now: float, needed: bool) -> None:
        super().tick(now, needed)
        alive = self._life is not None and not self._life.done()
        if needed and not alive and self.player.fault_record.retired_for is None:
            self._life = self._owner.spawn(self._live())

    async def _live(self) -> None:
        if self._leaving:
            await asyncio.wait(self._leaving)
        self._joined.clear()
        self.connection = None
        try:
            self.bot = await self._owner.spawner.built(self.unbuilt, self._core)
        except BuildError as error:
            self.unloadable = True
            return self.player.fault_record.retire(str(error))
        if self._is_second_try:
            await self._owner.spawner.wait_for_other_starts()
        async with self._owner.spawner.admitting(self) as token:
            joined = await self._start(token)
        if joined:
            await self._play()
        self._owner.advance()

    async def _start(self, token: str) -> bool:
        """Launch the process, and return whether it became ready."""
        owner, fault_record = self._owner, self.player.fault_record
        try:
            self._process = process = await self._launch(token)
        except (FileNotFoundError, NotADirectoryError, PermissionError) as error:
            fault_record.retire(f"it could not be started: {error.strerror}: {error.filename}")
            return False
        allowed = owner.setup.limits.start_time if owner.setup.game.move_time else math.inf
        joining = asyncio.create_task(self._joined.wait())
        try:
            await process.wait_within(allowed, joining)
        finally:
            joining.cancel()
        if self._joined.is_set():
            self._lost_starts, self._is_second_try = 0, False
            return True
        self._judge_failed_start(await process.stop(), allowed)
        return False

    async def _launch(self, token: str) -> BotProcess:
        if not (self._owner.spawner.passes_sockets and (self.bot.uses_our_sdk or self.bot.stdio)):
            return await self._owner.spawner.launch(self.bot, token, self._core, None)
        ours, theirs = socket.socketpair()
        with theirs:
            self._owner.spawn(serve_local_socket(ours, self))
            return await self._owner.spawner.launch(self.bot, token, self._core, theirs)

    def _judge_failed_start(self, ended: Exit, allowed: float) -> None:
        """Retire the bot, unless the failure may not be its own. The next tick then tries again."""
        if ended.lost:
            self._lost_starts += 1
            if self._lost_starts >= MAX_ATTEMPTS:
                raise ArenaError(f"the arena cannot start {self.bot.name}: {ended.lost}.")
        elif not (ended.status is None or self._is_second_try or self._owner.setup.limits.sandbox):
            # A library may unpack or download data on its first import, and fail in the processes
            # that import it meanwhile. Sandboxed bots share no files, so they cannot meet this.
            self._is_second_try = True
        elif ended.status == CANNOT_LOAD:
            self.unloadable = not self._has_played
            _, said, why = f"\n{ended.output}".rpartition(WHY_NOT_LOADED)
            reason = why if said else with_output("it could not be loaded", ended.output)
            self.player.fault_record.retire(reason[-MAX_REASON:])
        else:
            hello = "read its standard input" if self.bot.stdio else "say hello"
            late = f"did not {hello} within {allowed:g} s"
            what = late if ended.status is None else f"{ended} at start-up"
            self.player.fault_record.retire(with_output(f"it {what}", ended.output))

    async def _play(self) -> None:
        connection, process = self.connection, self._process
        assert connection and process
        self._has_played = True
        self.stopwatch = process.new_stopwatch()
        self.player.connect(0.0, self.bot.tables or connection.ready.max_tables)
        self._owner.advance()
        # If the process exits, its stream ends only after any answers that it had sent.
        await connection.closed.wait()
        fault = self.player.dismissed_for
        was_asked = self.player.due_id() + self.player.open_decisions() > 1
        self.player.stop_asking()
        if fault and fault.kind == TIMEOUT:
            fault = Fault(TIMEOUT, await self._explain_silence(fault.reason, process))
        ended = await process.stop(0 if fault else _DYING_SECONDS)
        if ended.lost:
            self.player.lose(None)
            self._owner.play_again(self, ended.lost)
            return
        # The SDK exits with 1 when its stream is cut, so report why the stream was cut.
        cut = ended.status is None or connection.status[1]
        what = connection.why_closed if cut else f"it {ended}"
        fault = fault or Fault(CRASH, with_output(what, ended.output))
        self.player.lose(fault)
        self._short_lives = 0 if was_asked else self._short_lives + 1
        # No table opens for such a bot, so it would never be retired for its faults.
        if self._short_lives >= FAULTS_TO_PROBATION:
            self.player.fault_record.retire(
                f"it keeps ending before its first decision: {fault.reason}"
            )

    async def _explain_silence(self, reason: str, process: BotProcess) -> str:
        """Return the reason for a timeout, with what the bot was doing if that can be found."""
        if not self.bot.file:
            is_idle = self.bot.stdio and await process.is_idle()
            return f"{reason.partition('. ')[0]}. {_NO_FLUSH}" if is_idle else reason
        await process.dump_stack()
        line = running_line((await process.stop()).output)
        return f"{reason}. It was at: {line}" if line else reason

    async def close(self, gently: bool) -> None:
        if self._life:
            self._life.cancel()
            await asyncio.wait([self._life])
        polite = gently and self.ready
        if polite and self.connection:
            self.connection.say_goodbye()
        if self._process:
            await self._process.stop(GOODBYE_SECONDS if polite else 0)
        if self.connection:
            self.connection.close("the run is over")
