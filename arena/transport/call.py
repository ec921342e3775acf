"""A gRPC call, as the stream of a `Connection`."""

from __future__ import annotations

import asyncio
import contextlib

import grpc

Context = grpc.aio.ServicerContext[bytes, bytes]


class Call:
    """The stream of one gRPC call. Writes are queued, because gRPC allows only one at a time."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._outgoing: asyncio.Queue[bytes] = asyncio.Queue()
        self._unread = 0
        self._writing = asyncio.create_task(self._write_in_turn())

    async def read(self) -> bytes | None:
        try:
            message = await self._context.read()
        except grpc.aio.BaseError:
            return None
        return message if isinstance(message, bytes) else None

    def write(self, message: bytes) -> None:
        self._unread += len(message)
        self._outgoing.put_nowait(message)

    def count_unread(self) -> int:
        return self._unread

    def close(self) -> None:
        self._writing.cancel()

    async def _write_in_turn(self) -> None:
        # gRPC raises several exception types, some of them private, once the peer has gone.
        with contextlib.suppress(Exception):
            while True:
                message = await self._outgoing.get()
                await self._context.write(message)
                self._unread -= len(message)
