"""A worker's blocks, which it turns into tables and then into lines of the log."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator
from typing import Final

from arena.bots.spec import BotSpec
from arena.referee.faults import CRASH, ERROR, TIMEOUT
from arena.referee.referee import Referee
from arena.referee.table import Table
from arena.store.encode import encode_line
from arena.store.manifest import GameConfig
from arena.store.schema import PlayedSet
from arena.worker.bot_link import Link
from arena.worker.messages import Block
from uno_engine.match import Match
from uno_engine.rollouts import luck_of_round
from uno_engine.rules import Rules
from uno_engine.schedule import Deals, deal_label, match_number, seatings
from uno_sdk.generated import referee_pb2 as pb

_MOST_THINKING_IN_LOCKSTEP_US: Final = 2_000_000
TakeSeats = Callable[[list[Link], str, int], list[Link] | None]
"""The type of `WaitingBots.take_seats`."""


class OpenSet:
    """A set that is being played, with the tables that it has finished."""

    def __init__(self, block: OpenBlock, number: int, size: int, seats: list[list[int]]) -> None:
        self.block = block
        self.number = number
        self.size = size
        self.seatings = seats
        self.tables: list[Table] = []
        self.unfinished = size
        self._luck: list[float | None] = [None] * size

    def _number_of(self, rotation: int) -> int:
        if self.block.block.numbered_by_set:
            return self.number
        return match_number(self.number, rotation, len(self.block.names))

    def work_out_luck(self) -> Iterator[None]:
        """Work out each match's luck, and yield after each round. A forfeited match has none."""
        place = self.block.names.index(self.block.block.luck_of)
        for rotation, table in enumerate(self.tables):
            again, luck = Match(table.match.rules, table.match.players, table.match.deals), 0.0
            for events in [] if table.forfeits else table.match.rounds:
                luck += luck_of_round(again, events, self.seatings[rotation].index(place))
                yield
            self._luck[rotation] = round(luck, 4)

    def tracebacks(self) -> Iterator[tuple[BotSpec, str]]:
        """Yield each traceback with its bot, headed by its match and decision."""
        for rotation, table in enumerate(self.tables):
            for seat, decision, fault in table.faults:
                if fault.kind == ERROR:
                    number = self._number_of(rotation)
                    bot = self.block.block.lineup[self.seatings[rotation][seat]]
                    yield bot, f"[arena: match {number}, decision {decision}]\n{fault.reason}\n"

    def played(self) -> PlayedSet:
        names = self.block.names
        params = {names[0]: self.block.block.params} if self.block.block.params else None
        played = PlayedSet(self.number, [], [])
        for rotation, table in enumerate(self.tables):
            number = self._number_of(rotation)
            bots = [names[place] for place in self.seatings[rotation]]
            line, summary = encode_line(
                table, number, self.number, self.size, bots, self._luck[rotation], params
            )
            played.lines.append(line)
            played.matches.append(summary)
            played.thinking_us += table.total_thinking_us
            played.decisions += len(table.thinking_us) - table.thinking_us.count(None)
        return played


class OpenBlock:
    """A block that is being played, which opens its sets' tables one by one."""

    def __init__(self, block: Block, game: GameConfig, attempt: int = 1) -> None:
        self.block = block
        self.attempt = attempt
        self.names = [bot.name for bot in block.lineup]
        self.links: list[list[Link]] | None = None
        """The bots' links by lane, or None until the pool has room for them."""
        self.unopened = block.matches
        self._game = game
        self._duplicate = game.duplicate and not block.has_remote
        self.lanes = max([size for _, size in block.sets]) if self._duplicate else 1
        self._rules = Rules(dict(block.rules or game.rules))
        self._params = pb.MatchStart(params=block.params).SerializeToString()
        self._waiting = deque(block.sets)
        self._current: OpenSet | None = None

    def _dealt_as(self, number: int) -> int:
        return self.block.deals.get(number, number)

    def all_links(self) -> list[Link]:
        return [link for lane in self.links or [] for link in lane]

    def next_lane(self) -> list[Link]:
        """Return the processes for its next table, in the order of the line-up."""
        assert self.links is not None
        return self.links[len(self._current.tables) if self._current and self._duplicate else 0]

    def next_deal(self) -> tuple[str, int]:
        """Return the label of its next table's deal, and that table's rotation."""
        current = self._current
        number = current.number if current else self._waiting[0][0]
        rotation = len(current.tables) if current else 0
        label = deal_label(self._dealt_as(number), rotation, self._duplicate)
        return f"{label}+{self.block.salt}" if self.block.salt else label, rotation

    def drop_unbegun(self) -> list[int]:
        """Drop the sets that have no table open yet, and return their numbers."""
        dropped = [number for number, _ in self._waiting]
        self.unopened -= sum([size for _, size in self._waiting])
        self._waiting.clear()
        return dropped

    def abandon(self, of_set: OpenSet) -> None:
        """Open no more of this set's tables."""
        if of_set is self._current:
            self.unopened -= of_set.size - len(of_set.tables)
            self._current = None

    def half_open(self) -> OpenSet | None:
        return self._current

    def again(self, sets: list[OpenSet]) -> OpenBlock:
        block = self.block.again([(of_set.number, of_set.size) for of_set in sets])
        return OpenBlock(block, self._game, self.attempt + 1)

    def open_table(self, referee: Referee, lane: list[Link]) -> tuple[Table, OpenSet]:
        label, rotation = self.next_deal()
        seed, current = self._game.seed, self.half_open()
        if current is None:
            number, size = self._waiting.popleft()
            current = OpenSet(
                self, number, size, seatings(seed, self._dealt_as(number), len(self.names))
            )
        players = [lane[place].player for place in current.seatings[rotation]]
        lane[0].player.lockstep = self.block.lockstep
        match = Match(self._rules, len(lane), Deals(seed, label))
        params = [b"" if place else self._params for place in current.seatings[rotation]]
        table = referee.open_table(match, players, params if self._params else None)
        if self.block.change:
            # This is imported late, because it loads NumPy and `master`.
            from arena.advice.overruling import Overruler

            seat = current.seatings[rotation].index(0)
            table.overrulers[seat] = Overruler(self.block.change, match, seat)
        current.tables.append(table)
        self._current = current if rotation + 1 < current.size else None
        self.unopened -= 1
        return table, current


