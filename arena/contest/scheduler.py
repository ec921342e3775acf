"""A contest's ladder. It never ends, and plays only while some version's place is in doubt."""

from __future__ import annotations

import contextlib
import dataclasses
import itertools
from collections import Counter
from collections.abc import Mapping

from arena.bots.spec import BotSpec
from arena.contest.config import ConfigWatcher
from arena.contest.db import ContestDb
from arena.contest.final import Final, final_of
from arena.contest.quotas import BotSpeeds, LogQuota, NoteQuota
from arena.contest.standings import ContestStandings
from arena.contest.team_state import TeamStates, is_provisional
from arena.errors import InputError
from arena.league.ladder import LadderScheduler
from arena.runner.kinds import SessionContext, SessionOptions
from arena.stats.ratings import Ratings
from arena.store.counted import CountedMatches
from arena.store.index import Index, read_index
from arena.store.reader import Warn
from arena.store.roster import DISQUALIFIED, FAILURES, Member, open_roster
from arena.store.run import Run
from arena.store.schema import PlayedSet
from arena.worker.messages import Block, Retired, Withdraw
from uno_engine.spelling import did_you_mean

REMOTE = "@remote"
"""After a team's name, the version that plays from its own machine."""
_BLOCKS_TO_PROVE = 8
_NO_TOKEN = "revoked"


