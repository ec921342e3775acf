"""The portable launcher, which starts each bot as a subprocess in its own group or job object."""

from __future__ import annotations

import asyncio
import contextlib
import errno
import secrets
import socket
import subprocess
import threading
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from typing import TypeVar

import psutil

from arena import system
from arena.launch.output import CANNOT_RUN, Output, as_text
from arena.launch.process import BotProcess, Exit, Launch, Launcher
from arena.system.locks import lock_for_writing

_OUTPUT_PATIENCE = 2.0
"""How long to wait for the output to end. A process that left the group may keep it open."""
_IDLE_SECONDS = 0.2
_MACHINE_IS_FULL = (errno.EAGAIN, errno.ENOMEM, errno.EMFILE, errno.ENFILE)
T = TypeVar("T")


class PortableLauncher(Launcher):
    """A launcher that needs no fork, no passing of file descriptors and no /proc."""

    def __init__(self) -> None:
        self._groups: set[system.ProcessGroup] = set()
        self._mark = f"UNO_ARENA_LAUNCH_{secrets.token_hex(8).upper()}"
        """An environment variable that marks the bots' descendants, even outside their groups."""

    async def start(self, launch: Launch, output: Path, line: socket.socket | None) -> BotProcess:
        assert line is None
        try:
            group = system.ProcessGroup(
                launch.command,
                cwd=launch.folder,
                env={**launch.environment, self._mark: "1"},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                bufsize=0,
            )
        except OSError as error:
            return _Unstarted(launch, error)
        self._groups.add(group)
        process = _Subprocess(group, Output(output, lock_for_writing))
        process.exit.add_done_callback(lambda _: self._groups.discard(group))
        return process

    def close(self) -> None:
        for group in list(self._groups):
            group.close()
        system.kill_strays(self._mark)


class _Subprocess(BotProcess):
    """A bot's process, with one thread to copy its output and one to wait for its exit."""

    def __init__(self, group: system.ProcessGroup, output: Output) -> None:
        self._group = group
        self.root = group.process.pid
        self._output = output
        self._stopped = False
        self.exit = asyncio.create_task(self._wait())

    async def _wait(self) -> Exit:
        try:
            copying = _on_a_thread(self._copy_output)
            status = await _on_a_thread(self._group.process.wait)
        finally:
            self._group.close()
        ended = None if self._stopped else status
        await asyncio.wait([copying], timeout=_OUTPUT_PATIENCE)
        return Exit(ended, as_text(self._output.tail))

    def _copy_output(self) -> None:
        printed = self._group.process.stdout
        assert printed
        with printed:
            while data := printed.read(1 << 16):
                self._output.write_lines(data)
        self._output.finish(b"")

    async def stop(self, patience: float = 0.0) -> Exit:
        if patience:
            await asyncio.wait([self.exit], timeout=patience)
        if self._group.process.poll() is None:
            self._stopped = True
            self._group.close()
        return await asyncio.shield(self.exit)

    async def is_idle(self) -> bool:
        with contextlib.suppress(psutil.Error):
            bridge = psutil.Process(self.root)
            # Only the last descendant is measured, because the stdio bridge may be polling.
            program = [bridge, *bridge.children(recursive=True)][-1].pid
            before = system.processor_seconds(program)
            await asyncio.sleep(_IDLE_SECONDS)
            return system.processor_seconds(program) == before
        return False


class _Unstarted(BotProcess):
    """A stand-in for a process that could not be started."""

    def __init__(self, launch: Launch, error: OSError) -> None:
        why = f"cannot run {launch.command[0]} in {launch.folder}: {error.strerror}"
        ended = Exit(CANNOT_RUN, why)
        if error.errno in _MACHINE_IS_FULL:
            ended = Exit(None, "", f"the system could not start it: {error.strerror}")
        self.exit = asyncio.create_task(asyncio.sleep(0, ended))

    async def stop(self, patience: float = 0.0) -> Exit:
        return await asyncio.shield(self.exit)

    async def is_idle(self) -> bool:
        return False


def _on_a_thread(job: Callable[[], T]) -> asyncio.Future[T]:
    """Run a job on a thread of its own. It lasts as long as a bot, so it would tie up a pool."""
    result: Future[T] = Future()
    result.set_running_or_notify_cancel()
    threading.Thread(target=lambda: result.set_result(job()), daemon=True).start()
    return asyncio.wrap_future(result)
