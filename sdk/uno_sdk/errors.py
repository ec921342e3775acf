"""This module has the SDK's errors, and formats a bot's exceptions for its author."""

from __future__ import annotations

import sys
import traceback
from pathlib import Path
from types import ModuleType

_OURS = (str(Path(__file__).parent), "sdk/uno_sdk/", "<frozen importlib")
"""How the file names of our own frames begin: interpreted, compiled, and the importer's."""
_MAX_MESSAGE = 1500
"""Only the end of a report is kept, and the line that names the exception must be in it."""


class BotError(Exception):
    """A bot cannot be loaded or set up as it is. The message says why."""


class RefereeError(Exception):
    """The referee refused the bot, or could not be reached. The message says why."""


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
