"""`host`, `compare` and `resume`."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence
from pathlib import Path
from typing import Unpack, cast

from arena.comparing.compare import CompareScheduler
from arena.comparing.gauntlet import GauntletScheduler
from arena.comparing.host import HostScheduler
from arena.errors import InputError
from arena.results.base import Result
from arena.results.comparison import Comparison, HostResult
from arena.runner import settings
from arena.runner.kinds import SessionOptions, format_of
from arena.runner.options import CompareOptions, HostOptions, ResumeOptions, StrPath
from arena.runner.sandboxing import with_sandbox
from arena.runner.session import play
from arena.store.manifest import Manifest, SprtConfig
from arena.store.run import new_run, open_run

DEFAULT_MATCHES = 100
_MAX_ELO = 1000
_LEAST_ELO_GAP = 0.001


async def host(bots: Sequence[StrPath], **options: Unpack[HostOptions]) -> HostResult:
    """Play matches between 2 to 10 bots, 100 unless told."""
    matches, duration = settings.read_length(options)
    game = settings.read_game(options, len(settings.as_list(bots)))
    manifest = settings.new_manifest(
        HostScheduler.kind,
        game,
        bots=settings.read_entrants(bots, options).bots,
        limits=with_sandbox(settings.read_limits(options), options),
        matches=matches or (None if duration else DEFAULT_MATCHES),
        duration=duration,
    )
    return cast(HostResult, await _play_new(manifest, options))


async def compare(new: StrPath, old: StrPath, **options: Unpack[CompareOptions]) -> Comparison:
    """Is `new` better than `old`? Play until a sequential test can say. `matches` is a cap."""
    elo0, elo1 = float(options.get("elo0", 0)), float(options.get("elo1", 10))
    if not (elo0 >= -_MAX_ELO and elo1 - elo0 >= _LEAST_ELO_GAP and elo1 <= _MAX_ELO):
        raise InputError(
            f"--elo0 must be below --elo1, by {_LEAST_ELO_GAP} or more, "
            f"and both within ±{_MAX_ELO}."
        )
    matches, duration = settings.read_length(options)
    game, field = (
        settings.read_game(options, options.get("players")),
        settings.read_field_of(options),
    )
    if field and matches:  # Only whole pairs of sets can be counted.
        matches += -matches % (2 * game.players)
    manifest = settings.new_manifest(
        GauntletScheduler.kind if field else CompareScheduler.kind,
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
    return cast(Comparison, await _play_new(manifest, options))


async def _play_new(manifest: Manifest, options: HostOptions) -> Result:
    with new_run(settings.read_path_option(options.get("out")), manifest) as run:
        result, _ = await play(
            run, format_of(run), SessionOptions(manifest.limits, manifest.duration), options
        )
    return result


async def resume(run: StrPath, **options: Unpack[ResumeOptions]) -> Result:
    """Carry on with a run that was interrupted or killed. Each planned match counts once."""
    opened = open_run(Path(run))
    terms = format_of(opened).terms_to_resume(opened)
    terms = dataclasses.replace(terms, limits=with_sandbox(terms.limits, options, opened))
    result, _ = await play(opened, format_of(opened), terms, options)
    return result
