"""One match as a single HTML file, which needs no server."""

from __future__ import annotations

from arena.runner.kinds import hides_notes
from arena.store.run import Run
from arena.store.schema import Record
from arena.web.match_data import match_data
from arena.web.rendering import render
from arena.web.review_data import nearest_seat, review_data


def standalone_page(run: Run, record: Record, viewer: int | None, only_round: int | None) -> str:
    """Return the page. With a `viewer` it has only that seat's view, and otherwise every seat's."""
    seats, notes = range(len(record.bots)), not hides_notes(run)
    viewers = [None, *seats] if viewer is None else [viewer]
    nearest = {"nearest": nearest_seat(run, record)}
    return render(
        "match",
        None,
        views=[match_data(record, seat, notes, only_round) | nearest for seat in viewers],
        viewers=viewers,
        reviews={s: review_data(run, record, s, only_round) for s in seats if viewer is None},
    )
