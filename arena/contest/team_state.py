"""The state of each team in a contest. Every page and command takes its wording from here."""

from __future__ import annotations

import functools

from arena.contest.config import ContestConfig
from arena.contest.db import ContestDb
from arena.contest.final.standings import FinalStandings
from arena.contest.final.stored import final_of
from arena.contest.ladder.quotas import LogQuota
from arena.contest.standings import StateName, TeamState
from arena.store.index import Index
from arena.store.roster import DISQUALIFIED, Member, Roster
from arena.text.units import count


def is_provisional(member: Member, index: Index, settings: ContestConfig) -> bool:
    """Return whether a version has too few matches for a firm rating.

    Void matches count, so that a rival's new submission cannot make it provisional again.
    """
    return member.active and index.matches_of(member.bot.name) < settings.limits.provisional_matches


class TeamStates:
    """A view of a contest at one moment, which gives the state of any of its teams."""

    def __init__(
        self,
        index: Index,
        db: ContestDb,
        roster: Roster,
        settings: ContestConfig,
        final: FinalStandings | None,
    ) -> None:
        self._index, self._settings, self._final = index, settings, final
        # A submission joins the roster before it stops waiting, so reading in this order sees it.
        self._being_checked = {version.team for version in db.waiting_versions()}
        self._members = roster.members()
        self._current = {m.entrant: m for m in self._members if not m.replaced}
        self._disqualified = roster.get_metadata(DISQUALIFIED)
        self._is_final_called = db.frozen
        self.why_paused = LogQuota(index.run).why_paused(settings.limits.log_mib_per_day)
        final_run = final_of(index.run) if final else None
        self._finalists = {bot.name: bot for bot in final_run.manifest.bots} if final_run else {}

    def of(self, team: str) -> TeamState:
        if team in self._disqualified:
            return TeamState("disqualified", "The team is disqualified, and its matches are void.")
        if self._final:
            return self._in_the_final(team, self._final)
        member = self._current.get(team)
        if member and member.active:
            return TeamState(*self._in_play(member), member.bot.name)
        if team in self._being_checked:
            return TeamState(
                "being checked", "No bot is in play while a submission is being checked."
            )
        if member is None:
            return TeamState("no bot", "The team has no bot in play.")
        if member.disqualified:
            text = f"{_describe(member.bot.name)} is disqualified, and no other is in play."
            return TeamState("disqualified", text, member.bot.name)
        text = f"{_describe(member.bot.name)} was taken out of play, and no other has taken over."
        return TeamState("retired", text, member.bot.name)

    def _in_play(self, member: Member) -> tuple[StateName, str]:
        version = _describe(member.bot.name)
        if why := self._why_waiting(member):
            return "paused", f"{version} is waiting: {why}."
        playing = f"{version} is in play{' while it is connected' if member.bot.remote else ''}"
        if is_provisional(member, self._index, self._settings):
            enough = count(self._settings.limits.provisional_matches, "match")
            return "provisional", f"{playing}, and is provisional until it has played {enough}."
        return "playing", f"{playing}."

    @functools.cached_property
    def _in_play_count(self) -> int:
        return sum(member.active for member in self._current.values())

    def _why_waiting(self, member: Member) -> str | None:
        if self._is_final_called:
            return "the ladder has ended, and the final has not begun"
        if member.bot.remote and not self._settings.remote:
            return "the contest now takes only submissions"
        if self._in_play_count < self._index.run.manifest.game.players:
            return "too few bots are in play to fill a table"
        return self.why_paused

    def _in_the_final(self, team: str, final: FinalStandings) -> TeamState:
        if team in final.left_out:
            text = "The final took only the ladder's best teams, and this was not among them."
            return TeamState("out of the final", text)
        if team not in self._finalists:
            return TeamState("out of the final", "The team has no part in the final.")
        digest = self._finalists[team].digest
        own = (m.bot for m in self._members if m.entrant == team)
        name = next((bot.name for bot in own if bot.digest == digest), "")
        version, row = _describe(name), next((b for b in final.bots if b.name == team), None)
        if row and row.retired:
            return TeamState("out of the final", f"{version} was taken out of the final.", name)
        stage = reached[0] if (reached := final.reached(team)) else 0
        where = f"stage {stage} of {final.stage_count}"
        if final.settled is None and stage < len(final.stages):
            text = f"{version} went out of the final in {where}."
            return TeamState("out of the final", text, name)
        if final.settled is None:
            text = f"{version} is in {f'{where} of ' if stage else ''}the final."
            return TeamState("in the final", text, name)
        if not (row and row.rank):
            return TeamState("out of the final", f"{version} has no result in the final.", name)
        field = sum(bool(bot.rank) for bot in final.bots)
        text = f"{version} finished in place {row.rank} of {field} in the final."
        how_far = f" It reached {where}." if stage and row.rank > 1 else ""
        return TeamState("placed", text + how_far, name, row.rank)


def _describe(version: str) -> str:
    """Return a phrase such as "Version 3", given a version's name in the log."""
    number = version.rpartition("@")[2]
    if number == "remote":
        return "The bot on the team's own machine"
    return f"Version {number}" if number.isdecimal() else "The team's bot"
