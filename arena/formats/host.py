"""`arena host`: one line-up, set after set."""

from __future__ import annotations

import itertools
import secrets
from collections.abc import Sequence

from arena.bots.spec import BotSpec
from arena.formats.base import LoggedSets, Plan, set_size
from arena.store.index import Index
from arena.store.records import PlayedSet
from arena.worker.messages import Block, Expect, Order, Retired


class HostPlan(Plan):
    def __init__(self, lineup: Sequence[BotSpec], index: Index, resumed: bool) -> None:
        super().__init__()
        self.target = index.run.manifest.matches
        self._lineup = tuple(lineup)
        self._orders: list[Order] = [Expect(bot) for bot in lineup if bot.remote]
        self._remote = bool(self._orders)
        self._salt = secrets.token_hex(4) if resumed and self._remote else ""
        self._numbers = LoggedSets(index.set_numbers()).missing()
        self._next = next(self._numbers)
        tally = index.tally()
        self.matches = tally.matches
        self._wins = {bot.name: tally.bots[bot.name].wins for bot in lineup}

    def next_block(self, matches: int, remote: bool) -> Block | None:
        if self.is_exhausted() or (self._remote and not remote):
            return None
        players = len(self._lineup)
        *numbers, self._next = [
            self._next,
            *itertools.islice(self._numbers, -(-matches // players)),
        ]
        sets = [(number, set_size(number, players, self.target)) for number in numbers]
        return Block(self._lineup, tuple(s for s in sets if s[1]), salt=self._salt)

    def is_exhausted(self) -> bool:
        return set_size(self._next, len(self._lineup), self.target) == 0

    def accept(self, played: PlayedSet) -> list[PlayedSet]:
        for match in played.matches:
            for seat in match.winners:
                self._wins[match.bots[seat]] += match.share(seat)
        return super().accept(played)

    def on_retired(self, retired: Retired) -> None:
        if all(retired.name != earlier.name for earlier in self.retired):
            super().on_retired(retired)
        self.closing = True

    def take_orders(self) -> list[Order]:
        orders, self._orders = self._orders, []
        return orders

    def status(self) -> str:
        leader = max(self._wins, key=self._wins.__getitem__)
        return f"{leader} {self._wins[leader] / self.matches:.1%}" if self.matches else ""
