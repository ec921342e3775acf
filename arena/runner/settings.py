"""The validation of users' options, and their conversion into a run's settings."""

from __future__ import annotations

import datetime
import json
import math
import os
import re
import secrets
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from arena import __version__
from arena.bots.arguments import Entrants, read_bots_and_submissions
from arena.bots.spec import BotSpec
from arena.bots.submissions.entrant_names import Receipt
from arena.errors import InputError
from arena.launch.machine import room_for_processes
from arena.referee.faults import FAULTS_TO_FORFEIT
from arena.results.document import Line
from arena.runner.options import (
    Duration,
    GameOptions,
    LengthOptions,
    LimitOptions,
    OpponentOptions,
    Params,
    SandboxOptions,
    StrPath,
    WorkerOptions,
)
from arena.runner.watcher import Watcher
from arena.store.manifest import RUN_FORMAT, GameConfig, Limits, Manifest
from arena.text.toml_file import plain_keys, read_toml
from arena.transport.listening import Listen, read_listen
from uno_engine import Rules
from uno_engine.options import PRESETS, normalize_key
from uno_engine.schedule import MAX_DUPLICATE_SEATS
from uno_engine.spelling import did_you_mean

_SECONDS = {"": 1.0, "ms": 0.001, "s": 1.0, "m": 60.0, "min": 60.0, "h": 3600.0, "d": 86400.0}
_BYTES = {"": 1 << 20} | {
    letter + ending: 1 << shift
    for letter, shift in (("m", 20), ("g", 30))
    for ending in ("", "b", "ib")
}
_LEAST_MOVE_TIME = 0.001
_LEAST_MEMORY = 32 << 20
_MOST_MATCHES = 10**12
_MOST_TABLES = 8192
_MOST_FAULTS = 10**6
_MOST_PROCESSES = 10**6


def _quantity(given: str | float, units: dict[str, Any]) -> float | None:
    text = given if isinstance(given, str) else f"{given:.9f}"
    found = re.fullmatch(r"(\d{1,9}(?:\.\d*)?|\.\d+)\s*([a-z]*)", text.strip().lower())
    return float(found[1]) * units[found[2]] if found and found[2] in units else None


def read_seconds(flag: str, text: Duration, least: float = 0.0) -> float:
    """Return a time such as `100ms` in seconds. Any error message names `flag`."""
    seconds = _quantity(text, _SECONDS)
    if seconds is None:
        raise InputError(f"{flag} takes a time, such as 100ms, 2s, 10m or 1h, not {text!r}.")
    if seconds < least:
        raise InputError(f"{flag} must be at least {least * 1000:g}ms, not {text!r}.")
    return seconds


def _seconds_or(default: float, flag: str, given: Duration | None, least: float = 0.0) -> float:
    return default if given is None else read_seconds(flag, given, least)


def read_count(flag: str, number: Any, least: int, most: int) -> int | None:
    if number is not None and not (hasattr(number, "__index__") and least <= number <= most):
        raise InputError(f"{flag} takes a whole number from {least} to {most:,}, not {number!r}.")
    return None if number is None else int(number)


def read_length(length: LengthOptions) -> tuple[int | None, float | None]:
    """Return the number of matches and the duration in seconds, each None if it is not given."""
    matches = read_count("--matches", length.get("matches"), 1, _MOST_MATCHES)
    return matches, _seconds_or(0, "--duration", length.get("duration"), 0.001) or None


def read_path_option(path: StrPath | None) -> Path | None:
    return None if path is None else Path(path)


def read_entrants(
    bots: Sequence[StrPath], options: Mapping[str, Any], earlier: Mapping[str, Receipt] = {}
) -> Entrants:
    """Read the bots with `params`, `entries` and `names`, and tell the watcher of any repairs."""
    params: Params = options.get("params") or []
    given = as_list(bots)
    for bot in given:
        if not isinstance(bot, str | os.PathLike):
            raise InputError(
                f"a bot is given by a sample's name or a path, not {bot!r}: it runs in a process "
                "of its own. Save it as a .py file, or play it in this one with uno_sdk.play."
            )
    if isinstance(params, Mapping):
        params = [f"{n}.{k}={_as_typed(v)}" for n, own in params.items() for k, v in own.items()]
    entries, names = (read_path_option(options.get(key)) for key in ("entries", "names"))
    entrants = read_bots_and_submissions(
        [os.fspath(bot) for bot in given], params, entries, names, earlier
    )
    watcher = options.get("watcher") or Watcher()
    for note in entrants.notes:
        watcher.on_note(Line(f"{note}.", "quiet"))
    for name, receipt in entrants.receipts.items():
        if receipt.done:
            watcher.on_note(Line(f"{name}: {'; '.join(receipt.done)}.", "quiet"))
    if entrants.unused_names:
        watcher.warn(f"nothing was submitted by {', '.join(entrants.unused_names)}.")
    return entrants


def read_field_of(options: OpponentOptions) -> list[StrPath]:
    return as_list(options.get("against") or [])


