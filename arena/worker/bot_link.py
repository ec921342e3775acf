"""A worker's link to one bot process, which joins a `Player` to a real connection."""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import Callable
from typing import Protocol

import grpc

from arena.bots.spec import BotSpec
from arena.referee.faults import CRASH, Fault
from arena.referee.player import PLAYING, Player
from arena.system.stopwatch import Stopwatch
from arena.transport.call import Call
from arena.transport.connection import Connection
from arena.worker.messages import Presence, Setup, Usage, WorkerReport
from uno_sdk.generated import referee_pb2 as pb

REJOIN_SECONDS = 30.0
GOODBYE_SECONDS = 2.0


class Owner(Protocol):
    """What a link needs from its worker."""

    setup: Setup

    def now(self) -> float: ...

    def tell(self, report: WorkerReport) -> None: ...

    def hear(self, link: Link, message: bytes) -> None:
        """Have the referee judge a bot's message, and act on what follows."""

    def advance(self) -> None:
        """Act on a change in a player."""


class Link:
    """The link that passes messages between one bot's connection and its `Player`."""

    def __init__(self, owner: Owner, bot: BotSpec, player: Player) -> None:
        self.bot = self.unbuilt = bot
        self.player = player
        self.connection: Connection | None = None
        self.stopwatch = Stopwatch()
        self.unloadable = False
        self.last_used = 0.0
        self.deals_seen: dict[str, int] = {}
        """For a bot that waits: the rotation in which this process has played each deal."""
        self._owner = owner
        self._turn = 0

    @property
    def ready(self) -> bool:
        if self.connection is None or self.connection.closed.is_set():
            return False
        return self.player.state == PLAYING and self.player.fault_record.retired_for is None

    @property
    def uses_grpc(self) -> bool:
        return self.connection is not None and isinstance(self.connection.stream, Call)

    def welcome(self) -> pb.Welcome:
        move_time = self._owner.setup.game.move_time
        return pb.Welcome(name=self.bot.name, params=self.bot.params, move_time=move_time)

    def on_ready(self, connection: Connection, round_trip: float) -> None:
        raise NotImplementedError

    def on_message(self, connection: Connection, message: bytes) -> int:
        due = self.player.due_id()
        if connection is self.connection:
            self._owner.hear(self, message)
            self.follow_turn()
            self._hang_up_if_dismissed()
        return self.player.due_id() - due

    def take_usage(self) -> Usage:
        """Return the bot's decisions since the last call, and the time that it used."""
        decisions, seconds = self.player.take_usage()
        cpu = self.stopwatch.take_cpu() if decisions else None
        if cpu is None:
            return Usage(decisions, seconds, seconds if self.bot.remote else 0.0)
        return Usage(decisions, max(seconds, cpu), max(0.0, seconds - cpu))

    def follow_turn(self) -> int:
        """Return the player's turn, and reset the stopwatch if a new decision is on the clock."""
        if (turn := self.player.turn()) and turn != self._turn:
            self._turn = turn
            self.stopwatch.reset()
        return turn

    def tick(self, now: float, needed: bool) -> None:
        """Do periodic work. A link is `needed` if it has a seat, or a block is waiting for it."""
        self._hang_up_if_dismissed()

    async def close(self, gently: bool) -> None:
        raise NotImplementedError

    def _hang_up_if_dismissed(self) -> None:
        if self.player.dismissed_for and self.connection:
            self.connection.close(self.player.dismissed_for.reason)


class RemoteLink(Link):
    """The link to a remote bot, which waits for it to connect, and to reconnect after a drop."""

    def __init__(
        self, owner: Owner, bot: BotSpec, player: Player, on_call: Callable[[Link], None]
    ) -> None:
        super().__init__(owner, bot, player)
        self._on_call = on_call
        self._has_called = False
        self._missed_since: float | None = None

    def on_ready(self, connection: Connection, round_trip: float) -> None:
        if reason := self.player.fault_record.retired_for:
            connection.close(f"{self.bot.name} is retired: {reason}", grpc.StatusCode.ABORTED)
            return
        self.hang_up("another connection has used this token")
        self.connection = connection
        self._has_called = True
        self._on_call(self)
        self.player.connect(round_trip, connection.ready.max_tables)
        self._owner.tell(Presence(self.bot.name, True))
        self._owner.advance()

    def hang_up(self, why: str) -> None:
        """End the connection for good, and tell the caller not to try again."""
        if self.connection:
            self.connection.close(why, grpc.StatusCode.ABORTED)
            self._drop()

    def tick(self, now: float, needed: bool) -> None:
        super().tick(now, needed)
        if self.connection and self.connection.closed.is_set():
            self._drop()
        setup, fault_record = self._owner.setup, self.player.fault_record
        first_call_is_due = not self._has_called and not fault_record.may_return
        if self.connection or not (needed or first_call_is_due) or not setup.game.move_time:
            self._missed_since = None
            return
        if self._missed_since is None:
            self._missed_since = now
        if first_call_is_due:
            if now - self._missed_since > (allowed := setup.limits.join_time):
                fault_record.retire(f"it did not join within {allowed:g} s (--join-time)")
        elif now - self._missed_since > REJOIN_SECONDS:
            fault_record.retire(f"it did not rejoin within {REJOIN_SECONDS:g} s")

    def _drop(self) -> None:
        assert self.connection
        fault = self.player.dismissed_for or Fault(CRASH, self.connection.why_closed)
        self.connection = self._missed_since = None
        # Between matches a remote bot is free to come and go.
        self.player.lose(fault if self.player.is_seated() else None)
        self._owner.tell(Presence(self.bot.name, False))

    async def close(self, gently: bool) -> None:
        if self.connection is None:
            return
        connection = self.connection
        if reason := self.player.fault_record.retired_for:
            connection.close(f"{self.bot.name} is retired: {reason}", grpc.StatusCode.ABORTED)
            return
        connection.say_goodbye()
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(GOODBYE_SECONDS if gently else 0.3):
                await connection.closed.wait()
