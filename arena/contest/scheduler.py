"""A contest's ladder. It never ends, and plays only while some version's place is in doubt."""

from __future__ import annotations

import contextlib
import dataclasses
import itertools
from collections import Counter
from collections.abc import Mapping

from arena.bots.spec import BotSpec
from arena.contest.config import LiveSettings
from arena.contest.db import Desk
from arena.contest.final import Final, final_of
from arena.contest.quotas import LogRation, NoteRation, Paces
from arena.contest.standings import ContestStandings
from arena.contest.team_state import TeamStates, is_provisional
from arena.errors import InputError
from arena.league.ladder import Ladder
from arena.runner.kinds import Means, Terms
from arena.stats.ratings import Ratings
from arena.store.counted import Lens
from arena.store.index import Index, read_index
from arena.store.reader import Complain
from arena.store.roster import DISQUALIFIED, FAILURES, Member, open_roster
from arena.store.run import Run
from arena.store.schema import PlayedSet
from arena.worker.messages import Block, Retired, Withdraw
from uno_engine.spelling import unknown

REMOTE = "@remote"
"""After a team's name, the version that plays from its own machine."""
_BLOCKS_TO_PROVE = 8
_NO_TOKEN = "revoked"


class Contest(Ladder):
    kind = "contest"
    one_row_each = True
    tells_of_faults = False

    def __init__(self, means: Means, terms: Terms) -> None:
        run = means.index.run
        self._desk = means.cleanup.enter_context(contextlib.closing(Desk(run)))
        self._settings = LiveSettings(run, lambda problem: None)
        self._counted: Counter[str] = Counter()
        """By version, its matches against those that are still in play."""
        self._counted_without: frozenset[str] | None = None
        self._in_doubt: set[str] = set()
        self._turn: list[str] = []
        self._complain = means.complain
        self._why_paused: str | None = None
        self._fitted_on: object = None
        self._log, self._notes, self._paces = LogRation(run), NoteRation(), Paces(means.clock)
        super().__init__(means, terms)

    @classmethod
    def terms_to_resume(cls, run: Run) -> Terms:
        raise InputError(f"{run.folder} is a contest. Carry on with `arena contest serve`.")

    @classmethod
    def entrants(cls, run: Run) -> list[str]:
        with contextlib.closing(Desk(run, writing=False)) as desk:
            return list(desk.teams())

    @classmethod
    def set_token(cls, run: Run, name: str, hashed: str) -> None:
        with contextlib.closing(Desk(run)) as desk:
            if name not in desk.teams():
                raise InputError(unknown("team", name, desk.teams()))
            desk.set_tokens({name: hashed})

    @classmethod
    def _lens_on(cls, members: list[Member]) -> Lens:
        return Lens.of(members, True, all_numbered=True)

    @classmethod
    def _provisional(cls, index: Index, rows: Mapping[str, Member]) -> set[str]:
        settings = LiveSettings(index.run, lambda problem: None)()
        return {row for row, member in rows.items() if is_provisional(member, index, settings)}

    @classmethod
    def result(
        cls,
        index: Index,
        complain: Complain,
        anchor: str | None = None,
        baseline: str | None = None,
    ) -> ContestStandings:
        run, final = index.run, None
        settings = LiveSettings(run, complain)()
        ladder = super().result(index, complain, anchor, baseline)
        if final_run := final_of(run):
            with read_index(final_run, complain) as final_index:
                final = Final.result(final_index, complain)
        with (
            contextlib.closing(Desk(run, writing=False)) as desk,
            open_roster(run, writing=False) as roster,
        ):
            view = TeamStates(index, desk, roster, settings, final)
            states = {team: view.of(team) for team in desk.teams()}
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
            self._paces.note_block(block)
        return block

    def accept(self, played: PlayedSet) -> list[PlayedSet]:
        if self._lens.admits(bots := played.matches[0].bots):
            self._counted.update(dict.fromkeys(bots, len(played.matches)))
        self._paces.note_set(played)
        return super().accept(self._notes.within(played))

    def on_presence(self, name: str, connected: bool) -> None:
        super().on_presence(name, connected)
        if connected and not (self._settings().is_past_closing or self._desk.frozen):
            self._roster.add_version(BotSpec(name, "remote", ""), name.removesuffix(REMOTE))

    def on_retired(self, retired: Retired) -> None:
        """The team's last good version takes over."""
        was_playing = retired.name in self._active
        super().on_retired(retired)
        self.retired.clear()  # Nobody will read it.
        if not was_playing or retired.name in self._active:
            return
        self._roster.record(FAILURES, {retired.name: retired.reason})
        members, failed = self._roster.members(), self._roster.facts(FAILURES)
        family = next(m.family for m in members if m.bot.name == retired.name)
        own = [m for m in members if m.family == family]
        good = [m.bot.name for m in own if m.bot.name not in failed and not m.bot.remote]
        if good and all(member.retired_for for member in own) and not self._desk.frozen:
            self._roster.set_retired(good[-1], None)

    def _read_roster(self) -> None:
        before = self._active
        super()._read_roster()
        gone = (bot for name, bot in before.items() if name not in self._active)
        self._orders += [Withdraw(bot.name) for bot in gone if not bot.remote]
        self._is_over = self._desk.frozen
        barred, allowed = self._roster.facts(DISQUALIFIED), self._settings().remote
        for team, hashed in self._desk.teams().items():
            if allowed or team + REMOTE in self._expected:
                hashed = hashed if allowed and team not in barred else _NO_TOKEN
                self._expect(BotSpec(team + REMOTE, "remote", "", token_hash=hashed))
        if self._counted_without != self._lens.left_out:
            self._counted_without, self._counted = self._lens.left_out, Counter()
            for (names, _, size), sets in self._tally.outcomes.items():
                if self._lens.admits(names):
                    for name in names:
                        self._counted[name] += sets * size

    def _is_free(self, bot: BotSpec, remote: bool) -> bool:
        return self._paces.is_free(bot.name) and super()._is_free(bot, remote)

    def _close(self, number: int) -> int:
        self._paces.close(number, self._open[number][0])
        return super()._close(number)

    def _choose(self, free: list[str]) -> list[str]:
        """Opponents are quick ones where it can, so that a slow bot costs only its own time."""
        if not (needy := self._needy(free)):
            return []
        self._turn = [self._pairing.longest_waiting(needy)]
        others = [name for name in free if name not in self._turn]
        return super()._choose(self._turn + self._paces.quickest(others, self._players - 1))

    def _urgent(self, free: list[str]) -> list[str]:
        return self._turn

    def _needy(self, free: list[str]) -> list[str]:
        """The new, or else the provisional, or else those too close to a neighbour."""
        self._log.begin_day_if_new()
        limits, spent = self._settings().limits, self._log.spent_today()
        has = {name: self._counted[name] + self._open_matches[name] for name in free}
        before, self._why_paused = self._why_paused, self._log.why_paused(limits.log_mib_per_day)
        if self._why_paused and self._why_paused != before:
            self._complain(f"play is paused: {self._why_paused}.")
        if self._why_paused or self._is_over:
            return []
        needy = [n for n in free if not self._counted[n]]
        needy = needy or [n for n in free if has[n] < limits.provisional_matches]
        if not needy and spent < limits.log_mib_per_day / 2:
            needy = [n for n in free if n in self._in_doubt and has[n] < limits.most_matches]
        return needy

    def _most_matches(self, lineup: tuple[str, ...]) -> int:
        usual = self._settings().limits.provisional_matches // _BLOCKS_TO_PROVE
        return min(usual, self._paces.most_matches(lineup))

    def _fit_if_due(self) -> None:
        known = (self._tally.matches, tuple(self._active))
        if known != self._fitted_on and self._clock() >= self._fit_due:
            self._fitted_on = known
            super()._fit_if_due()

    def _learn(self, ratings: Ratings) -> None:
        super()._learn(ratings)
        order = sorted(self._active.keys() & ratings.names, key=ratings.rating)
        close = (pair for pair in itertools.pairwise(order) if ratings.too_close(*pair))
        self._in_doubt = set(itertools.chain.from_iterable(close))
