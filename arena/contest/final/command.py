"""The `arena contest final` command: it closes the contest, and plays the final's stages."""

from __future__ import annotations

import asyncio
import dataclasses
import functools
import time
from pathlib import Path
from typing import Unpack

from msgspec.structs import replace

from arena.contest.chosen_version import chosen_submission
from arena.contest.final import round_robin
from arena.contest.final.download import publish
from arena.contest.final.plan import DEFAULT_SECONDS, default_cap, plan_race, planned_matches
from arena.contest.final.scheduler import RaceScheduler
from arena.contest.final.standings import FinalStandings
from arena.contest.final.status import FinalProgress, final_lock, note_stop, save_progress
from arena.contest.final.stored import (
    FINAL_FOLDER,
    RacePlan,
    final_of,
    final_standings,
    has_ended,
    is_race,
    read_plan,
    write_plan,
)
from arena.contest.jobs import read_limits, server_lock
from arena.contest.likeness import record_choices
from arena.contest.service import FINAL_SEED, ContestService, open_service
from arena.contest.submissions.validation import SubmissionValidator
from arena.errors import ArenaError, InputError, StoppedError
from arena.fs import scratch_folder
from arena.league.standings import read_standings, save_csv
from arena.results.base import SessionStats
from arena.results.document import Line
from arena.runner import settings
from arena.runner.options import LadderOptions
from arena.runner.scheduler import SessionOptions
from arena.runner.session import play, watcher_of
from arena.runner.speeds import read_speeds, save_speeds
from arena.runner.watcher import Watcher
from arena.store.index import read_index
from arena.store.manifest import Limits
from arena.store.roster import CHOICES, DISQUALIFIED, Member, open_roster
from arena.store.run import Run, create_run, open_run
from arena.text.units import count, duration


async def final(
    folder: Path, top: int | None, now: bool, **options: Unpack[LadderOptions]
) -> FinalStandings:
    """Play the final, or resume one that has begun. `matches` is its upper limit."""
    watcher, (cap, seconds) = watcher_of(options), settings.read_length(options)
    with open_service(folder, watcher.warn) as service, final_lock(service.run) as is_sole:
        if not is_sole:
            raise ArenaError(f"the final of {folder} is already being played.")
        guarded, run = read_limits(service.run, options), final_of(service.run)
        limits = replace(guarded, thinkers=options.get("thinkers"), guarded=False)
        settings.read_jobs(options)
        started = time.monotonic()
        if run is None:
            top = settings.read_count("--top", top, service.run.manifest.game.players, 10**6)
            await _close_contest(service, now, limits, watcher)
            started = time.monotonic()
            run = await _create_final(service, top, limits, options)
        elif _would_change(run, top, cap):
            watcher.warn("the final has already started, so --top and --matches are ignored.")
        if seconds and not is_race(run):
            raise InputError(
                "this final is a round robin from release 0.1, so it has no --duration."
            )
        why_stopped = "of an error on the server"
        try:
            save_progress(run, FinalProgress())
            deadline = started + (seconds or run.manifest.duration or 0)
            session = await _play_out(run, deadline, limits, options)
            why_stopped = "the organiser interrupted it" if session.interrupted else ""
        finally:
            note_stop(run, why_stopped)
    with read_index(run, watcher.warn) as index:
        result = final_standings(index, watcher.warn)
    save_csv(run, result, watcher.warn)
    return dataclasses.replace(result, session=session)


async def _play_out(
    run: Run, deadline: float, limits: Limits, options: LadderOptions
) -> SessionStats:
    """Play until the final has ended and its download is made, or until it is interrupted."""
    session = SessionStats(0, 1e-9, False)
    while not (publish(run) or session.interrupted):
        if is_race(run):
            begin = functools.partial(RaceScheduler, seconds=deadline - time.monotonic())
            played = (await play(run, begin, SessionOptions(limits), options))[0].session
        else:
            played = await round_robin.play_stage(run, limits, options)
        session += played or session
    return session


def _would_change(run: Run, top: int | None, cap: int | None) -> bool:
    """Return whether these options ask for other teams or another limit than the final has."""
    if not is_race(run):
        return bool(top or cap)
    teams, players = len(run.manifest.bots), run.manifest.game.players
    plan = read_plan(run)
    if top and top != plan.top and (top < teams or (top > teams and plan.left_out)):
        return True
    if cap is None:
        return False
    return planned_matches(plan_race(teams, players, cap), players) != run.manifest.matches


