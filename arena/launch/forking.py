"""The fast launcher for Linux, which forks each bot from a fork server, under a supervisor."""

from __future__ import annotations

import asyncio
import contextlib
import json
import os
import signal
import socket
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from arena.bots.spec import runs_our_sdk
from arena.launch import fork_server, preloading
from arena.launch.environment import bot_environment
from arena.launch.output import as_text
from arena.launch.process import BotProcess, Exit, Launch, Launcher
from arena.system import procfs

_SUPERVISOR_PATIENCE = 5.0


class _SupervisedProcess(BotProcess):
    def __init__(
        self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, wrappers: int
    ) -> None:
        self._writer = writer
        self.wrappers = 1 + wrappers
        self.pid = 0
        self._given_up = False
        self.exit = asyncio.create_task(self._wait(reader))

    async def _wait(self, reader: asyncio.StreamReader) -> Exit:
        report = b""
        with contextlib.suppress(ConnectionError), contextlib.closing(self._writer):
            self.root, self.pid = map(int, (await reader.readline() or b"0 0").split())
            report = await reader.read()
        status, newline, output = report.partition(b"\n")
        if not newline:  # The supervisor itself has died, so the bot must be killed from here.
            _kill_group(self.pid)
            cause = (
                status.decode() or f"its {'supervisor' if self.pid else 'fork server'} was killed"
            )
            return Exit(None, "", "" if self._given_up else cause)
        return Exit(int(status) if status else None, as_text(output))

    async def stop(self, patience: float = 0.0) -> Exit:
        if patience:
            await asyncio.wait([self.exit], timeout=patience)
        with contextlib.suppress(OSError):
            self._writer.write_eof()
        await asyncio.wait([self.exit], timeout=_SUPERVISOR_PATIENCE)
        if not self.exit.done():
            self._given_up = True
            _kill_group(self.root)
            self._writer.close()
        return await asyncio.shield(self.exit)

    async def is_idle(self) -> bool:
        return not any(map(procfs.is_awake, procfs.threads_of(self.family()[-1:])))


def _kill_group(leader: int) -> None:
    if leader:
        with contextlib.suppress(OSError):
            os.killpg(leader, signal.SIGKILL)


class ForkingLauncher(Launcher):
    """A launcher that starts bots through a fork server, which it starts on first use."""

    passes_sockets = True

    def __init__(self, scratch: Path | None = None, preload: Sequence[str] = ()) -> None:
        """Set up the launcher. Its fork server removes `scratch` even if the arena is killed."""
        self._scratch = [str(scratch)] if scratch else []
        self._preload = {preloading.VARIABLE: " ".join(preload)}
        self._fork_server: tuple[subprocess.Popen[bytes], socket.socket] | None = None

    def warm_up(self) -> None:
        """Have the fork server load the SDK now. Any failure is reported later, by `start`."""
        with contextlib.suppress(OSError):
            self._orders().send(fork_server.RUN_HERE)

    async def start(self, launch: Launch, output: Path, line: socket.socket | None) -> BotProcess:
        ours, theirs = socket.socketpair()
        # If the fork server has died, the returned process reports that.
        with theirs, contextlib.suppress(ConnectionError):
            kind = fork_server.RUN_HERE if runs_our_sdk(launch.command) else fork_server.EXECUTE
            socket.send_fds(self._orders(), [kind], [s.fileno() for s in (theirs, line) if s])
        reader, writer = await asyncio.open_connection(sock=ours)
        writer.write(json.dumps(vars(launch) | {"output": str(output)}).encode() + b"\n")
        return _SupervisedProcess(reader, writer, launch.wrappers)

    def close(self) -> None:
        if self._fork_server:
            (process, orders), self._fork_server = self._fork_server, None
            process.kill()
            orders.close()
            process.wait()

    def _orders(self) -> socket.socket:
        if self._fork_server is None or self._fork_server[0].poll() is not None:
            self.close()
            ours, theirs = socket.socketpair()
            with theirs:
                process = subprocess.Popen(
                    [sys.executable, "-P", "-m", fork_server.__name__, *self._scratch],
                    stdin=theirs.fileno(),
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                    env=bot_environment(os.environ, "", "") | self._preload,
                    start_new_session=True,  # Ctrl-C at the terminal should reach only the arena.
                )
            self._fork_server = (process, ours)
        return self._fork_server[1]
