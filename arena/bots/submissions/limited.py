"""This module calls a function in a child process that has limits on time and memory.

Whatever parses a stranger's bytes is called this way, so that a flaw in a parser costs one upload.
"""

from __future__ import annotations

import pickle
import signal
import subprocess
import sys
from collections.abc import Callable
from typing import TypeVar, cast

from arena import system
from arena.errors import ArenaError, InputError

MEMORY_BYTES = 512 << 20
WAIT_TIMES = 10
"""On a busy machine a child may take this many times its processor time."""
T = TypeVar("T")


def call_limited(seconds: int, function: Callable[..., T], *arguments: object) -> T:
    """Return the function's result, or raise its InputError or OSError.

    `seconds` is processor time. A child that hits a limit or crashes raises InputError.
    """
    try:
        child = subprocess.run(
            [sys.executable, "-P", "-m", __name__, str(seconds)],
            input=pickle.dumps((function, arguments)),
            capture_output=True,
            timeout=WAIT_TIMES * seconds,
            check=False,
            **system.DETACHED,
        )
    except subprocess.TimeoutExpired:
        raise InputError(f"reading it took over the limit of {WAIT_TIMES * seconds} s.") from None
    if sys.platform != "win32" and child.returncode == -signal.SIGXCPU:
        raise InputError(f"reading it took over the limit of {seconds} s of processor time.")
    if crash := system.describe_crash(child.returncode):
        raise InputError(f"reading it crashed: the reader {crash}.")
    if child.returncode:
        raise ArenaError(f"the arena's reader failed: {child.stderr.decode(errors='replace')}")
    if isinstance(result := pickle.loads(child.stdout), Exception):
        raise result
    return cast(T, result)


def _answer(seconds: int) -> object:
    function, arguments = pickle.load(sys.stdin.buffer)
    system.limit_this_process(seconds, MEMORY_BYTES)
    try:
        return function(*arguments)
    except (InputError, OSError) as error:
        return error.with_traceback(None)
    except MemoryError:
        pass  # What filled the memory is let go only after this block.
    except Exception as error:
        return InputError(f"it cannot be read ({type(error).__name__}: {str(error)[:200]}).")
    return InputError(f"reading it took over the limit of {MEMORY_BYTES >> 20} MiB of memory.")


if __name__ == "__main__":
    sys.stdout.buffer.write(pickle.dumps(_answer(int(sys.argv[1]))))
