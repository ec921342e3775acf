"""A folder's bot.toml, and the commands that it or an argument names."""

from __future__ import annotations

import json
import shlex
import shutil
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from arena.bots.names import checked
from arena.bots.spec import BotSpec
from arena.errors import InputError
from arena.text.toml_file import read_toml
from uno_engine.spelling import unknown

BOT_TOML = "bot.toml"
_TEXT, _COMMAND = ((str,), "text in quotes"), ((str, list), "text in quotes")
_KEYS: dict[str, tuple[tuple[type, ...], str]] = {
    "name": _TEXT,
    "command": _COMMAND,
    "build": _COMMAND,
    "protocol": _TEXT,
    "file": _TEXT,
    "python": _TEXT,
    "tables": ((int,), "a whole number"),
    "params": ((dict,), "a table"),
}
_PROTOCOLS = ("grpc", "stdio")
_MOST_TABLES = 8192


def with_settings(bot: BotSpec) -> BotSpec:
    """A folder's bot, as its bot.toml describes it."""
    folder = Path(bot.folder)
    settings = read_toml(folder / BOT_TOML)
    try:
        return _apply(settings, bot, folder)
    except InputError as error:
        raise InputError(f"{folder / BOT_TOML}: {error}") from None


def _apply(settings: dict[str, Any], bot: BotSpec, folder: Path) -> BotSpec:
    for key, value in settings.items():
        if key not in _KEYS:
            raise InputError(unknown("key", key, _KEYS))
        if type(value) not in _KEYS[key][0]:
            raise InputError(f"{key} must be {_KEYS[key][1]}.")
    if not 1 <= settings.get("tables", 1) <= _MOST_TABLES:
        raise InputError(f"tables must be from 1 to {_MOST_TABLES:,}.")
    params = {
        key: value if isinstance(value, str) else json.dumps(value, default=str)
        for key, value in settings.get("params", {}).items()
    }
    name, tables = checked(settings.get("name", bot.name)), settings.get("tables", 0)
    bot = replace(bot, name=name, params=params, tables=tables)
    if "command" in settings:
        return _as_program(settings, bot, folder)
    if for_programs := settings.keys() & {"protocol", "build"}:
        raise InputError(f"{min(for_programs)} is for a program, so give its command too.")
    bot = replace(bot, file=settings.get("file", "bot.py"))
    if not bot.path.is_file() or not bot.path.resolve().is_relative_to(folder):
        raise InputError(f"there is no file {bot.file} in that folder.")
    if "python" in settings:
        # Absolute, since a snapshot leaves virtual environments behind.
        bot = replace(bot, python=check_program(settings["python"], folder))
    return bot


def _as_program(settings: dict[str, Any], bot: BotSpec, folder: Path) -> BotSpec:
    if "file" in settings or "python" in settings:
        raise InputError("give a command, or a file, not both.")
    protocol = settings.get("protocol", "grpc").strip().lower()
    if protocol not in _PROTOCOLS:
        raise InputError(unknown("protocol", protocol, _PROTOCOLS))
    words, build = split_command(settings["command"], "the command"), settings.get("build", "")
    if build:
        steps = split_command(build, "the build")
        build = build if isinstance(build, str) else shlex.join(steps)
    if not (build and "/" in words[0]):  # The build may be what makes it.
        check_program(words[0], folder)
    return replace(bot, file="", command=words, stdio=protocol == "stdio", build=build or "")


def split_command(command: str | list[object], where: str) -> tuple[str, ...]:
    try:
        words = shlex.split(command) if isinstance(command, str) else [str(w) for w in command]
    except ValueError as error:
        raise InputError(f"{where} cannot be split into words: {str(error).lower()}.") from None
    if not words or "\0" in "".join(words):
        raise InputError(f"{where} needs a program to run.")
    return tuple(words)


def check_program(program: str, folder: Path) -> str:
    found = shutil.which(str(folder / program) if "/" in program else program)
    if found is None:
        raise InputError(f"cannot run {program!r}: there is no such program, or it may not be run.")
    return found
