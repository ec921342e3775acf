"""The routes under /api."""

from __future__ import annotations

import dataclasses
import functools
from typing import Any

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from arena.errors import InputError
from arena.runner.kinds import format_of
from arena.store import queries
from arena.store.schema import Record
from arena.web.match_data import match_data, review_data
from arena.web.queries import PAGE_SIZE, filter_in, number_in, page_in
from arena.web.run_cache import Follower


def follower_of(request: Request) -> Follower:
    follower: Follower = request.app.state.follower.current()
    request.app.state.follower = follower
    return follower


def _record(follower: Follower, number: int) -> Record:
    with follower.index() as index:
        return index.record(number, lambda problem: None)


def match_in(request: Request) -> dict[str, Any]:
    follower = follower_of(request)
    record = _record(follower, request.path_params["number"])
    return match_data(
        record, number_in(request, "seat"), follower.shows_notes, causes=follower.private
    )


def _pulse(request: Request) -> Response:
    follower = follower_of(request)
    return JSONResponse({"identity": follower.identity, "playing": follower.run.is_playing()})


def _overview(request: Request) -> Response:
    follower = follower_of(request)
    history, overview = follower.history(), follower.overview()
    return JSONResponse(
        overview.to_dict()
        | {"playing": follower.run.is_playing(), "problems": follower.problems}
        | {"history": {"matches": history.matches, "bots": history.ratings(overview.ranked)}}
    )


def _bot(request: Request) -> Response:
    return JSONResponse(follower_of(request).habits(request.query_params.get("name", "")))


def _matches(request: Request) -> Response:
    wanted, skip = filter_in(request), (page_in(request) - 1) * PAGE_SIZE
    with (follower := follower_of(request)).index() as index:
        found = queries.listed(index, format_of(index.run).lens(index.run), wanted, skip, PAGE_SIZE)
        for row in () if follower.private else found:
            row.troubles.clear()
        rows = [*map(dataclasses.asdict, found)]
        total = queries.count(index, wanted)
    return JSONResponse({"total": total, "size": PAGE_SIZE, "matches": rows})


@functools.lru_cache(200)
def _review_of(follower: Follower, number: int, seat: int) -> dict[str, Any]:
    record = _record(follower, number)
    if seat >= len(record.bots):
        raise InputError(f"match {number} has seats 0 to {len(record.bots) - 1}, not {seat}.")
    return review_data(record, follower.run.manifest.game.seed, seat)


def _review(request: Request) -> Response:
    seat = number_in(request, "seat") or 0
    return JSONResponse(_review_of(follower_of(request), request.path_params["number"], seat))


ROUTES = [
    Route("/api/pulse", _pulse),
    Route("/api/overview", _overview),
    Route("/api/bot", _bot),
    Route("/api/matches", _matches),
    Route("/api/matches/{number:int}", lambda request: JSONResponse(match_in(request))),
    Route("/api/matches/{number:int}/review", _review),
]
