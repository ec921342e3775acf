"""From options, as they were typed, to checked settings."""

from __future__ import annotations

import datetime
import re
import secrets
from pathlib import Path
from typing import Any

from arena import __version__
from arena.cli.options import GameOptions, Length, LimitOptions
from arena.errors import InputError
from arena.launch.sandbox import check_sandbox
from arena.store.manifest import RUN_FORMAT, Game, Limits, Manifest
from arena.text.toml_file import plain_keys, read_toml
from uno_engine import Rules
from uno_engine.options import PRESETS, plain_name
from uno_engine.schedule import MAX_DUPLICATE_SEATS
from uno_engine.spelling import unknown

_SECONDS = {"": 1.0, "ms": 0.001, "s": 1.0, "m": 60.0, "min": 60.0, "h": 3600.0, "d": 86400.0}
_BYTES = {"": 1 << 20} | {
    letter + ending: 1 << shift
    for letter, shift in (("m", 20), ("g", 30))
    for ending in ("", "b", "ib")
}
_LEAST_MOVE_TIME = 0.001
_LEAST_MEMORY = 32 << 20


def _quantity(text: str, units: dict[str, Any]) -> float | None:
    found = re.fullmatch(r"(\d{1,9}(?:\.\d*)?|\.\d+)\s*([a-z]*)", text.strip().lower())
    return float(found[1]) * units[found[2]] if found and found[2] in units else None


def read_seconds(flag: str, text: str, least: float = 0.0) -> float:
    seconds = _quantity(text, _SECONDS)
    if seconds is None:
        raise InputError(f"{flag} takes a time, such as 100ms, 2s, 10m or 1h, not {text!r}.")
    if seconds < least:
        raise InputError(f"{flag} must be at least {least * 1000:g}ms, not {text!r}.")
    return seconds


def read_duration(length: Length) -> float | None:
    return None if length.duration is None else read_seconds("--duration", length.duration, 0.001)


def read_rules(options: GameOptions, base: Rules | None = None) -> Rules:
    rules = base or _base_rules(options.rules or "official")
    changes: dict[str, object] = {}
    for setting in options.rule or []:
        key, equals, value = setting.partition("=")
        if not equals:
            raise InputError(f"--rule takes KEY=VALUE, such as stacking=true, not {setting!r}.")
        changes[plain_name(key)] = value
    if options.single_round and changes.setdefault("target", "0") != "0":
        raise InputError("--single-round means target=0, so it cannot go with another target.")
    try:
        return Rules({**rules.as_dict(), **changes})
    except ValueError as error:
        raise InputError(f"--rule: {error}") from None


def _base_rules(source: str) -> Rules:
    preset = plain_name(source).replace("_", "-")
    if preset in PRESETS:
        return Rules.preset(preset)
    path = Path(source)
    if not (path.suffix or "/" in source or path.is_file()):
        raise InputError(f"{unknown('preset', source, PRESETS)} Or give a TOML file.")
    table = read_toml(path)
    if not table:
        raise InputError(f"{path} sets nothing. For the default rules, leave --rules out.")
    if isinstance(table.get("rules"), dict):
        table = plain_keys([*table.pop("rules").items(), *table.items()], path)
    try:
        preset = str(table.pop("preset", "official"))
        return Rules(table, preset)
    except ValueError as error:
        raise InputError(f"{path}: {error}") from None


def read_game(
    options: GameOptions, players: int, most_duplicate: int = MAX_DUPLICATE_SEATS
) -> Game:
    rules = read_rules(options)
    try:
        rules.check_players(players)
    except ValueError as error:
        raise InputError(str(error)) from None
    move_time = options.move_time or "1s"
    off = move_time.strip().lower() == "off"
    return Game(
        rules=rules.as_dict(),
        players=players,
        move_time=None if off else read_seconds("--move-time", move_time, _LEAST_MOVE_TIME),
        time_bank=read_seconds("--time-bank", options.time_bank or "0"),
        duplicate=players <= most_duplicate and not options.no_duplicate,
        seed=secrets.token_hex(16) if options.seed is None else options.seed,
    )


def read_limits(options: LimitOptions) -> Limits:
    memory = _quantity(options.memory_limit or "1G", _BYTES)
    if memory is None or memory < _LEAST_MEMORY:
        given = options.memory_limit
        raise InputError(f"--memory-limit takes 32M or more, such as 512M or 2G, not {given!r}.")
    if options.memory_limit and not options.sandbox:
        raise InputError("--memory-limit is enforced only by --sandbox. Give both.")
    if options.sandbox:
        check_sandbox()
    return Limits(
        tables=options.tables,
        thinkers=options.thinkers,
        processes=options.processes,
        sandbox=options.sandbox,
        memory_limit=int(memory),
        start_time=read_seconds("--start-time", options.start_time, 0.1),
    )


def new_manifest(kind: Any, game: Game, **details: Any) -> Manifest:
    now = datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds")
    return Manifest(RUN_FORMAT, __version__, kind, now, game, **details)
