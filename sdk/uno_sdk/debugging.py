"""Extra help for a bot's author, which a contest turns on while it tries or checks a bot.

What the bot prints during a decision becomes that decision's note, and an illegal answer is
reported with the line that returned it.
"""

from __future__ import annotations

import inspect
import os
import sys
from collections.abc import Callable
from types import FrameType, TracebackType
from typing import Any, TextIO

from uno_engine import View
from uno_engine.view import MAX_NOTE
from uno_sdk.awaiting import result_of
from uno_sdk.bot import Bot

VARIABLE = "ARENA_DEBUGGING"


def is_on() -> bool:
    return bool(os.environ.get(VARIABLE))


class IllegalActionError(Exception):
    """The error for a `choose` that returned something other than a legal action."""

    __module__ = "builtins"  # This makes a traceback show the plain name.


class _Copier:
    """A stream that passes text on, and also keeps the start of it."""

    def __init__(self, stream: TextIO, kept: list[str]) -> None:
        self._stream, self._kept = stream, kept

    def write(self, text: str) -> int:
        if text and len(self._kept) <= MAX_NOTE:
            self._kept.append(text[: MAX_NOTE + 1])
        return self._stream.write(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


def note_with(printed: str, note: str) -> str:
    """Return a decision's note with what was printed before it, cut to the length of a note."""
    whole = "\n".join(filter(None, [printed.rstrip(), note]))
    return whole if len(whole) <= MAX_NOTE else f"{whole[: MAX_NOTE - 1]}…"


def watch(bot_class: type[Bot], printed: list[str]) -> None:
    """Wrap the class's `choose`, and collect all that this process prints in `printed`.

    Each decision takes what has been printed since the last, which includes its own hooks' output.
    """
    sys.stdout, sys.stderr = _Copier(sys.stdout, printed), _Copier(sys.stderr, printed)
    original, is_choosing = inspect.getattr_static(bot_class, "choose"), False

    def choose(bot: Bot, view: View, *more: Any, **named: Any) -> Any:
        nonlocal is_choosing
        method = original.__get__(bot, type(bot))
        if is_choosing:  # The bot is calling its own `choose` on a position that it has imagined.
            return method(view, *more, **named)
        is_choosing = True
        try:
            return _checked(method, view)
        finally:
            is_choosing, view._note = False, note_with("".join(printed), view._note)
            printed.clear()

    bot_class.choose = choose  # type: ignore[method-assign, assignment]


def _checked(method: Callable[[View], object], view: View) -> object:
    frames: list[FrameType] = []

    def keep_frame(frame: FrameType, event: str, _: object) -> None:
        if event == "call":
            frames.append(frame)
            sys.setprofile(None)  # Only the first call matters, so the bot runs at full speed.

    sys.setprofile(keep_frame)
    choice = method(view)
    if inspect.iscoroutine(choice) and choice.cr_frame:
        sys.setprofile(None)
        frames[:] = [choice.cr_frame]
    choice = result_of(choice)
    if why := _why_illegal(choice, view):
        # A frame that has returned still knows its last line.
        places = (TracebackType(None, frame, -1, frame.f_lineno) for frame in frames)
        raise IllegalActionError(why).with_traceback(next(places, None))
    return choice


def _why_illegal(choice: object, view: View) -> str:
    if choice is None:
        return "choose returned None. Is a `return` missing? It must return a legal action."
    if str(choice) not in view.legal_actions:
        try:
            view.sample_round(0).apply(str(choice)[:100])
        except ValueError as error:
            return str(error)
    return ""
