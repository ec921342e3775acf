"""The `tune` command: it reads the ranges, runs the search, and then proves the result."""

from __future__ import annotations

import contextlib
import dataclasses
import json
import math
from collections.abc import Mapping, Sequence
from typing import Unpack, cast

from msgspec.structs import replace

from arena.bots.services import refuse_unplanned_calls
from arena.checking.commands import declared_by
from arena.comparing.compare import CompareScheduler
from arena.comparing.gauntlet import GauntletScheduler
from arena.errors import InputError
from arena.launch.machine import FEWEST_PROCESSES
from arena.results.tune import Tuning
from arena.runner import settings
from arena.runner.kinds import RunKind
from arena.runner.like import with_like
from arena.runner.options import StrPath, TuneOptions, WorkerOptions
from arena.runner.sandboxing import with_sandbox
from arena.runner.scheduler import SessionContext, SessionOptions
from arena.runner.session import play, resumed_session, watcher_of
from arena.store.index import read_index
from arena.store.manifest import ParamRange, TuneConfig
from arena.store.run import Run, create_run, new_run, require_empty
from arena.tuning.generations import FEWEST_CANDIDATES, plan_generations
from arena.tuning.proof import PROOF_FOLDER, proof_manifest, proof_of, tuning_result
from arena.tuning.scheduler import TuneScheduler

DEFAULT_ROUNDS, DEFAULT_MATCHES = 10_000, 2000
_MAX_RANGES = 100
_LARGEST = 10**15
_KINDS: dict[type, str] = {bool: "true or false", int: "a whole number", float: "a number"}
Value = bool | int | float


async def tune(bot: StrPath, **options: Unpack[TuneOptions]) -> Tuning:
    """Search ranges of a bot's parameters, and test what is found against its starting values."""
    options = with_like(options)
    game = settings.read_game(options, options.get("players"))
    field = settings.read_field_of(options)
    bounds = _read_bounds(options.get("range") or ())
    out = settings.read_path_option(options.get("out"))
    tuned, *others = settings.read_entrants([bot, *field], options).bots
    if any(each.remote for each in (tuned, *others)):
        raise InputError("tuning repeats deals and changes parameters, so no bot can be remote.")
    if not (matches := settings.read_length({"matches": options.get("matches")})[0]):
        refuse_unplanned_calls((tuned, *others), "tuning", "in the search")
        matches = DEFAULT_MATCHES if game.rules["target"] else DEFAULT_ROUNDS
    sets = matches // game.players
    if sets < FEWEST_CANDIDATES:
        raise InputError(f"a search needs --matches {FEWEST_CANDIDATES * game.players} at least.")
    limits = with_sandbox(settings.read_limits(options), options)
    # Every candidate starts new processes, so a large pool would not be reused.
    if not options.get("processes"):
        limits = replace(limits, processes=max(FEWEST_PROCESSES, 2 * game.players**2 * len(field)))
    require_empty(out)

    async def try_values(values: Mapping[str, Value]) -> dict[str, str]:
        texts = {name: json.dumps(value) for name, value in values.items()}
        tried = replace(tuned, params=tuned.params | texts)
        return await declared_by(tried, game, limits, watcher_of(options))

    # The lowest values are tried first, to reject a wrong name or type before the search.
    declared = await try_values({name: low for name, (low, _) in bounds.items()})
    ranges = [_range(n, *ends, declared.get(n), tuned.params.get(n)) for n, ends in bounds.items()]
    # With no default to give the type, only the bot can tell which values fit.
    if any(each.name not in declared for each in ranges):
        await try_values({each.name: _hardest_value(each) for each in ranges})
    if whole := [r.name for r in ranges if type(r.low) is int and r.name not in declared]:
        watcher_of(options).warn(
            f"{tuned.name} names no default for {', '.join(whole)}, so only whole numbers are "
            "tried. For fractions, write the range with a point, as in 0.0:1.0."
        )
    population, sets_each = plan_generations(sets)
    manifest = settings.new_manifest(
        "tune",
        game,
        bots=[tuned, *(others or [replace(tuned, name=f"{tuned.name} (before)")])],
        limits=limits,
        matches=population * sum(sets_each) * game.players,
        shares_deals=True,
        search=TuneConfig(ranges, population, sets_each, bool(others)),
    )
    with new_run(out, manifest) as run:
        return await _search_and_prove(run, SessionOptions(limits), options)