class Contest(LadderScheduler):
    kind = "contest"
    one_row_each = True
    tells_of_faults = False

    def __init__(self, context: SessionContext, terms: SessionOptions) -> None:
        run = context.index.run
        self._db = context.cleanup.enter_context(contextlib.closing(ContestDb(run)))
        self._settings = ConfigWatcher(run, lambda problem: None)
        self._counted: Counter[str] = Counter()
        """By version, its matches against those that are still in play."""
        self._counted_without: frozenset[str] | None = None
        self._too_close: set[str] = set()
        self._turn: list[str] = []
        self._warn = context.warn
        self._why_paused: str | None = None
        self._fitted_on: object = None
        self._log, self._notes, self._speeds = LogQuota(run), NoteQuota(), BotSpeeds(context.clock)
        super().__init__(context, terms)

    @classmethod
    def terms_to_resume(cls, run: Run) -> SessionOptions:
        raise InputError(f"{run.folder} is a contest. Carry on with `arena contest serve`.")

    @classmethod
    def entrants(cls, run: Run) -> list[str]:
        with contextlib.closing(ContestDb(run, writing=False)) as db:
            return list(db.teams())

    @classmethod
    def set_token(cls, run: Run, name: str, hashed: str) -> None:
        with contextlib.closing(ContestDb(run)) as db:
            if name not in db.teams():
                raise InputError(did_you_mean("team", name, db.teams()))
            db.set_tokens({name: hashed})

    @classmethod
    def _counted_among(cls, members: list[Member]) -> CountedMatches:
        return CountedMatches.of(members, True, all_numbered=True)

    @classmethod
    def _provisional(cls, index: Index, rows: Mapping[str, Member]) -> set[str]:
        settings = ConfigWatcher(index.run, lambda problem: None)()
        return {row for row, member in rows.items() if is_provisional(member, index, settings)}

    @classmethod
    def result(
        cls,
        index: Index,
        warn: Warn,
        anchor: str | None = None,
        baseline: str | None = None,
    ) -> ContestStandings:
        run, final = index.run, None
        settings = ConfigWatcher(run, warn)()
        ladder = super().result(index, warn, anchor, baseline)
        if final_run := final_of(run):
            with read_index(final_run, warn) as final_index:
                final = Final.result(final_index, warn)
        with (
            contextlib.closing(ContestDb(run, writing=False)) as db,
            open_roster(run, writing=False) as roster,
        ):
            view = TeamStates(index, db, roster, settings, final)
            states = {team: view.of(team) for team in db.teams()}
        barred = {team for team, state in states.items() if state.name == "disqualified"}
        bots = [  # A team can be disqualified before it has a bot.
            dataclasses.replace(bot, disqualified=True) if bot.name in barred else bot
            for bot in ladder.bots
        ]
        figures = vars(dataclasses.replace(ladder, bots=bots))
        return ContestStandings(**figures, states=states, why_paused=view.why_paused, final=final)

    def _require_a_table(self) -> None:
        """The contest keeps running while it has too few bots to fill a table."""

    def is_exhausted(self) -> bool:
        return False

    def next_block(self, matches: int, remote: bool) -> Block | None:
        if block := super().next_block(matches, remote):
            self._speeds.note_block(block)
        return block

    def accept(self, played: PlayedSet) -> list[PlayedSet]:
        if self._counted_matches.counts(bots := played.matches[0].bots):
            self._counted.update(dict.fromkeys(bots, len(played.matches)))
        self._speeds.note_set(played)
        return super().accept(self._notes.within(played))

    def on_presence(self, name: str, connected: bool) -> None:
        super().on_presence(name, connected)
        if connected and not (self._settings().is_past_closing or self._db.frozen):
            self._roster.add_version(BotSpec(name, "remote", ""), name.removesuffix(REMOTE))

    def on_retired(self, retired: Retired) -> None:
        """The team's last good version takes over."""
        was_playing = retired.name in self._active
        super().on_retired(retired)
        self.retired.clear()  # Nobody will read it.
        if not was_playing or retired.name in self._active:
            return
        self._roster.set_metadata(FAILURES, {retired.name: retired.reason})
        members, failed = self._roster.members(), self._roster.get_metadata(FAILURES)
        family = next(m.entrant for m in members if m.bot.name == retired.name)
        own = [m for m in members if m.entrant == family]
        good = [m.bot.name for m in own if m.bot.name not in failed and not m.bot.remote]
        if good and all(member.retired_for for member in own) and not self._db.frozen:
            self._roster.set_retired(good[-1], None)

    def _read_roster(self) -> None:
        before = self._active
        super()._read_roster()
        gone = (bot for name, bot in before.items() if name not in self._active)
        self._orders += [Withdraw(bot.name) for bot in gone if not bot.remote]
        self._is_over = self._db.frozen
        barred, allowed = self._roster.get_metadata(DISQUALIFIED), self._settings().remote
        for team, hashed in self._db.teams().items():
            if allowed or team + REMOTE in self._expected:
                hashed = hashed if allowed and team not in barred else _NO_TOKEN
                self._expect(BotSpec(team + REMOTE, "remote", "", token_hash=hashed))
        if self._counted_without != self._counted_matches.excluded:
            self._counted_without, self._counted = self._counted_matches.excluded, Counter()
            for (names, _, size), sets in self._tally.outcomes.items():
                if self._counted_matches.counts(names):
                    for name in names:
                        self._counted[name] += sets * size

    def _is_free(self, bot: BotSpec, remote: bool) -> bool:
        return self._speeds.is_free(bot.name) and super()._is_free(bot, remote)

    def _close(self, number: int) -> int:
        self._speeds.close(number, self._open[number][0])
        return super()._close(number)

    def _choose(self, free: list[str]) -> list[str]:
        """Opponents are quick ones where it can, so that a slow bot costs only its own time."""
        if not (needy := self._needs_matches(free)):
            return []
        self._turn = [self._pairing.longest_waiting(needy)]
        others = [name for name in free if name not in self._turn]
        return super()._choose(self._turn + self._speeds.quickest(others, self._players - 1))

    def _urgent(self, free: list[str]) -> list[str]:
        return self._turn

    def _needs_matches(self, free: list[str]) -> list[str]:
        """The new, or else the provisional, or else those too close to a neighbour."""
        self._log.begin_day_if_new()
        limits, spent = self._settings().limits, self._log.spent_today()
        has = {name: self._counted[name] + self._open_matches[name] for name in free}
        before, self._why_paused = self._why_paused, self._log.why_paused(limits.log_mib_per_day)
        if self._why_paused and self._why_paused != before:
            self._warn(f"play is paused: {self._why_paused}.")
        if self._why_paused or self._is_over:
            return []
        needy = [n for n in free if not self._counted[n]]
        needy = needy or [n for n in free if has[n] < limits.provisional_matches]
        if not needy and spent < limits.log_mib_per_day / 2:
            needy = [n for n in free if n in self._too_close and has[n] < limits.most_matches]
        return needy

    def _most_matches(self, lineup: tuple[str, ...]) -> int:
        usual = self._settings().limits.provisional_matches // _BLOCKS_TO_PROVE
        return min(usual, self._speeds.most_matches(lineup))

    def _fit_if_due(self) -> None:
        known = (self._tally.matches, tuple(self._active))
        if known != self._fitted_on and self._clock() >= self._fit_due:
            self._fitted_on = known
            super()._fit_if_due()

    def _learn(self, ratings: Ratings) -> None:
        super()._learn(ratings)
        order = sorted(self._active.keys() & ratings.names, key=ratings.rating)
        close = (pair for pair in itertools.pairwise(order) if ratings.too_close(*pair))
        self._too_close = set(itertools.chain.from_iterable(close))
