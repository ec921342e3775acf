"""What both launchers give: a way to start a bot's process, and that process as the arena sees it.

`forking.py` is Linux's quick one, and `portable.py` works everywhere.
"""

from __future__ import annotations

import asyncio
import os
import socket
import sys
from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path

from arena import system
from arena.launch.processor_wait import ProcessorWait

LAUNCHER_VARIABLE = "UNO_ARENA_LAUNCHER"
"""The variable that has Linux use the portable launcher too, when it is `portable`."""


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
        return system.describe_crash(self.status) or f"exited with status {self.status}"


class BotProcess(ABC):
    """A running bot's process. When it ends, so does all that it started."""

    exit: asyncio.Task[Exit]

    @abstractmethod
    async def stop(self, patience: float = 0.0) -> Exit:
        """Give it `patience` seconds to exit by itself, then kill it and all that it started."""

    @abstractmethod
    async def is_idle(self) -> bool:
        """Return whether the bot is waiting for something, rather than thinking."""

    def processor_wait(self) -> ProcessorWait | None:
        """Return a measure of its waits for a processor, where the system keeps count of them."""
        return None


class Launcher(ABC):
    """Starts bots' processes, none of which outlives the arena."""

    passes_sockets = False
    """Whether a bot can be given a local socket. If not, it calls by gRPC."""

    def warm_up(self) -> None:  # noqa: B027
        """Begin any work that will make the first bot start sooner."""

    @abstractmethod
    async def start(self, launch: Launch, output: Path, line: socket.socket | None) -> BotProcess:
        """Start a bot's process, and hand it the local socket `line` if there is one."""

    @abstractmethod
    def close(self) -> None: ...


def new_launcher(sandboxed: bool = False, scratch: Path | None = None) -> Launcher:
    """Return this system's launcher. It removes a sandbox's `scratch` if the arena is killed."""
    if sys.platform == "linux" and (sandboxed or os.environ.get(LAUNCHER_VARIABLE) != "portable"):
        from arena.launch.forking import ForkingLauncher

        return ForkingLauncher(scratch)
    from arena.launch.portable import PortableLauncher

    return PortableLauncher()
