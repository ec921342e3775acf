"""`arena tournament`: a round robin whose every set is fixed beforehand."""

from __future__ import annotations

import itertools
import math
import secrets
from collections import Counter
from collections.abc import Callable, Iterator

from arena.bots.spec import BotSpec
from arena.errors import InputError
from arena.launch.machine import FEWEST_PROCESSES
from arena.league.round_robin import pairings
from arena.runner.scheduler import RunScheduler, SessionContext, SessionOptions
from arena.runner.set_numbers import LoggedSets, set_size
from arena.store.code_fingerprint import CodeFingerprint, describe_change
from arena.store.roster import CYCLES, Member, open_roster
from arena.store.tally import Tally
from arena.worker.messages import AllowRemote, Block, Retired

Meeting = tuple[tuple[BotSpec, ...], Iterator[int]]
"""A line-up, and the numbers of its sets."""

MATCHES_PER_BOT = 1000
"""The least that each bot plays by default, which places it within about 20 Elo."""
_CYCLES_PER_PASS = 32
_MOST_DEFERRED_CYCLES = 64
"""How far those who are present may get ahead of a bot that has not called."""
_UNLIMITED_SETS = 10**9


def default_matches(bots: int, players: int, each: int = MATCHES_PER_BOT) -> int:
    """Return the matches in the fewest whole cycles that give every bot at least `each`."""
    cycle = len(pairings(bots, players)) * players
    return cycle * math.ceil(each * bots / (cycle * players))