class OpenBlocks:
    """All the blocks and sets that a worker has been given, and has not yet reported."""

    def __init__(self, referee: Referee) -> None:
        self.waiting: list[OpenBlock] = []
        """The blocks with tables still to open."""
        self._referee = referee
        self._tables: dict[Table, OpenSet] = {}
        self._finished: list[OpenSet] = []
        self._called_off: dict[OpenSet, None] = {}
        self._lockstep: dict[OpenBlock, list[Table]] = {}

    def count_unopened(self) -> int:
        return sum([block.unopened for block in self.waiting])

    def open_tables(self, limit: int, take_seats: TakeSeats | None = None) -> None:
        if len(self._tables) >= limit:
            return
        for block in self.waiting:
            if block.links and all([link.ready for link in block.all_links()]):
                most = len(self._tables) + block.unopened if block.block.lockstep else limit
                while block.unopened and len(self._tables) < most:
                    lane: list[Link] | None = block.next_lane()
                    if lane and take_seats is not None:
                        deal, rotation = block.next_deal()
                        lane = take_seats(lane, deal, rotation)
                    if not lane or not all([link.player.has_room() for link in lane]):
                        break
                    table, of_set = block.open_table(self._referee, lane)
                    self._tables[table] = of_set
                    if block.block.lockstep:
                        self._lockstep.setdefault(block, []).append(table)
        self._prune()

    def take_too_slow_for_lockstep(self) -> list[str]:
        """Return the bots that are too slow for lockstep, which are to be withdrawn."""
        slow = [block for block, tables in self._lockstep.items() if _are_slow(tables)]
        for block, tables in list(self._lockstep.items()):
            if block in slow or (not block.unopened and all([table.over for table in tables])):
                del self._lockstep[block]
        return [block.names[0] for block in slow]

    def collect(self) -> bool:
        """Take the tables that have closed, and return whether there is a set to report."""
        for table in self._referee.take_finished():
            of_set = self._tables.pop(table)
            if table.called_off:
                self._call_off(of_set)
            else:
                of_set.unfinished -= 1
                if not of_set.unfinished:
                    self._finished.append(of_set)
        return len(self._finished) > 0

    def take_finished(self, in_doubt: set[str]) -> list[OpenSet]:
        """Take the finished sets, but keep those of the bots `in_doubt`."""
        finished, self._finished = self._finished, []
        if in_doubt:
            self._finished = [s for s in finished if in_doubt.intersection(s.block.names)]
            return [s for s in finished if not in_doubt.intersection(s.block.names)]
        return finished

    def take_called_off(self) -> list[OpenSet]:
        self.collect()
        self.collect()  # This collects the other tables of the sets that the first call called off.
        called_off, self._called_off = list(self._called_off), {}
        return called_off

    def drop_unbegun(self, name: str | None = None) -> list[int]:
        """Drop one bot's or all bots' sets that have not begun, and return their numbers."""
        blocks = [block for block in self.waiting if name is None or name in block.names]
        dropped = [number for block in blocks for number in block.drop_unbegun()]
        self._prune()
        return dropped

    def call_off_sets_of(self, name: str) -> None:
        """Call off every set of this bot that has begun, even a finished one that was held back."""
        begun = [*self._tables.values(), *self._finished, *[b.half_open() for b in self.waiting]]
        for of_set in begun:
            if of_set is not None and name in of_set.block.names:
                self._call_off(of_set)
        self._finished = [s for s in self._finished if s not in self._called_off]

    def open_in_full(self, name: str) -> None:
        """Open the rest of a bot's half-open sets, so that it can forfeit them."""
        for block in self.waiting:
            while name in block.names and block.half_open() is not None:
                table, of_set = block.open_table(self._referee, block.next_lane())
                self._tables[table] = of_set
        self._prune()

    def _call_off(self, of_set: OpenSet) -> None:
        if of_set not in self._called_off:
            self._called_off[of_set] = None
            of_set.block.abandon(of_set)
            for table in of_set.tables:
                table.call_off()
            self._prune()

    def _prune(self) -> None:
        self.waiting = [block for block in self.waiting if block.unopened]


def _are_slow(tables: list[Table]) -> bool:
    kinds = [fault.kind for table in tables for _, _, fault in table.faults]
    thinking = sum([table.total_thinking_us for table in tables])
    return TIMEOUT in kinds or CRASH in kinds or thinking > _MOST_THINKING_IN_LOCKSTEP_US
