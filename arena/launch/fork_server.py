"""The process that a worker's bots are forked from.

Usage: python -m arena.launch.fork_server [SCRATCH]

Importing the SDK takes as long as several hundred rounds, and a ladder starts bots all the time, so
the SDK is imported once, here. This process never runs a bot's code or sees a token.

Its standard input is a socket. Each request is one byte, with up to two sockets attached. A new
supervisor reads its `Launch` from the first as a line of JSON, and the second is the bot's local
socket. A byte with no sockets only asks the server to prepare for that kind of bot.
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

from arena.launch import preloading
from arena.launch.output import CANNOT_RUN
from arena.launch.supervisor import fork_bot

RUN_HERE, EXECUTE = b"r", b"x"
"""The two requests: run a Python bot with the SDK that is loaded here, or execute a program."""


def _reap(*_: object) -> None:
    with contextlib.suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass


@contextlib.contextmanager
def _reporting_to(worker: int) -> Iterator[None]:
    """Tell the worker if the system refuses to start a process, so that the bot is not blamed."""
    try:
        yield
    except OSError as error:
        with contextlib.suppress(OSError):
            os.write(worker, f"0 0\nthe system could not start it: {error.strerror}".encode())


def _fork_supervisors() -> tuple[bytes, list[int]] | None:
    """Fork a supervisor for each request, and return the request in that supervisor.

    In the server itself, return None once the worker has gone.
    """
    signal.signal(signal.SIGCHLD, _reap)
    with socket.socket(fileno=os.dup(0)) as orders:
        while True:
            kind, sockets, _, _ = socket.recv_fds(orders, 1, 2)
            if not kind:
                return None
            if kind == RUN_HERE:
                gc.disable()  # Importing creates no garbage, so collecting would only waste time.
                importlib.import_module("uno_sdk.launch")
                for library in os.environ.pop(preloading.VARIABLE, "").split():
                    preloading.load(library)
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
            # Python ignores these, and exec would keep that.
            for number in (signal.SIGPIPE, signal.SIGXFSZ):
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
