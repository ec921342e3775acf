"""A worker's end of one bot process: it joins the referee's `Player` to a real connection."""

from __future__ import annotations

import asyncio
import contextlib
import math
from collections.abc import Coroutine
from typing import Any, Protocol

import grpc

from arena.bots.spec import BotSpec
from arena.launch.process import BotProcess, Exit
from arena.launch.processor_wait import ProcessorWait
from arena.referee.answers import read_answers
from arena.referee.batches import BatchWriter
from arena.referee.clock import TICK
from arena.referee.faults import CRASH, MAX_REASON, Fault
from arena.referee.player import SPARE_MESSAGES, Player
from arena.text.reasons import OUTPUT_FOLLOWS
from arena.transport.connection import Connection
from arena.transport.service import Server
from arena.transport.tokens import new_token, token_hash
from arena.worker.messages import Presence, Problem, Setup, Tell
from uno_sdk.generated import referee_pb2 as pb
from uno_sdk.launch import CANNOT_LOAD

REJOIN_SECONDS = 30.0
_GOODBYE_SECONDS = 2.0
_DYING_SECONDS = 0.5
"""How long a process whose stream has ended is given to exit, so that its status is known."""


class House(Protocol):
    """What a link needs from its worker."""

    setup: Setup
    server: Server
    writer: BatchWriter
    tell: Tell
    starting: asyncio.Semaphore

    def now(self) -> float: ...

    def pump(self) -> None: ...

    async def launch(self, bot: BotSpec, token: str, core: int) -> BotProcess: ...

    def spawn(self, job: Coroutine[Any, Any, None]) -> asyncio.Task[None]: ...


class Link:
    def __init__(self, house: House, bot: BotSpec, player: Player) -> None:
        self.bot = bot
        self.player = player
        self.connection: Connection | None = None
        self.unloadable = False
        self.last_used = 0.0
        self._house = house
        self._complained = False

    @property
    def ready(self) -> bool:
        if self.connection is None or self.connection.closed.is_set():
            return False
        return self.player.connected and self.player.conduct.retired_for is None

    def welcome(self) -> pb.Welcome:
        move_time = self._house.setup.game.move_time
        return pb.Welcome(name=self.bot.name, params=self.bot.params, move_time=move_time)

    def on_ready(self, connection: Connection, round_trip: float) -> None:
        raise NotImplementedError

    def on_request(self, connection: Connection, request: pb.PlayRequest) -> None:
        if connection is not self.connection:
            return
        count = len(request.answers.answers)
        if request.HasField("problem") and not self._complained:
            self._complained = True
            self._house.tell(Problem(self.bot.name, request.problem.text[-MAX_REASON:]))
        elif count > 2 * self.player.open_decisions() + SPARE_MESSAGES:
            self.player.note_strays(count + self.player.due_id())  # Too many even to look at.
        else:
            now = self._house.now()
            self._forgive(now)
            self.player.receive(read_answers(request), now)
        self._dismiss_if_due()
        self._house.pump()

    def tick(self, now: float, needed: bool) -> None:
        """Called before deadlines are judged. `needed`: it has a seat, or a block waits for it."""
        self._forgive(now)
        self._dismiss_if_due()

    async def close(self, gently: bool) -> None:
        raise NotImplementedError

    def _forgive(self, now: float) -> None:
        """Give back any time on the running clock that was the host's fault."""

    def _dismiss_if_due(self) -> None:
        if self.player.dismissed_for and self.connection:
            self.connection.close(self.player.dismissed_for.reason)


