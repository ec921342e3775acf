"""The routes that need a team's token or cookie."""

from __future__ import annotations

import contextlib
import dataclasses
from collections.abc import AsyncIterator, Collection

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import UploadFile
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Route

from arena.bots.names import sanitize_name
from arena.contest.db import Version
from arena.contest.ladder.forecast import wait_of
from arena.contest.ladder.maintenance import output_files
from arena.contest.ladder.scheduler import REMOTE
from arena.contest.practice.drafts import as_submission
from arena.contest.practice.team_reports import FETCHED_ROUNDS, MatchCount, excerpt_of
from arena.contest.practice.try_report import Advice
from arena.contest.service import RefusedError
from arena.contest.standings import TeamState
from arena.contest.web.auth import (
    admit_submission,
    app_state,
    form_of,
    limited_body,
    new_token_of,
    rate_limit,
    team_of,
)
from arena.contest.web.editor import editor_variables
from arena.contest.web.public import replay
from arena.contest.web.responses import (
    PRIVATE,
    download,
    go_to,
    keep_typed,
    links_for,
    page,
    zip_of,
)
from arena.fs import scratch_folder
from arena.launch.stack_dump import without_stacks
from arena.runner.kinds import kind_of
from arena.store import queries
from arena.store.counted import CountedMatches
from arena.store.index import read_index
from arena.store.run import Run, open_run
from arena.text.units import rough_duration
from arena.web.queries import PAGE_SIZE, number_in

FETCHES_PER_HOUR = SWITCHES_PER_HOUR = 60
_MOST_FILES = 50
_FORM_BYTES = 64 << 10
"""The allowance for a multipart form's headers and boundaries."""


def _state_of(request: Request, team: str) -> TeamState:
    app = app_state(request)
    return app.service.states([team], app.board.final)[team]


def _wait_for_rating(request: Request, state: TeamState) -> float | None:
    is_coming = state.name == "provisional" and state.version
    return wait_of(app_state(request).service.run, state.version or "") if is_coming else None


def _label(version: Version, state: TeamState, failed: Collection[str]) -> str:
    """Return a version's label, which is the team's state if that describes this version."""
    if version.state == "waiting":
        return "being checked"
    if version.is_first_of_its_code and version.bot == state.version:
        return state.label
    return "failed in play" if version.bot in failed else version.state


def _team(request: Request) -> Response:
    team, app = team_of(request), app_state(request)
    service, versions = app.service, app.service.db.versions(team)
    state, failed = _state_of(request, team), service.failures()
    ready = service.open_to_challenges()
    row, wait = app.board.overview.bot(team), _wait_for_rating(request, state)
    matches = app.board.match_counts.get(state.version, MatchCount())
    return page(
        request,
        "contest/team",
        **editor_variables(request, team),
        row=row,
        advice_of=Advice.of,
        closed=service.is_closed,
        advice=app.advice.of(team, state.version, matches) if matches.counted else None,
        team=team,
        state=state,
        wait=wait
        and ("within a minute" if wait < 60 else f"in about {rough_duration(max(wait, 120))}"),
        has_record=row and row.matches and row.logged_as == state.version,
        is_remote=state.version == team + REMOTE,
        has_new_token=bool(new_token_of(request)),
        versions=[(version, _label(version, state, failed)) for version in reversed(versions)],
        in_play=ready.get(team),
        may_change=not service.why_no_change(team),
        challenges=service.db.challenges(team)[::-1],
        rivals=sorted(ready.keys() - {team}) if team in ready else [],
        refusal=_why_no_submission(request, team),
    )


def _why_no_submission(request: Request, team: str) -> str:
    try:
        admit_submission(request, team, consume=False)
    except RefusedError as error:
        return str(error)
    return ""


def _team_json(request: Request) -> Response:
    team, limits = team_of(request), app_state(request).service.settings().limits
    facts = {"name": team, "refusal": _why_no_submission(request, team)}
    state = _state_of(request, team)
    more = {"upload_mib": limits.upload_mib, "team_state": vars(state)}
    wait = {"seconds_to_rating": _wait_for_rating(request, state)}
    return JSONResponse(facts | more | wait, headers=PRIVATE)


@contextlib.asynccontextmanager
async def _uploading(request: Request, spare: int) -> AsyncIterator[tuple[str, Request]]:
    """Yield the team and its size-limited request, after the checks that need no body."""
    app, team = app_state(request), await run_in_threadpool(team_of, request)
    limits = app.service.settings().limits
    if team in app.uploading:
        raise RefusedError(429, "the limit is one submission at a time.")
    app.uploading.add(team)
    try:
        await run_in_threadpool(admit_submission, request, team)
        most = (limits.upload_mib << 20) + spare
        async with limited_body(request, most, f"{limits.upload_mib} MiB") as limited:
            yield team, limited
    finally:
        app.uploading.discard(team)


def _file_name(given: str | None) -> str:
    """Return a safe name for an uploaded file. A long name keeps its end, for the extension."""
    return sanitize_name((given or "").replace("\\", "/").rpartition("/")[2][-50:].lstrip(". "))


async def _submit_by_form(request: Request) -> Response:
    async with (
        _uploading(request, _FORM_BYTES) as (team, limited),
        limited.form(max_files=_MOST_FILES, max_fields=4) as form,
    ):
        given = [each for each in form.getlist("bot") if isinstance(each, UploadFile)]
        files = {_file_name(each.filename): await each.read() for each in given if each.filename}
    if not files:
        raise RefusedError(400, "choose a file first.")
    name, content = as_submission(files)
    await run_in_threadpool(app_state(request).service.submit, team, name, content)
    return go_to(request, "team")


