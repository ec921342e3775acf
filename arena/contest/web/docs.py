"""The routes of the entrants' manual, the description of the game, and the wheels."""

from __future__ import annotations

from typing import Any

import msgspec
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import Route

from arena.contest.service import RefusedError
from arena.contest.startup import STARTER_PROGRAMS
from arena.contest.web.auth import address_of, app_state, rate_limit
from arena.contest.web.manual import PROTO, manual_pages
from arena.contest.web.responses import addresses_for, download, page
from arena.contest.web.urls import wheel_path
from arena.contest.web.wheel import project_file
from arena.launch.building import START_TIMES
from arena.launch.sandbox import SCRATCH_BYTES
from arena.launch.sandbox_init import MAX_TASKS
from arena.store.manifest import GameConfig
from arena.transport.site_client import DESCRIPTION_PATH, WHEELS_PATH, ContestDescription
from arena.version import running_version
from uno_engine import Card, Round

WHEELS_PER_HOUR = 600
CONTENTS = {
    "": "The game",
    "notation": "Cards and notation",
    "tutorial": "Entering a contest",
    "guide": "Writing a bot",
    "sdk": "The Python SDK",
    "protocol": "Other languages",
    "sandbox": "What a bot has",
    "install": "On your own machine",
    "rules": "Every ruling",
}
"""The pages that an entrant needs. The rest of the manual is reached by their links."""
_TOP, _HAND = "R5", "R2 G5 RS B9 YD W W4"


def _show(request: Request, template: str, name: str, **variables: Any) -> Response:
    shown: dict[str, Any] = {"current": name, "title": CONTENTS.get(name), "sections": {}}
    game = app_state(request).service.run.manifest.game
    shown |= {"contents": CONTENTS, "game": game, "identity": ""}
    return page(request, f"contest/docs/{template}", **shown | variables)


def game_variables(game: GameConfig) -> dict[str, Any]:
    """Return the variables of the game's page. The engine decides its example's legal plays."""
    rules = game.engine_rules()
    example = Round.from_position(rules, hands=[_HAND, "B1 B2"], top=_TOP)
    playable = {str(action.card) for action in example.legal_actions}
    hand = {card: card in playable for card in _HAND.split()}
    return {"rules": rules, "players": game.players, "top": _TOP, "hand": hand}


def _game(request: Request) -> Response:
    game = app_state(request).service.run.manifest.game
    return _show(request, "game", "", **game_variables(game))


async def _sandbox(request: Request) -> Response:
    survey = app_state(request).sandbox
    facts = {
        "found": await survey.contents(),
        "limits": survey.limits,
        "build_time": START_TIMES * survey.limits.start_time,
        "scratch_mib": SCRATCH_BYTES >> 20,
        "most_tasks": MAX_TASKS,
        "starters": STARTER_PROGRAMS,
        "version": running_version(),
    }
    return await run_in_threadpool(_show, request, "sandbox", "sandbox", **facts)


def _install(request: Request) -> Response:
    return _show(request, "install", "install")


def _manual(request: Request) -> Response:
    if (found := manual_pages().get(name := request.path_params["page"])) is None:
        raise RefusedError(404, "the manual has no such page.")
    cards = [Card.parse(text) for text in ("R5", "Y0", "GS", "BR", "YD", "W", "W4")]
    title = CONTENTS.get(name, found.title)
    return _show(
        request, "manual", name, title=title, html=found.html, sections=found.sections, cards=cards
    )


def _proto(request: Request) -> Response:
    return FileResponse(project_file(PROTO), media_type="text/plain")


def _wheels(request: Request) -> Response:
    return page(request, "contest/docs/wheels", names=[*app_state(request).wheels()], identity="")


def _wheel(request: Request) -> Response:
    if (wheel := app_state(request).wheels().get(request.path_params["name"])) is None:
        command = addresses_for(request).install_command
        raise RefusedError(404, f"the server has no such wheel. Install its own with: {command}")
    rate_limit(request, address_of(request), "downloads of the wheel", WHEELS_PER_HOUR, "hour")
    return download(wheel.content, wheel.name)


def _description(request: Request) -> Response:
    game = app_state(request).service.run.manifest.game
    description = ContestDescription(
        running_version(),
        wheel_path(),
        game.rules,
        game.players,
        game.move_time,
        game.time_bank,
        game.faults,
    )
    return JSONResponse(msgspec.to_builtins(description))


ROUTES = [
    Route("/docs/", _game),
    Route("/docs/game", _game),
    Route("/docs/sandbox", _sandbox),
    Route("/docs/install", _install),
    Route("/docs/referee.proto", _proto),
    Route("/docs/{page}", _manual),
    Route(f"/{WHEELS_PATH}", _wheels),
    Route(f"/{WHEELS_PATH}{{name}}", _wheel),
    Route(f"/{DESCRIPTION_PATH}", _description),
]