async def _search_and_prove(run: Run, session: SessionOptions, where: WorkerOptions) -> Tuning:
    """Play what is left of the search, and then of the comparison that proves it."""
    result, scheduler = await play(run, TuneScheduler, session, where)
    found = cast(Tuning, result)
    if found.interrupted or scheduler.retired or not scheduler.is_exhausted():
        return found
    with run.locked():
        begun = proof_of(run)
        proving = begun or create_run(
            run.folder / PROOF_FOLDER, proof_manifest(run.manifest, found)
        )
        again = SessionOptions(session.limits, resumed=begun is not None)
        proof, _ = await play(proving, _proof_scheduler, again, where)
    assert found.session and proof.session
    warn = watcher_of(where).warn
    with read_index(run, warn) as index:
        return dataclasses.replace(
            tuning_result(index, warn), session=found.session + proof.session
        )


def _proof_scheduler(context: SessionContext, session: SessionOptions) -> CompareScheduler:
    """Return a comparison's scheduler, without its suggestions of options that `tune` lacks."""
    comparer = GauntletScheduler if context.index.run.manifest.shares_deals else CompareScheduler
    return comparer(dataclasses.replace(context, suggest=lambda advice: None), session)


KIND = RunKind(
    result=tuning_result,
    resume=lambda run, options: _search_and_prove(run, resumed_session(run, options), options),
)


def _read_bounds(
    given: Mapping[str, Sequence[Value]] | Sequence[str],
) -> dict[str, tuple[Value, Value]]:
    if isinstance(given, Mapping):
        given = [f"{name}={':'.join(map(str, ends))}" for name, ends in given.items()]
    bounds: dict[str, tuple[Value, Value]] = {}
    for text in [given] if isinstance(given, str) else given:
        name, _, ends = text.partition("=")
        low, high = (_read_value(end) for end in ends.partition(":")[::2])
        if (
            not name.strip()
            or low is None
            or high is None
            or (type(low) is bool) != (type(high) is bool)
        ):
            raise InputError(
                f"--range takes KEY=LOW:HIGH, such as depth=1:6, rate=0.0:1.0 or "
                f"bold=false:true, not {text!r}."
            )
        if low >= high or name.strip() in bounds:
            raise InputError(f"--range {text}: give each parameter once, with LOW below HIGH.")
        bounds[name.strip()] = (low, high)
    if not 0 < len(bounds) <= _MAX_RANGES:
        raise InputError(
            f"give 1 to {_MAX_RANGES} parameters to tune, each as --range KEY=LOW:HIGH."
        )
    return bounds


def _read_value(text: str | None) -> Value | None:
    text = (text or "").strip().lower()
    if text in ("true", "false"):
        return text == "true"
    for kind in (int, float):
        with contextlib.suppress(ValueError):
            value: Value = kind(text)
            return value if abs(value) < _LARGEST else None
    return None


def _range(
    name: str, low: Value, high: Value, default: str | None, given: str | None
) -> ParamRange:
    """Return a parameter's range, in the type of its default, or else of the bounds as written."""
    written = float if float in (type(low), type(high)) else type(low)
    kind = _type_of(default) or written
    if kind not in _KINDS or (default is None and (_type_of(given) or kind) not in _KINDS):
        raise InputError(
            f"--range {name}: that parameter is not a number, nor true or false, so it has no "
            "range. To choose among its values, give each to `arena compare` with --param."
        )
    if not _fits(low, kind) or not _fits(high, kind):
        raise InputError(
            f"--range {name}: that parameter is {_KINDS[kind]}, like its default, {default}."
        )
    start = _read_value(given or default)
    if start is None:
        start = (low + high) / 2 if kind is float else math.floor((low + high) / 2)
    elif not _fits(start, kind):
        raise InputError(f"--range {name} is for {_KINDS[kind]}, but it starts from {given}.")
    return ParamRange(name, kind(low), kind(high), kind(start))


def _type_of(text: str | None) -> type | None:
    """Return the type of a value written as JSON, `str` for other text, or None for no value."""
    try:
        value = _read_value(text)
        value = json.loads(text or "null") if value is None else value
    except (ValueError, RecursionError):
        return str
    return None if value is None else type(value)


def _fits(value: Value, kind: type) -> bool:
    if isinstance(value, bool):
        return kind is bool
    return kind is float or bool(kind(value) == value)


def _hardest_value(bounds: ParamRange) -> Value:
    """Return the value likeliest to be refused: a fraction if possible, or else the highest."""
    if isinstance(bounds.high, float) and bounds.high.is_integer():
        return bounds.high - min(0.5, (bounds.high - bounds.low) / 2)
    return bounds.high
