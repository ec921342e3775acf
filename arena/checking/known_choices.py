"""The cache of the reference bots' choices in a smoke test, which take seconds to play."""

from __future__ import annotations

import contextlib
from pathlib import Path

import msgspec

from arena import system
from arena.bots.cache import cache_folder, key_of
from arena.errors import ArenaError
from arena.fs import scratch_folder
from arena.store.manifest import GameConfig
from arena.version import running_version


def read_choices(game: GameConfig) -> dict[str, list[str]]:
    """Return each reference bot's choices in this game, or nothing if they are not cached."""
    try:
        return msgspec.json.decode(_file_for(game).read_bytes(), type=dict[str, list[str]])
    except (ArenaError, OSError, msgspec.DecodeError):
        return {}


def save_choices(game: GameConfig, choices: dict[str, list[str]]) -> None:
    """Cache the reference bots' choices, if the cache can be written."""
    with contextlib.suppress(ArenaError, OSError):
        file = _file_for(game)
        with scratch_folder(file.parent) as scratch:
            (scratch / file.name).write_bytes(msgspec.json.encode(choices))
            system.move(scratch / file.name, file)


def _file_for(game: GameConfig) -> Path:
    """Return the cache file for these rules, seats and clock. The deals never vary."""
    facts = [running_version(), game.rules, game.players, game.move_time, game.time_bank]
    return cache_folder("choices") / f"{key_of(facts)}.json"
