"""Runs one bot process, and makes sure that nothing of it outlives the arena.

    python keeper.py OUTPUT_FILE PROGRAM [ARGUMENT...]

The arena holds this program's standard input. When that closes, however the arena ended, or when
the bot exits, every descendant is killed. Standard output gets the bot's process id on a line,
and at the end its exit status on a line and the tail of what it printed.

It is a script, run without site-packages, so it imports nothing of ours.
"""

from __future__ import annotations

import contextlib
import ctypes
import fcntl
import os
import select
import signal
import sys

MAX_OUTPUT_BYTES = 4 << 20
"""For one bot's file, which all of its processes share."""
TAIL_BYTES = 4000
CANNOT_RUN = 127
_CAPPED = b"\n[arena: this file has reached its limit of 4 MiB; further output is dropped]\n"
_PR_SET_PDEATHSIG, _PR_SET_CHILD_SUBREAPER = 1, 36


class Output:
    def __init__(self, path: str) -> None:
        self.tail = b""
        self._path = path
        self._full = False
        self._open_line = b""

    def write_lines(self, data: bytes) -> None:
        """Hold an unfinished line back, or it would be mixed with another process's."""
        data = self._open_line + data
        whole = data.rfind(b"\n") + 1 if len(data) < TAIL_BYTES else len(data)
        self._open_line = data[whole:]
        self.write(data[:whole])

    def finish(self, data: bytes) -> None:
        data = self._open_line + data
        self.write(data if data.endswith(b"\n") or not data else data + b"\n")

    def write(self, data: bytes) -> None:
        self.tail = (self.tail + data[-TAIL_BYTES:])[-TAIL_BYTES:]
        if self._full or not data:
            return
        with contextlib.suppress(OSError), open(self._path, "ab") as file:  # noqa: PTH123
            fcntl.flock(file, fcntl.LOCK_EX)
            room = MAX_OUTPUT_BYTES - os.fstat(file.fileno()).st_size
            self._full = len(data) > room
            if room >= 0:
                file.write(data[:room] + _CAPPED if self._full else data)


def _prctl(option: int, value: int) -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(option, value, 0, 0, 0)


def _start(command: list[str], output: int) -> int:
    if pid := os.fork():
        return pid
    try:
        os.setpgid(0, 0)
        _prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(output, 1)
        os.dup2(output, 2)
        os.execvp(command[0], command)
    except OSError as error:
        os.write(2, os.fsencode(f"cannot run {command[0]}: {error.strerror}\n"))
    finally:
        os._exit(CANNOT_RUN)


def _children() -> list[int]:
    found = []
    for name in os.listdir("/proc") if sys.platform == "linux" else ():  # noqa: PTH208
        with contextlib.suppress(OSError, ValueError, IndexError):
            with open(f"/proc/{int(name)}/stat", "rb") as file:  # noqa: PTH123
                parent = int(file.read().rpartition(b")")[2].split()[1])
            if parent == os.getpid():
                found.append(int(name))
    return found


def _kill_everything(bot: int) -> None:
    """Orphans become our children, so killing those until none is left reaches them all."""
    with contextlib.suppress(OSError):
        os.killpg(bot, signal.SIGKILL)
    with contextlib.suppress(ChildProcessError):
        while True:
            if os.waitpid(-1, os.WNOHANG)[0] == 0:
                for child in _children():
                    os.kill(child, signal.SIGKILL)
                os.waitpid(-1, 0)


def _watch(bot: int, printed: int, signals: int, output: Output) -> int | None:
    """Copy output until the bot exits, with its status, or until we must stop it."""
    sources = [0, signals, printed]
    while True:
        while (reaped := os.waitpid(-1, os.WNOHANG))[0]:
            if reaped[0] == bot:
                return os.waitstatus_to_exitcode(reaped[1])
        ready = select.select(sources, [], [])[0]
        if 0 in ready or (signals in ready and set(os.read(signals, 64)) != {signal.SIGCHLD}):
            return None
        if printed in ready:
            output.write_lines(data := os.read(printed, 1 << 20))
            if not data:
                sources.remove(printed)


def main(path: str, command: list[str]) -> None:
    _prctl(_PR_SET_CHILD_SUBREAPER, 1)
    printed, printed_end = os.pipe()
    bot = _start(command, printed_end)
    os.close(printed_end)
    output = Output(path)
    try:
        signals, signals_end = os.pipe()
        os.set_blocking(signals_end, False)
        signal.set_wakeup_fd(signals_end)
        for number in (signal.SIGCHLD, signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            signal.signal(number, lambda *_: None)
        os.write(1, b"%d\n" % bot)
        status = _watch(bot, printed, signals, output)
    finally:
        _kill_everything(bot)
    unread = select.select([printed], [], [], 0)[0]
    output.finish(os.read(printed, 1 << 20) if unread else b"")
    with contextlib.suppress(OSError):
        os.write(1, f"{'' if status is None else status}\n".encode() + output.tail)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2:])
