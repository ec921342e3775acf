"""The routes of `arena play`: a person's seat, and under /run the pages of the finished matches."""

from __future__ import annotations

import secrets
from typing import Any, TypeVar

import msgspec
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from arena.analysis.narration import say_forfeit
from arena.errors import InputError
from arena.human.questions import Prompt
from arena.human.seat import HumanSeat, MatchState
from arena.web.app import make_app
from arena.web.match_data import game_data, result_data, scene_data
from arena.web.queries import number_in
from arena.web.rendering import STATIC, render
from arena.web.run_cache import RunCache
from arena.web.urls import Links, PlayLinks
from uno_engine import Rules

T = TypeVar("T")
_POLL_SECONDS = 20


class MoveRequest(msgspec.Struct):
    question: int
    action: str
    uno: bool = False


class RematchRequest(msgspec.Struct):
    match: int


def make_table(seat: HumanSeat, cache: RunCache) -> Starlette:
    """Return the web app at which a person plays from this seat."""
    token = secrets.token_urlsafe()
    game = cache.run.manifest.game
    rules = game.engine_rules()

    def page(request: Request) -> Response:
        variables = {"token": token, "game": game_data(game.rules), "players": game.players}
        return HTMLResponse(render("human/play", Links(), **variables))

    def watch(request: Request) -> Response:
        """Return the match's state once it is newer than the page's version (a long poll)."""
        _check(request, token)
        version = number_in(request, "version")
        version, match = seat.watch(-1 if version is None else version, _POLL_SECONDS)
        first = number_in(request, "scenes") if number_in(request, "match") == match.number else 0
        return JSONResponse(
            {
                "version": version,
                "match": match.number,
                "names": match.seats.names,
                "viewer": match.seats.you,
                "scenes": [
                    _scene_data(match, place, rules) for place in range(len(match.frames))[first:]
                ],
                "forfeits": [
                    {
                        "seat": forfeit.seat,
                        "decision": forfeit.decision,
                        "text": say_forfeit(forfeit.seat, forfeit.faults, match.seats),
                    }
                    for forfeit in match.forfeits
                ],
                "last_answer": match.last_answer,
                "question": _question_data(match, rules),
                "result": match.result and result_data(match.result, match.seats),
                "review": match.result
                and f"run/matches/{match.result.match}?review={match.seats.you}",
                "closed": seat.closed,
            }
        )

    async def answer(request: Request) -> Response:
        given = await _read(request, token, MoveRequest)
        seat.answer(given.question, given.action, given.uno)
        return JSONResponse({})

    async def again(request: Request) -> Response:
        seat.play_again((await _read(request, token, RematchRequest)).match)
        return JSONResponse({})

    def refuse(request: Request, error: Exception) -> Response:
        return JSONResponse({"error": str(error)}, 409)

    return Starlette(
        routes=[
            Route("/", page),
            Route("/api/table", watch),
            Route("/api/answer", answer, methods=["POST"]),
            Route("/api/again", again, methods=["POST"]),
            Mount("/static", StaticFiles(directory=STATIC)),
            Mount("/run", make_app(cache, "/run", PlayLinks)),
        ],
        exception_handlers={InputError: refuse, 404: lambda *_: RedirectResponse("/")},
    )


def _check(request: Request, token: str) -> None:
    """Refuse a request without the page's token, which another site cannot read."""
    given = request.headers.get("x-arena-token", "")
    if not secrets.compare_digest(given.encode(), token.encode()):
        raise HTTPException(403, "This table takes moves only from its own page.")


async def _read(request: Request, token: str, kind: type[T]) -> T:
    _check(request, token)
    try:
        return msgspec.json.decode(await request.body(), type=kind)
    except msgspec.DecodeError as error:
        raise HTTPException(400, str(error)) from None


def _scene_data(match: MatchState, place: int, rules: Rules) -> dict[str, Any]:
    """Return a scene. A forced move gets a question, so that the page can still ask it."""
    frame, question = match.frames[place], None
    if frame.forced and (acted := frame.acted):
        prompt = Prompt(acted.phase, [acted.action], match.frames[:place], match.seats, rules)
        question = prompt.data()
    return scene_data(frame) | {"question": question}


def _question_data(match: MatchState, rules: Rules) -> dict[str, Any] | None:
    if (question := match.question) is None:
        return None
    prompt = Prompt(question.phase, question.actions, match.frames, match.seats, rules)
    return prompt.data() | {"number": question.number, "needs_uno": question.needs_uno}
