"""A worker's bot processes: which one plays a seat, and how many stay alive."""

from __future__ import annotations

import asyncio
import math
from collections.abc import Callable

from msgspec.structs import replace

from arena.bots.spec import BotSpec
from arena.launch.machine import FEWEST_PROCESSES, is_short_of_memory
from arena.referee.clock import TimeControl
from arena.referee.faults import FaultRecord
from arena.referee.player import Player
from arena.referee.referee import Cores, Referee
from arena.transport.connection import Caller
from arena.transport.tokens import TokenBook
from arena.worker.bot_link import Link, RemoteLink
from arena.worker.launched_link import LaunchedLink, LaunchingOwner
from arena.worker.messages import AllowRemote, Block

Key = tuple[str, int, int] | tuple[str, int, int, str]
"""A bot's name, which of its copies in the line-up this is, its lane, and any other mark."""
Launch = Callable[[LaunchingOwner, BotSpec, Player, int, set[asyncio.Task[None]]], Link]


class Pool:
    """A worker's bot processes. Each rotation has a lane of its own, so none sees a deal twice."""

    def __init__(
        self,
        owner: LaunchingOwner,
        referee: Referee,
        tokens: TokenBook[Caller],
        launch: Launch = LaunchedLink,
    ) -> None:
        self.links: dict[Key, Link] = {}
        self.by_player: dict[Player, Link] = {}
        self.fault_records: dict[str, FaultRecord] = {}
        self._owner = owner
        self._referee = referee
        self._tokens = tokens
        self._launch = launch
        self._closing: set[asyncio.Task[None]] = set()
        self._launched = 0
        self._expected: dict[str, RemoteLink] = {}
        """The remote bots. A contest has hundreds that never call, which stay out of `links`."""
        setup = owner.setup
        if setup.limits.sandbox:  # Each process is tied to one core, so each core has a queue.
            numbers = setup.cores[: setup.thinkers]
            self._cores = [(n, Cores(math.ceil(setup.thinkers / len(numbers)))) for n in numbers]
        else:
            self._cores = [(0, Cores(setup.thinkers))]

    def expect(self, order: AllowRemote) -> Link:
        bot = order.bot
        if link := self._expected.get(bot.name):
            self._tokens.revoke(link.bot.token_hash)
            link.bot = bot
            link.hang_up("its token has been replaced")
        else:
            self.fault_records[bot.name] = FaultRecord(order.may_return)
            link = RemoteLink(self._owner, bot, self._new_player(bot), self._add_remote)
            self._expected[bot.name] = link
            if not order.may_return:
                self._add_remote(link)
        self._tokens.add(bot.token_hash, link, once=False)
        return link

    def seat(self, block: Block, lanes: int, busy: set[Link]) -> list[list[Link]] | None:
        """Return for each lane a link for each bot of the line-up, or None until there is room."""
        names = [bot.name for bot in block.lineup]
        lineup = list(block.lineup)
        for bot in (bot for bot in lineup if bot.remote):  # It may have called an earlier worker.
            self._add_remote(self._expected[bot.name])
        marks = [str(block.side) if block.side and not bot.remote else "" for bot in lineup]
        if block.params and not self._reads_match_params(lineup[0]):
            lineup[0] = replace(lineup[0], params=lineup[0].params | block.params)
            marks[0] += repr(block.params)
        keys = [
            [
                _key(name, names[:place].count(name), lane, marks[place])
                for place, name in enumerate(names)
            ]
            for lane in range(lanes)
        ]
        wanted = {key for lane in keys for key in lane}
        if new := wanted - self.links.keys():
            launched = [key for key, link in self.links.items() if not link.bot.remote]
            idle = [key for key in launched if key not in wanted and self.links[key] not in busy]
            room = self._owner.setup.limits.processes
            if len(launched) >= FEWEST_PROCESSES and is_short_of_memory():
                room = min(room, len(launched) - 1)
            excess = len(launched) + len(new) - max(room, len(wanted))
            if excess > len(idle):
                return None
            for key in sorted(idle, key=lambda key: self.links[key].last_used)[: max(excess, 0)]:
                self._discard(key)
        for place, bot in enumerate(lineup):
            for lane in keys:
                if lane[place] not in self.links:
                    self._add_launched(lane[place], bot)
        return [[self.links[key] for key in lane] for lane in keys]

    def _reads_match_params(self, bot: BotSpec) -> bool:
        calls = (link.connection for link in self.links.values() if link.bot.name == bot.name)
        return bot.uses_our_sdk or any(call and call.ready.reads_match_params for call in calls)

    def dismiss(self, name: str) -> None:
        """End the processes of a retired bot that has no seat left."""
        for key in [key for key in self.links if key[0] == name]:
            bot = self.links[key].bot
            self._discard(key)
            self._expected.pop(name, None)
            if self.fault_records[name].may_return:  # With a clean record.
                self.expect(AllowRemote(bot, may_return=True))

    def end_idle(self, now: float) -> None:
        if (allowed := self._owner.setup.limits.idle_time) is not None:
            for key, link in list(self.links.items()):
                if 0 < link.last_used < now - allowed and not link.bot.remote:
                    self._discard(key)

    async def close(self, gently: bool) -> None:
        await asyncio.gather(*(link.close(gently) for link in self.links.values()), *self._closing)

    def _new_player(self, bot: BotSpec) -> Player:
        control = TimeControl(math.inf) if bot.person else self._referee.control
        return Player(control, self.fault_records.setdefault(bot.name, FaultRecord()))

    def _add_remote(self, link: Link) -> None:
        if link.player not in self.by_player:
            self._add((link.bot.name, 0, 0), link, None)

    def _add_launched(self, key: Key, bot: BotSpec) -> None:
        number, cores = self._cores[self._launched % len(self._cores)]
        self._launched += 1
        link = self._launch(self._owner, bot, self._new_player(bot), number, self._closing.copy())
        self._add(key, link, cores)

    def _add(self, key: Key, link: Link, cores: Cores | None) -> None:
        self.links[key] = self.by_player[link.player] = link
        self._referee.add(link.player, cores)

    def _discard(self, key: Key) -> None:
        link = self.links.pop(key)
        del self.by_player[link.player]
        self._referee.remove(link.player)
        task = self._owner.spawn(link.close(link.player.fault_record.retired_for is None))
        self._closing.add(task)
        task.add_done_callback(self._closing.discard)


def _key(name: str, copy: int, lane: int, mark: str) -> Key:
    return (name, copy, lane, mark) if mark else (name, copy, lane)
