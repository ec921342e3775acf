"""Parsing of the stacks that `faulthandler` adds to the output of a stuck Python bot."""

from __future__ import annotations

import re

_THREAD = re.compile(r"(?:Current thread|Thread) 0x.{1,80}\(most recent call first\):\n")
"""The heading of one thread's stack. The bot may have left a line unfinished before it."""
_STACK = re.compile(rf"{_THREAD.pattern}(?:  .*\n)*\n?")
_FRAME = re.compile(r'^  File "(.*)", line (\d+) in (.*)$', re.MULTILINE)
_LIBRARY = re.compile(r"^<|[/\\](?:python3\.\d+t?|Lib|site-packages|uno_sdk|uno_engine)[/\\]")


def running_line(output: str) -> str:
    """Return the innermost frame of the main thread that is in the bot's own code, or ""."""
    *_, main_thread = threads = _THREAD.split(output)  # The main thread is printed last.
    frames = _FRAME.findall(main_thread) if len(threads) > 1 else []
    for file, line, function in frames:
        if not _LIBRARY.search(file):  # faulthandler prints non-ASCII letters as escapes.
            name = re.split(r"[/]|\\(?![xu][0-9a-f]{2})", file)[-1].encode()
            return f'File "{name.decode("unicode_escape", "replace")}", line {line}, in {function}'
    return ""


def without_stacks(output: str) -> str:
    """Return only what the bot itself printed."""
    return _STACK.sub("", output)
