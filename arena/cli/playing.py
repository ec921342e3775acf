"""The running of a command that plays: its signals, its printed result and its exit status."""

from __future__ import annotations

import asyncio
import contextlib
import signal
from collections.abc import Callable, Coroutine
from typing import Any, TypeVar

import typer

from arena import system
from arena.cli.progress import Display
from arena.cli.terminal import note, print_json, say, show
from arena.errors import ArenaError, StoppedError
from arena.results.base import Result
from arena.text.commands import command, how_to_resume

T = TypeVar("T")


def watch(play: Callable[..., Coroutine[Any, Any, T]], *arguments: object, **keywords: object) -> T:
    """Run `play` to its end with a progress display. A signal stops it cleanly."""
    with contextlib.closing(Display()) as display, contextlib.ExitStack() as handlers:
        for number in system.STOP_SIGNALS:
            # nohup ignores SIGHUP, and that must stay so.
            if signal.getsignal(number) != signal.SIG_IGN or number == signal.SIGINT:
                earlier = signal.signal(number, lambda *_: display.stop())
                handlers.callback(signal.signal, number, earlier)
        return asyncio.run(play(*arguments, **keywords, watcher=display))


def report(result: Result, as_json: bool, require_better: bool = False) -> None:
    """Print a result, and exit with the status that it calls for."""
    gate = " --require-better" if require_better else ""
    if as_json:
        print_json(result.to_dict())
    else:
        show(result.document())
        say(f"\n{result.describe_session()}")
        if result.matches_to_try and not result.interrupted:
            longer = command("resume", result.run, "--matches", result.matches_to_try)
            say(f"To play more: {longer}{gate}")
        if result.matches:
            nexts = (command(name, result.run) for name in ("review", "replay", "web"))
            say(f"Next: {'  |  '.join(nexts)}", "quiet")
    if result.interrupted:
        note("Interrupted. Unfinished matches are left out, which favours short ones.", "warning")
        note(how_to_resume(result.run) + gate)
        raise typer.Exit(StoppedError.exit_status)
    if result.failure:
        raise ArenaError(result.failure)
    if require_better and (why := result.why_not_better):
        raise ArenaError(f"--require-better is not met: {why}")
