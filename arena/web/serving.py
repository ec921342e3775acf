"""A port, and the guards that every served page has."""

from __future__ import annotations

import socket

import uvicorn
from starlette.datastructures import Headers
from starlette.middleware.gzip import GZipMiddleware
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from arena.errors import InputError
from arena.text.addresses import is_loopback, split_address
from arena.transport.listening import Listen, open_port

_USUAL = Listen("127.0.0.1", 8000)
_HEADERS = [
    (
        "Content-Security-Policy",
        "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
        "frame-ancestors 'self'",
    ),
    ("Cache-Control", "no-cache"),
    ("X-Content-Type-Options", "nosniff"),
]


class Port:
    def __init__(self, listen: str | None) -> None:
        """From `--listen`. Without it, the usual port or else any."""
        where = Listen(*split_address(listen, "--listen")) if listen else _USUAL
        try:
            self.socket: socket.socket = open_port(where)
        except InputError:
            if listen:
                raise
            self.socket = open_port(Listen(where.host, 0))
        self.private = is_loopback(where.host)
        self.url = f"http://{Listen(where.host, self.socket.getsockname()[1]).target}/"

    def server(self, app: ASGIApp) -> uvicorn.Server:
        """Run it with `[self.socket]`."""
        app = GZipMiddleware(_for_loopback(app) if self.private else app, compresslevel=1)
        config = uvicorn.Config(
            app, log_level="error", lifespan="off", headers=_HEADERS, interface="asgi3", ws="none"
        )
        return uvicorn.Server(config)


def _for_loopback(app: ASGIApp) -> ASGIApp:
    """Another site could point its own name here. Starlette's guard cannot read `[::1]`."""

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        host = Headers(scope=scope).get("host", "")
        name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
        refusal = PlainTextResponse("This page answers only to localhost.", 400)
        await (app if is_loopback(name) else refusal)(scope, receive, send)

    return guarded
