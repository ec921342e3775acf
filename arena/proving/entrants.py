"""Who plays in a proof: the bots to measure, and the opponents that each of them met."""

from __future__ import annotations

import filecmp
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from arena.bots.spec import SAMPLES, BotSpec
from arena.errors import InputError
from arena.runner import settings
from arena.runner.kinds import bots_of, counted_in
from arena.runner.options import ProveOptions
from arena.store.code_fingerprint import CodeFingerprint, describe_change
from arena.store.index import Index
from arena.store.run import Run
from uno_engine.spelling import did_you_mean

_MOST_LINEUPS = 8


@dataclass(frozen=True)
class Subject:
    """A bot to measure, with its opponents at each table."""

    name: str
    """The bot's name in the log."""
    bot: BotSpec
    lineups: list[list[BotSpec]]


def subjects_of(index: Index, only: str | None, options: ProveOptions) -> list[Subject]:
    """Return the bot called `only`, or else the user's own bots, or else the sample bots.

    Raises InputError, before any work is done, if one of them or an opponent cannot be played.
    """
    run, counted = index.run, counted_in(index.run)
    only = only and counted.logged_as(only)
    played, specs = counted.with_bot(only).logged_tally(index).bots, bots_of(run)
    if not played:
        raise InputError(f"{run.folder} has no finished match yet.")
    if only is not None and only not in played:
        raise InputError(did_you_mean("bot", only, played))
    active = bots_of(run, retired_too=False)
    listed = [name for name, bot in active.items() if name in played and not bot.person]
    own = [name for name in listed if not _is_sample(specs[name])]
    names = [only] if only else [n for n in own if not specs[n].remote] or own or listed
    if not names:
        raise InputError(f"no bot of {run.folder} is still in play. Name one with --bot.")
    code, field = options.get("code"), settings.as_list(options.get("against") or [])
    if code and len(names) > 1:
        raise InputError(f"--code is for one bot. Give --bot too, with one of {', '.join(names)}.")
    arguments = [*([code] if code else []), *field]
    given = settings.read_entrants(arguments, options).bots if arguments else []
    if any(bot.remote for bot in given):
        raise InputError("a proof repeats deals, which a remote bot could remember.")
    against, others = given[1:] if code else given, run.manifest.game.players - 1
    found = []
    for name in names:
        met = [] if against else _lineups_met(index, name, specs.keys() - active.keys())
        opponents = sorted({n for each in met for n in each})
        if code:
            params = specs[name].params if name in specs else {}
            bot = replace(given[0], params=params | given[0].params)
        else:
            elsewhere = any(n not in specs or specs[n].remote for n in opponents)
            too = ", and the opponents with --against BOT" if elsewhere else ""
            bot = _at_hand(run, specs, name, f"Give its code with --code BOT{too}.")
        way_out = "Give the opponents with --against BOT."
        at_hand = {n: _at_hand(run, specs, n, way_out) for n in opponents}
        lineups = [[at_hand[n] for n in each] for each in met] or [[b] * others for b in against]
        found.append(Subject(name, bot, lineups))
    return found


def _is_sample(bot: BotSpec) -> bool:
    """Return whether a bot is one of the samples, or a ladder's copy of one."""
    if (sample := SAMPLES.get(bot.path.stem)) is None or not bot.file:
        return False
    return bot.argument in SAMPLES or (bot.path.is_file() and filecmp.cmp(bot.path, sample))


def _at_hand(run: Run, specs: dict[str, BotSpec], name: str, way_out: str) -> BotSpec:
    """Return the bot, or raise InputError if it cannot be started here with the same code."""
    bot = specs.get(name)
    if bot is None or bot.remote:
        why = "is a person" if bot and bot.person else "played from elsewhere"
        raise InputError(f"{name} {why}, so a proof cannot start it. {way_out}")
    if not bot.path.exists():
        raise InputError(f"{name} is no longer at {bot.path}. {way_out}")
    if bot in run.manifest.bots and (changed := CodeFingerprint(run).changed_files(bot)):
        raise InputError(f"{describe_change(bot, changed)}, since {run.folder} began. {way_out}")
    return bot


def _lineups_met(index: Index, name: str, retired: set[str]) -> Sequence[tuple[str, ...]]:
    """Return a few line-ups of opponents, in about the proportions in which the bot met them.

    Line-ups with a retired bot are left out, unless there are no others.
    """
    met: Counter[tuple[str, ...]] = Counter()
    outcomes = counted_in(index.run).with_bot(name).logged_tally(index).outcomes
    for (names, _, _), sets in outcomes.items():
        if name in names:
            met[names[: names.index(name)] + names[names.index(name) + 1 :]] += sets
    met = Counter({each: n for each, n in met.items() if retired.isdisjoint(each)}) or met
    in_order = sorted(met.elements())
    if len(met) == 1:
        return in_order[:1]
    places = len(met) * (_MOST_LINEUPS // len(met)) or _MOST_LINEUPS
    return [in_order[(2 * n + 1) * len(in_order) // (2 * places)] for n in range(places)]
