"""The routes of the final: its page, its stages, their matches, and its download."""

from __future__ import annotations

from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Route

from arena.contest.final.download import PUBLIC_LOG
from arena.contest.final.stored import final_of
from arena.contest.service import RefusedError
from arena.contest.web.auth import address_of, app_state, rate_limit
from arena.contest.web.public import limit_log_pages, preview, replay
from arena.contest.web.responses import links_for, page
from arena.runner.kinds import counted_in
from arena.store import queries
from arena.store.index import read_index
from arena.store.run import Run
from arena.web.queries import PAGE_SIZE, page_in


async def _final(request: Request) -> Response:
    return app_state(request).board.final_page.answer(request)


def _run_of(request: Request) -> Run:
    if (final := final_of(app_state(request).service.run)) is None:
        raise RefusedError(404, "the final has not begun.")
    return final


def _stage(request: Request) -> Response:
    """Return an ended stage's table, a `team`'s results, or its matches with an `opponent`."""
    final, number = app_state(request).board.final, request.path_params["number"]
    if not (final and 1 <= number <= len(final.stages) and final.stages[number - 1].is_over):
        raise RefusedError(404, f"stage {number} of the final has not ended.")
    stage, shown = final.stages[number - 1], dict[str, object]()
    team, opponent = (request.query_params.get(key) for key in ("team", "opponent"))
    if team and not (meetings := stage.meetings_of(team)):
        raise RefusedError(404, f"there is no such team in stage {number}.")
    if team and opponent:
        limit_log_pages(request)
        numbers = stage.matches_between(team, opponent)
        pages = max(1, -(-len(numbers) // PAGE_SIZE))
        start = (min(page_in(request), pages) - 1) * PAGE_SIZE
        wanted = queries.MatchFilter(numbers=tuple(numbers[start : start + PAGE_SIZE]))
        with read_index(_run_of(request), lambda problem: None) as index:
            rows = queries.listed(index, counted_in(index.run), wanted, 0, PAGE_SIZE)
        shown = {"rows": rows[::-1], "page": start // PAGE_SIZE + 1, "pages": pages}
        meetings = [each for each in meetings if each.opponent == opponent]
        if not meetings:
            raise RefusedError(404, f"those teams did not meet in stage {number}.")
    shown |= {"team": team, "opponent": opponent, "meetings": meetings if team else []}
    links = links_for(request).in_final()
    return page(request, "contest/stage", links=links, final=final, number=number, **shown)


def _public_match(request: Request) -> tuple[Run, int]:
    final, number = app_state(request).board.final, request.path_params["number"]
    if not (final and final.shows_match(number)):
        raise RefusedError(404, f"no stage of the final that has ended has a match {number}.")
    return _run_of(request), number


def _match(request: Request) -> Response:
    return replay(request, *_public_match(request))


def _preview(request: Request) -> Response:
    return preview(request, *_public_match(request))


def _download(request: Request) -> Response:
    if not (path := _run_of(request).folder / PUBLIC_LOG).exists():
        raise RefusedError(404, "the final has not ended.")
    rate_limit(request, address_of(request), "downloads", 120, "hour")
    return FileResponse(path, filename="final.zip")


ROUTES = [
    Route("/final", _final),
    Route("/final/stages/{number:int}", _stage),
    Route("/final/matches/{number:int}", _match),
    Route("/final/matches/{number:int}/preview", _preview),
    Route("/final.zip", _download),
]
