"""Calls to a function in a fresh child process, which can be killed and cannot slow its parent."""

from __future__ import annotations

import contextlib
import pickle
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from subprocess import PIPE
from typing import TypeVar, cast

from arena import system
from arena.errors import ArenaError, StoppedError

_POLL_SECONDS = 0.2
T = TypeVar("T")


class ChildError(ArenaError):
    """A child that gave no answer. Its `status` is None if it ran out of time."""

    def __init__(self, status: int | None, message: str) -> None:
        super().__init__(message)
        self.status = status


def call_in_child(
    call: Callable[[], T], seconds: float, is_stopping: Callable[[], bool] = lambda: False
) -> T:
    """Return the result of `call`, which must pickle, or raise its ArenaError or OSError.

    The child is killed after `seconds`, with ChildError, or once `is_stopping`, with StoppedError.
    """
    end = time.monotonic() + seconds
    with tempfile.TemporaryFile() as given:
        pickle.dump(call, given)
        given.seek(0)
        command = [sys.executable, "-P", "-m", __name__]
        child = subprocess.Popen(command, stdin=given, stdout=PIPE, stderr=PIPE, **system.DETACHED)
    with child:
        try:
            printed = None
            while printed is None:
                if is_stopping():
                    raise StoppedError("stopped while a child process was working.")
                if time.monotonic() > end:
                    raise ChildError(None, f"it took over the limit of {seconds:g} s.")
                with contextlib.suppress(subprocess.TimeoutExpired):
                    printed = child.communicate(timeout=_POLL_SECONDS)
        finally:
            child.kill()
    answer, errors = printed
    if child.returncode:
        raise ChildError(child.returncode, errors.decode(errors="replace"))
    if isinstance(result := pickle.loads(answer), Exception):
        raise result
    return cast(T, result)


def _answer() -> object:
    try:
        return pickle.load(sys.stdin.buffer)()
    except (ArenaError, OSError) as error:
        return error.with_traceback(None)


if __name__ == "__main__":
    sys.stdout.buffer.write(pickle.dumps(_answer()))
