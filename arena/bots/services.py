"""Guesses, from a bot's source, about whether it calls a service such as a language model.

They serve where the answer is needed before the bot has started and declared its `concurrency`.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from pathlib import Path

from arena.bots.snapshot import files_of, imported_names
from arena.bots.spec import SAMPLES, BotSpec
from arena.errors import InputError
from uno_sdk.params import CONCURRENCY

_DECLARES = re.compile(rb"(?m)^[ \t]+concurrency *[:=]")
_IMPORTS_LLM = re.compile(rb"(?m)^[ \t]*(?:from|import) sample_bots\b.*\bllm\b")


def python_files(bot: BotSpec) -> list[Path]:
    """Return a bot's Python files, with the sample `llm` if they import it."""
    files = [file for file in files_of(bot) if file.suffix == ".py"]
    return [*files, SAMPLES["llm"]] if _any_has(_IMPORTS_LLM, files) else files


def may_wait(bot: BotSpec, files: list[Path]) -> bool:
    """Return whether a bot with these Python files seems to declare `concurrency`."""
    return bot.concurrency > 0 or CONCURRENCY in bot.params or _any_has(_DECLARES, files)


def may_cost_money(bot: BotSpec) -> bool:
    """Return whether a bot seems to call a model's server or some other service."""
    files = python_files(bot)
    return may_wait(bot, files) or any("openai" in imported_names(file) for file in files)


def refuse_unplanned_calls(bots: Iterable[BotSpec], job: str, part: str) -> None:
    """Raise InputError if one of these bots may cost money in a job of the default length."""
    if paid := next(filter(may_cost_money, bots), None):
        raise InputError(
            f"{job} plays thousands of rounds, and {paid.name} calls a server for each decision. "
            f"To go ahead, say how many matches to play {part} with --matches."
        )


def _any_has(pattern: re.Pattern[bytes], files: list[Path]) -> bool:
    return any(pattern.search(file.read_bytes()) for file in files)
