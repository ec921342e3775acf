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
"""A bot's name, which of its copies in the line-up this is, its lane, and any other mark.

The extra processes of a bot that waits have negative lanes. They are outside `--processes`.
"""
_EXTRA_IDLE_SECONDS = 30.0
Launch = Callable[[LaunchingOwner, BotSpec, Player, int, set[asyncio.Task[None]]], Link]


class Pool:
    """A worker's bot processes.

    Each rotation has its own set of processes, called a lane, so no process sees a deal twice.
    """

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
        self._keys: dict[Link, Key] = {}
        self._owner = owner
        self._referee = referee
        self._tokens = tokens
        self._launch = launch
        self._closing: set[asyncio.Task[None]] = set()
        self._launched = 0
        self._expected: dict[str, RemoteLink] = {}
        """The remote bots. Each joins `links` only when it calls, as few in a contest do."""
        setup = owner.setup
        # Each process is pinned to one core, so each core has its own queue.
        if setup.limits.sandbox:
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
            self.fault_records[bot.name] = FaultRecord(
                order.may_return, self._owner.setup.game.faults
            )
            link = RemoteLink(self._owner, bot, self._new_player(bot), self._add_remote)
            self._expected[bot.name] = link
            if not order.may_return:
                self._add_remote(link)
        self._tokens.add(bot.token_hash, link, once=False)
        return link

    def seat(self, block: Block, lanes: int, busy: set[Link]) -> list[list[Link]] | None:
        """Return each lane's links to the line-up's bots, or None if there is no room yet."""
        names = [bot.name for bot in block.lineup]
        lineup = list(block.lineup)
        # It may have connected to an earlier worker.
        for bot in (bot for bot in lineup if bot.remote):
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
            launched = [k for k, link in self.links.items() if not (link.bot.remote or k[2] < 0)]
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

    def links_like(self, link: Link) -> list[Link]:
        """Return the processes that differ from this one only by their lane, the oldest first."""
        own = self._keys[link]
        return [
            each for key, each in self.links.items() if (key[:2], key[3:]) == (own[:2], own[3:])
        ]

    def add_extra(self, link: Link, count: int) -> None:
        """Add this many processes like this one."""
        name, copy, _, *mark = self._keys[link]
        for _ in range(count):
            self._add_launched(_key(name, copy, -1 - self._launched, "".join(mark)), link.unbuilt)

    def free_from_cores(self, link: Link) -> None:
        """Have the referee ask this process at once, even while other bots fill the cores."""
        self._referee.remove(link.player)
        self._referee.add(link.player, None)

    def record_of(self, name: str) -> FaultRecord:
        if name not in self.fault_records:
            self.fault_records[name] = FaultRecord(False, self._owner.setup.game.faults)
        return self.fault_records[name]

    def _reads_match_params(self, bot: BotSpec) -> bool:
        calls = (link.connection for link in self.links.values() if link.bot.name == bot.name)
        return bot.uses_our_sdk or any(call and call.ready.reads_match_params for call in calls)

    def dismiss(self, name: str) -> None:
        """End the processes of a retired bot that has no seat left."""
        for key in [key for key in self.links if key[0] == name]:
            bot = self.links[key].bot
            self._discard(key)
            self._expected.pop(name, None)
            if self.fault_records[name].may_return:  # It may call again, with a clean record.
                self.expect(AllowRemote(bot, may_return=True))

    def end_idle(self, now: float) -> None:
        for key, link in list(self.links.items()):
            allowed = _EXTRA_IDLE_SECONDS if key[2] < 0 else self._owner.setup.limits.idle_time
            if allowed is not None and 0 < link.last_used < now - allowed and not link.bot.remote:
                self._discard(key)

    async def close(self, gently: bool) -> None:
        await asyncio.gather(*(link.close(gently) for link in self.links.values()), *self._closing)

    def _new_player(self, bot: BotSpec) -> Player:
        control = TimeControl(math.inf) if bot.person else self._referee.control
        return Player(control, self.record_of(bot.name))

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
        self._keys[link] = key
        self._referee.add(link.player, cores)

    def _discard(self, key: Key) -> None:
        link = self.links.pop(key)
        del self.by_player[link.player], self._keys[link]
        self._referee.remove(link.player)
        task = self._owner.spawn(link.close(link.player.fault_record.retired_for is None))
        self._closing.add(task)
        task.add_done_callback(self._closing.discard)


def _key(name: str, copy: int, lane: int, mark: str) -> Key:
    return (name, copy, lane, mark) if mark else (name, copy, lane)
