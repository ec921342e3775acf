"""A contest's ladder. It never ends, and plays only while some version's place is in doubt."""

from __future__ import annotations

import contextlib

from arena.bots.spec import BotSpec
from arena.contest.config import ConfigWatcher
from arena.contest.db import ContestDb
from arena.contest.pairing import ContestPairing
from arena.contest.quotas import NoteQuota
from arena.league.ladder import LadderScheduler
from arena.runner.scheduler import SessionContext, SessionOptions
from arena.store.roster import DISQUALIFIED, FAILURES
from arena.store.schema import PlayedSet
from arena.worker.messages import Retired, Withdraw

REMOTE = "@remote"
"""After a team's name, the version that plays from its own machine."""
_NO_TOKEN = "revoked"


class ContestScheduler(LadderScheduler):
    """A ladder under the contest's pairing, which also keeps each team's version in play."""

    reports_faults = False

    def __init__(self, context: SessionContext, session: SessionOptions) -> None:
        run = context.index.run
        self._db = context.cleanup.enter_context(contextlib.closing(ContestDb(run)))
        self._settings = ConfigWatcher(run, lambda problem: None)
        self._notes, self._pairing = NoteQuota(), ContestPairing(context, self._settings)
        super().__init__(context, session, self._pairing)

    def accept(self, played: PlayedSet) -> list[PlayedSet]:
        return super().accept(self._notes.within(played))

    def on_presence(self, name: str, connected: bool) -> None:
        super().on_presence(name, connected)
        if connected and not (self._settings().is_past_closing or self._db.frozen):
            self.roster.add_version(BotSpec(name, "remote", ""), name.removesuffix(REMOTE))

    def on_retired(self, retired: Retired) -> None:
        """Take a version out of play, and put its team's last good one in its place."""
        was_playing = retired.name in self.state.active
        super().on_retired(retired)
        self.retired.clear()  # Nobody will read it.
        if not was_playing or retired.name in self.state.active:
            return
        self.roster.set_metadata(FAILURES, {retired.name: retired.reason})
        members, failed = self.roster.members(), self.roster.get_metadata(FAILURES)
        entrant = next(m.entrant for m in members if m.bot.name == retired.name)
        own = [m for m in members if m.entrant == entrant]
        good = [m.bot.name for m in own if m.bot.name not in failed and not m.bot.remote]
        if good and all(member.retired_for for member in own) and not self._db.frozen:
            self.roster.set_retired(good[-1], None)

    def read_roster(self) -> None:
        before = self.state.active
        super().read_roster()
        gone = (bot for name, bot in before.items() if name not in self.state.active)
        self._orders += [Withdraw(bot.name) for bot in gone if not bot.remote]
        self._pairing.is_over = self._db.frozen
        barred, allowed = self.roster.get_metadata(DISQUALIFIED), self._settings().remote
        for team, hashed in self._db.teams().items():
            if allowed or team + REMOTE in self.allowed_tokens:
                hashed = hashed if allowed and team not in barred else _NO_TOKEN
                self.allow_remote(BotSpec(team + REMOTE, "remote", "", token_hash=hashed))
