"""A seat's review of one match, as a replay shows it."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from arena.analysis.replaying import MismatchError
from arena.analysis.review.match import is_person, post_mortem
from arena.analysis.review.wording import describe_chances, describe_mistake
from arena.store.run import Run
from arena.store.schema import Record


def nearest_seat(run: Run, record: Record) -> int:
    """Return the seat to draw at the bottom when all hands are shown: a person's, or seat 0."""
    return next((seat for seat, name in enumerate(record.bots) if is_person(run, name)), 0)


def review_data(
    run: Run, record: Record, seat: int, only_round: int | None = None
) -> dict[str, Any]:
    """Return a seat's review of a match. It uses every hand, so a seat's view must not show it."""
    try:
        found = post_mortem(run, record, seat, lambda done: None, only_round)
    except MismatchError as error:
        return {"summary": f"It cannot be reviewed: {error}.", "chances": [], "worst": []}
    during = [point for point in found.chances if only_round in (None, point.round)]
    # Each chance holds before its decision, so it is drawn at the previous one. When only one round
    # is shown, the chance at the next deal is its last point.
    curve = [(only_round or c.round, c.decision - 1, c.chance) for c in found.chances]
    if only_round in (None, len(record.rounds)):
        curve.append((len(record.rounds), len(record.thinking_us), found.result))
    return {
        "summary": describe_chances(replace(found, chances=during)),
        "chances": [{"round": r, "decision": d, "chance": chance} for r, d, chance in curve],
        "worst": [
            {"decision": mistake.decision, "text": describe_mistake(mistake, found.person)}
            for mistake in found.worst
        ],
    }