class LaunchedLink(Link):
    """Starts its process when it is needed, and again after each crash."""

    def __init__(
        self,
        house: House,
        bot: BotSpec,
        player: Player,
        core: int,
        leaving: set[asyncio.Task[None]],
    ) -> None:
        """It starts only once the processes `leaving` to make room for it have gone."""
        super().__init__(house, bot, player)
        self._leaving = leaving
        self._core = core
        self._life: asyncio.Task[None] | None = None
        self._process: BotProcess | None = None
        self._joined = asyncio.Event()
        self._has_played = False
        self._meter: ProcessorWait | None = None
        self._metered_id = 0

    def on_ready(self, connection: Connection, round_trip: float) -> None:
        self.connection = connection
        self._joined.set()

    def tick(self, now: float, needed: bool) -> None:
        super().tick(now, needed)
        alive = self._life is not None and not self._life.done()
        if needed and not alive and self.player.conduct.retired_for is None:
            self._life = self._house.spawn(self._live())

    def _forgive(self, now: float) -> None:
        player = self.player
        spent = player.spent(now)
        if self._meter is None or spent < max(TICK, player.control.move / 20):
            return
        if self._metered_id != player.due_id():  # Reading /proc is too slow for every decision.
            self._metered_id = player.due_id()
            self._meter.restart(now)
        elif spent > player.control.move:
            player.forgive(self._meter.seconds(now))

    async def _live(self) -> None:
        house = self._house
        if self._leaving:
            await asyncio.wait(self._leaving)
        token = new_token()
        self._joined.clear()
        self.connection = None
        try:
            house.server.tokens.add(token_hash(token), self, once=True)
            async with house.starting:
                failure = await self._start(token)
        finally:
            house.server.tokens.revoke(token_hash(token))
        if failure:
            self.player.conduct.retire(failure)
        else:
            await self._play()
        house.pump()

    async def _start(self, token: str) -> str | None:
        """Launch the process and wait for it to be ready. Returns why it never was."""
        house = self._house
        try:
            self._process = process = await house.launch(self.bot, token, self._core)
        except (FileNotFoundError, NotADirectoryError, PermissionError) as error:
            return f"it could not be started: {error.strerror}: {error.filename}"
        allowed = house.setup.limits.start_time if house.setup.game.move_time else math.inf
        deadline = house.now() + allowed
        while not process.exit.done() and house.now() < deadline:
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._joined.wait(), 2 * TICK)
                return None
        ended = await process.stop()
        if ended.status == CANNOT_LOAD:
            self.unloadable = not self._has_played
            return ended.output
        late = f"did not say hello within {allowed:g} s"
        return _with_output(f"it {late if ended.status is None else f'{ended} at start-up'}", ended)

    async def _play(self) -> None:
        connection, process = self.connection, self._process
        assert connection and process
        self._has_played = True
        self._meter, self._metered_id = ProcessorWait(process.pid), 0
        self.player.connect()
        self._house.pump()
        # A process that exits ends its stream, after any answers that it had sent.
        await connection.closed.wait()
        self._meter = None
        fault = self.player.dismissed_for
        self.player.connected = False
        ended = await process.stop(0 if fault else _DYING_SECONDS)
        if fault is None:
            # The SDK exits with 1 when its stream is cut, which says less than the cause.
            cut = ended.status is None or connection.status[1]
            fault = Fault(
                CRASH, _with_output(connection.why_closed if cut else f"it {ended}", ended)
            )
        self.player.lose(fault)

    async def close(self, gently: bool) -> None:
        if self._life:
            self._life.cancel()
            await asyncio.wait([self._life])
        polite = gently and self.ready
        if polite and self.connection:
            self.connection.say_goodbye()
        if self._process:
            await self._process.stop(_GOODBYE_SECONDS if polite else 0)
        if self.connection:
            self.connection.close("the run is over")


class RemoteLink(Link):
    """Waits for its bot to call, and for it to call again after a drop."""

    def __init__(self, house: House, bot: BotSpec, player: Player) -> None:
        super().__init__(house, bot, player)
        self._missed_since: float | None = None
        self._has_called = False

    def on_ready(self, connection: Connection, round_trip: float) -> None:
        if self.connection:
            self.connection.close("another connection has used this token", grpc.StatusCode.ABORTED)
            self._drop()
        self.connection = connection
        self._has_called = True
        self.player.connect(round_trip)
        self._house.tell(Presence(self.bot.name, True))
        self._house.pump()

    def tick(self, now: float, needed: bool) -> None:
        super().tick(now, needed)
        if self.connection and self.connection.closed.is_set():
            self._drop()
        if self.connection or not needed or not self._has_called:
            self._missed_since = None
        elif self._missed_since is None:
            self._missed_since = now
        elif now - self._missed_since > REJOIN_SECONDS and self._house.setup.game.move_time:
            self.player.conduct.retire(f"it did not rejoin within {REJOIN_SECONDS:g} s")

    def _drop(self) -> None:
        assert self.connection
        fault = self.player.dismissed_for or Fault(CRASH, self.connection.why_closed)
        self.connection = None
        # Between matches a remote bot is free to come and go.
        self.player.lose(fault if self.player.inbox.seats else None)
        self._house.tell(Presence(self.bot.name, False))

    async def close(self, gently: bool) -> None:
        if self.connection is None:
            return
        connection = self.connection
        if reason := self.player.conduct.retired_for:
            connection.close(f"{self.bot.name} is retired: {reason}", grpc.StatusCode.ABORTED)
            return
        connection.say_goodbye()
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(connection.closed.wait(), _GOODBYE_SECONDS if gently else 0.3)


def _with_output(what: str, ended: Exit) -> str:
    return f"{what}{OUTPUT_FOLLOWS}\n{ended.output[-1500:]}" if ended.output else what
