"""A fault in words, with the command that runs it again."""

from __future__ import annotations

import shlex
from collections.abc import Mapping
from pathlib import Path

from arena.bots.spec import BotSpec
from arena.logs.records import Header, LoggedFault


def command(*words: object) -> str:
    return shlex.join(["arena", *map(str, words)])


def describe_fault(match: Header, fault: LoggedFault) -> str:
    place = f"{match.bots[fault.seat]}, match {match.match}, decision {fault.decision}"
    gap = "\n" if "\n" in fault.reason and fault.kind == "error" else " "
    return f"{place} ({fault.kind}):{gap}{fault.reason}"


def how_to_repeat(
    folder: Path, match: Header, fault: LoggedFault, bots: Mapping[str, BotSpec]
) -> str:
    bot = bots.get(match.bots[fault.seat])
    if bot is None or not bot.file:
        verb, argument = "See what it saw", []
    else:
        verb, argument = "Run it again", [bot.argument]
    return f"{verb} with: {command('debug', folder, match.match, fault.decision, *argument)}"
