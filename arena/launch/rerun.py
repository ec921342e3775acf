"""The script behind `arena debug`, which replays a bot's decisions up to a chosen one.

Usage: python -c SOURCE FILE QUESTIONS REPORT [pdb]

QUESTIONS and REPORT are file names or, in the sandbox, open file descriptors. The script runs in
the bot's own interpreter, so it imports nothing from `arena`. The report is JSON, because a pickle
from a bot's process would not be safe to load.
"""

from __future__ import annotations

import contextlib
import inspect
import json
import os
import pdb
import pickle
import sys
import threading
import time
import traceback
from collections.abc import Iterator
from typing import IO, Any

_ARGUMENTS = sys.argv[1:]
"""A copy of the arguments, since `sys.argv` is later cut down to the bot's own file."""
_PATIENCE = 2.0
"""The CPU seconds by which a decision may overrun before it is taken to be an endless loop."""


def _open(file: str, mode: str) -> IO[Any]:
    return open(int(file) if file.isdecimal() else file, mode)  # noqa: PTH123


def _write_report(report: dict[str, Any]) -> None:
    with _open(_ARGUMENTS[2], "w") as out:
        json.dump(report, out)


try:
    from uno_sdk.awaiting import result_of
    from uno_sdk.clock import Clock
    from uno_sdk.errors import BotError, describe
    from uno_sdk.instance import BotFactory, BotInstance
    from uno_sdk.loader import load_only_bot
    from uno_sdk.params import read_params
except ImportError:
    _why = f"the bot's own Python, {sys.executable}, has an older uno-arena or none. Upgrade it."
    _write_report({"unloadable": _why})
    sys.exit()


@contextlib.contextmanager
def _silenced() -> Iterator[None]:
    """Suppress printing and breakpoints while the earlier decisions are replayed."""
    hook, sys.breakpointhook = sys.breakpointhook, lambda *_, **__: None
    with open(os.devnull, "w", encoding="utf-8", errors="replace") as nowhere:  # noqa: PTH123
        try:
            with contextlib.redirect_stdout(nowhere), contextlib.redirect_stderr(nowhere):
                yield
        finally:
            sys.breakpointhook = hook


class _Watchdog(threading.Thread):
    """A thread that ends an endless loop. It counts only CPU time, so breakpoints are safe."""

    deadline = float("inf")

    def allow(self, seconds: float) -> None:
        self.deadline = time.process_time() + seconds + _PATIENCE

    def run(self) -> None:
        while time.process_time() < self.deadline:
            time.sleep(0.25)
        stack = traceback.extract_stack(sys._current_frames()[threading.main_thread().ident or 0])
        own = traceback.format_list([frame for frame in stack if frame.filename != "<string>"])
        what = f"was stopped, {_PATIENCE:g} s after its time had run out. It was at:\n"
        _write_report({"died": what + "".join(own[-10:]).rstrip()})
        os._exit(1)


def _debug(choose: Any, view: Any) -> Any:
    """Return the bot's answer, with the debugger stopping at the start of `choose`."""
    if not inspect.iscoroutinefunction(choose):
        return result_of(pdb.runcall(choose, view))
    debugger = pdb.Pdb()
    debugger.rcLines += ["tbreak choose", "continue"]  # This skips the event loop's own code.
    return debugger.runcall(lambda: result_of(choose(view)))


def _rerun(file: str, questions: dict[str, Any], use_pdb: bool) -> dict[str, Any]:
    try:
        bot_class = load_only_bot(file)
        factory = BotFactory(bot_class, read_params(bot_class, questions["params"]))
    except BotError as error:
        return {"unloadable": str(error)}
    *earlier, (news, view, allowed) = questions["asked"]
    instance = BotInstance(factory, view.seat, len(view.hand_sizes), view.rules, 0)
    answers: list[str | None] = [None] * len(earlier)
    clock = Clock(counts_cpu=True)
    watchdog = _Watchdog(daemon=True)
    if not use_pdb:
        watchdog.start()
    for place, (earlier_news, earlier_view, earlier_allowed) in enumerate(earlier):
        clock.start(earlier_view, earlier_allowed)
        watchdog.allow(earlier_allowed)
        with _silenced(), contextlib.suppress(Exception, SystemExit):
            instance.tell(earlier_news)
            answers[place] = str(instance.choose(earlier_view))
            instance.calls_uno(earlier_view, answers[place])
    started = clock.read()
    clock.start(view, allowed)
    watchdog.allow(allowed)
    try:
        instance.tell(news)
        choice = _debug(instance.bot().choose, view) if use_pdb else instance.choose(view)
    except (Exception, SystemExit) as error:
        # Skip this function's own frame.
        below = error.__traceback__ and error.__traceback__.tb_next
        return {"earlier": answers, "raised": describe(error.with_traceback(below))}
    finally:
        watchdog.allow(float("inf"))
    seconds, note = clock.read() - started, view._note
    note = note.encode(errors="replace").decode()
    return {"earlier": answers, "choice": str(choice), "seconds": seconds, "note": note}


if __name__ == "__main__":
    _file, _questions, _, *_flags = _ARGUMENTS
    sys.argv = [_file]
    with _open(_questions, "rb") as _asked:
        _loaded = pickle.load(_asked)
    _write_report(_rerun(_file, _loaded, bool(_flags)))
