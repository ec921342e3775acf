"""The reader of a folder's bot.toml, and of the commands that start programs."""

from __future__ import annotations

import json
import os
import re
import sys
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from arena import system
from arena.bots.names import MAX_NAME, validate_name
from arena.bots.spec import BotSpec
from arena.errors import InputError
from arena.text.commands import quoted
from arena.text.toml_file import USE_SLASHES, read_toml
from uno_engine.spelling import did_you_mean
from uno_sdk.params import MOST_CONCURRENCY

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
    "concurrency": ((int,), "a whole number"),
    "params": ((dict,), "a table"),
}
_PROTOCOLS = ("grpc", "stdio")
_MOST_TABLES = 8192
_WINDOWS_PROGRAM = re.compile(r"(?i)\.(?:exe|bat|cmd|ps1)\b|^(?:py|cmd|powershell)$")


def with_settings(bot: BotSpec) -> BotSpec:
    """Return a folder's bot with its bot.toml applied. Call `with_programs` afterwards."""
    folder = Path(bot.folder)
    settings = read_toml(folder / BOT_TOML)
    try:
        return _apply(settings, bot, folder)
    except InputError as error:
        raise InputError(f"{folder / BOT_TOML}: {error}") from None


def with_programs(bot: BotSpec, source: object) -> BotSpec:
    """Return the bot once its programs are known to exist here. Errors mention `source`."""
    folder = Path(bot.folder)
    try:
        if bot.command and not (bot.build and is_path(bot.command[0])):  # The build may create it.
            check_program(bot.command[0], folder)
        # The path is made absolute, because a snapshot does not copy virtual environments.
        return replace(bot, python=check_program(bot.python, folder)) if bot.python else bot
    except InputError as error:
        raise InputError(f"{source}: {error}") from None


def _apply(settings: dict[str, Any], bot: BotSpec, folder: Path) -> BotSpec:
    for key, value in settings.items():
        if key not in _KEYS:
            raise InputError(did_you_mean("key", key, _KEYS))
        if type(value) not in _KEYS[key][0]:
            raise InputError(f"{key} must be {_KEYS[key][1]}.")
    for key, most in (("tables", _MOST_TABLES), ("concurrency", MOST_CONCURRENCY)):
        if not 1 <= settings.get(key, 1) <= most:
            raise InputError(f"{key} must be from 1 to {most:,}.")
    params = {
        key: value if isinstance(value, str) else json.dumps(value, default=str)
        for key, value in settings.get("params", {}).items()
    }
    # The name is cut first, as Unicode normalisation is quadratic on long runs of accents.
    name = validate_name(settings.get("name", bot.name)[: 10 * MAX_NAME])
    bot = replace(bot, name=name, params=params, tables=settings.get("tables", 0))
    bot = replace(bot, concurrency=settings.get("concurrency", 0))
    if "command" in settings:
        return _as_program(settings, bot)
    if for_programs := settings.keys() & {"protocol", "build"}:
        raise InputError(f"{min(for_programs)} is for a program, so give its command too.")
    bot = replace(bot, file=settings.get("file", "bot.py"))
    if not os.path.isfile(bot.path) or not bot.path.resolve().is_relative_to(folder):  # noqa: PTH113
        advice = f" {USE_SLASHES}" if "\\" in bot.file else ""
        raise InputError(f"there is no file {bot.file} in that folder.{advice}")
    return replace(bot, python=settings.get("python", ""))


def _as_program(settings: dict[str, Any], bot: BotSpec) -> BotSpec:
    if "file" in settings or "python" in settings:
        raise InputError("give a command, or a file, not both.")
    protocol = settings.get("protocol", "grpc").strip().lower()
    if protocol not in _PROTOCOLS:
        raise InputError(did_you_mean("protocol", protocol, _PROTOCOLS))
    words, build = split_command(settings["command"], "the command"), settings.get("build", "")
    if build:
        steps = split_command(build, "the build")
        build = build if isinstance(build, str) else quoted(*steps)
    return replace(bot, file="", command=words, stdio=protocol == "stdio", build=build or "")


def split_command(command: str | list[object], where: str) -> tuple[str, ...]:
    try:
        words = system.split_words(command) if isinstance(command, str) else [*map(str, command)]
    except ValueError as error:
        raise InputError(f"{where} cannot be split into words: {str(error).lower()}.") from None
    if not words or "\0" in "".join(words):
        raise InputError(f"{where} needs a program to run.")
    return tuple(words)


def check_program(program: str, folder: Path) -> str:
    found = system.find_program(program, folder)
    if found is None:
        why = "there is no such program, or it may not be run."
        if sys.platform != "win32" and _WINDOWS_PROGRAM.search(program):
            why += " That is a Windows program. Give a command, and a build, for Linux."
        raise InputError(f"cannot run {program!r}: {why}")
    return found


def is_path(word: str) -> bool:
    return "/" in word or os.sep in word
