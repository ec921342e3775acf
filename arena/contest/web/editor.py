"""The routes behind the editor on a team's page: its drafts, their tries, and its history."""

from __future__ import annotations

import contextlib
import dataclasses
import time
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from arena.contest.practice.drafts import DRAFT_KIB, EDITABLE, Draft
from arena.contest.practice.history import Saved
from arena.contest.practice.tries import opponents
from arena.contest.practice.try_report import TryReport
from arena.contest.service import RefusedError
from arena.contest.web.auth import (
    admit_submission,
    app_state,
    browser_of,
    limited_body,
    rate_limit,
    team_of,
)
from arena.contest.web.manual import sdk_fields
from arena.contest.web.public import preview, replay
from arena.contest.web.responses import PRIVATE, download, go_to, keep_typed, links_for, page
from arena.store.run import MANIFEST, Run, open_run
from arena.web.queries import number_in

SAVES_PER_MINUTE = 120
_FORM_BYTES = 4 * DRAFT_KIB << 10
"""The limit on the editor's form. URL encoding can triple the size of the code."""
LIBRARY = Mount("/static/ace", StaticFiles(packages=[("arena.contest.web", "ace")]))
"""The files of Ace, which setup.py puts there."""


def editor_variables(request: Request, team: str) -> dict[str, Any]:
    """Return the variables for a team's editor, the result beside it, and its history.

    A page that polls for updates passes `open` (the item that it is editing), `result` (the item
    that it last tried or submitted) and `since` (when its starting code was saved, in
    milliseconds).
    """
    tries, browser, asked = app_state(request).tries, browser_of(request), request.query_params
    history = tries.history.of(team)
    by_key = {item.key: item for item in history}
    if "following" in asked and "open" in asked:
        # The page already has the code.
        opened, draft = by_key.get(asked["open"]), Draft("python", "")
    else:
        opened, draft = _asked_for(request, team)
    shown = opened
    if "result" in asked:
        shown = by_key.get(asked["result"])
    if shown and shown.kind == "draft":
        shown = by_key.get(tries.history.last_run_of(shown))
    since = number_in(request, "since") or int(1000 * (opened.time if opened else time.time()))
    others = (item for item in history if item.browser != browser and item.language)
    last_try = next((item for item in (shown, *history) if item and item.opponent), None)
    has_matches = shown and shown.opponent and tries.folder_of(team, shown.number).exists()
    links = links_for(request)
    return {
        "draft": draft,
        "opened": opened,
        "since": since,
        "newer": next((item for item in others if int(1000 * item.time) > since), None),
        "history": history,
        "browser": browser,
        "languages": EDITABLE,
        "opponents": [*opponents(app_state(request).service)],
        "opponent": last_try.opponent if last_try else "",
        "shown": shown,
        "report": shown and _report_of(request, shown),
        "ahead": tries.queue.ahead_of(team) if shown and not shown.outcome else 0,
        "try_links": shown
        and has_matches
        and dataclasses.replace(links, matches_in=f"team/tries/{shown.number}"),
    }


def _report_of(request: Request, shown: Saved) -> TryReport | None:
    """Return the result of a try, or of a version's check, or None if it has not ended."""
    app = app_state(request)
    if shown.kind == "try":
        return app.tries.history.report(shown)
    version = app.service.version(shown.team, shown.number or 0)
    if version.state == "rejected":
        return TryReport.of_failure(version.message, app.tries.history.code(shown))
    return TryReport(remark="It passed its check.") if version.state == "accepted" else None


def _asked_for(request: Request, team: str) -> tuple[Saved | None, Draft]:
    key = request.query_params.get("open", "")
    return app_state(request).tries.history.open(team, browser_of(request), key)


def _code(request: Request) -> Response:
    return JSONResponse(vars(_asked_for(request, team_of(request))[1]), headers=PRIVATE)


def _draft_file(request: Request) -> Response:
    key = f"draft:{request.path_params['id']}"
    _, draft = app_state(request).tries.history.open(team_of(request), "", key)
    return download(draft.code.encode(), draft.file)


def _history(request: Request) -> Response:
    team, browser = team_of(request), browser_of(request)
    history = app_state(request).tries.history.of(team)
    return page(
        request, "contest/history", team=team, history=history, browser=browser, languages=EDITABLE
    )


async def _send_draft(request: Request) -> Response:
    """Save a draft, and try or submit it if asked. A refusal shows the typed code again."""
    async with (
        limited_body(request, _FORM_BYTES, f"{DRAFT_KIB} KiB for the editor") as limited,
        limited.form(max_files=0, max_fields=8) as form,
    ):
        typed = {key: str(value) for key, value in form.items()}
    draft = Draft(typed.get("language", ""), typed.get("code", "").replace("\r\n", "\n"))
    again = {"team": request.query_params.get("team", ""), "opponent": typed.get("opponent", "")}
    blank = {"opened": None, "newer": None, "since": 0, "may_change": True}
    keep_typed(request, "editor", draft=draft, languages=EDITABLE, **again, **blank)
    saved = await run_in_threadpool(_take_draft, request, draft, typed)
    if request.scope["path"].startswith("/api/"):
        return JSONResponse({"key": saved.key}, headers=PRIVATE)
    return go_to(request, f"team?open={saved.key}#write")


def _take_draft(request: Request, draft: Draft, typed: dict[str, str]) -> Saved:
    team, service, tries = team_of(request), app_state(request).service, app_state(request).tries
    limits = service.settings().limits
    draft.check()
    rate_limit(request, team, "drafts", SAVES_PER_MINUTE, "minute")
    saved = tries.history.save(team, draft, browser_of(request), typed.get("page", "")[:40])
    if typed.get("do") == "submit":
        admit_submission(request, team)
        return tries.history.make_version(saved, service.submit(team, *draft.packed()))
    if typed.get("do") == "try":
        rate_limit(request, team, "tries", limits.tries_per_hour, "hour", consume=False)
        saved = tries.ask(saved, typed.get("opponent", ""))
        with contextlib.suppress(RefusedError):
            rate_limit(request, team, "tries", limits.tries_per_hour, "hour")
    return saved


def _played(request: Request) -> Run:
    number = request.path_params["number"]
    folder = app_state(request).tries.folder_of(team_of(request), number)
    if not (folder / MANIFEST).exists():
        raise RefusedError(404, f"try {number} has no matches. Only your latest tries keep theirs.")
    return open_run(folder)


def _try_match(request: Request) -> Response:
    return replay(request, _played(request), request.path_params["match"])


def _try_preview(request: Request) -> Response:
    return preview(request, _played(request), request.path_params["match"])


ROUTES = [
    Route("/team/draft", _send_draft, methods=["POST"]),
    Route("/team/drafts/{id:int}/file", _draft_file),
    Route("/team/history", _history),
    Route("/team/tries/{number:int}/{match:int}", _try_match),
    Route("/team/tries/{number:int}/{match:int}/preview", _try_preview),
    Route("/api/sdk-fields", lambda request: JSONResponse(sdk_fields())),
    Route("/api/team/code", _code),
    Route("/api/team/draft", _send_draft, methods=["POST"]),
]
