"""The readers of numbers in a URL's query."""

from __future__ import annotations

from starlette.exceptions import HTTPException
from starlette.requests import Request

PAGE_SIZE = 50


def number_in(request: Request, name: str) -> int | None:
    text = request.query_params.get(name, "")
    if text and not (text.isdecimal() and len(text) < 16):
        raise HTTPException(400, f"{name} must be a whole number")
    return int(text) if text else None


def page_in(request: Request) -> int:
    return number_in(request, "page") or 1
