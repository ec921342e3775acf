"""A worker's bots are forked from this process: `python -m arena.launch.fork_server [SCRATCH]`.

Importing the SDK takes as long as several hundred rounds, and a ladder starts bots all
the time. So it is imported here, once. This process runs no bot's code and sees no token.

Its standard input is a socket. Each byte on it brings another socket, on which a new supervisor
reads its `Launch` as a line of JSON, and perhaps a second, which is the bot's local socket. A byte
alone only has it get ready for that kind of bot.
"""

from __future__ import annotations

import contextlib
import gc
import importlib
import json
import os
import shutil
import signal
import socket
import sys
from collections.abc import Iterator
from typing import Any

from arena.launch.output import CANNOT_RUN
from arena.launch.supervisor import fork_bot

RUN_HERE, EXECUTE = b"r", b"x"
"""Whether the bot is a file for the SDK that is loaded here, or a program."""


def _reap(*_: object) -> None:
    with contextlib.suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass


@contextlib.contextmanager
def _reporting_to(worker: int) -> Iterator[None]:
    """Report the system's refusal to start a process to the worker, as no failure of the bot's."""
    try:
        yield
    except OSError as error:
        with contextlib.suppress(OSError):
            os.write(worker, f"0 0\nthe system could not start it: {error.strerror}".encode())


def _fork_supervisors() -> tuple[bytes, list[int]] | None:
    """Fork a supervisor for each order, and return that order in it.

    In the server itself this returns None, once the worker has gone.
    """
    signal.signal(signal.SIGCHLD, _reap)
    with socket.socket(fileno=os.dup(0)) as orders:
        while True:
            kind, sockets, _, _ = socket.recv_fds(orders, 1, 2)
            if not kind:
                return None
            if kind == RUN_HERE:
                gc.disable()  # Importing makes no garbage.
                importlib.import_module("uno_sdk.launch")
                gc.freeze()
                gc.enable()
            if not sockets:
                continue
            is_supervisor = False
            with _reporting_to(sockets[0]):
                is_supervisor = os.fork() == 0
            if is_supervisor:
                signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                os.setsid()
                os.dup2(sockets[0], 0)
                os.close(sockets[0])
                return kind, sockets[1:]
            for descriptor in sockets:
                os.close(descriptor)


def _become_bot(kind: bytes, launch: dict[str, Any]) -> int:
    command = launch["command"]
    try:
        os.chdir(launch["folder"])
        if kind == EXECUTE:
            for number in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores them.
                signal.signal(number, signal.SIG_DFL)
            os.execvpe(command[0], command, launch["environment"])
    except OSError as error:
        print(f"cannot run {command[0]} in {launch['folder']}: {error.strerror}", file=sys.stderr)
        return CANNOT_RUN
    from uno_sdk.launch import main as launch_bot

    os.environ.update(launch["environment"])
    for name in [name for name in sys.modules if name.partition(".")[0] == "arena"]:
        del sys.modules[name]  # The bot may have an arena.py of its own.
    sys.argv[1:] = command[-1:]
    return launch_bot()


def main() -> int:
    order = _fork_supervisors()
    if order is None:
        for scratch in sys.argv[1:]:
            shutil.rmtree(scratch, ignore_errors=True)
        return 0
    with open(0, "rb", closefd=False) as worker:
        launch = json.loads(worker.readline())
    kind, lines = order
    for line in lines:
        os.set_inheritable(line, True)
        launch["environment"]["ARENA_DIRECT_LINE"] = str(line)
    is_bot = False
    with _reporting_to(0):
        fork_bot(launch["name"], launch["output"], lines)
        is_bot = True
    return _become_bot(kind, launch) if is_bot else 1


if __name__ == "__main__":
    sys.exit(main())
