"""The loader, which imports a bot's file and finds the `Bot` class in it."""

from __future__ import annotations

import builtins
import codecs
import contextlib
import importlib.machinery
import importlib.util
import sys
from pathlib import Path
from types import ModuleType

from uno_sdk import loaded
from uno_sdk.bot import Bot, overrides
from uno_sdk.errors import BotError, describe
from uno_sdk.loader.isolation import NEVER_OWN, ModuleIsolation

_UTF_16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_OWN = "__own_modules__"


def load_bot(path: str | Path) -> type[Bot]:
    """Import a file, and return its one `Bot` subclass. Raises BotError.

    The modules beside the file are kept separate from other bots' modules of the same names.
    """
    file = Path(path).resolve()
    return _bot_in(import_file(file, loaded.name_for(file)), file)


def load_only_bot(path: str | Path) -> type[Bot]:
    """Load a bot in a process that runs no other. Its module gets the file's name, if free."""
    file = Path(path).resolve()
    importable = file.suffix == ".py" and "." not in file.stem
    free = file.stem not in NEVER_OWN and file.stem not in sys.modules
    name = file.stem if importable and free else loaded.name_for(file)
    return _bot_in(import_file(file, name, alone=True), file)


def modules_of(bot_class: type[Bot]) -> contextlib.AbstractContextManager[None]:
    """Return the context manager in which the bot's code finds its own modules."""
    owners = (getattr(sys.modules.get(cls.__module__), _OWN, None) for cls in bot_class.__mro__)
    return next(filter(None, owners), contextlib.nullcontext())


def import_file(file: Path, name: str, alone: bool = False) -> ModuleType:
    loader = importlib.machinery.SourceFileLoader(name, str(file))
    spec = importlib.util.spec_from_file_location(name, file, loader=loader)
    assert spec is not None
    module = importlib.util.module_from_spec(spec)
    own = ModuleIsolation(file, module)
    if alone:
        own.__enter__()  # It is never exited, since this process runs no other bot.
    else:
        vars(module)[_OWN] = own
        vars(module)["__builtins__"] = vars(builtins) | {"__import__": own.importer()}
    try:
        with own:
            sys.modules[name] = module
            loader.exec_module(module)
    except (Exception, SystemExit) as error:
        if isinstance(error, SyntaxError | ValueError) and file.read_bytes()[:2] in _UTF_16_MARKS:
            raise BotError(f"{file.name} is saved as UTF-16. Python needs UTF-8.") from None
        if isinstance(error, SyntaxError) and "utf-8" in str(error.msg).lower():
            where = f"{Path(error.filename or file).name}, line {error.lineno}"
            raise BotError(f"{where}, is not UTF-8, which Python needs. Save it so.") from None
        raise BotError(f"{file.name} failed to import:\n{describe(error)}") from error
    return module


def _bot_in(module: ModuleType, file: Path) -> type[Bot]:
    found = {c for c in vars(module).values() if isinstance(c, type) and issubclass(c, Bot)} - {Bot}
    found = {cls for cls in found if cls.__module__ == module.__name__} or found
    found -= {base for cls in found for base in cls.__mro__[1:]}
    if not found:
        raise BotError(f"{file.name} has no subclass of uno_sdk.Bot, such as `class MyBot(Bot):`.")
    if len(found) > 1:
        names = ", ".join(sorted(cls.__name__ for cls in found))
        raise BotError(f"{file.name} has several bots ({names}). Keep one in each file.")
    bot_class = found.pop()
    if not overrides(bot_class, "choose") and not overrides(bot_class, "choose_many"):
        raise BotError(f"{bot_class.__name__} in {file.name} needs a choose(self, view) method.")
    return bot_class
