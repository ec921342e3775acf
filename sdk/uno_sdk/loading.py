"""Finding the `Bot` class in a file, and checking the parameters meant for it."""

from __future__ import annotations

import codecs
import importlib.machinery
import importlib.util
import inspect
import json
import sys
import traceback
from collections.abc import Mapping
from pathlib import Path

from uno_engine.spelling import unknown
from uno_sdk.bot import Bot, overrides

_OURS = (str(Path(__file__).parent), "sdk/uno_sdk/", "<frozen importlib")
"""How the file names of our own frames begin: interpreted, compiled, and the importer's."""
_UTF_16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


class BotError(Exception):
    """A bot cannot be loaded or set up as it is. The message says why."""


def load_bot(path: str | Path) -> type[Bot]:
    """Import a file, and return its one `Bot` subclass. Raises BotError."""
    file = Path(path).resolve()
    _add_to_import_path(str(file.parent))
    # Under a name of ours, so that a file called random.py hides no other module.
    loader = importlib.machinery.SourceFileLoader(f"uno_bot_{len(sys.modules)}", str(file))
    spec = importlib.util.spec_from_file_location(loader.name, file, loader=loader)
    assert spec is not None
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    try:
        loader.exec_module(module)
    except (Exception, SystemExit) as error:
        if isinstance(error, SyntaxError | ValueError) and file.read_bytes()[:2] in _UTF_16_MARKS:
            raise BotError(f"{file.name} is saved as UTF-16. Python needs UTF-8.") from None
        raise BotError(f"{file.name} failed to import:\n{describe(error)}") from error

    found = {c for c in vars(module).values() if isinstance(c, type) and issubclass(c, Bot)} - {Bot}
    found = {cls for cls in found if cls.__module__ == spec.name} or found
    found -= {base for cls in found for base in cls.__mro__[1:]}
    if not found:
        raise BotError(f"{file.name} has no subclass of uno_sdk.Bot. `arena new NAME` writes one.")
    if len(found) > 1:
        names = ", ".join(sorted(cls.__name__ for cls in found))
        raise BotError(f"{file.name} has several bots ({names}). Keep one in each file.")
    bot_class = found.pop()
    if not overrides(bot_class, "choose") and not overrides(bot_class, "choose_many"):
        raise BotError(f"{bot_class.__name__} in {file.name} needs a choose(self, view) method.")
    return bot_class


def _add_to_import_path(folder: str) -> None:
    """Put a bot's folder after the standard library, but before installed packages."""
    if folder not in sys.path:
        places = (i for i, entry in enumerate(sys.path) if entry.endswith("-packages"))
        sys.path.insert(next(places, len(sys.path)), folder)


def describe(error: BaseException) -> str:
    """An exception's traceback from the bot's own code on."""
    frames = error.__traceback__
    while frames and frames.tb_frame.f_code.co_filename.startswith(_OURS):
        frames = frames.tb_next
    text = "".join(traceback.format_exception(type(error), error, frames)).rstrip()
    return text.encode(errors="backslashreplace").decode()


def read_params(bot_class: type[Bot], texts: Mapping[str, str]) -> dict[str, object]:
    """Parameters as they were typed, as keyword arguments for `setup`. Raises BotError."""
    declared = list(inspect.signature(bot_class.setup).parameters.values())[1:]
    named = {p.name: p for p in declared if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)}
    takes_any = overrides(bot_class, "setup") and any(p.kind is p.VAR_KEYWORD for p in declared)
    for name in texts:
        if name not in named and not takes_any:
            hint = "" if named else " Declare it, as in: def setup(self, depth=2)."
            raise BotError(unknown("parameter", name, named) + hint)
    for name, parameter in named.items():
        if parameter.default is parameter.empty and name not in texts:
            raise BotError(f"setup needs {name}. Give it a default, or --param NAME.{name}=VALUE.")
    return {
        name: _read_value(name, text, named[name].default if name in named else None)
        for name, text in texts.items()
    }


def _read_value(name: str, text: str, default: object) -> object:
    if isinstance(default, str):
        return text
    try:
        if isinstance(default, float):
            return float(text)
        value = json.loads(text.lower() if isinstance(default, bool) else text)
    except ValueError:
        value = text
    if isinstance(default, bool):
        if value not in (True, False):
            raise BotError(f"parameter {name} must be true or false, not {text!r}.")
        return bool(value)
    if isinstance(default, int | float) and not isinstance(value, int | float):
        raise BotError(f"parameter {name} must be a number, not {text!r}.")
    return value
