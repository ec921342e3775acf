"""The routes of `arena web`. They serve figures derived from a run, but never its files."""

from __future__ import annotations

import functools
from typing import Any

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from arena.errors import ArenaError, InputError
from arena.store.schema import Record
from arena.web.match_data import match_data
from arena.web.match_list import match_list
from arena.web.queries import number_in
from arena.web.rendering import STATIC, render
from arena.web.review_data import nearest_seat, review_data
from arena.web.run_cache import RunCache
from arena.web.urls import Links


def make_app(cache: RunCache, prefix: str = "", links: type[Links] = Links) -> Starlette:
    """Return the app that serves a run's pages. `prefix` is where it is mounted."""
    app = Starlette(
        routes=[
            Route("/", _standings),
            Route("/bot", _bot),
            Route("/matches", _matches),
            Route("/matches/{number:int}", _match),
            Route("/api/pulse", _pulse),
            Route("/api/matches/{number:int}/review", _review),
            Mount("/static", StaticFiles(directory=STATIC)),
        ],
        exception_handlers={ArenaError: _refuse, HTTPException: _refuse},
    )
    app.state.cache, app.state.prefix, app.state.links = cache, prefix, links
    return app


def cache_of(request: Request) -> RunCache:
    cache: RunCache = request.app.state.cache.current()
    request.app.state.cache = cache
    return cache


def _record(cache: RunCache, number: int) -> Record:
    with cache.index() as index:
        return index.record(number, lambda problem: None)


def _pulse(request: Request) -> Response:
    cache = cache_of(request)
    return JSONResponse({"identity": cache.identity, "playing": cache.run.is_playing()})


@functools.lru_cache(200)
def _review_of(cache: RunCache, number: int, seat: int) -> dict[str, Any]:
    record = _record(cache, number)
    if seat >= len(record.bots):
        raise InputError(f"match {number} has seats 0 to {len(record.bots) - 1}, not {seat}.")
    return review_data(cache.run, record, seat)


def _review(request: Request) -> Response:
    seat = number_in(request, "seat") or 0
    return JSONResponse(_review_of(cache_of(request), request.path_params["number"], seat))


def _path(request: Request) -> str:
    return str(request.scope["path"]).removeprefix(request.app.state.prefix)


def _page(request: Request, page: str, status: int = 200, /, **facts: object) -> Response:
    cache: RunCache = request.app.state.cache
    links = request.app.state.links(_path(request).count("/") - 1)
    live = {"playing": status == 200 and cache.run.is_playing(), "problems": cache.problems}
    return HTMLResponse(
        render(page, links, identity=cache.identity, private=cache.private, **live, **facts),
        status,
    )


def _standings(request: Request) -> Response:
    cache = cache_of(request)
    return _page(request, "standings", history=cache.history(), overview=cache.overview())


def _bot(request: Request) -> Response:
    cache, name = cache_of(request), request.query_params.get("name", "")
    overview = cache.overview()
    bot = overview.row(name)
    review = cache.review(bot.logged_as, bot.matches)
    stats, read = cache.habits(bot.logged_as)
    facts = {"overview": overview, "bot": bot, "stats": stats, "read": read, "review": review}
    pending, proof = bot.matches and review is None, cache.proof(bot.logged_as)
    return _page(request, "bot", pending=pending, proof=proof, **facts)


def _matches(request: Request) -> Response:
    cache = cache_of(request)
    overview = cache.overview()
    with cache.index() as index:
        facts = match_list(request, overview, index)
    return _page(request, "matches", **facts)


def _match(request: Request) -> Response:
    cache = cache_of(request)
    record, overview = _record(cache, request.path_params["number"]), cache.overview()
    match = match_data(record, number_in(request, "seat"), cache.shows_notes, causes=cache.private)
    match |= {"nearest": nearest_seat(cache.run, record)}
    viewers = [None, *range(len(match["names"]))]
    return _page(request, "match", views=[match], viewers=viewers, reviews=None, overview=overview)


def _refuse(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        status, message = error.status_code, error.detail
    else:
        status, message = 404, request.app.state.cache.without_path(str(error))
    if _path(request).startswith("/api/"):
        return JSONResponse({"error": message}, status)
    message = "There is no page at this address." if message == "Not Found" else message
    return _page(request, "missing", status, message=message)
