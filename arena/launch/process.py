"""The interface that both launchers implement: starting a bot's process and controlling it.

`forking.py` is the fast launcher for Linux, and `portable.py` works everywhere.
"""

from __future__ import annotations

import asyncio
import contextlib
import os
import signal
import socket
import sys
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from arena import system
from arena.system import procfs
from arena.system.stopwatch import COUNTS_CPU, TICK, SteadyTime, Stopwatch, stopwatch_for

LAUNCHER_VARIABLE = "UNO_ARENA_LAUNCHER"
"""The environment variable that makes Linux use the portable launcher, if set to `portable`."""
_DUMP_SECONDS = 0.3


@dataclass(frozen=True)
class Launch:
    name: str
    command: list[str]
    folder: str
    environment: dict[str, str]
    wrappers: int = 0
    """The number of sandbox processes between the command and the bot itself."""


@dataclass(frozen=True)
class Exit:
    """How a bot's process ended, and the end of its output."""

    status: int | None
    """The exit status: negative for a signal, and None if the arena stopped it."""
    output: str
    lost: str = ""
    """How the arena's own processes failed, if they did. The bot is then not to blame."""

    def __str__(self) -> str:
        if self.status is None:
            return "was stopped"
        return system.describe_crash(self.status) or f"exited with status {self.status}"


class BotProcess(ABC):
    """A bot's running process. When it ends, all of its descendants are killed."""

    exit: asyncio.Task[Exit]
    root = 0
    """The id of the process that all the others descend from, or 0 until that is known."""
    wrappers = 0
    """How many processes, from `root` down, are the arena's own."""

    @abstractmethod
    async def stop(self, patience: float = 0.0) -> Exit:
        """Wait `patience` seconds for the process to exit, then kill it and its descendants."""

    @abstractmethod
    async def is_idle(self) -> bool:
        """Return whether the bot is waiting for something, rather than thinking."""

    def family(self) -> list[int]:
        """Return the ids of `root` and its descendants. This works only on Linux."""
        return procfs.family_of(self.root)

    def new_stopwatch(self) -> Stopwatch:
        return stopwatch_for(lambda: self.root, self.wrappers)

    async def wait_within(self, seconds: float, *events: asyncio.Future[Any]) -> None:
        """Wait until the process exits, has used `seconds` of its own time, or an event is done."""
        steady, stopwatch = SteadyTime(), self.new_stopwatch()
        while stopwatch.read(steady.read()) < seconds:
            ends = [self.exit, *events]
            if (await asyncio.wait(ends, timeout=TICK, return_when=asyncio.FIRST_COMPLETED))[0]:
                return

    async def dump_stack(self) -> None:
        """Make a Python bot print its stack. The SDK does that on a signal, and then exits."""
        if sys.platform != "win32":  # On Windows the SDK does it when the referee disconnects.
            for pid in self.family()[self.wrappers :][:1] if COUNTS_CPU else [self.root]:
                with contextlib.suppress(OSError):
                    os.kill(pid, signal.SIGUSR2)
        await self.wait_within(_DUMP_SECONDS)


class Launcher(ABC):
    """A way to start bots' processes, none of which outlives the arena."""

    passes_sockets = False
    """Whether a bot can be given a local socket. If not, it connects by gRPC."""

    def warm_up(self) -> None:  # noqa: B027
        """Begin any work that will make the first bot start sooner."""

    @abstractmethod
    async def start(self, launch: Launch, output: Path, line: socket.socket | None) -> BotProcess:
        """Start a bot's process, and hand it the local socket `line` if there is one."""

    @abstractmethod
    def close(self) -> None: ...


def new_launcher(
    sandboxed: bool = False, scratch: Path | None = None, preload: Sequence[str] = ()
) -> Launcher:
    """Return this system's launcher. It removes a sandbox's `scratch` if the arena is killed.

    A launcher that forks its bots first loads the libraries in `preload`, which they then share.
    """
    if sys.platform == "linux" and (sandboxed or os.environ.get(LAUNCHER_VARIABLE) != "portable"):
        from arena.launch.forking import ForkingLauncher

        return ForkingLauncher(scratch, preload)
    from arena.launch.portable import PortableLauncher

    return PortableLauncher()
