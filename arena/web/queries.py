"""Reads page numbers and filters from the query of an address."""

from __future__ import annotations

from starlette.exceptions import HTTPException
from starlette.requests import Request

from arena.store.queries import MatchFilter

PAGE_SIZE = 50


def number_in(request: Request, name: str) -> int | None:
    text = request.query_params.get(name, "")
    if text and not (text.isdecimal() and len(text) < 16):
        raise HTTPException(400, f"{name} must be a whole number")
    return int(text) if text else None


def page_in(request: Request) -> int:
    return number_in(request, "page") or 1


def filter_in(request: Request) -> MatchFilter:
    query = request.query_params
    return MatchFilter(
        bot=query.get("bot") or None,
        opponent=query.get("opponent") or None,
        won={"won": True, "lost": False}.get(query.get("result", "")),
        faults_only=bool(query.get("faults")),
        log_end=number_in(request, "at"),
    )
