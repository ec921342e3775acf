"""Calls to a function in a child process that has limits on CPU time and memory.

All parsing of untrusted files is done this way, so a flaw in a parser affects one submission only.
"""

from __future__ import annotations

import functools
import signal
import sys
from collections.abc import Callable
from typing import TypeVar

from arena import system
from arena.child_calls import ChildError, call_in_child
from arena.errors import ArenaError, InputError

MEMORY_BYTES = 512 << 20
WAIT_TIMES = 10
"""How many times its CPU limit a child may take in elapsed time, as on a busy machine."""
T = TypeVar("T")


def call_limited(seconds: int, function: Callable[..., T], *arguments: object) -> T:
    """Return the function's result, or raise its ArenaError or OSError.

    `seconds` is CPU time. If the child hits a limit or crashes, this raises InputError.
    """
    call = functools.partial(_within_limits, seconds, function, *arguments)
    try:
        return call_in_child(call, WAIT_TIMES * seconds)
    except ChildError as error:
        if error.status is None:
            why = f"took over the limit of {WAIT_TIMES * seconds} s"
        elif sys.platform != "win32" and error.status == -signal.SIGXCPU:
            why = f"took over the limit of {seconds} s of CPU time"
        elif crash := system.describe_crash(error.status):
            why = f"crashed: the reader {crash}"
        else:
            raise ArenaError(f"the arena's reader failed: {error}") from None
        raise InputError(f"reading it {why}.") from None


def _within_limits(seconds: int, function: Callable[..., T], *arguments: object) -> T:
    system.limit_this_process(seconds, MEMORY_BYTES)
    try:
        return function(*arguments)
    except (ArenaError, OSError):
        raise
    except MemoryError:
        pass  # The memory is freed only after this block, so the error is raised below.
    except Exception as error:
        why = f"{type(error).__name__}: {str(error)[:200]}"
        raise InputError(f"it cannot be read ({why}).") from None
    raise InputError(f"reading it took over the limit of {MEMORY_BYTES >> 20} MiB of memory.")
