"""The SDK's errors, and the formatting of a bot's exceptions for its author."""

from __future__ import annotations

import sys
import traceback
from pathlib import Path
from types import ModuleType

_OURS = (
    str(Path(__file__).parent),
    "sdk/uno_sdk/",
    "<frozen importlib",
    str(Path(traceback.__file__).with_name("asyncio")),
)
"""The files whose frames lead to a bot's code: ours, ours compiled, the importer and asyncio."""
_MAX_MESSAGE = 1500
"""The longest part of a traceback. Only a report's end is kept, and it must name the exception."""


class BotError(Exception):
    """The error for a bot that cannot be loaded or set up."""


class StopRun(Exception):
    """A reason to stop the run that is no fault of the bot's play, such as a service that is down.

    The open matches are not counted, and `arena resume` plays them again. In a contest, among
    submissions, in the sandbox and from a remote bot, this is an error like any other.
    """


class RefereeError(Exception):
    """The error for a referee that refused the bot or could not be reached."""


def describe(error: BaseException) -> str:
    """Return an exception's traceback, starting at the bot's own code."""
    frames = error.__traceback__
    while frames and frames.tb_frame.f_code.co_filename.startswith(_OURS):
        frames = frames.tb_next
    parts = traceback.format_exception(type(error), error, frames)
    text = "".join(p if len(p) <= _MAX_MESSAGE else f"{p[:_MAX_MESSAGE]} …\n" for p in parts)
    if frames:
        text += _hidden_module(error, Path(frames.tb_frame.f_code.co_filename))
    return text.rstrip().encode(errors="backslashreplace").decode()


def _hidden_module(error: BaseException, file: Path) -> str:
    """Return a hint if the error came from a standard module that hides a file of the bot's."""
    owner = error.obj if isinstance(error, AttributeError) else None
    name = error.name if isinstance(error, ImportError) else None
    name = owner.__name__ if isinstance(owner, ModuleType) else name
    own = file.parent / f"{name}.py"
    if name in sys.stdlib_module_names and own != file and own.is_file():
        return f"Python's own {name} module hides {own.name}. Rename that file."
    return ""
