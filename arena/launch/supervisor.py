"""The process that watches one bot, so that none of the bot's processes outlives the arena.

Its standard input is a socket whose other end the arena holds. When that socket closes, or the bot
exits, the supervisor kills every descendant. It first writes a line with its own process id and the
bot's. At the end it writes a line with the bot's exit status, and then the end of the bot's output.
"""

from __future__ import annotations

import contextlib
import ctypes
import fcntl
import os
import select
import signal
import time
from collections.abc import Iterator
from pathlib import Path

from arena.launch.output import Output

_PR_SET_PDEATHSIG, _PR_SET_NAME, _PR_SET_CHILD_SUBREAPER = 1, 15, 36
_DYING_SECONDS = 0.2
"""How long a killed bot gets to go. The search for survivors reads all of /proc, which is slow."""


def fork_bot(name: str, output_file: str, bots_own: list[int]) -> None:
    """Fork, and return only in the child, which becomes the bot. The parent supervises it."""
    _prctl(_PR_SET_CHILD_SUBREAPER, 1)
    printed, printed_end = os.pipe()
    if bot := os.fork():
        try:
            for descriptor in (printed_end, *bots_own):
                os.close(descriptor)
            _supervise(bot, printed, Output(Path(output_file), _lock))
        finally:
            os._exit(0)
    os.setpgid(0, 0)
    _prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    _prctl(_PR_SET_NAME, name.encode())  # This is the name that `top` shows.
    # A batch process gets the same share of the CPU, but does not preempt the referee when it
    # wakes.
    with contextlib.suppress(OSError):
        os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
    nothing = os.open(os.devnull, os.O_RDONLY)
    for descriptor, standard in ((nothing, 0), (printed_end, 1), (printed_end, 2)):
        os.dup2(descriptor, standard)
    for descriptor in (nothing, printed, printed_end):
        os.close(descriptor)


@contextlib.contextmanager
def _lock(file: Path) -> Iterator[None]:
    """Lock like `arena.system.locks`, whose imports would otherwise be loaded into every bot."""
    with file.open("ab") as opened:
        fcntl.flock(opened, fcntl.LOCK_EX)
        yield


def _prctl(option: int, value: int | bytes) -> None:
    ctypes.CDLL(None).prctl(option, value, 0, 0, 0)


def _children() -> list[int]:
    found = []
    for name in os.listdir("/proc"):  # noqa: PTH208
        with contextlib.suppress(OSError, ValueError, IndexError):
            with open(f"/proc/{int(name)}/stat", "rb") as file:  # noqa: PTH123
                parent = int(file.read().rpartition(b")")[2].split()[1])
            if parent == os.getpid():
                found.append(int(name))
    return found


def _kill_everything(bot: int) -> None:
    """Kill every descendant. Orphans become our children, so kill children until none is left."""
    signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGCHLD})
    with contextlib.suppress(OSError):
        os.killpg(bot, signal.SIGKILL)
    search_at = time.monotonic() + _DYING_SECONDS
    with contextlib.suppress(ChildProcessError):
        while True:
            if os.waitpid(-1, os.WNOHANG)[0]:
                continue
            if (left := search_at - time.monotonic()) > 0:
                signal.sigtimedwait({signal.SIGCHLD}, left)
            else:
                for child in _children():
                    os.kill(child, signal.SIGKILL)
                os.waitpid(-1, 0)


def _watch(bot: int, printed: int, signals: int, output: Output) -> int | None:
    """Copy the bot's output.

    Return its exit status, or None if the arena closes the socket first.
    """
    sources = [0, signals, printed]
    while True:
        while (reaped := os.waitpid(-1, os.WNOHANG))[0]:
            if reaped[0] == bot:
                return os.waitstatus_to_exitcode(reaped[1])
        ready = select.select(sources, [], [])[0]
        if 0 in ready:
            return None
        if signals in ready and set(os.read(signals, 64)) != {signal.SIGCHLD}:
            raise SystemExit  # Sending no report tells the arena that the bot is not to blame.
        if printed in ready:
            output.write_lines(data := os.read(printed, 1 << 20))
            if not data:
                sources.remove(printed)


def _supervise(bot: int, printed: int, output: Output) -> None:
    try:
        signals, signals_end = os.pipe()
        os.set_blocking(signals_end, False)
        signal.set_wakeup_fd(signals_end)
        for number in (signal.SIGCHLD, signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            signal.signal(number, lambda *_: None)
        os.write(0, b"%d %d\n" % (os.getpid(), bot))
        status = _watch(bot, printed, signals, output)
    finally:
        _kill_everything(bot)
    unread = select.select([printed], [], [], 0)[0]
    output.finish(os.read(printed, 1 << 20) if unread else b"")
    with open(0, "wb") as arena:
        arena.write(f"{'' if status is None else status}\n".encode() + output.tail)