async def _submit(request: Request) -> Response:
    async with _uploading(request, 0) as (team, limited):
        content = await limited.body()
    name = _file_name(request.query_params.get("file") or "bot.py")
    version = await run_in_threadpool(app_state(request).service.submit, team, name, content)
    return JSONResponse(vars(version), 201, PRIVATE)


def _own_version(request: Request) -> Version:
    return app_state(request).service.version(team_of(request), request.path_params["number"])


def _version_json(request: Request) -> Response:
    version = _own_version(request)
    state = _state_of(request, version.team)
    return JSONResponse(vars(version) | {"team_state": vars(state)}, headers=PRIVATE)


def _version(request: Request) -> Response:
    return _version_page(request, version := _own_version(request), version.team, version.bot)


def _remote_version(request: Request) -> Response:
    return _version_page(request, None, team := team_of(request), team + REMOTE)


def _version_page(request: Request, version: Version | None, team: str, bot: str) -> Response:
    app = app_state(request)
    matches, failures = app.board.match_counts.get(bot, MatchCount()), app.service.failures()
    report = app.reports.of(team, bot, matches)
    return page(
        request,
        "contest/version",
        team=team,
        version=version,
        label=version and _label(version, _state_of(request, team), failures),
        matches=matches,
        failure=failures.get(bot),
        has_output=any(file.exists() for file in output_files(app.service.run, bot)),
        report=report,
        stats=report and report.stats,
        review=report and report.review,
        pending=matches.counted and report is None,
    )


def _version_file(request: Request) -> Response:
    version = _own_version(request)
    return download(app_state(request).service.db.submitted_content(version), version.file)


def _output(request: Request) -> Response:
    bot, text = _own_version(request).bot, b""
    for file in output_files(app_state(request).service.run, bot) if bot else ():
        with contextlib.suppress(FileNotFoundError):
            text += file.read_bytes()
    return PlainTextResponse(without_stacks(text.decode(errors="replace")), headers=PRIVATE)


def _activate(request: Request) -> Response:
    rate_limit(request, team := team_of(request), "changes of version", SWITCHES_PER_HOUR, "hour")
    app_state(request).service.activate_version(team, request.path_params["number"])
    return go_to(request, "team")


async def _challenge(request: Request) -> Response:
    team, service = await run_in_threadpool(team_of, request), app_state(request).service
    rival = (await form_of(request)).get("rival", "")
    keep_typed(request, "challenge_form", rivals=[rival])
    most = service.settings().limits.challenges_per_hour
    rate_limit(request, team, "challenges", most, "hour", consume=False)
    challenge = await run_in_threadpool(service.challenge, team, rival)
    with contextlib.suppress(RefusedError):
        rate_limit(request, team, "challenges", most, "hour")
    return go_to(request, f"team/challenges/{challenge.id}")


def _played(request: Request, number: int) -> Run:
    service = app_state(request).service
    if (challenge := service.challenge_of(team_of(request), number)).state != "played":
        why = challenge.message or "Try again when it has finished."
        raise RefusedError(404, f"challenge {number} has not been played. {why}")
    return open_run(service.folder_of(challenge))


def _challenge_page(request: Request) -> Response:
    service, number = app_state(request).service, request.path_params["number"]
    challenge = service.challenge_of(team_of(request), number)
    result, rows = None, []
    if challenge.state == "played":
        with read_index(_played(request, number), lambda problem: None) as index:
            result = kind_of(index.run).result(index, lambda problem: None).for_page(private=False)
            listed = queries.listed(index, CountedMatches(), queries.MatchFilter(), 0, PAGE_SIZE)
        rows = [dataclasses.replace(row, troubles=[]) for row in listed]
    links = dataclasses.replace(links_for(request), matches_in=f"team/challenges/{number}")
    return page(
        request, "contest/challenge", 200, links, challenge=challenge, result=result, rows=rows
    )


def _challenge_match(request: Request) -> Response:
    return replay(
        request, _played(request, request.path_params["number"]), request.path_params["match"]
    )


def _fetch(request: Request) -> Response:
    team, service = team_of(request), app_state(request).service
    rate_limit(request, team, "fetches", FETCHES_PER_HOUR, "hour")
    run, playing = service.run, service.active_version(team)
    bot = playing.bot.name if playing else ""
    if number := number_in(request, "challenge"):
        run, bot = _played(request, number), service.challenge_of(team, number).bot
    elif number := number_in(request, "version"):
        if not (bot := service.version(team, number).bot):
            raise RefusedError(
                404, f"version {number} has not been accepted, so it has no matches."
            )
    elif not bot:
        raise RefusedError(404, "your team has no bot in play. Submit one first.")
    with scratch_folder() as scratch:
        excerpt = excerpt_of(run, bot, FETCHED_ROUNDS, scratch / "run")
        if not (excerpt and excerpt.log.stat().st_size):
            raise RefusedError(404, f"{bot} has no rated matches yet.")
        return download(zip_of(excerpt.folder), "matches.zip")


ROUTES = [
    Route("/team", _team),
    Route("/team/versions", _submit_by_form, methods=["POST"]),
    Route("/team/versions/remote", _remote_version),
    Route("/team/versions/{number:int}", _version),
    Route("/team/versions/{number:int}/file", _version_file),
    Route("/team/versions/{number:int}/output", _output),
    Route("/team/versions/{number:int}/play", _activate, methods=["POST"]),
    Route("/team/challenges", _challenge, methods=["POST"]),
    Route("/team/challenges/{number:int}", _challenge_page),
    Route("/team/challenges/{number:int}/{match:int}", _challenge_match),
    Route("/api/team", _team_json),
    Route("/api/versions", _submit, methods=["POST"]),
    Route("/api/versions/{number:int}", _version_json),
    Route("/api/matches.zip", _fetch),
]
