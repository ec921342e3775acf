"""The routes under /api."""

from __future__ import annotations

import dataclasses
import functools
from typing import Any

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from arena.errors import InputError
from arena.runner.kinds import counted_in
from arena.store import queries
from arena.store.schema import Record
from arena.web.match_data import match_data, review_data
from arena.web.queries import PAGE_SIZE, filter_in, number_in, page_in
from arena.web.run_cache import RunCache


def cache_of(request: Request) -> RunCache:
    cache: RunCache = request.app.state.cache.current()
    request.app.state.cache = cache
    return cache


def _record(cache: RunCache, number: int) -> Record:
    with cache.index() as index:
        return index.record(number, lambda problem: None)


def match_in(request: Request) -> dict[str, Any]:
    cache = cache_of(request)
    record = _record(cache, request.path_params["number"])
    return match_data(record, number_in(request, "seat"), cache.shows_notes, causes=cache.private)


def _pulse(request: Request) -> Response:
    cache = cache_of(request)
    return JSONResponse({"identity": cache.identity, "playing": cache.run.is_playing()})


def _overview(request: Request) -> Response:
    cache = cache_of(request)
    history, overview = cache.history(), cache.overview()
    return JSONResponse(
        overview.to_dict()
        | {"playing": cache.run.is_playing(), "problems": cache.problems}
        | {"history": {"matches": history.matches, "bots": history.ratings(overview.ranked)}}
    )


def _bot(request: Request) -> Response:
    return JSONResponse(cache_of(request).habits(request.query_params.get("name", "")))


def _matches(request: Request) -> Response:
    wanted, skip = filter_in(request), (page_in(request) - 1) * PAGE_SIZE
    with (cache := cache_of(request)).index() as index:
        found = queries.listed(index, counted_in(index.run), wanted, skip, PAGE_SIZE)
        for row in () if cache.private else found:
            row.troubles.clear()
        rows = [*map(dataclasses.asdict, found)]
        total = queries.count(index, wanted)
    return JSONResponse({"total": total, "size": PAGE_SIZE, "matches": rows})


@functools.lru_cache(200)
def _review_of(cache: RunCache, number: int, seat: int) -> dict[str, Any]:
    record = _record(cache, number)
    if seat >= len(record.bots):
        raise InputError(f"match {number} has seats 0 to {len(record.bots) - 1}, not {seat}.")
    return review_data(record, cache.run.manifest.game.seed, seat)


def _review(request: Request) -> Response:
    seat = number_in(request, "seat") or 0
    return JSONResponse(_review_of(cache_of(request), request.path_params["number"], seat))


ROUTES = [
    Route("/api/pulse", _pulse),
    Route("/api/overview", _overview),
    Route("/api/bot", _bot),
    Route("/api/matches", _matches),
    Route("/api/matches/{number:int}", lambda request: JSONResponse(match_in(request))),
    Route("/api/matches/{number:int}/review", _review),
]
