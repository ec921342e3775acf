"""The scheduler of a contest's ladder, which plays only while some rank is uncertain."""

from __future__ import annotations

import contextlib

from arena.bots.spec import BotSpec
from arena.contest.chosen_version import chosen_submission
from arena.contest.config import ConfigWatcher
from arena.contest.db import ContestDb
from arena.contest.ladder.forecast import save_waits, seconds_to_play
from arena.contest.ladder.pairing import ContestPairing
from arena.contest.ladder.quotas import NoteQuota
from arena.league.ladder import LadderScheduler
from arena.runner.scheduler import SessionContext, SessionOptions
from arena.runner.sharing import TimeSharing
from arena.runner.speeds import read_speeds, save_speeds
from arena.store.roster import DISQUALIFIED, FAILURES
from arena.store.schema import PlayedSet
from arena.worker.messages import Block, Order, Reinstate, Retired, Usage, Withdraw

REMOTE = "@remote"
"""The suffix that marks a team's remote bot, as in `ann@remote`."""
_NO_TOKEN = "revoked"
_RESTART_SECONDS = 1.0
"""The time that is charged for a timeout or a crash, for the wait and the restart."""
_FORECAST_SECONDS, _RETRY_SECONDS = 2.0, 0.25


class ContestScheduler(LadderScheduler):
    """A ladder under the contest's pairing, which also keeps each team's version in play."""

    reports_faults = False
    repeats_deals = False
    """False, since repeats would double the process starts, which dominate a short block."""

    def __init__(self, context: SessionContext, session: SessionOptions) -> None:
        run = context.index.run
        self._db = context.cleanup.enter_context(contextlib.closing(ContestDb(run)))
        self._settings = ConfigWatcher(run, lambda problem: None)
        self._notes = NoteQuota()
        self._forecast_due, self._retry_at = 0.0, {True: 0.0, False: 0.0}
        self._forecast_for: object = None
        super().__init__(context, session)

    def make_policy(self, context: SessionContext) -> ContestPairing:
        self._sharing = TimeSharing(self.speeds, self.estimator, self.game.players)
        self._pairing = ContestPairing(context, self._settings, self._sharing)
        return self._pairing

    def next_block(self, matches: int, remote: bool) -> Block | None:
        """Return the next block. Workers ask very often, so a failed search pauses briefly."""
        if self._clock() < self._retry_at[remote]:
            return None
        if (block := super().next_block(matches, remote)) is None:
            self._retry_at[remote] = self._clock() + _RETRY_SECONDS
        return block

    def choose_lineup(self, free: list[str], remote: bool) -> list[str]:
        """Pick a line-up. Favouring bots whose processes are running would be unfair here."""
        # With a cluster, the server's own worker plays only the remote bots.
        only_remote = remote and self._context.has_cluster
        bots, first = self._pairing.choose(free, self.state, only_remote)
        return self.state.pairing.choose(bots, first, bots) if bots else []

    def accept(self, played: PlayedSet) -> list[PlayedSet]:
        for match in played.matches:
            for fault in (f for f in match.faults if f.kind in ("timeout", "crash")):
                self.on_usage(match.bots[fault.seat], Usage(0, _RESTART_SECONDS))
        return super().accept(self._notes.within(played))

    def on_usage(self, name: str, usage: Usage) -> None:
        super().on_usage(name, usage)
        self._pairing.charge(name, usage.seconds)

    def take_orders(self) -> list[Order]:
        for name in self._pairing.follow_speeds():
            if (bot := self.state.active.get(name)) and not bot.remote:
                self._orders += [Withdraw(name), Reinstate(name)]
        orders = super().take_orders()
        if self._clock() >= self._forecast_due:
            self._forecast_due = self._clock() + _FORECAST_SECONDS
            self._save_forecast()
        return orders

    def _save_forecast(self) -> None:
        """Store the versions' speeds for the final, and their waits for the teams' pages."""
        active, enough = self.state.active, self._settings().limits.provisional_matches
        unchecked = len(self._db.waiting_versions())
        known = (self.speeds.decisions.total(), self.matches, enough, tuple(active), unchecked)
        if known == self._forecast_for:
            return
        self._forecast_for = known
        speeds = {name: usage for name, usage in self.speeds.latest.items() if name in active}
        save_speeds(self.run, speeds, forget=self.state.counted.excluded)
        left = {name: n for name in speeds if (n := enough - self._pairing.matches[name]) > 0}
        save_waits(self.run, seconds_to_play(self._sharing, left, unchecked, self.estimator.cores))

    def on_presence(self, name: str, connected: bool) -> None:
        super().on_presence(name, connected)
        if connected and not (self._settings().is_past_closing or self._db.frozen):
            self.roster.add_version(BotSpec(name, "remote", ""), name.removesuffix(REMOTE))

    def on_retired(self, retired: Retired) -> None:
        """Take a version out of play, and put its team's last good one in its place."""
        was_playing = retired.name in self.state.active
        super().on_retired(retired)
        self.retired.clear()  # The list is never reported, and would grow for ever.
        if not was_playing or retired.name in self.state.active:
            return
        self.roster.set_metadata(FAILURES, {retired.name: retired.reason})
        members = self.roster.members()
        team = next(m.entrant for m in members if m.bot.name == retired.name)
        is_out = all(member.retired_for for member in members if member.entrant == team)
        if (
            is_out
            and not self._db.frozen
            and (good := chosen_submission(team, self.roster, self._db))
        ):
            self.roster.set_retired(good.bot.name, None)

    def read_roster(self) -> None:
        before = self.state.active
        super().read_roster()
        if newcomers := self.state.active.keys() - before.keys():
            tried = read_speeds(self.run)
            for name in newcomers & (tried.keys() - self.speeds.latest.keys()):
                self.speeds.latest[name] = tried[name]
        gone = (bot for name, bot in before.items() if name not in self.state.active)
        self._orders += [Withdraw(bot.name) for bot in gone if not bot.remote]
        self._pairing.is_over = self._db.frozen
        barred, allowed = self.roster.get_metadata(DISQUALIFIED), self._settings().remote
        for team, hashed in self._db.teams().items():
            if allowed or team + REMOTE in self.allowed_tokens:
                hashed = hashed if allowed and team not in barred else _NO_TOKEN
                self.allow_remote(BotSpec(team + REMOTE, "remote", "", token_hash=hashed))
