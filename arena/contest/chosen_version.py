"""The submission that a team has chosen to play with."""

from __future__ import annotations

from arena.contest.db import ContestDb
from arena.store.roster import FAILURES, REPLACEMENTS, Member, Roster


def chosen_submission(team: str, roster: Roster, db: ContestDb) -> Member | None:
    """Return the team's active submission, or else the latest active one that has not failed."""
    own = [m for m in roster.members() if m.entrant == team and not m.bot.remote]
    failed = roster.get_metadata(FAILURES)
    # Earlier releases did not record replacements, so there the order of submissions decides.
    history = [*(version.bot for version in db.versions(team)), *roster.get_metadata(REPLACEMENTS)]
    latest = {name: place for place, name in enumerate(history)}
    usable = [
        member
        for member in own
        if member.active
        or (member.replaced and not member.disqualified and member.bot.name not in failed)
    ]
    return max(usable, key=lambda m: (m.active, latest.get(m.bot.name, -1)), default=None)