class TournamentScheduler(RunScheduler):
    """Plays a round robin: set n has line-up n of a repeating cycle. Latecomers' sets follow."""

    reports_retirements = True

    def __init__(self, context: SessionContext, session: SessionOptions) -> None:
        super().__init__(context)
        self._roster = context.cleanup.enter_context(open_roster(self.run, writing=True))
        self._players = self.run.manifest.game.players
        index, manifest, roster = context.index, self.run.manifest, self._roster
        self.target = self._planned = session.matches or manifest.matches
        self.matches = (tally := index.tally()).matches
        self._enrol()
        members = {member.bot.name: member for member in roster.members()}
        self._bots = [members[bot.name].bot for bot in manifest.bots]
        self._out = {name for name, member in members.items() if not member.active}
        self._active = members.keys() - self._out
        remote = [m.bot for m in members.values() if m.bot.remote and m.active]
        self._orders += [AllowRemote(bot) for bot in remote]
        self._awaited = {bot.name for bot in remote}
        """Remote bots that have not called yet. The others play meanwhile."""
        self._salt = secrets.token_hex(4) if session.resumed else ""
        self._cycle = pairings(len(self._bots), self._players)
        self._sets = _UNLIMITED_SETS if self.target is None else -(-self.target // self._players)
        roster.reserve_sets(0, above=self._sets)  # Later ladder play numbers its sets after ours.
        lanes = self._players if manifest.game.duplicate else 1
        # Two groups of this many bots fit in the pool together, even if memory runs short.
        self._group = max(
            1, min(manifest.limits.processes, FEWEST_PROCESSES) // lanes // self._players - 1
        )
        all_fit = len(self._bots) * lanes <= manifest.limits.processes
        cycles = -(-self._sets // len(self._cycle))
        self._pass = _CYCLES_PER_PASS if all_fit or manifest.duration else cycles
        logged = LoggedSets(index.set_numbers(self._sets))
        self._work: Iterator[Meeting] | None = itertools.chain(
            self._late_meetings([*members.values()], tally, logged), self._meetings(logged)
        )
        self._begun: list[Meeting] = []
        """Taken from `_work`, and not yet all handed out."""

    def _enrol(self) -> None:
        enrolled = {member.bot.name for member in self._roster.members()}
        for bot in (bot for bot in self.run.manifest.bots if bot.name not in enrolled):
            if not self._roster.has_copy(bot) and (
                changed := CodeFingerprint(self.run).changed_files(bot)
            ):
                raise InputError(f"{describe_change(bot, changed)}, since it was entered.")
            self._roster.enrol(bot)

    def _late_meetings(
        self, members: list[Member], tally: Tally, logged: LoggedSets
    ) -> list[Meeting]:
        """Return the sets beyond the first plan: a latecomer's, and those that an update asked."""
        places = {bot.name: place for place, bot in enumerate(self._bots)}
        field = sorted(
            (m for m in members if m.active), key=lambda m: places.get(m.entrant, math.inf)
        )
        asked = self._roster.get_metadata(CYCLES).get("", 0)
        has_latecomers = any(member.bot.name not in places for member in field)
        if len(field) < self._players or not (asked or has_latecomers):
            return []
        has: Counter[tuple[str, ...]] = Counter()
        for (names, _, _), sets in tally.outcomes.items():
            has[names] += sets
        first = sum(sets for names, sets in has.items() if places.keys() >= set(names))
        cycles = max(
            asked, -(-(self._sets if self._planned else max(first, 1)) // len(self._cycle))
        )
        for lineup, numbers in self._meetings(logged) if asked else ():
            has[tuple(sorted(bot.name for bot in lineup))] += len(list(numbers))
        meetings = []
        for seats in sorted(pairings(len(field), self._players), key=lambda each: each[::-1]):
            bots = tuple(field[place].bot for place in seats)
            missing = cycles - has[tuple(sorted(bot.name for bot in bots))]
            if missing > 0 and (asked or any(bot.name not in places for bot in bots)):
                meetings.append((bots, iter(self._roster.reserve_sets(missing, self._sets))))
                self.target = (
                    self.target and max(self.target, self.matches) + missing * self._players
                )
        return meetings

    def _meetings(self, logged: LoggedSets) -> Iterator[Meeting]:
        """Yield the meetings in an order that seldom starts a process, and does so during play."""
        length = len(self._cycle)
        last_first = [lineup[::-1] for lineup in self._cycle]
        keys = [([bot // self._group for bot in lineup], lineup) for lineup in last_first]
        order = sorted(range(length), key=keys.__getitem__)
        for start in range(0, self._sets, self._pass * length):
            end = min(start + self._pass * length, self._sets)
            for place in order:
                numbers = range(start + place + 1, end + 1, length)
                lineup = tuple(self._bots[bot] for bot in self._cycle[place])
                yield lineup, (number for number in numbers if number not in logged)

    def next_block(self, matches: int, remote: bool) -> Block | None:
        def can_play(lineup: tuple[BotSpec, ...]) -> bool:
            return all(not b.remote or (remote and b.name not in self._awaited) for b in lineup)

        while (meeting := self._next_meeting(can_play)) is not None:
            lineup, numbers = meeting
            taken = itertools.islice(numbers, -(-matches // self._players))
            if sets := tuple((n, self._size_of(n)) for n in taken):
                has_remote = any(bot.remote for bot in lineup)
                return Block(lineup, sets, salt=self._salt if has_remote else "")
            self._begun.remove(meeting)
        return None

    def _size_of(self, number: int) -> int:
        return set_size(number, self._players, self._planned if number <= self._sets else None)

    def _next_meeting(self, can_play: Callable[[tuple[BotSpec, ...]], bool]) -> Meeting | None:
        """Return the first meeting that can play now. Earlier ones that cannot are deferred."""
        for meeting in self._begun:
            if can_play(meeting[0]):
                return meeting
        while self._work and len(self._begun) < _MOST_DEFERRED_CYCLES * len(self._cycle):
            if self._has_too_few():
                break
            upcoming = next(self._work, None)
            if upcoming is None:
                self._work = None
            elif not any(bot.name in self._out for bot in upcoming[0]):
                self._begun.append(upcoming)
                if can_play(upcoming[0]):
                    return upcoming
        return None

    def is_exhausted(self) -> bool:
        return (self._work is None and not self._begun) or self._has_too_few()

    def _has_too_few(self) -> bool:
        return len(self._active - self._out) < self._players

    def on_retired(self, retired: Retired) -> None:
        if retired.name not in self._out:
            super().on_retired(retired)
            self._out.add(retired.name)
            self._roster.note_failure(retired.name, retired.reason)
            self._begun = [m for m in self._begun if all(b.name != retired.name for b in m[0])]

    def on_presence(self, name: str, connected: bool) -> None:
        self._awaited.discard(name)
