"""The forms that an answer takes."""

from __future__ import annotations

import io
import zipfile
from pathlib import Path
from typing import Any

from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from arena.contest.web.auth import site_of
from arena.contest.web.urls import ContestLinks
from arena.web.rendering import render

PRIVATE = {"Cache-Control": "private, no-store"}


def links_for(request: Request) -> ContestLinks:
    return ContestLinks(request.scope["path"].count("/") - 1)


def page(
    request: Request,
    template: str,
    status: int = 200,
    /,
    links: ContestLinks | None = None,
    **facts: Any,
) -> Response:
    site = site_of(request)
    follows = request.method == "GET" and status == 200
    shared = {
        "overview": site.board.overview,
        "settings": site.service.settings(),
        "identity": site.board.identity * follows,
    }
    links = links or links_for(request)
    return HTMLResponse(render(template, links, **shared | facts), status, PRIVATE)


def go_to(request: Request, path: str) -> Response:
    return RedirectResponse(links_for(request).root + path, 303)


def download(content: bytes, name: str) -> Response:
    """`name` is ours, and never a user's."""
    headers = PRIVATE | {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(content, 200, headers, "application/octet-stream")


def zipped(files: dict[str, bytes]) -> bytes:
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def zip_of(folder: Path) -> bytes:
    return zipped({file.name: file.read_bytes() for file in sorted(folder.iterdir())})
