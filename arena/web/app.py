"""The pages of a run. No file of the run is ever served, only figures that are derived from it."""

from __future__ import annotations

import dataclasses

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from arena.errors import ArenaError, InputError
from arena.formats.base import format_of
from arena.results.base import BotResult
from arena.store import listing
from arena.web.api import ROUTES, follower_of, match_in
from arena.web.follower import Follower
from arena.web.links import Links
from arena.web.overview import Overview
from arena.web.queries import PAGE_SIZE, filter_in, page_in
from arena.web.rendering import STATIC, render
from uno_engine.spelling import unknown

_FILTERS = ("bot", "opponent", "result", "faults")


def make_app(follower: Follower, private: bool, prefix: str = "") -> Starlette:
    """`private`: only this machine can read it, so it may show the bots' notes.

    `prefix` is where it is mounted.
    """
    app = Starlette(
        routes=[
            Route("/", _standings),
            Route("/bot", _bot),
            Route("/matches", _matches),
            Route("/matches/{number:int}", _match),
            *ROUTES,
            Mount("/static", StaticFiles(directory=STATIC)),
        ],
        exception_handlers={ArenaError: _refuse, HTTPException: _refuse},
    )
    app.state.follower, app.state.prefix = follower, prefix
    app.state.notes = private and not format_of(follower.run).has_rivals
    return app


def _path(request: Request) -> str:
    return str(request.scope["path"]).removeprefix(request.app.state.prefix)


def _page(request: Request, page: str, status: int = 200, /, **facts: object) -> Response:
    follower: Follower = request.app.state.follower
    links = Links(_path(request).count("/") - 1)
    live = {"playing": status == 200 and follower.run.is_playing(), "problems": follower.problems}
    return HTMLResponse(render(page, links, identity=follower.identity, **live, **facts), status)


def _standings(request: Request) -> Response:
    follower = follower_of(request)
    return _page(request, "standings", history=follower.history(), overview=follower.overview())


def _row(overview: Overview, name: str) -> BotResult:
    if (bot := overview.bot(name)) is None:
        raise InputError(unknown("bot", name, overview.arrivals))
    return bot


def _bot(request: Request) -> Response:
    follower, name = follower_of(request), request.query_params.get("name", "")
    overview = follower.overview()
    bot = _row(overview, name)
    review = follower.review(bot.logged_as, bot.matches)
    facts = {
        "overview": overview,
        "bot": bot,
        "stats": follower.habits(bot.logged_as),
        "review": review,
    }
    return _page(request, "bot", pending=bot.matches and review is None, **facts)


def _matches(request: Request) -> Response:
    follower, wanted = follower_of(request), filter_in(request)
    overview = follower.overview()
    bot, opponent = (n and _row(overview, n).logged_as for n in (wanted.bot, wanted.opponent))
    wanted = dataclasses.replace(wanted, bot=bot, opponent=opponent)
    with follower.index() as index:
        now = listing.count(index, dataclasses.replace(wanted, log_end=None))
        if wanted.log_end is None and follower.run.is_playing():
            wanted = dataclasses.replace(wanted, log_end=index.log_end)
        total = now if wanted.log_end is None else listing.count(index, wanted)
        pages = max(1, -(-total // PAGE_SIZE))
        page = min(page_in(request), pages)
        rows = listing.listed(index, wanted, (page - 1) * PAGE_SIZE, PAGE_SIZE)
    filters = {key: request.query_params.get(key, "") for key in _FILTERS}
    counts = {"total": total, "newer": max(0, now - total), "page": page, "pages": pages}
    facts = {"overview": overview, "rows": rows, "filters": filters, "at": wanted.log_end}
    return _page(request, "matches", **counts, **facts)


def _match(request: Request) -> Response:
    match, overview = match_in(request), follower_of(request).overview()
    viewers = [None, *range(len(match["names"]))]
    return _page(request, "match", views=[match], viewers=viewers, reviews=None, overview=overview)


def _refuse(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        status, message = error.status_code, error.detail
    else:
        status, message = 404, request.app.state.follower.without_path(str(error))
    if _path(request).startswith("/api/"):
        return JSONResponse({"error": message}, status)
    message = "There is no page at this address." if message == "Not Found" else message
    return _page(request, "missing", status, message=message)
