"""The connection to one bot, after it has been authenticated."""

from __future__ import annotations

import asyncio
import time
from typing import Any, Protocol

import grpc
from google.protobuf.message import DecodeError

from arena.referee.answers import is_unknown
from arena.referee.player import SPARE_MESSAGES
from uno_sdk.generated import referee_pb2 as pb

MAX_MESSAGE_BYTES = 4 << 20
MAX_UNREAD_BYTES = 32 << 20
_FREE_BYTES, _FREE_BYTES_PER_ANSWER = 1 << 10, 8 << 10
_BYTES_PER_SECOND = 2 << 20
"""The rate limit on bytes beyond the free allowance. It caps parsing at 5% of the time."""


class Stream(Protocol):
    """A channel for messages to and from one bot, over gRPC or a local socket."""

    async def read(self) -> bytes | None:
        """Return the next message, or None at the end of the stream."""

    def write(self, message: bytes) -> None:
        """Send a message without blocking."""

    def count_unread(self) -> int:
        """Return the number of bytes that are still queued for the bot."""


class Caller(Protocol):
    """The receiver of the messages from the bot that holds a certain token."""

    def welcome(self) -> pb.Welcome: ...

    def on_ready(self, connection: Connection, round_trip: float) -> None: ...

    def on_message(self, connection: Connection, message: bytes) -> int:
        """Handle a message, and return how many decisions it answered."""


class Connection:
    """A connection that carries one bot's messages between its `Stream` and its `Caller`."""

    def __init__(self, stream: Stream, caller: Caller) -> None:
        self.closed = asyncio.Event()
        self.status = (grpc.StatusCode.OK, "")
        self.why_closed = "its connection ended (as it also does after a message far over 4 MiB)"
        self.ready = pb.Ready()
        self.stream = stream
        self._caller = caller
        self._surplus = 0
        """The bytes of the latest message that exceed its free allowance."""

    def send(self, message: bytes) -> None:
        if self.stream.count_unread() + len(message) > MAX_UNREAD_BYTES:
            self.close("it does not read what it is sent")
        elif not self.closed.is_set():
            self.stream.write(message)

    def say_goodbye(self) -> None:
        self.send(pb.PlayResponse(goodbye=pb.Goodbye()).SerializeToString())

    def close(self, why: str, code: grpc.StatusCode = grpc.StatusCode.UNAVAILABLE) -> None:
        if not self.closed.is_set():
            self.status = (code, why)
            self.why_closed = why
            self.closed.set()

    async def serve(self) -> None:
        """Carry messages until either side ends the stream."""
        tasks: list[asyncio.Task[Any]] = [
            asyncio.create_task(job) for job in (self._read(), self.closed.wait())
        ]
        try:
            done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            for task in done:
                if not task.cancelled():
                    task.result()
        finally:
            self.closed.set()
            for task in tasks:
                task.cancel()

    async def _next_message(self) -> bytes | None:
        if self._surplus > 0:
            await asyncio.sleep(self._surplus / _BYTES_PER_SECOND)
        message = await self.stream.read()
        self._surplus = len(message or b"") - _FREE_BYTES
        if message and len(message) > MAX_MESSAGE_BYTES:
            self.close("it sent a message of over 4 MiB")
        return None if self.closed.is_set() else message

    async def _read(self) -> None:
        self.send(pb.PlayResponse(welcome=self._caller.welcome()).SerializeToString())
        welcomed = time.perf_counter()
        if await self._hears_ready():
            self._caller.on_ready(self, time.perf_counter() - welcomed)
            while (message := await self._next_message()) is not None:
                self._surplus -= _FREE_BYTES_PER_ANSWER * self._caller.on_message(self, message)

    async def _hears_ready(self) -> bool:
        for _ in range(SPARE_MESSAGES):
            if (message := await self._next_message()) is None:
                return False
            try:
                request = pb.PlayRequest.FromString(message)
            except DecodeError:
                break
            if request.HasField("ready"):
                self.ready, self._surplus = request.ready, 0
                return True
            if not is_unknown(request):
                break
        self.close("the reply to Welcome must be Ready", grpc.StatusCode.FAILED_PRECONDITION)
        return False
