"""A worker in a process of its own, for `--jobs` and the Python API.

Run as a program, this module is that process.
"""

from __future__ import annotations

import asyncio
import contextlib
import dataclasses
import os
import pickle
import socket
import sys
import traceback
from collections.abc import AsyncIterator
from typing import Any

from arena import system
from arena.errors import ArenaError
from arena.launch.environment import FOR_GRPC
from arena.worker import messages as m

_MAX_DEATHS = 3
_REPORT_SECONDS = 0.02


@dataclasses.dataclass(frozen=True)
class _Stop:
    gently: bool


def _send(writer: asyncio.StreamWriter, message: object) -> None:
    data = pickle.dumps(message)
    if not writer.is_closing():
        writer.write(len(data).to_bytes(8) + data)


async def _receive(reader: asyncio.StreamReader) -> AsyncIterator[Any]:
    with contextlib.suppress(asyncio.IncompleteReadError, ConnectionError):
        while True:
            size = int.from_bytes(await reader.readexactly(8))
            yield pickle.loads(await reader.readexactly(size))


class SubprocessWorker:
    """A worker in a child process. If the child dies, a new one replays its unfinished sets."""

    def __init__(self, setup: m.Setup) -> None:
        self.serves_remote_bots = setup.listen is not None
        self._setup = setup
        self._expected: dict[str, m.AllowRemote] = {}
        self._deaths = 0
        """How many children have died since a set last finished."""
        self._blocks: dict[int, m.Block] = {}
        """The block of each set that is still open, by its number."""
        self._writer: asyncio.StreamWriter | None = None
        self._life: asyncio.Task[None] | None = None
        self._draining = self._stopping = False

    async def start(self, tell: m.Send) -> None:
        self._life = asyncio.create_task(self._live(tell))

    def order(self, order: m.Order) -> None:
        if isinstance(order, m.Block):
            self._blocks.update({number: order for number, _ in order.sets})
        elif isinstance(order, m.AllowRemote):
            self._expected[order.bot.name] = order
        self._draining |= isinstance(order, m.Drain)
        if self._writer:
            _send(self._writer, order)

    async def stop(self, gently: bool) -> None:
        self._stopping = True
        if self._writer:
            _send(self._writer, _Stop(gently))
        if self._life:
            await self._life

    async def _live(self, tell: m.Send) -> None:
        try:
            while self._deaths < _MAX_DEATHS:
                status = await self._run_child(tell)
                self._deaths += 1
                if self._stopping:
                    return
            raise ArenaError(
                f"a worker process died {_MAX_DEATHS} times in a row (status {status})."
            )
        except Exception as error:
            tell(m.Failed(error))

    async def _run_child(self, tell: m.Send) -> int:
        ours, theirs = socket.socketpair()
        command = [sys.executable, "-P", "-m", __name__]
        environment = {"GRPC_VERBOSITY": "NONE", **os.environ, **FOR_GRPC}
        # asyncio is not used, because a notebook's loop on Windows cannot start processes.
        with theirs:
            child = await asyncio.to_thread(system.start_with_socket, command, environment, theirs)
        reader, writer = await asyncio.open_connection(sock=ours, limit=1 << 22)
        self._writer = writer
        for message in [self._setup, *self._expected.values(), *self._unfinished()]:
            _send(writer, message)
        if self._draining:
            _send(writer, m.Drain())
        if self._stopping:
            _send(writer, _Stop(False))
        async for reports in _receive(reader):
            for report in reports:
                for number in m.sets_closed_by(report):
                    self._blocks.pop(number, None)
                    self._deaths = 0
                if isinstance(report, m.Listening):  # A replacement must listen on the same port.
                    self._setup = dataclasses.replace(self._setup, listen=report.listen)
                self._stopping |= isinstance(report, m.Failed)
                tell(report)
        self._writer = None
        writer.close()
        return await asyncio.to_thread(child.wait)

    def _unfinished(self) -> list[m.Block]:
        blocks = {id(block): block for block in self._blocks.values()}.values()
        return [
            block.again([s for s in block.sets if s[0] in self._blocks]) if self._deaths else block
            for block in blocks
        ]


async def _serve() -> None:
    """Work until told to stop, or until the coordinator has gone."""
    from arena.worker.local import LocalWorker

    reader, writer = await asyncio.open_connection(sock=system.take_socket(), limit=1 << 22)
    messages = _receive(reader)
    setup = await anext(messages)
    worker = None
    reports: list[m.WorkerReport] = []

    def send_reports() -> None:
        _send(writer, reports)
        reports.clear()

    def tell(report: m.WorkerReport) -> None:
        if isinstance(report, m.Failed) and not isinstance(report.error, ArenaError):
            report = m.Failed(RuntimeError("".join(traceback.format_exception(report.error))))
        # Reports are batched, because waking the coordinator costs more than playing a set.
        if not reports:
            asyncio.get_running_loop().call_later(_REPORT_SECONDS, send_reports)
        reports.append(report)

    gently = False
    try:
        worker = LocalWorker(setup)
        await worker.start(tell)
        async for message in messages:
            if isinstance(message, _Stop):
                gently = message.gently
                break
            worker.order(message)
    except ArenaError as error:
        tell(m.Failed(error))
    finally:
        if worker:
            await worker.stop(gently)
        send_reports()
        writer.close()
        with contextlib.suppress(ConnectionError):
            await writer.wait_closed()


if __name__ == "__main__":
    from arena.dispatch import (
        subprocess_worker,
    )

    with contextlib.suppress(StopAsyncIteration):
        asyncio.run(subprocess_worker._serve())
