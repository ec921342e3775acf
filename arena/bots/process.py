"""A launched bot process, seen from the arena."""

from __future__ import annotations

import asyncio
import contextlib
import ctypes
import os
import signal
import sys
from dataclasses import dataclass
from pathlib import Path

from arena.bots import keeper

_KEEPER_PATIENCE = 5.0
_PR_SET_DUMPABLE = 4


@dataclass(frozen=True)
class Launch:
    command: list[str]
    folder: str
    environment: dict[str, str]


@dataclass(frozen=True)
class Exit:
    status: int | None
    """Negative for a signal, and None if the arena stopped it."""
    output: str
    """The end of what it printed."""

    def __str__(self) -> str:
        if self.status is None:
            return "was stopped"
        if self.status >= 0:
            return f"exited with status {self.status}"
        return f"was killed by signal {-self.status} ({signal.strsignal(-self.status)})"


class BotProcess:
    def __init__(self, process: asyncio.subprocess.Process) -> None:
        self._keeper = process
        self.pid = 0
        self.exit = asyncio.create_task(self._wait())

    @classmethod
    async def start(cls, launch: Launch, output: Path) -> BotProcess:
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-I", "-S", keeper.__file__, str(output), *launch.command),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.DEVNULL,
            cwd=launch.folder,
            env=launch.environment,
            start_new_session=True,  # Ctrl-C at the terminal is for the arena alone.
        )
        return cls(process)

    async def _wait(self) -> Exit:
        assert self._keeper.stdout is not None
        self.pid = int(await self._keeper.stdout.readline() or 0)
        status, newline, output = (await self._keeper.stdout.read()).partition(b"\n")
        await self._keeper.wait()
        if not newline:  # The keeper itself was killed, so its work falls to us.
            if self.pid:
                with contextlib.suppress(OSError):
                    os.killpg(self.pid, signal.SIGKILL)
            return Exit(-signal.SIGKILL, "")
        return Exit(int(status) if status else None, output.decode(errors="replace").strip())

    async def stop(self, patience: float = 0.0) -> Exit:
        """Give it `patience` seconds to exit by itself, then kill it and all that it started."""
        if patience:
            await asyncio.wait([self.exit], timeout=patience)
        assert self._keeper.stdin is not None
        self._keeper.stdin.close()
        await asyncio.wait([self.exit], timeout=_KEEPER_PATIENCE)
        if not self.exit.done():
            with contextlib.suppress(ProcessLookupError):
                self._keeper.kill()
        return await self.exit


def bot_environment(inherited: dict[str, str], address: str, token: str) -> dict[str, str]:
    no_proxy = ",".join(filter(None, [inherited.get("no_proxy"), "127.0.0.1"]))
    return inherited | {
        "ARENA_ADDRESS": address,
        "ARENA_TOKEN": token,
        "no_proxy": no_proxy,
        "no_grpc_proxy": no_proxy,
        "GRPC_ENABLE_FORK_SUPPORT": "0",  # Or a bot that starts a process may be aborted.
        "PYTHONUNBUFFERED": "1",
        "PYTHONIOENCODING": "utf-8:backslashreplace",
        # So that the order of a set of cards is the same in every process, and a seed repeats.
        "PYTHONHASHSEED": "0",
    }


def hide_memory() -> None:
    """Keep other processes of this user, such as bots, out of our memory and environment."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_DUMPABLE, 0, 0, 0, 0)
