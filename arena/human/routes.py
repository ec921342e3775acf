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

from arena.analysis.narration import describe_rules
from arena.errors import InputError
from arena.human.seat import HumanSeat, Question
from arena.web.app import make_app
from arena.web.match_data import scene_data
from arena.web.queries import number_in
from arena.web.rendering import STATIC, render
from arena.web.run_cache import RunCache
from arena.web.urls import Links
from uno_engine import Phase, Rules

T = TypeVar("T")
_POLL_SECONDS = 20
_PROMPTS = {
    Phase.TURN: "Your turn.",
    Phase.DRAWN: "You drew a card that you can play.",
    Phase.PENALTY: "A penalty is coming to you.",
    Phase.CATCH: "Somebody has one card left, and did not call UNO.",
    Phase.JUMP_IN: "You hold the same card, so you may jump in.",
    Phase.COLOR: "The opening card is a Wild. Name its colour.",
}
_PASSING = {Phase.DRAWN: "Keep it", Phase.CATCH: "Let it go", Phase.JUMP_IN: "Wait"}
_BUTTONS = {"draw": "Draw", "accept": "Accept", "challenge": "Challenge", "catch": "Catch!"}


class MoveRequest(msgspec.Struct):
    question: int
    action: str
    uno: bool = False


class RematchRequest(msgspec.Struct):
    match: int


def make_table(seat: HumanSeat, cache: RunCache) -> Starlette:
    """Return the web app at which a person plays from this seat."""
    token = secrets.token_urlsafe()
    rules = cache.run.manifest.game.rules

    def page(request: Request) -> Response:
        goal = f"to {rules['target']}" if rules["target"] else "one round"
        variables = {
            "token": token,
            "rules": f"{describe_rules(rules | {'target': Rules().target})}, {goal}",
        }
        return HTMLResponse(render("human/play", Links(), **variables))

    def watch(request: Request) -> Response:
        """Answer with the match's state, once that is newer than the version that the page has."""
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
                "scenes": [scene_data(frame) for frame in match.frames[first:]],
                "last_answer": match.last_answer,
                "question": match.question and _question_data(match.question),
                "ending": match.ending,
                "review": match.logged_as
                and f"run/matches/{match.logged_as}?review={match.seats.you}",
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
            Mount("/run", make_app(cache, prefix="/run")),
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


def _question_data(question: Question) -> dict[str, Any]:
    labels = _BUTTONS | {"pass": _PASSING.get(question.phase, "Pass")}
    return {
        "number": question.number,
        "prompt": _PROMPTS[question.phase],
        "needs_uno": question.needs_uno,
        "actions": [
            {
                "text": action.text,
                "card": action.card and action.card.text,
                "color": action.color,
                "target": action.target,
                "label": labels.get(action.kind),
            }
            for action in question.actions
        ],
    }
