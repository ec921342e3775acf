"""The HTTP server, with the security headers and host check that every page gets."""

from __future__ import annotations

import asyncio
import errno
import mimetypes
import socket
import ssl
from collections.abc import Callable
from pathlib import Path
from typing import Any

import uvicorn
from starlette.datastructures import Headers
from starlette.middleware.gzip import GZipMiddleware
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from arena.errors import InputError
from arena.text.addresses import is_loopback, split_address
from arena.transport.certificate import Certificate
from arena.transport.listening import Listen, open_port

_USUAL = Listen("127.0.0.1", 8000)
_HEADERS = [
    (
        "Content-Security-Policy",
        "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
        "frame-ancestors 'self'; form-action 'self'",
    ),
    ("Cache-Control", "no-cache"),
    ("X-Content-Type-Options", "nosniff"),
]
_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
"""MIME types that Windows' registry often gives as plain text, which browsers refuse."""


class HttpListener:
    """An open port for pages, and the factory of its server."""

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

    def server(self, app: ASGIApp, warn: Callable[[str], None] | None = None) -> uvicorn.Server:
        """Return a server for `app`. Run it with `[self.socket]`.

        `warn` is called if a renewed certificate cannot be used.
        """
        for ending, kind in _TYPES.items():
            mimetypes.add_type(kind, ending)
        config = uvicorn.Config(
            GZipMiddleware(_for_loopback(app) if self.private else app, compresslevel=1),
            log_level="error",
            lifespan="off",
            headers=_HEADERS,
            interface="asgi3",
            ws="none",
            proxy_headers=False,
            timeout_graceful_shutdown=5,
        )
        if self.where.certificate and self.where.key:
            config.load()
            config.ssl = _renewing(Certificate(self.where.certificate, self.where.key, warn))
        return _Server(config)


class _Server(uvicorn.Server):
    """A server that runs on the selector event loop on every system.

    On Windows' default loop, a connection that a browser resets can close the listening socket.
    """

    def run(self, sockets: list[socket.socket] | None = None) -> None:
        with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
            runner.get_loop().set_exception_handler(_log_unless_reset)
            runner.run(self.serve(sockets))


def _log_unless_reset(loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
    """Log an event loop error, unless it is Windows failing to accept a reset connection."""
    error = context.get("exception")
    if not (isinstance(error, OSError) and error.errno in (errno.ECONNRESET, errno.ENOTCONN)):
        loop.default_exception_handler(context)


def _renewing(certificate: Certificate) -> ssl.SSLContext:
    """Return a context that gives each new connection the latest certificate."""

    def choose(connection: ssl.SSLSocket | ssl.SSLObject, *_: object) -> None:
        connection.context = certificate.current().context

    context = certificate.current().context
    context.sni_callback = choose  # OpenSSL calls it for a client that names no host, too.
    return context


def _for_loopback(app: ASGIApp) -> ASGIApp:
    """Wrap `app` to refuse any Host header but loopback, which stops DNS rebinding.

    Starlette's own middleware for this cannot parse `[::1]`.
    """

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        host = Headers(scope=scope).get("host", "")
        name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
        refusal = PlainTextResponse("This page answers only to localhost.", 400)
        await (app if is_loopback(name) else refusal)(scope, receive, send)

    return guarded
