"""One page of the list of matches, filtered by the URL's query."""

from __future__ import annotations

import dataclasses
from typing import Any

from starlette.requests import Request

from arena.runner.kinds import counted_in
from arena.store import queries
from arena.store.index import Index
from arena.web.overview import Overview
from arena.web.queries import PAGE_SIZE, number_in, page_in

_FILTERS = ("bot", "opponent", "result", "faults")


def match_list(request: Request, overview: Overview, index: Index) -> dict[str, Any]:
    """Return the values for the template of the match list."""
    filters = {key: request.query_params.get(key, "") for key in _FILTERS}
    wanted = queries.MatchFilter(
        bot=overview.row(filters["bot"]).logged_as if filters["bot"] else None,
        opponent=overview.row(filters["opponent"]).logged_as if filters["opponent"] else None,
        won={"won": True, "lost": False}.get(filters["result"]),
        faults_only=bool(filters["faults"]),
        log_end=number_in(request, "at"),
    )
    now = queries.count(index, dataclasses.replace(wanted, log_end=None))
    if wanted.log_end is None and index.run.is_playing():
        wanted = dataclasses.replace(wanted, log_end=index.log_end)
    total = now if wanted.log_end is None else queries.count(index, wanted)
    pages = max(1, -(-total // PAGE_SIZE))
    page = min(page_in(request), pages)
    counted = counted_in(index.run)
    void = queries.count_void(index, counted, wanted)
    rows = queries.listed(index, counted, wanted, (page - 1) * PAGE_SIZE, PAGE_SIZE)
    counts = {"total": total - void, "void": void, "newer": max(0, now - total)}
    counts |= {"page": page, "pages": pages}
    return counts | {"overview": overview, "rows": rows, "filters": filters, "at": wanted.log_end}
