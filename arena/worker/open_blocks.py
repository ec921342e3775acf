"""A block in a worker: from its sets to tables, and from finished tables to log lines."""

from __future__ import annotations

from collections import deque

from arena.referee.referee import Referee
from arena.referee.table import Table
from arena.store.lines import encode_line
from arena.store.manifest import Game
from arena.store.records import PlayedSet
from arena.worker.links import Link
from arena.worker.messages import Block
from uno_engine.match import Match
from uno_engine.rules import Rules
from uno_engine.schedule import Deals, deal_label, match_number, seatings


class OpenSet:
    def __init__(self, number: int, size: int, seats: list[list[int]], names: list[str]) -> None:
        self.number = number
        self.size = size
        self.seatings = seats
        self.tables: list[Table] = []
        self._names = names
        self._finished = 0

    def finish_one(self) -> PlayedSet | None:
        """Note that a table has closed. After the last, the whole set."""
        self._finished += 1
        if self._finished < self.size:
            return None
        played = PlayedSet(self.number, [], [])
        for rotation, table in enumerate(self.tables):
            number = match_number(self.number, rotation, len(self._names))
            bots = [self._names[place] for place in self.seatings[rotation]]
            line, summary = encode_line(table, number, self.number, self.size, bots)
            played.lines.append(line)
            played.matches.append(summary)
            table.seats.clear()  # They point back at it, and would wait for the cycle collector.
        return played


class OpenBlock:
    def __init__(self, block: Block, game: Game) -> None:
        self.block = block
        self.names = [bot.name for bot in block.lineup]
        self.links: list[list[Link]] | None = None
        """By lane, once the pool has had room."""
        self.unopened = block.matches
        self._duplicate = game.duplicate and not block.has_remote
        self.lanes = max(size for _, size in block.sets) if self._duplicate else 1
        self._seed = game.seed
        self._rules = Rules(dict(block.rules or game.rules))
        self._waiting = deque(block.sets)
        self._current: OpenSet | None = None

    def all_links(self) -> list[Link]:
        return [link for lane in self.links or [] for link in lane]

    def drop_unbegun(self) -> list[int]:
        """Give up the sets of which no table has opened, and return their numbers."""
        dropped = [number for number, _ in self._waiting]
        self.unopened -= sum(size for _, size in self._waiting)
        self._waiting.clear()
        return dropped

    def open_table(self, referee: Referee) -> tuple[Table, OpenSet]:
        assert self.links is not None
        current = self._current
        if current is None or len(current.tables) == current.size:
            number, size = self._waiting.popleft()
            seats = seatings(self._seed, number, len(self.names))
            current = self._current = OpenSet(number, size, seats, self.names)
        rotation = len(current.tables)
        label = deal_label(current.number, rotation, self._duplicate)
        if self.block.salt:
            label += f"+{self.block.salt}"
        lane = self.links[rotation if self._duplicate else 0]
        players = [lane[place].player for place in current.seatings[rotation]]
        table = referee.open_table(Match(self._rules, len(lane), Deals(self._seed, label)), players)
        current.tables.append(table)
        self.unopened -= 1
        return table, current
