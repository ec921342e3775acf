"""Function calls in a new child process, which can be killed and cannot block its parent."""

from __future__ import annotations

import contextlib
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Callable
from subprocess import PIPE
from typing import TypeVar, cast

from arena import system
from arena.errors import ArenaError, StoppedError
from arena.system.stopwatch import TICK, SteadyTime, stopwatch_for

T = TypeVar("T")


class ChildError(ArenaError):
    """A child process that gave no answer. Its `status` is None if it ran out of time."""

    def __init__(self, status: int | None, message: str) -> None:
        super().__init__(message)
        self.status = status


def call_in_child(
    call: Callable[[], T], seconds: float, is_stopping: Callable[[], bool] = lambda: False
) -> T:
    """Return the result of `call`, or raise its ArenaError or OSError.

    `call` and its result must be picklable. The time limit is the same as in `wait_for_output`.
    """
    with tempfile.TemporaryFile() as given:
        pickle.dump(call, given)
        given.seek(0)
        command = [sys.executable, "-P", "-m", __name__]
        child = subprocess.Popen(command, stdin=given, stdout=PIPE, stderr=PIPE, **system.DETACHED)
    answer, errors = wait_for_output(child, seconds, is_stopping)
    if child.returncode:
        raise ChildError(child.returncode, errors.decode(errors="replace"))
    if isinstance(result := pickle.loads(answer), Exception):
        raise result
    return cast(T, result)


def wait_for_output(
    child: subprocess.Popen[bytes], seconds: float, is_stopping: Callable[[], bool] = lambda: False
) -> tuple[bytes, bytes]:
    """Wait for a child to exit, and return its standard output and standard error.

    The child is killed, and ChildError raised, once it has used `seconds` of its own time (see
    `arena.system.stopwatch`). It is killed with StoppedError if `is_stopping` returns True.
    """
    steady, stopwatch = SteadyTime(), stopwatch_for(lambda: child.pid)
    with child:
        try:
            while not is_stopping():
                if stopwatch.read(steady.read()) > seconds:
                    raise ChildError(None, f"it took over the limit of {seconds:g} s.")
                with contextlib.suppress(subprocess.TimeoutExpired):
                    return child.communicate(timeout=2 * TICK)
            raise StoppedError("stopped while a child process was working.")
        finally:
            child.kill()


def _answer() -> object:
    try:
        return pickle.load(sys.stdin.buffer)()
    except (ArenaError, OSError) as error:
        return error.with_traceback(None)


if __name__ == "__main__":
    sys.stdout.buffer.write(pickle.dumps(_answer()))
