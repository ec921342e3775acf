"""The `arena contest final` command: it closes the contest, and plays the final's stages."""

from __future__ import annotations

import asyncio
import dataclasses
import shutil
from pathlib import Path
from typing import Unpack

from msgspec.structs import replace

from arena.bots.spec import BotSpec
from arena.contest.excerpts import lines_of, write_excerpt
from arena.contest.final import (
    end_stage,
    final_of,
    final_standings,
    read_stages,
    stage_ends,
    whole_cycles,
)
from arena.contest.jobs import read_limits, server_lock
from arena.contest.kinds import contest_standings
from arena.contest.service import FINAL_SEED, ContestService, open_service
from arena.contest.standings import FinalStandings
from arena.contest.validation import UploadValidator
from arena.errors import InputError, StoppedError
from arena.fs import scratch_folder
from arena.league.tournament_command import play_tournament
from arena.results.base import SessionStats
from arena.results.document import Line
from arena.runner import settings
from arena.runner.options import LadderOptions
from arena.runner.scheduler import SessionOptions
from arena.runner.session import watcher_of
from arena.runner.watcher import Watcher
from arena.store.index import read_index
from arena.store.manifest import Limits
from arena.store.run import Run, create_run

PUBLIC_LOG = "public.zip"


async def final(
    folder: Path, top: int | None, now: bool, **options: Unpack[LadderOptions]
) -> FinalStandings:
    """Play the final, or carry on with one that has begun. `matches` is the cap."""
    watcher, (cap, _) = watcher_of(options), settings.read_length(options)
    with open_service(folder, watcher.warn) as service:
        guarded, run = read_limits(service.run, options), final_of(service.run)
        limits = replace(guarded, thinkers=options.get("thinkers"), guarded=False)
        settings.read_jobs(options)
        if run is None:
            top = settings.read_count("--top", top, service.run.manifest.game.players, 10**6)
            run = await _create_final(service, top, cap, now, limits, watcher)
        elif top or cap:
            watcher.warn("the final has been called already, so its field and its cap stay.")
    session = SessionStats(0, 1e-9, False)
    while read_stages(run).settled is None and not session.interrupted:
        asked = SessionOptions(limits, matches=stage_ends(run)[read_stages(run).done], resumed=True)
        session += (await play_tournament(run, asked, options)).session or session
        if not session.interrupted:
            with read_index(run, watcher.warn) as index:
                end_stage(index)
    if not session.interrupted and not (run.folder / PUBLIC_LOG).exists():
        _publish(run)
    with read_index(run, watcher.warn) as index:
        return dataclasses.replace(final_standings(index, watcher.warn), session=session)


async def _create_final(
    service: ContestService,
    top: int | None,
    cap: int | None,
    now: bool,
    limits: Limits,
    watcher: Watcher,
) -> Run:
    game, closes = service.run.manifest.game, service.settings().closes
    if closes and not (now or service.is_closed):
        raise InputError(f"the contest closes at {closes:%Y-%m-%d %H:%M %z}. Or give --now.")
    hopeful = {version.team for version in service.db.waiting_versions()}
    _check_enough(len(hopeful | {bot.name for bot in _field(service, Watcher())}), game.players)
    service.db.freeze()
    validator = UploadValidator(service, limits, watcher)
    while service.db.waiting_versions():  # They came in time.
        with server_lock(service.run) as is_sole:
            await (validator.check_next() if is_sole else asyncio.sleep(0.2))
        if watcher.stopping:
            raise StoppedError("stopped while the last uploads were being checked.")
    bots = _field(service, watcher)[:top]
    _check_enough(len(bots), game.players)
    manifest = settings.new_manifest(
        "final",
        replace(game, seed=service.db.secret(FINAL_SEED)),
        bots=sorted(bots, key=lambda bot: bot.name),
        limits=limits,
        matches=whole_cycles(len(bots), game.players, cap),
    )
    return create_run(service.run.folder / "final", manifest)


def _check_enough(teams: int, players: int) -> None:
    if teams < players:
        raise InputError(f"a table has {players} seats, but {teams} teams have a working upload.")


def _field(service: ContestService, watcher: Watcher) -> list[BotSpec]:
    """Return each team's version under the team's name, in the order of the board."""
    with read_index(service.run, watcher.warn) as index:
        order = [bot.name for bot in contest_standings(index, watcher.warn).bots]
    teams, failed, members = service.db.teams(), service.failures(), service.members()
    field = []
    for team in (name for name in order if name in teams):
        own = [m for m in members if m.entrant == team and not (m.disqualified or m.bot.remote)]
        usable = [m for m in own if m.active] or [m for m in own if m.replaced]
        usable = [m for m in usable if m.active or m.bot.name not in failed]
        if usable:
            field.append(replace(usable[-1].bot, name=team))
        if not (usable and usable[-1].active):
            plays = f"plays with {usable[-1].bot.name}" if usable else "takes no part"
            watcher.on_note(Line(f"{team} has no upload in play, and {plays}."))
    return field


def _publish(run: Run) -> None:
    with scratch_folder(run.folder) as scratch:
        excerpt = write_excerpt(run, scratch / "final", lines_of(run, None), [], with_seed=True)
        packed = shutil.make_archive(str(scratch / "log"), "zip", excerpt.folder)
        Path(packed).replace(run.folder / PUBLIC_LOG)
