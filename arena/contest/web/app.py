"""The `arena contest serve` command, which runs the site and the background jobs."""

from __future__ import annotations

import contextlib
import dataclasses
import functools
import sqlite3
from collections.abc import Sequence
from pathlib import Path
from typing import Unpack
from urllib.parse import quote

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.sessions import SessionMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Receive, Scope, Send

from arena.contest.db import ContestDbError
from arena.contest.jobs import BackgroundJobs, read_limits, server_lock
from arena.contest.practice.team_advice import TeamAdvice
from arena.contest.service import RefusedError, open_contest, open_service
from arena.contest.startup import check_machine
from arena.contest.web import docs, editor, final, public, team
from arena.contest.web.auth import AppState, csrf_guard
from arena.contest.web.leaderboard import Leaderboard
from arena.contest.web.proxy import ForwardedHeaders, prefix_of, read_proxies
from arena.contest.web.responses import links_for, page
from arena.contest.web.sandbox_contents import SandboxSurvey
from arena.contest.web.wheel import offered_wheels
from arena.errors import ArenaError, InputError, is_out_of_room
from arena.results.document import Line
from arena.runner.options import LadderOptions
from arena.runner.session import watcher_of
from arena.runner.settings import read_path_option
from arena.runner.watcher import Watcher
from arena.text.addresses import is_loopback, split_address
from arena.transport.listening import Listen, open_port, read_listen
from arena.web.rendering import STATIC
from arena.web.serving import HttpListener

ROUTES = [*public.ROUTES, *final.ROUTES, *docs.ROUTES, *team.ROUTES, *editor.ROUTES]


def serve(
    folder: Path,
    join: str | None,
    behind_proxy: bool,
    proxies: Sequence[str] = (),
    **options: Unpack[LadderOptions],
) -> None:
    """Serve until SIGINT or SIGTERM. The site is at `listen`, and remote bots use `join`."""
    watcher, listen = watcher_of(options), options.get("listen")
    trusted, behind_proxy = read_proxies(proxies), behind_proxy or bool(proxies)
    tls = read_path_option(options.get("tls_cert")), read_path_option(options.get("tls_key"))
    for flag, address in (("--listen", listen), ("--join-listen", join)):
        if address and not (
            any(tls) or behind_proxy or is_loopback(split_address(address, flag)[0])
        ):
            raise InputError(
                f"other machines can reach {address}, and would see tokens in the clear. Give "
                "--tls-cert and --tls-key, or --behind-proxy if a proxy in front has the TLS."
            )
    limits = read_limits(open_contest(folder), options)
    wheels = functools.partial(offered_wheels, folder, watcher.warn)
    wheels()
    check_machine(folder, limits, watcher.warn)
    with open_service(folder, watcher.warn) as service, server_lock(service.run) as is_sole:
        if not is_sole:
            raise ArenaError(f"{folder} is already being served.")
        secure = read_listen(listen or "127.0.0.1:0", *tls, insecure=True)
        port = HttpListener(listen, secure.certificate, secure.key, behind_proxy)
        calls = _where_bots_call(join, port.where)
        options |= {"listen": calls.target, "insecure": behind_proxy}
        jobs = BackgroundJobs(service, options, watcher)
        survey, reports = SandboxSurvey(limits), jobs.reports
        board, advice = Leaderboard(service), TeamAdvice(reports)
        state = AppState(service, board, reports, calls, survey, jobs.tries, advice, wheels)
        app = _make_app(state, watcher, https_only=behind_proxy or any(tls))
        try:
            jobs.start()
            jobs.repeat(state.board.refresh, pause=0.5)
            watcher.on_note(Line(f"Serving {folder} at {port.url}  (Ctrl-C stops)", "strong"))
            site = csrf_guard(app)
            site = ForwardedHeaders(site, trusted, watcher.warn) if behind_proxy else site
            port.server(site, watcher.warn).run([port.socket])
        finally:
            jobs.stop()


def _where_bots_call(join: str | None, site: Listen) -> Listen:
    """Return the address for remote bots. By default it is the port after the site's."""
    if join:
        wanted = Listen(*split_address(join, "--join-listen"))
    else:
        wanted = Listen(site.host, (site.port + 1) % 65536)
        try:
            open_port(wanted).close()
        except InputError:
            wanted = Listen(site.host, 0)
    with contextlib.closing(open_port(wanted)) as tried:
        return dataclasses.replace(wanted, port=tried.getsockname()[1])


def _make_app(state: AppState, watcher: Watcher, https_only: bool) -> Starlette:
    def refuse(request: Request, error: Exception) -> Response:
        if isinstance(error, RefusedError):
            status, message = error.status, str(error)
        elif isinstance(error, HTTPException):
            if error.status_code == 404 and (mended := _with_slash_mended(request)):
                return mended
            status, message = error.status_code, error.detail
        elif isinstance(error, InputError | ClientDisconnect):
            status, message = 404, "that cannot be found."
        else:
            watcher.warn(str(error))
            is_full = is_out_of_room(error) or (
                isinstance(error, ContestDbError) and "full" in str(error)
            )
            why = "the server's disk is full" if is_full else "the server has a problem"
            status = 507 if is_full else 503
            message = f"{why}, so nothing was done. Try again later."
        if request.scope["path"].startswith("/api/"):
            return JSONResponse({"error": message}, status)
        message = "There is no page at this address." if message == "Not Found" else message
        said = getattr(request.state, "typed", {"form": None})  # See `keep_typed`.
        said |= {"message": message, "signs_in": status == 401, "is_other_team": status == 412}
        return page(request, "contest/refused", status, **said)

    key, cookie = state.service.db.secret("cookie_key"), f"arena-{state.board.identity[:8]}"

    def sessions(app: ASGIApp) -> ASGIApp:
        async def within_prefix(scope: Scope, receive: Receive, send: Send) -> None:
            """Limit the cookie to this site's sub-path, and ignore one set for the whole host."""
            prefix = prefix_of(scope)
            name = f"{cookie}-path" if prefix else cookie
            own = SessionMiddleware(app, key, name, path=f"{prefix}/", https_only=https_only)
            await own(scope, receive, send)

        return within_prefix

    app = Starlette(
        routes=[*ROUTES, editor.LIBRARY, Mount("/static", StaticFiles(directory=STATIC))],
        middleware=[Middleware(sessions)],
        exception_handlers=dict.fromkeys(
            (ArenaError, HTTPException, OSError, sqlite3.Error, ClientDisconnect), refuse
        ),
    )
    app.router.redirect_slashes = False  # Its redirects would lose a proxy's sub-path.
    app.state.contest = state
    return app


def _with_slash_mended(request: Request) -> Response | None:
    """Return a redirect if the URL is wrong only by a missing or extra trailing slash."""
    path, query = request.scope["path"], request.url.query
    other = path.removesuffix("/") if path.endswith("/") else f"{path}/"
    if not any(route.path_regex.match(other) for route in ROUTES):
        return None
    target = links_for(request).root + quote(other[1:])
    return RedirectResponse(f"{target}?{query}" if query else target)