async def _close_contest(
    service: ContestService, now: bool, limits: Limits, watcher: Watcher
) -> None:
    """Stop accepting submissions, and check those that arrived in time."""
    closes = service.settings().closes
    if closes and not (now or service.is_closed):
        raise InputError(
            f"the contest closes at {closes:%Y-%m-%d %H:%M %z}. "
            "Start the final after that, or give --now to close it at once."
        )
    hopeful = {version.team for version in service.db.waiting_versions()}
    _check_enough(len(hopeful | _versions(service, Watcher()).keys()), service)
    service.db.freeze()
    validator = SubmissionValidator(service, limits, watcher)
    while service.db.waiting_versions():
        with server_lock(service.run) as is_sole:
            await (validator.check_next() if is_sole else asyncio.sleep(0.2))
        if watcher.stopping:
            raise StoppedError("stopped while the last submissions were being checked.")


async def _create_final(
    service: ContestService, top: int | None, limits: Limits, options: LadderOptions
) -> Run:
    watcher, (cap, seconds) = watcher_of(options), settings.read_length(options)
    game, seconds = service.run.manifest.game, seconds or DEFAULT_SECONDS
    versions = _versions(service, watcher)
    left_out = _beyond_the_top(service, versions, top, watcher) if top else []
    if left_out:
        watcher.on_note(Line(f"--top {top} leaves out {', '.join(left_out)}."))
    bots = [replace(m.bot, name=team) for team, m in versions.items() if team not in left_out]
    _check_enough(len(bots), service)
    finalists = [versions[bot.name].bot for bot in bots]
    while await record_choices(service, finalists, limits, watcher):
        pass
    with service.roster() as roster:
        teams = {member.bot.name: team for team, member in versions.items()}
        choices = {teams.get(n, n): rounds for n, rounds in roster.get_metadata(CHOICES).items()}
    stages = plan_race(len(bots), game.players, cap or default_cap(len(bots)))
    manifest = settings.new_manifest(
        "final",
        replace(game, seed=service.db.secret(FINAL_SEED)),
        bots=bots,
        limits=limits,
        matches=planned_matches(stages, game.players),
        duration=seconds,
    )
    sizes = ", then ".join(str(stage.teams) for stage in stages)
    most = f"{count(manifest.matches or 0, 'match')} or {duration(seconds)}"
    watcher.on_note(Line(f"The final's stages have {sizes} teams. It takes at most {most}."))
    # The folder is built aside and renamed, so that it appears atomically.
    with scratch_folder(service.run.folder) as scratch:
        draft = create_run(scratch / FINAL_FOLDER, manifest)
        write_plan(draft, RacePlan(stages, left_out, top, unbegun=len(stages) - 1))
        known = read_speeds(service.run)
        save_speeds(
            draft, {t: known[m.bot.name] for t, m in versions.items() if m.bot.name in known}
        )
        with open_roster(draft, writing=True) as roster:
            barred = [bot.name for bot in bots if service.is_disqualified(bot.name)]
            roster.set_metadata(DISQUALIFIED, dict.fromkeys(barred, True))
            roster.set_metadata(CHOICES, choices)
        return open_run(draft.folder.rename(service.run.folder / FINAL_FOLDER))


def _beyond_the_top(
    service: ContestService, versions: dict[str, Member], top: int, watcher: Watcher
) -> list[str]:
    """Return the teams that `--top` leaves out, best first. Unrated teams are never left out."""
    with read_index(service.run, watcher.warn) as index:
        board = read_standings(index, watcher.warn).bots
    in_final = {member.bot.name for member in versions.values()}
    rated = [b.name for b in board if b.rank and not b.provisional and b.version in in_final]
    if unrated := [team for team in versions if team not in rated]:
        watcher.on_note(Line(f"Still provisional, and so in the final: {', '.join(unrated)}."))
    return rated[top:]


def _check_enough(teams: int, service: ContestService) -> None:
    if teams < (players := service.run.manifest.game.players):
        raise InputError(
            f"a table has {players} seats, but {teams} teams have a working submission."
        )


def _versions(service: ContestService, watcher: Watcher) -> dict[str, Member]:
    """Return the version with which each team plays, if it has one."""
    versions = {}
    for team in sorted(service.db.teams()):
        with service.roster() as roster:
            if chosen := chosen_submission(team, roster, service.db):
                versions[team] = chosen
        if not (chosen and chosen.active):
            plays = f"plays with {chosen.bot.name}" if chosen else "takes no part"
            watcher.on_note(Line(f"{team} has no submission in play, and {plays}."))
    return versions


def must_play_on(contest: Run) -> bool:
    """Return whether the contest has an unfinished final that no process is playing."""
    run = final_of(contest)
    return run is not None and not run.is_playing() and not has_ended(run)
