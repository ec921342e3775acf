"""The routes that the pages' scripts call."""

from __future__ import annotations

import functools
from typing import Any

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from arena.errors import InputError
from arena.store.schema import Record
from arena.web.match_data import match_data
from arena.web.queries import number_in
from arena.web.review_data import nearest_seat, review_data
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
    view = match_data(record, number_in(request, "seat"), cache.shows_notes, causes=cache.private)
    return view | {"nearest": nearest_seat(cache.run, record)}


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


ROUTES = [
    Route("/api/pulse", _pulse),
    Route("/api/matches/{number:int}/review", _review),
]
