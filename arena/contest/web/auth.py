"""The authentication of teams, and the limits on requests' rates, sizes and origins."""

from __future__ import annotations

import asyncio
import contextlib
import hmac
import ipaddress
import math
import secrets
import time
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass, field

import limits
from limits.storage import MemoryStorage
from limits.strategies import MovingWindowRateLimiter
from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from arena.contest.practice.team_advice import TeamAdvice
from arena.contest.practice.team_reports import VersionReports
from arena.contest.practice.tries import Tries
from arena.contest.service import ContestService, RefusedError
from arena.contest.web.leaderboard import Leaderboard
from arena.contest.web.sandbox_contents import SandboxSurvey
from arena.contest.web.wheel import Wheel
from arena.transport.listening import Listen
from arena.transport.tokens import token_hash

BODY_SECONDS = 120
_PERIODS = {"minute": limits.RateLimitItemPerMinute, "hour": limits.RateLimitItemPerHour}


@dataclass
class AppState:
    """The objects that the routes share."""

    service: ContestService
    board: Leaderboard
    reports: VersionReports
    join: Listen
    sandbox: SandboxSurvey
    tries: Tries
    advice: TeamAdvice
    wheels: Callable[[], dict[str, Wheel]]
    rates: MovingWindowRateLimiter = field(
        default_factory=lambda: MovingWindowRateLimiter(MemoryStorage())
    )
    uploading: set[str] = field(default_factory=set)


def app_state(request: Request) -> AppState:
    state: AppState = request.app.state.contest
    return state


def address_of(request: Request) -> str:
    """Return the client's IP address, or its /64 for IPv6, since one user has all of that."""
    host = request.client.host if request.client else ""
    with contextlib.suppress(ValueError):
        if not ipaddress.IPv6Address(host).ipv4_mapped:
            return str(ipaddress.IPv6Network((host, 64), strict=False))
    return host


def rate_limit(
    request: Request, who: str, what: str, most: int, per: str, consume: bool = True
) -> None:
    """Raise RefusedError if `who` has reached the limit. Otherwise `consume` counts this use."""
    rates, limit = app_state(request).rates, _PERIODS[per](most)
    if not (most and (rates.hit if consume else rates.test)(limit, what, who)):
        wait = rates.get_window_stats(limit, what, who).reset_time - time.time()
        again = f" Try again in {max(1, math.ceil(wait))} s." if most else ""
        raise RefusedError(429, f"the limit is {most:,} {what} per {per}.{again}")


def admit_submission(request: Request, team: str, consume: bool = True) -> None:
    """Raise RefusedError unless the team may submit now. `consume` is as for `rate_limit`."""
    service = app_state(request).service
    service.check_may_submit(team)
    most = service.settings().limits.uploads_per_hour
    rate_limit(request, team, "submissions", most, "hour", consume)


def _count_failure(request: Request, consume: bool = True) -> None:
    most = app_state(request).service.settings().limits.failed_signins_per_minute
    rate_limit(request, address_of(request), "failed sign-ins", most, "minute", consume)


def team_for_token(request: Request, token: str) -> str:
    """Return a token's team. A valid token always works, so nobody can lock out a whole school."""
    team = app_state(request).service.db.team_for_token(token_hash(token.strip()))
    if team is None:
        _count_failure(request)
        raise RefusedError(401, "that is no team's token, or it has been replaced.")
    return team


def check_code(request: Request, code: str) -> None:
    """Check the sign-up code. It is guessable, so past the rate limit even the right one fails."""
    wanted = app_state(request).service.settings().signup_code.strip()
    if not wanted:
        raise RefusedError(403, "this contest has no sign-up. Ask its organiser for a token.")
    _count_failure(request, consume=False)
    if not hmac.compare_digest(code.strip().encode(), wanted.encode()):
        _count_failure(request)
        raise RefusedError(403, "that is not the sign-up code.")


def sign_in(request: Request, token: str) -> None:
    """Store the token's hash in the cookie, so that replacing the token ends the session."""
    request.session.clear()
    request.session["token"] = token_hash(token.strip())
    request.session["browser"] = secrets.token_hex(8)


def browser_of(request: Request) -> str:
    """Return this session's ID, by which a team's history tells its members apart."""
    return str(request.session.get("browser", ""))


def keep_new_token(request: Request, token: str | None) -> None:
    """Keep a new token in the cookie until the team saves it. The server stores only hashes."""
    request.session["new_token"] = token


def new_token_of(request: Request) -> str | None:
    token: str | None = request.session.get("new_token")
    db = app_state(request).service.db
    return token if token and db.team_for_token(token_hash(token)) else None


def why_signed_out(request: Request) -> str | None:
    """Return the reason why this browser's session has ended, or None if it has not."""
    hashed = request.session.get("token")
    if hashed and app_state(request).service.db.team_for_token(hashed) is None:
        return "your team's token has been replaced. Sign in with the new one."
    return None


def current_team(request: Request) -> str | None:
    kind, _, token = request.headers.get("authorization", "").partition(" ")
    if kind.lower() == "bearer":
        return team_for_token(request, token)
    hashed = request.session.get("token")
    return app_state(request).service.db.team_for_token(hashed) if hashed else None


def team_of(request: Request) -> str:
    """Return the signed-in team. A page gives its own team as `?team=`, and that must match.

    Tabs share one cookie, so a tab that one team left open would otherwise act for the next.
    """
    team = current_team(request)
    if team is None and (why := why_signed_out(request)):
        raise RefusedError(401, why)
    if (expected := request.query_params.get("team")) and expected != team:
        raise RefusedError(412, f"this page is for {expected[:60]}, which is no longer signed in.")
    if team is None:
        raise RefusedError(401, "sign in with your team's token first.")
    return team


@contextlib.asynccontextmanager
async def limited_body(request: Request, most: int, what: str) -> AsyncIterator[Request]:
    """Yield the request, with limits on the size of its body and on the time to receive it."""
    too_large, left = RefusedError(413, f"it is over the limit of {what}."), most
    if int(request.headers.get("content-length", 0)) > most:
        raise too_large

    async def receive() -> Message:
        nonlocal left
        message = await request.receive()
        if (left := left - len(message.get("body", b""))) < 0:
            raise too_large
        return message

    try:
        async with asyncio.timeout(BODY_SECONDS):
            yield Request(request.scope, receive)
    except TimeoutError:
        raise RefusedError(408, f"it took over the limit of {BODY_SECONDS} s to arrive.") from None


async def form_of(request: Request) -> dict[str, str]:
    async with limited_body(request, 4096, "4 KiB") as limited, limited.form(max_files=0) as form:
        return {key: str(value) for key, value in form.items()}


def csrf_guard(app: ASGIApp) -> ASGIApp:
    """Wrap `app` to refuse cross-site forms. Only browsers send cookies, so others may pass."""

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        is_safe = scope["method"] in ("GET", "HEAD") or _is_our_own(Headers(scope=scope))
        refusal = PlainTextResponse("That was sent from another site, so it is refused.", 403)
        await (app if is_safe else refusal)(scope, receive, send)

    return guarded


def _is_our_own(headers: Headers) -> bool:
    if "sec-fetch-site" in headers:
        return headers["sec-fetch-site"] in ("same-origin", "none")
    return "origin" not in headers or headers["origin"].partition("://")[2] == headers.get("host")
