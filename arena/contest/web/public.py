"""The routes that need no token."""

from __future__ import annotations

import msgspec
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from arena.bots.names import sanitize_name
from arena.bots.starters import PYTHON_STARTER
from arena.contest.excerpts import record_for
from arena.contest.practice.drafts import EDITABLE, check_language
from arena.contest.practice.tries import DRAFT
from arena.contest.service import RefusedError
from arena.contest.web import auth
from arena.contest.web.auth import address_of, app_state, rate_limit
from arena.contest.web.markdown import safe_markdown
from arena.contest.web.responses import PRIVATE, download, go_to, keep_typed, page, zip_of
from arena.store.index import read_index
from arena.store.run import Run
from arena.store.schema import Record
from arena.text.units import rough_duration
from arena.web.match_data import match_data
from arena.web.match_list import match_list
from arena.web.queries import number_in

LOG_PAGES_PER_MINUTE = 600


def _home(request: Request) -> Response:
    app = app_state(request)
    return page(
        request,
        "contest/home",
        team=auth.current_team(request),
        why_signed_out=auth.why_signed_out(request),
        text=safe_markdown(app.service.settings().text),
        final=app.board.final,
        status=app.board.status,
        leaders=app.board.leaders,
        featured=app.board.featured,
        game=app.service.run.manifest.game,
        closed=app.service.is_closed,
        time_left=app.service.settings().seconds_left,
        rough_duration=rough_duration,
        languages=EDITABLE,
        final_hash=app.service.final_hash,
    )


def _starter(request: Request) -> Response:
    check_language(language := request.path_params["language"])
    if language == "python":
        return download(PYTHON_STARTER.read_bytes(), "mybot.py")
    return download(zip_of(PYTHON_STARTER.with_name(language)), "mybot.zip")


async def _board(request: Request) -> Response:
    return app_state(request).board.page.answer(request)


async def _board_json(request: Request) -> Response:
    return app_state(request).board.json.answer(request)


async def _pulse(request: Request) -> Response:
    board = app_state(request).board
    return JSONResponse({"identity": board.identity, "playing": board.playing})


def _bot(request: Request) -> Response:
    name = request.query_params.get("name", "").partition("@")[0]
    if (bot := app_state(request).board.overview.bot(name)) is None:
        raise RefusedError(404, "there is no such team.")
    return page(request, "bot", bot=bot, stats=None, review=None)


def limit_log_pages(request: Request) -> None:
    rate_limit(request, address_of(request), "pages of matches", LOG_PAGES_PER_MINUTE, "minute")


def _matches(request: Request) -> Response:
    limit_log_pages(request)
    app = app_state(request)
    with read_index(app.service.run, lambda problem: None) as index:
        variables = match_list(request, app.board.overview, index)
    return page(request, "matches", **variables, identity="")


def _record(request: Request, run: Run, number: int) -> Record:
    """Return a match, with the notes and the reasons for faults of only the signed-in team."""
    limit_log_pages(request)
    team, service = auth.current_team(request), app_state(request).service
    own = (
        [team, team + DRAFT, *(member.bot.name for member in service.members(team))] if team else []
    )
    with read_index(run, lambda problem: None) as index:
        record = record_for(index, number, own)
    if record is None:
        raise RefusedError(404, f"there is no match {number}.")
    return record


def replay(request: Request, run: Run, number: int) -> Response:
    """Return a match's page."""
    views = [match_data(_record(request, run, number), None, notes=True)]
    return page(request, "match", views=views, viewers=[None], reviews={}, identity="")


def preview(request: Request, run: Run, number: int) -> Response:
    """Return one round of a match for preview.js: the first, or that of `?decision=`."""
    record, decision = _record(request, run, number), number_in(request, "decision")
    match = match_data(record, None, notes=True, only_round=None if decision else 1)
    scenes = match["scenes"]
    wanted = next((scene["round"] for scene in scenes if scene["decision"] == decision), 1)
    match |= {"decision": decision or None, "scenes": [s for s in scenes if s["round"] == wanted]}
    return Response(msgspec.json.encode(match), 200, PRIVATE, "application/json")


def _match(request: Request) -> Response:
    return replay(request, app_state(request).service.run, request.path_params["number"])


def _preview(request: Request) -> Response:
    return preview(request, app_state(request).service.run, request.path_params["number"])


async def _sign_in(request: Request) -> Response:
    token = (await auth.form_of(request)).get("token", "")
    keep_typed(request, "sign_in", typed_token=token)
    await run_in_threadpool(auth.team_for_token, request, token)
    auth.sign_in(request, token)
    return go_to(request, "team")


async def _sign_up(request: Request) -> Response:
    form, service = await auth.form_of(request), app_state(request).service
    name, code = form.get("name", ""), form.get("code", "")
    if auth.new_token_of(request) and auth.current_team(request) == sanitize_name(name):
        return _token(request)  # The browser has sent the same form again.
    keep_typed(request, "sign_up", typed_name=name, typed_code=code)
    auth.check_code(request, code)
    most = service.settings().limits.signups_per_hour
    rate_limit(request, address_of(request), "sign-ups", most, "hour")
    name, token = await run_in_threadpool(service.sign_up, name)
    auth.sign_in(request, token)
    auth.keep_new_token(request, token)
    return page(request, "contest/token", team=name, token=token)


def _token(request: Request) -> Response:
    if (token := auth.new_token_of(request)) is None:
        raise RefusedError(404, "there is no new token to show. The organiser can replace one.")
    return page(request, "contest/token", team=auth.current_team(request), token=token)


async def _forget_token(request: Request) -> Response:
    await run_in_threadpool(auth.team_of, request)
    auth.keep_new_token(request, None)
    return go_to(request, "team")


async def _sign_out(request: Request) -> Response:
    request.session.clear()
    return go_to(request, "")


ROUTES = [
    Route("/", _home),
    Route("/starter/{language}", _starter),
    Route("/board", _board),
    Route("/bot", _bot),
    Route("/matches", _matches),
    Route("/matches/{number:int}", _match),
    Route("/matches/{number:int}/preview", _preview),
    Route("/api/board", _board_json),
    Route("/api/pulse", _pulse),
    Route("/sign-in", _sign_in, methods=["POST"]),
    Route("/sign-up", _sign_up, methods=["POST"]),
    Route("/token", _token),
    Route("/token/saved", _forget_token, methods=["POST"]),
    Route("/sign-out", _sign_out, methods=["POST"]),
]
