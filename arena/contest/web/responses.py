"""The site's responses: pages, redirects and downloads."""

from __future__ import annotations

from pathlib import Path
from typing import Any
from urllib.parse import quote

from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from arena.bots.submissions.archives import zipped
from arena.contest.web.auth import app_state
from arena.contest.web.urls import ContestLinks, SiteAddresses
from arena.text.commands import command
from arena.transport.listening import Listen
from arena.web.rendering import render

PRIVATE = {"Cache-Control": "private, no-store"}


def links_for(request: Request) -> ContestLinks:
    return ContestLinks(request.scope["path"].count("/") - 1)


def addresses_for(request: Request) -> SiteAddresses:
    app = app_state(request)
    join = Listen(request.url.hostname or app.join.host, app.join.port).target
    return SiteAddresses(str(request.base_url), app.service.settings().join_address or join)


def page(
    request: Request,
    template: str,
    status: int = 200,
    /,
    links: ContestLinks | None = None,
    **variables: Any,
) -> Response:
    app = app_state(request)
    follows = request.method == "GET" and status == 200
    shared = {
        "overview": app.board.overview,
        "settings": app.service.settings(),
        "identity": app.board.identity if follows else "",
        "site": addresses_for(request),
        "command": command,
    }
    links = links or links_for(request)
    return HTMLResponse(render(template, links, **shared | variables), status, PRIVATE)


def keep_typed(request: Request, form: str, **variables: object) -> None:
    """Remember a form's template and values, to show them again if this request is refused."""
    request.state.typed = {"form": form, **variables}


def go_to(request: Request, path: str) -> Response:
    return RedirectResponse(links_for(request).root + path, 303)


def download(content: bytes, name: str) -> Response:
    """Return a response that the browser saves as a file."""
    safe = quote(name)
    headers = PRIVATE | {
        "Content-Disposition": f"attachment; filename=\"{safe}\"; filename*=UTF-8''{safe}"
    }
    return Response(content, 200, headers, "application/octet-stream")


def zip_of(folder: Path) -> bytes:
    return zipped({file.name: file.read_bytes() for file in sorted(folder.iterdir())})
