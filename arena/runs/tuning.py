"""`tune`"""

from __future__ import annotations

import contextlib
import json
import math
from collections.abc import Mapping, Sequence
from typing import Unpack, cast

from msgspec.structs import replace

from arena.errors import InputError
from arena.formats.base import Terms
from arena.formats.generations import FEWEST_CANDIDATES, share_out
from arena.formats.tune import Tune
from arena.launch.machine import FEWEST_PROCESSES
from arena.results.tuning import Tuning
from arena.runs import settings
from arena.runs.checking import declared_by
from arena.runs.confinement import confine
from arena.runs.options import Place, TuneOptions
from arena.runs.sitting import play, watcher_of
from arena.store.manifest import Range, Search
from arena.store.run import check_vacant, new_run

DEFAULT_ROUNDS, DEFAULT_MATCHES = 10_000, 2000
_MAX_RANGES = 100
_LARGEST = 10**15
Value = bool | int | float


async def tune(bot: Place, **options: Unpack[TuneOptions]) -> Tuning:
    """Search ranges of a bot's parameters, and test what is found against its starting values."""
    game, field = (
        settings.read_game(options, options.get("players")),
        settings.read_field_of(options),
    )
    bounds, out = _read_bounds(options.get("range") or ()), settings.read_place(options.get("out"))
    tuned, *others = settings.read_entrants([bot, *field], options).bots
    if any(each.remote for each in (tuned, *others)):
        raise InputError("tuning repeats deals and changes parameters, so no bot can be remote.")
    usual = DEFAULT_MATCHES if game.rules["target"] else DEFAULT_ROUNDS
    sets = (settings.read_length({"matches": options.get("matches")})[0] or usual) // game.players
    if sets < FEWEST_CANDIDATES:
        raise InputError(f"a search needs --matches {FEWEST_CANDIDATES * game.players} at least.")
    limits = confine(settings.read_limits(options), options)
    if not options.get("processes"):  # A bot with a process for each candidate never reuses one.
        limits = replace(limits, processes=max(FEWEST_PROCESSES, 2 * game.players**2 * len(field)))
    check_vacant(out)

    # With the lowest values, so that a wrong name or type is refused before the search.
    lowest = {name: json.dumps(low) for name, (low, _) in bounds.items()}
    tried = replace(tuned, params=tuned.params | lowest)
    declared = await declared_by(tried, game, limits, watcher_of(options))
    ranges = [_range(n, *ends, declared.get(n), tuned.params.get(n)) for n, ends in bounds.items()]
    if whole := [r.name for r in ranges if type(r.low) is int and r.name not in declared]:
        watcher_of(options).warn(
            f"{tuned.name} names no default for {', '.join(whole)}, so only whole numbers are "
            "tried. For fractions, write the range with a point, as in 0.0:1.0."
        )
    population, sets_each = share_out(sets)
    manifest = settings.new_manifest(
        Tune.kind,
        game,
        bots=[tuned, *(others or [replace(tuned, name=f"{tuned.name} (before)")])],
        limits=limits,
        matches=population * sum(sets_each) * game.players,
        shares_deals=True,
        search=Search(ranges, population, sets_each, bool(others)),
    )
    with new_run(out, manifest) as run:
        result, _ = await play(run, Tune, Terms(limits), options)
    return cast(Tuning, result)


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


def _range(name: str, low: Value, high: Value, default: str | None, given: str | None) -> Range:
    """Its type is its default's. If the bot has not said, it is the range's as written."""
    usual, start = _read_value(default), _read_value(given or default)
    written = float if float in (type(low), type(high)) else type(low)
    kind = written if usual is None else type(usual)
    if kind is not float and not (kind(low) == low and kind(high) == high):
        what = "true or false" if kind is bool else "a whole number"
        raise InputError(f"--range {name}: that parameter is {what}, like its default, {default}.")
    middle = (low + high) / 2
    start = (middle if kind is float else math.floor(middle)) if start is None else start
    return Range(name, kind(low), kind(high), kind(start))
