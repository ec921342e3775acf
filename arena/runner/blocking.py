"""Blocking wrappers of the async commands, which leave the caller's process unchanged."""

from __future__ import annotations

import asyncio
import functools
import inspect
import threading
import typing
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from inspect import Parameter
from typing import Any, ParamSpec, TypeVar

from arena.errors import ArenaError, RetirementError, describe_os_error
from arena.results.base import Result
from arena.runner.options import declared
from arena.runner.watcher import Watcher
from arena.text.commands import how_to_resume
from uno_engine.spelling import did_you_mean

P = ParamSpec("P")
T = TypeVar("T")


def blocking(play: Callable[P, Coroutine[Any, Any, T]]) -> Callable[P, T]:
    """Wrap `play` to run on its own thread, so that it works inside a running event loop."""

    @with_keywords
    @functools.wraps(play)
    def call(*arguments: P.args, **keywords: P.kwargs) -> T:
        known = inspect.signature(call).parameters
        for name in keywords.keys() - known.keys():
            raise TypeError(f"{play.__name__}(): {did_you_mean('keyword', name, sorted(known))}")
        watcher: Any = keywords.get("watcher") or Watcher()
        keywords["watcher"] = watcher
        try:
            result = _wait_for(play(*arguments, **keywords), watcher)
        except OSError as error:
            raise ArenaError(describe_os_error(error)) from error
        finally:
            watcher.stopping = False
        if isinstance(result, Result) and result.failure:
            raise RetirementError(result.failure, result)
        return result

    return call


def with_keywords(function: Callable[P, T]) -> Callable[P, T]:
    """Spell out a function's `**options: Unpack[...]` in its signature and its docstring."""
    signature = inspect.signature(function)
    options = declared(*typing.get_args(typing.get_type_hints(function)["options"]))
    parameters = [p for p in signature.parameters.values() if p.name != "options"]
    lines = [
        inspect.getdoc(function) or "",
        "",
        "Keywords, which take the same values as the flags:",
    ]
    for key, (_, flag) in options.items():
        parameters.append(Parameter(key, Parameter.KEYWORD_ONLY, default=flag.default))
        lines.append(f"    {key}: {flag.help}")
    function.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    function.__doc__ = "\n".join(lines)
    return function


def _wait_for(job: Coroutine[Any, Any, T], watcher: Watcher) -> T:
    outcome: Future[T] = Future()

    def work() -> None:
        try:
            outcome.set_result(asyncio.run(job))
        except BaseException as error:
            outcome.set_exception(error)

    thread = threading.Thread(target=work, name="arena")
    try:
        thread.start()
        while not outcome.done():
            thread.join(0.1)
    except BaseException as interrupt:  # Ctrl-C, or whatever else a signal's handler raises.
        watcher.stop()
        if thread.ident and not outcome.exception() and isinstance(r := outcome.result(), Result):
            interrupt.add_note(how_to_resume(r.run))
        raise
    finally:
        if thread.ident:
            thread.join()
    return outcome.result()
