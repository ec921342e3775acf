"""The routes. No file of the run is ever served, only figures that are derived from it."""

from __future__ import annotations

import dataclasses
import importlib.util
from pathlib import Path

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.gzip import GZipMiddleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from arena.errors import ArenaError
from arena.formats.base import format_of
from arena.store.index import MatchFilter
from arena.web.follower import Follower
from arena.web.match_data import match_data
from arena.web.standalone import STATIC

PAGE_SIZE = 50
_POLICY = "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:"


def make_app(follower: Follower, hosts: list[str]) -> Starlette:
    """`hosts` are the names it answers to: another site's page must not read a loopback one."""
    notes = "*" not in hosts and not format_of(follower.run).has_rivals

    def page(request: Request) -> Response:
        return FileResponse(STATIC / "index.html", headers={"Content-Security-Policy": _POLICY})

    def charts(request: Request) -> Response:
        package = importlib.util.find_spec("plotly")
        assert package and package.origin
        return FileResponse(Path(package.origin).parent / "package_data" / "plotly.min.js")

    def overview(request: Request) -> Response:
        return JSONResponse(follower.overview())

    def bot(request: Request) -> Response:
        return JSONResponse(follower.bot(request.query_params.get("name", "")))

    def matches(request: Request) -> Response:
        query = request.query_params
        wanted = MatchFilter(
            bot=query.get("bot") or None,
            opponent=query.get("opponent") or None,
            won={"won": True, "lost": False}.get(query.get("result", "")),
            faults_only=bool(query.get("faults")),
        )
        skip = (max(_number(request, "page") or 1, 1) - 1) * PAGE_SIZE
        with follower.index() as index:
            listed = [dataclasses.asdict(row) for row in index.listed(wanted, skip, PAGE_SIZE)]
            return JSONResponse(
                {"total": index.count(wanted), "size": PAGE_SIZE, "matches": listed}
            )

    def match(request: Request) -> Response:
        with follower.index() as index:
            record = index.record(request.path_params["number"], lambda problem: None)
        return JSONResponse(match_data(record, _number(request, "seat"), notes))

    def refuse(request: Request, error: Exception) -> Response:
        message = str(error).replace(str(follower.run.folder), follower.run.folder.name)
        return JSONResponse({"error": message}, 404)

    return Starlette(
        routes=[
            Route("/", page),
            Route("/plotly.min.js", charts),
            Route("/api/overview", overview),
            Route("/api/bot", bot),
            Route("/api/matches", matches),
            Route("/api/matches/{number:int}", match),
            Mount("/static", StaticFiles(directory=STATIC)),
        ],
        middleware=[
            Middleware(TrustedHostMiddleware, allowed_hosts=hosts),
            Middleware(GZipMiddleware, compresslevel=1),
        ],
        exception_handlers={ArenaError: refuse},
    )


def _number(request: Request, name: str) -> int | None:
    text = request.query_params.get(name, "")
    if text and not (text.isdecimal() and len(text) < 13):
        raise HTTPException(400, f"{name} must be a whole number")
    return int(text) if text else None
