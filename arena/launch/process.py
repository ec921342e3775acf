"""Launched bot processes, seen from the arena."""

from __future__ import annotations

import asyncio
import contextlib
import json
import os
import signal
import socket
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from arena.bots.spec import runs_our_sdk
from arena.launch import fork_server
from arena.launch.environment import bot_environment

_SUPERVISOR_PATIENCE = 5.0
_MAY_FORK_BOTS = sys.platform == "linux"  # macOS forbids it.


@dataclass(frozen=True)
class Launch:
    """How to start one bot process: its command, folder and environment."""

    name: str
    command: list[str]
    folder: str
    environment: dict[str, str]


@dataclass(frozen=True)
class Exit:
    """How a bot's process ended, and the last that it printed."""

    status: int | None
    """The exit status: negative for a signal, and None if the arena stopped it."""
    output: str
    """The end of what it printed."""
    lost: str = ""
    """How the arena's own processes failed, if they did. The bot is then not to blame."""

    def __str__(self) -> str:
        if self.status is None:
            return "was stopped"
        if self.status >= 0:
            return f"exited with status {self.status}"
        return f"was killed by signal {-self.status} ({signal.strsignal(-self.status)})"


class BotProcess:
    """A running bot process, which is reached through its supervisor's socket."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._writer = writer
        self._supervisor = self.pid = 0
        self._given_up = False
        self.exit = asyncio.create_task(self._wait(reader))

    async def _wait(self, reader: asyncio.StreamReader) -> Exit:
        report = b""
        with contextlib.suppress(ConnectionError), contextlib.closing(self._writer):
            self._supervisor, self.pid = map(int, (await reader.readline() or b"0 0").split())
            report = await reader.read()
        status, newline, output = report.partition(b"\n")
        if not newline:  # The supervisor itself has failed, so its work falls to us.
            _kill_group(self.pid)
            cause = (
                status.decode() or f"its {'supervisor' if self.pid else 'fork server'} was killed"
            )
            return Exit(None, "", "" if self._given_up else cause)
        return Exit(int(status) if status else None, output.decode(errors="replace").strip())

    async def stop(self, patience: float = 0.0) -> Exit:
        """Give it `patience` seconds to exit by itself, then kill it and all that it started."""
        if patience:
            await asyncio.wait([self.exit], timeout=patience)
        with contextlib.suppress(OSError):
            self._writer.write_eof()
        await asyncio.wait([self.exit], timeout=_SUPERVISOR_PATIENCE)
        if not self.exit.done():
            self._given_up = True
            _kill_group(self._supervisor)
            self._writer.close()
        return await asyncio.shield(self.exit)


def _kill_group(leader: int) -> None:
    if leader:
        with contextlib.suppress(OSError):
            os.killpg(leader, signal.SIGKILL)


class Launcher:
    """Starts bots, through a fork server that it starts when one is needed."""

    def __init__(self, scratch: Path | None = None) -> None:
        """The fork server removes `scratch` in the end, even if the arena is killed."""
        self._scratch = [str(scratch)] if scratch else []
        self._fork_server: tuple[subprocess.Popen[bytes], socket.socket] | None = None

    def warm_up(self) -> None:
        """Have the fork server load the SDK now, on another core. `start` reports any failure."""
        with contextlib.suppress(OSError):
            self._orders().send(fork_server.RUN_HERE if _MAY_FORK_BOTS else fork_server.EXECUTE)

    async def start(self, launch: Launch, output: Path, line: socket.socket | None) -> BotProcess:
        """Start a bot's process, and hand it the local socket `line` if there is one."""
        forkable = runs_our_sdk(launch.command) and _MAY_FORK_BOTS
        ours, theirs = socket.socketpair()
        with theirs, contextlib.suppress(ConnectionError):  # The process then reports it lost.
            kind = fork_server.RUN_HERE if forkable else fork_server.EXECUTE
            socket.send_fds(self._orders(), [kind], [s.fileno() for s in (theirs, line) if s])
        reader, writer = await asyncio.open_connection(sock=ours)
        writer.write(json.dumps(vars(launch) | {"output": str(output)}).encode() + b"\n")
        return BotProcess(reader, writer)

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
                    env=bot_environment(os.environ, "", ""),
                    start_new_session=True,  # Ctrl-C at the terminal is for the arena alone.
                )
            self._fork_server = (process, ours)
        return self._fork_server[1]
