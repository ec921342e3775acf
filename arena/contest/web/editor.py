"""The routes behind the editor on a team's page: its drafts, and their tries."""

from __future__ import annotations

import contextlib
import dataclasses
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from arena.contest.practice.drafts import DRAFT_KIB, EDITABLE, Draft, TeamDrafts, as_upload, starter
from arena.contest.practice.tries import Try, opponents
from arena.contest.service import RefusedError
from arena.contest.web.auth import app_state, limited_body, rate_limit, team_of
from arena.contest.web.public import preview, replay
from arena.contest.web.refused_forms import keep_typed
from arena.contest.web.responses import PRIVATE, go_to, links_for
from arena.store.run import Run, open_run

SAVES_PER_MINUTE = 60
_FORM_BYTES = 4 * DRAFT_KIB << 10
"""A form's encoding can make three bytes of one."""
LIBRARY = Mount("/static/ace", StaticFiles(packages=[("arena.contest.web", "ace")]))
"""The files of Ace, which setup.py puts there."""


def editor_variables(request: Request, team: str) -> dict[str, Any]:
    """Return what a team's page needs for its editor and its tries."""
    tries = app_state(request).tries.of(team)
    last = tries[0] if tries else None
    # A page that only follows its changes has no use for the code.
    is_following = "following" in request.query_params
    return {
        "draft": Draft("python", "") if is_following else _asked_for(request, team),
        "languages": EDITABLE,
        "opponents": [*opponents(app_state(request).service)],
        "opponent": last.opponent.name if last else "",
        "tries": tries,
        "ahead": app_state(request).tries.queue.ahead_of(team),
        "try_links": last
        and dataclasses.replace(links_for(request), matches_in=f"team/tries/{last.number}"),
    }


def _asked_for(request: Request, team: str) -> Draft:
    """Return the code that `?open=` names, such as starter:cpp, draft:cpp or version:3."""
    service = app_state(request).service
    drafts = TeamDrafts(service, team)
    match request.query_params.get("open", "").split(":"):
        case [""]:
            return drafts.newest()
        case ["starter", language]:
            return starter(language)
        case ["draft", language]:
            return drafts.in_language(language)
        case ["version", number] if number.isdecimal() and len(number) < 10:
            if draft := drafts.of_version(service.version(team, int(number))):
                return draft
            raise RefusedError(409, f"version {number} is not one file that the editor can open.")
    raise RefusedError(404, "there is no such code to open.")


def _code(request: Request) -> Response:
    return JSONResponse(vars(_asked_for(request, team_of(request))), headers=PRIVATE)


async def _send_draft(request: Request) -> Response:
    """Keep a draft, and try it or enter it. The form is read first, so a refusal can show it."""
    async with (
        limited_body(request, _FORM_BYTES, f"{DRAFT_KIB} KiB for the editor") as limited,
        limited.form(max_files=0, max_fields=8) as form,
    ):
        typed = {key: str(value) for key, value in form.items()}
    draft = Draft(typed.get("language", ""), typed.get("code", "").replace("\r\n", "\n"))
    opponent = typed.get("opponent", "")
    keep_typed(request, "editor", draft=draft, languages=EDITABLE, opponent=opponent)
    await run_in_threadpool(_take_draft, request, draft, typed.get("do", ""), opponent)
    return go_to(request, "team#versions" if typed.get("do") == "enter" else "team#write")


def _take_draft(request: Request, draft: Draft, action: str, opponent: str) -> None:
    team, service = team_of(request), app_state(request).service
    limits = service.settings().limits
    draft.check()
    rate_limit(request, team, "drafts", SAVES_PER_MINUTE, "minute")
    TeamDrafts(service, team).save(draft)
    if action == "enter":
        service.check_may_change(team)
        service.check_may_upload(team)
        rate_limit(request, team, "uploads", limits.uploads_per_hour, "hour")
        service.submit(team, *as_upload(draft.files()))
    elif action == "try":
        rate_limit(request, team, "tries", limits.tries_per_hour, "hour", consume=False)
        app_state(request).tries.ask(team, draft, opponent)
        with contextlib.suppress(RefusedError):
            rate_limit(request, team, "tries", limits.tries_per_hour, "hour")


def _played(request: Request) -> Run:
    tries, number = app_state(request).tries, request.path_params["number"]
    last: Try | None = next(iter(tries.of(team_of(request))), None)
    if not (last and last.number == number and last.report and last.report.result):
        raise RefusedError(404, f"try {number} has no matches. Only your last try's are kept.")
    return open_run(tries.folder_of(last))


def _try_match(request: Request) -> Response:
    return replay(request, _played(request), request.path_params["match"])


def _try_preview(request: Request) -> Response:
    return preview(request, _played(request), request.path_params["match"])


ROUTES = [
    Route("/team/draft", _send_draft, methods=["POST"]),
    Route("/team/tries/{number:int}/{match:int}", _try_match),
    Route("/team/tries/{number:int}/{match:int}/preview", _try_preview),
    Route("/api/team/code", _code),
]