def as_list(bots: StrPath | Sequence[StrPath]) -> list[StrPath]:
    """Return the bots as a list, even if a single one was given as a string."""
    return [bots] if isinstance(bots, str | os.PathLike) else list(bots)


def _as_typed(value: Any) -> str:
    value = value.tolist() if hasattr(value, "tolist") else value  # This converts NumPy values.
    return str(value) if isinstance(value, str | os.PathLike) else json.dumps(value, default=list)


def read_rules(options: GameOptions, base: Rules | None = None) -> Rules:
    """Return `base`, or else the preset or file in `rules`, with the changes in `rule`."""
    source, given = options.get("rules") or "official", options.get("rule") or ()
    rules = base or (source if isinstance(source, Rules) else _base_rules(os.fspath(source)))
    if isinstance(given, Mapping):
        given = [f"{key}={value}" for key, value in given.items()]
    changes: dict[str, object] = {}
    for setting in [given] if isinstance(given, str) else given:
        key, equals, value = setting.partition("=")
        if not equals:
            raise InputError(f"--rule takes KEY=VALUE, such as stacking=true, not {setting!r}.")
        changes[normalize_key(key)] = value
    if options.get("single_round") and changes.setdefault("target", "0") != "0":
        raise InputError("--single-round means target=0, so it cannot go with another target.")
    try:
        return Rules({**rules.as_dict(), **changes})
    except ValueError as error:
        raise InputError(f"--rule: {error}") from None


def _base_rules(source: str) -> Rules:
    preset = normalize_key(source).replace("_", "-")
    if preset in PRESETS:
        return Rules.preset(preset)
    path = Path(source)
    if not (path.suffix or "/" in source or path.is_file()):
        raise InputError(f"{did_you_mean('preset', source, PRESETS)} Or give a TOML file.")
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
    options: GameOptions, players: int | None, most_duplicate: int = MAX_DUPLICATE_SEATS
) -> GameConfig:
    """Return the game. Deals are duplicated at tables of up to `most_duplicate` seats."""
    rules, players = read_rules(options), 2 if players is None else players
    try:
        rules.check_players(players)
    except ValueError as error:
        raise InputError(str(error)) from None
    move_time, seed = options.get("move_time"), options.get("seed")
    off = str(move_time).strip().lower() == "off" or move_time == math.inf
    return GameConfig(
        rules=rules.as_dict(),
        players=int(players),
        move_time=None if off else _seconds_or(1.0, "--move-time", move_time, _LEAST_MOVE_TIME),
        time_bank=_seconds_or(0.0, "--time-bank", options.get("time_bank")),
        duplicate=bool(players <= most_duplicate and not options.get("no_duplicate")),
        seed=secrets.token_hex(16) if seed is None else str(seed),
        faults=read_count("--faults", options.get("faults"), 1, _MOST_FAULTS) or FAULTS_TO_FORFEIT,
    )


def read_memory_limit(options: SandboxOptions) -> int | None:
    if (given := options.get("memory_limit")) is None:
        return None
    memory = _quantity(given, _BYTES)
    if memory is None or memory < _LEAST_MEMORY:
        raise InputError(f"--memory-limit takes 32M or more, such as 512M or 2G, not {given!r}.")
    return int(memory)


def read_limits(options: LimitOptions) -> Limits:
    """Return the limits that the options ask for. `with_sandbox` adds the sandbox to them."""
    usual = Limits()
    processes = read_count("--processes", options.get("processes"), 2, _MOST_PROCESSES)
    return Limits(
        tables=read_count("--tables", options.get("tables"), 1, _MOST_TABLES),
        thinkers=read_count("--thinkers", options.get("thinkers"), 1, _MOST_PROCESSES),
        processes=processes or room_for_processes(),
        start_time=_seconds_or(usual.start_time, "--start-time", options.get("start_time"), 0.1),
        join_time=_seconds_or(usual.join_time, "--join-time", options.get("join_time"), 0.1),
    )


def read_jobs(options: WorkerOptions) -> int | None:
    if options.get("cluster") and options.get("jobs"):
        raise InputError("--jobs and --cluster each say where to play. Give one.")
    return read_count("--jobs", options.get("jobs"), 1, _MOST_PROCESSES)


def where_to_listen(options: WorkerOptions, bots: Sequence[BotSpec]) -> Listen | None:
    """Return the address on which to listen for remote bots, or None if there is no need."""
    certificate, key = (
        read_path_option(options.get("tls_cert")),
        read_path_option(options.get("tls_key")),
    )
    if options.get("listen") or certificate or key or any(bot.remote for bot in bots):
        address = options.get("listen") or Listen().target
        return read_listen(address, certificate, key, bool(options.get("insecure")))
    return None


def new_manifest(kind: str, game: GameConfig, **details: Any) -> Manifest:
    now = datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds")
    return Manifest(RUN_FORMAT, __version__, kind, now, game, **details)
