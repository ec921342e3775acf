"""The referee's end of a local socket: see `uno_sdk.direct`."""

from __future__ import annotations

import asyncio
import contextlib
import socket

from arena.transport.connection import MAX_MESSAGE_BYTES, Caller, Connection
from uno_sdk.wire.messages import framed


class _SocketStream:
    """The stream of a local socket. It writes at once, so that the bot can start thinking."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader = reader
        self._writer = writer

    async def read(self) -> bytes | None:
        try:
            size = int.from_bytes(await self._reader.readexactly(4))
            return await self._reader.readexactly(min(size, MAX_MESSAGE_BYTES + 1))
        except (asyncio.IncompleteReadError, ConnectionError):
            return None

    def write(self, message: bytes) -> None:
        if not self._writer.is_closing():
            self._writer.write(framed(message))

    def count_unread(self) -> int:
        return self._writer.transport.get_write_buffer_size()


async def serve_local_socket(ours: socket.socket, caller: Caller) -> None:
    """Serve a bot on a local socket. No Hello is needed, since only that bot has the other end."""
    reader, writer = await asyncio.open_connection(sock=ours, limit=1 << 20)
    with contextlib.closing(writer):
        await Connection(_SocketStream(reader, writer), caller).serve()
