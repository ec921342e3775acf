"""The review from which a team's page takes its best advice."""

from __future__ import annotations

from arena.analysis.review.text import BotReview, Review
from arena.contest.practice.team_reports import REPORTED_ROUNDS, MatchCount, VersionReports


class TeamAdvice:
    """A cache of each team's latest review, renewed only when there are many more matches.

    A version's report goes stale whenever a rival submits, because some matches become void. Its
    advice is still good, and renewing it for a class's open pages would keep a core busy.
    """

    def __init__(self, reports: VersionReports) -> None:
        self._reports = reports
        self._kept: dict[str, BotReview] = {}

    def of(self, team: str, bot: str, matches: MatchCount) -> BotReview | str | None:
        """Return a version's review, or why there is none, or None while it is being made."""
        kept = self._kept.get(team)
        kept = kept if kept and kept.name == bot else None
        if kept and (kept.rounds >= REPORTED_ROUNDS or matches.counted <= 1.5 * kept.matches):
            return kept
        report = self._reports.of(team, bot, matches)
        if report and isinstance(report.review, Review):
            kept = self._kept[team] = report.review.bots[0]
        return kept or (str(report.review or "It has no match to review.") if report else None)
