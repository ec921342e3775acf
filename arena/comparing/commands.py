"""The `host` and `compare` commands, for the command line and the API alike."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Unpack, cast

from arena.comparing.compare import CompareScheduler
from arena.comparing.gauntlet import GauntletScheduler, in_whole_pairs
from arena.comparing.host import HostScheduler
from arena.errors import InputError
from arena.results.base import Result
from arena.results.comparison import Comparison, HostResult
from arena.runner import settings
from arena.runner.like import fill_table, with_like
from arena.runner.lineup import LineupScheduler
from arena.runner.options import CompareOptions, HostOptions, StrPath
from arena.runner.sandboxing import with_sandbox
from arena.runner.scheduler import SessionOptions
from arena.runner.session import play
from arena.store.manifest import Manifest, SprtConfig
from arena.store.run import new_run

DEFAULT_MATCHES = 100
_USUAL_OPPONENT = "greedy"
_MAX_ELO = 1000
_LEAST_ELO_GAP = 0.001


async def host(bots: Sequence[StrPath], **options: Unpack[HostOptions]) -> HostResult:
    """Play matches between 2 to 10 bots at one table, 100 by default, and return the win rates."""
    matches, duration = settings.read_length(options)
    options = with_like(options)
    bots = fill_table(settings.as_list(bots), _USUAL_OPPONENT, options)
    game = settings.read_game(options, len(bots))
    manifest = settings.new_manifest(
        "host",
        game,
        bots=settings.read_entrants(bots, options).bots,
        limits=with_sandbox(settings.read_limits(options), options),
        matches=matches or (None if duration else DEFAULT_MATCHES),
        duration=duration,
    )
    return cast(HostResult, await _play_new(manifest, HostScheduler, options))


async def compare(new: StrPath, old: StrPath, **options: Unpack[CompareOptions]) -> Comparison:
    """Play until a sequential test says whether `new` is better than `old`. `matches` is a cap."""
    elo0, elo1 = float(options.get("elo0", 0)), float(options.get("elo1", 10))
    if not (elo0 >= -_MAX_ELO and elo1 - elo0 >= _LEAST_ELO_GAP and elo1 <= _MAX_ELO):
        raise InputError(
            f"--elo0 must be below --elo1, by {_LEAST_ELO_GAP} or more, "
            f"and both within ±{_MAX_ELO}."
        )
    matches, duration = settings.read_length(options)
    options = with_like(options)
    game = settings.read_game(options, options.get("players"))
    field = settings.read_field_of(options)
    if field and matches:
        matches = in_whole_pairs(matches, game.players)
    manifest = settings.new_manifest(
        "gauntlet" if field else "compare",
        game,
        bots=settings.read_entrants([new, old, *field], options).bots,
        shares_deals=bool(field),
        limits=with_sandbox(settings.read_limits(options), options),
        matches=matches,
        duration=duration,
        test=SprtConfig(elo0, elo1, bool(options.get("cancel_luck"))),
    )
    if field and any(bot.remote for bot in manifest.bots):
        raise InputError("--against repeats deals, which a remote bot could remember.")
    if manifest.bots[1].remote and manifest.game.players > 2:
        raise InputError("a remote OLD would see several hands at one table. Use --players 2.")
    scheduler = GauntletScheduler if field else CompareScheduler
    return cast(Comparison, await _play_new(manifest, scheduler, options))


async def _play_new(
    manifest: Manifest, scheduler: type[LineupScheduler], options: HostOptions
) -> Result:
    session = SessionOptions(manifest.limits, manifest.duration)
    with new_run(settings.read_path_option(options.get("out")), manifest) as run:
        return (await play(run, scheduler, session, options))[0]
