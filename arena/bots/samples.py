"""When a name means a sample bot, and what the sample `llm` needs from the arena."""

from __future__ import annotations

import os
from pathlib import Path

from arena.bots.spec import SAMPLES
from arena.errors import InputError

OFFLINE_SAMPLES = {name: file for name, file in SAMPLES.items() if name != "llm"}
"""The samples that play without a server or any parameter."""
_RESERVED = ("expert", "greedy", "master", "random", "search")
"""The names that always mean the sample. Add none: a user may have a folder of any other name."""
_SHORTEST_KEY = 16
"""A shorter key is a placeholder for a local server, such as "ollama"."""


def names_a_sample(name: str, folder: Path, notes: list[str]) -> bool:
    """Return whether a BOT argument means a sample. If `folder` has a namesake, add a note."""
    if name not in SAMPLES:
        return False
    own = folder / name
    is_own = own.is_dir() and not (own / "run.json").exists()
    if is_own and name not in _RESERVED:
        notes.append("this is your own folder, which hides the sample bot of that name")
        return False
    if is_own or own.with_suffix(".py").is_file():
        notes.append(f"this is the sample bot. Yours is {f'./{name}' if is_own else f'{name}.py'}")
    return True


def refuse_secret(bot_argument: str, name: str, value: str) -> None:
    """Raise InputError if a parameter holds a model server's key, since a run stores it."""
    key = os.environ.get("OPENAI_API_KEY", "").strip()
    has_key = len(key) >= _SHORTEST_KEY and key in value
    if bot_argument == "llm":
        has_key |= name in ("key", "api_key")
        has_key |= name == "url" and ("@" in value or "?" in value)
    if has_key:
        raise InputError(
            f"the parameter {name} seems to hold a key, and parameters are stored with the run. "
            "Put the key in OPENAI_API_KEY, or a URL that contains one in OPENAI_BASE_URL."
        )
