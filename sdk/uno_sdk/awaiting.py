"""Running a bot's `async def` methods, from code that is not asynchronous."""

from __future__ import annotations

import atexit
import inspect
import os
from collections.abc import Awaitable
from typing import Any

_idle_runners: dict[int, list[Any]] = {}
"""The event loops that are not running now, by process id: a fork must not use its parent's.

There is normally one, which lasts, so that a bot can keep an asynchronous client. A second is
made only if a coroutine itself plays or asks another asynchronous bot.
"""


def result_of(returned: object) -> Any:
    """Return what a bot's method returned, after awaiting it if it is awaitable."""
    if returned is None or not inspect.isawaitable(returned):
        return returned
    import asyncio  # Other bots start sooner without it.
    from concurrent.futures import ThreadPoolExecutor

    idle = _idle_runners.setdefault(os.getpid(), [])
    try:
        runner = idle.pop()
    except IndexError:
        runner = asyncio.Runner(loop_factory=asyncio.new_event_loop)
        atexit.register(runner.close)
    try:
        if asyncio._get_running_loop() is None:
            return runner.run(_awaited(returned))
        with ThreadPoolExecutor(1) as thread:  # This thread already runs a loop, as in a notebook.
            return thread.submit(runner.run, _awaited(returned)).result()
    finally:
        idle.append(runner)


def warm_up() -> None:
    """Start the event loop now, so that no decision is charged for that."""
    import asyncio

    result_of(asyncio.sleep(0))


async def _awaited(awaitable: Awaitable[object]) -> object:
    return await awaitable
