"""A port, and the guards that every served page has."""

from __future__ import annotations

import socket
from pathlib import Path

import uvicorn
from starlette.datastructures import Headers
from starlette.middleware.gzip import GZipMiddleware
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from arena.errors import InputError
from arena.text.addresses import is_loopback, split_address
from arena.transport.listening import Listen, open_port

_USUAL = Listen("127.0.0.1", 8000)
_PROXIES = ["127.0.0.0/8", "::1", "10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "fc00::/7"]
"""Whose X-Forwarded-For is believed. To trust all would be to believe what the client wrote."""
_HEADERS = [
    (
        "Content-Security-Policy",
        "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
        "frame-ancestors 'self'; form-action 'self'",
    ),
    ("Cache-Control", "no-cache"),
    ("X-Content-Type-Options", "nosniff"),
]


class HttpListener:
    """An open port for pages, and the server that guards them."""

    def __init__(
        self,
        listen: str | None,
        certificate: Path | None = None,
        key: Path | None = None,
        behind_proxy: bool = False,
    ) -> None:
        """Open the port that `--listen` gives. Without it, take the usual port or else any."""
        where = Listen(*split_address(listen, "--listen")) if listen else _USUAL
        try:
            self.socket: socket.socket = open_port(where)
        except InputError:
            if listen:
                raise
            self.socket = open_port(Listen(where.host, 0))
        self.where = Listen(where.host, self.socket.getsockname()[1], certificate, key)
        self.private = is_loopback(where.host) and not behind_proxy
        self.url = f"{'https' if certificate else 'http'}://{self.where.target}/"
        self._behind_proxy = behind_proxy

    def server(self, app: ASGIApp) -> uvicorn.Server:
        """Return a server for `app`. Run it with `[self.socket]`."""
        config = uvicorn.Config(
            GZipMiddleware(_for_loopback(app) if self.private else app, compresslevel=1),
            log_level="error",
            lifespan="off",
            headers=_HEADERS,
            interface="asgi3",
            ws="none",
            ssl_certfile=self.where.certificate,
            ssl_keyfile=self.where.key,
            proxy_headers=self._behind_proxy,
            forwarded_allow_ips=_PROXIES,
            timeout_graceful_shutdown=5,
        )
        return uvicorn.Server(config)


def _for_loopback(app: ASGIApp) -> ASGIApp:
    """Refuse any Host but loopback, as another site could point its own name here.

    Starlette's own guard cannot read `[::1]`.
    """

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        host = Headers(scope=scope).get("host", "")
        name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
        refusal = PlainTextResponse("This page answers only to localhost.", 400)
        await (app if is_loopback(name) else refusal)(scope, receive, send)

    return guarded
