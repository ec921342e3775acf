"""`arena tournament`: a round robin whose every set is fixed beforehand."""

from __future__ import annotations

import itertools
import math
import secrets
from collections.abc import Iterator

from arena.formats.base import LoggedSets, Plan, set_size
from arena.formats.round_robin import lineups
from arena.store.index import Index
from arena.store.roster import Roster
from arena.worker.messages import Block, Expect, Order, Retired

MATCHES_PER_BOT = 1000
"""The least that each bot plays by default, which places it within about 20 Elo."""
_CYCLES_PER_PASS = 32
_UNLIMITED_SETS = 10**9


def default_matches(bots: int, players: int) -> int:
    """A whole number of cycles."""
    cycle = len(lineups(bots, players)) * players
    return cycle * math.ceil(MATCHES_PER_BOT * bots / (cycle * players))


class TournamentPlan(Plan):
    """Set n is played by line-up n of the cycle, which repeats."""

    def __init__(self, index: Index, roster: Roster, resumed: bool) -> None:
        super().__init__()
        manifest = index.run.manifest
        self.target = manifest.matches
        self.matches = index.tally().matches
        self._roster = roster
        self._players = manifest.game.players
        members = {member.bot.name: member for member in roster.members()}
        self._bots = [members[bot.name].bot for bot in manifest.bots]
        self._out = {name for name, member in members.items() if member.retired_for}
        self._orders: list[Order] = [Expect(bot) for bot in self._bots if bot.remote]
        self._salt = secrets.token_hex(4) if resumed else ""
        self._cycle = lineups(len(self._bots), self._players)
        self._sets = _UNLIMITED_SETS if self.target is None else -(-self.target // self._players)
        roster.reserve_sets(0, above=self._sets)  # Later ladder play numbers its sets after ours.
        lanes = self._players if manifest.game.duplicate else 1
        # Two groups of this many bots fit in the pool together.
        self._group = max(1, manifest.limits.processes // lanes // self._players - 1)
        all_fit = len(self._bots) * lanes <= manifest.limits.processes
        cycles = -(-self._sets // len(self._cycle))
        self._pass = _CYCLES_PER_PASS if all_fit or manifest.duration else cycles
        self._work = self._runs(LoggedSets(index.set_numbers(self._sets)))
        self._current = next(self._work, None)

    def _runs(self, logged: LoggedSets) -> Iterator[tuple[tuple[int, ...], Iterator[int]]]:
        """Each line-up with its sets, in an order that seldom has to start a process."""
        length = len(self._cycle)
        order = sorted(range(length), key=lambda i: [bot // self._group for bot in self._cycle[i]])
        for start in range(0, self._sets, self._pass * length):
            end = min(start + self._pass * length, self._sets)
            for place in order:
                numbers = range(start + place + 1, end + 1, length)
                yield self._cycle[place], (number for number in numbers if number not in logged)

    def next_block(self, matches: int, remote: bool) -> Block | None:
        while self._current and not self.is_exhausted():
            places, numbers = self._current
            lineup = tuple(self._bots[place] for place in places)
            has_remote = any(bot.remote for bot in lineup)
            if has_remote and not remote:
                return None
            if not any(bot.name in self._out for bot in lineup):
                taken = itertools.islice(numbers, -(-matches // self._players))
                if sets := tuple((n, set_size(n, self._players, self.target)) for n in taken):
                    return Block(lineup, sets, salt=self._salt if has_remote else "")
            self._current = next(self._work, None)
        return None

    def is_exhausted(self) -> bool:
        still_in = sum(bot.name not in self._out for bot in self._bots)
        return self._current is None or still_in < self._players

    def on_retired(self, retired: Retired) -> None:
        if retired.name not in self._out:
            super().on_retired(retired)
            self._out.add(retired.name)
            self._roster.set_retired(retired.name, retired.reason)

    def take_orders(self) -> list[Order]:
        orders, self._orders = self._orders, []
        return orders
