"""A worker's bot processes: which one plays a seat, and how many stay alive."""

from __future__ import annotations

import asyncio
import math

from arena.bots.spec import BotSpec
from arena.referee.faults import Conduct
from arena.referee.player import Player
from arena.referee.referee import Cores, Referee
from arena.worker.links import House, LaunchedLink, Link, RemoteLink
from arena.worker.messages import Block

Key = tuple[str, int, int]
"""A bot's name, which of its copies in the line-up this is, and its lane."""


class Pool:
    """No process ever sees one deal from two seats: each rotation has a lane of its own."""

    def __init__(self, house: House, referee: Referee) -> None:
        self.links: dict[Key, Link] = {}
        self.by_player: dict[Player, Link] = {}
        self.conducts: dict[str, Conduct] = {}
        self._house = house
        self._referee = referee
        self._closing: set[asyncio.Task[None]] = set()
        self._launched = 0
        setup = house.setup
        if setup.limits.sandbox:  # Each process is tied to one core, so each core has a queue.
            numbers = setup.cores[: setup.thinkers]
            self._cores = [(n, Cores(math.ceil(setup.thinkers / len(numbers)))) for n in numbers]
        else:
            self._cores = [(0, Cores(setup.thinkers))]

    def expect(self, bot: BotSpec) -> None:
        """Let a remote bot call, with a clean record."""
        if old := self.links.get((bot.name, 0, 0)):
            self._house.server.tokens.revoke(old.bot.token_hash)
            self._discard((bot.name, 0, 0))
        self.conducts[bot.name] = Conduct()
        link = RemoteLink(self._house, bot, self._new_player(bot))
        self._add((bot.name, 0, 0), link, None)
        self._house.server.tokens.add(bot.token_hash, link, once=False)

    def seat(self, block: Block, lanes: int, busy: set[Link]) -> list[list[Link]] | None:
        """For each lane, a link for each bot of the line-up. None until there is room for them."""
        names = [bot.name for bot in block.lineup]
        keys = [
            [(name, names[:place].count(name), lane) for place, name in enumerate(names)]
            for lane in range(lanes)
        ]
        wanted = {key for lane in keys for key in lane}
        launched = [key for key, link in self.links.items() if not link.bot.remote]
        idle = [key for key in launched if key not in wanted and self.links[key] not in busy]
        room = max(self._house.setup.limits.processes, len(wanted))
        excess = len(launched) + len(wanted - set(self.links)) - room
        if excess > len(idle):
            return None
        for key in sorted(idle, key=lambda key: self.links[key].last_used)[: max(excess, 0)]:
            self._discard(key)
        for place, bot in enumerate(block.lineup):
            for lane in keys:
                if lane[place] not in self.links:
                    self._add_launched(lane[place], bot)
        return [[self.links[key] for key in lane] for lane in keys]

    def dismiss(self, name: str) -> None:
        """End the processes of a retired bot that has no seat left."""
        for key in [key for key in self.links if key[0] == name]:
            bot = self.links[key].bot
            if bot.remote:
                self.expect(bot)
            else:
                self._discard(key)

    async def close(self, gently: bool) -> None:
        await asyncio.gather(*(link.close(gently) for link in self.links.values()), *self._closing)

    def _new_player(self, bot: BotSpec) -> Player:
        player = Player(self._referee.control, self.conducts.setdefault(bot.name, Conduct()))
        player.inbox.on_waiting = self._house.writer.draft
        return player

    def _add_launched(self, key: Key, bot: BotSpec) -> None:
        number, cores = self._cores[self._launched % len(self._cores)]
        self._launched += 1
        link = LaunchedLink(self._house, bot, self._new_player(bot), number, self._closing.copy())
        self._add(key, link, cores)

    def _add(self, key: Key, link: Link, cores: Cores | None) -> None:
        self.links[key] = self.by_player[link.player] = link
        self._referee.add(link.player, cores)

    def _discard(self, key: Key) -> None:
        link = self.links.pop(key)
        del self.by_player[link.player]
        self._referee.remove(link.player)
        task = self._house.spawn(link.close(link.player.conduct.retired_for is None))
        self._closing.add(task)
        task.add_done_callback(self._closing.discard)
