"""The rule by which bots of very different speeds share a machine.

Play is handed out in blocks of about one slice of time, and whoever has used least goes next. A set
cannot be paused, so a slow bot's block may be far longer than a slice. A block therefore waits for
room only behind blocks of about its own length, and those of bots that have used less than it has.
So a quick newcomer never waits for a slow bot.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence, Set
from dataclasses import dataclass

from arena.runner.estimate import TimeEstimator
from arena.runner.speeds import BotSpeeds

Lineup = tuple[str, ...]

SLICE_SECONDS = 4.0
"""Long enough that starting a block's processes is a small part of its cost."""
_SECONDS_PER_DECISION = 25e-6
"""Roughly what the referee, the log and the starts of processes add to each decision."""
BLOCKS_PER_CORE = 2
_POOL_SHARE = 2 / 3
"""The part of the pool of processes that long blocks may take."""
_SAME_LENGTH = 2
"""Blocks compete for room if their lengths are within this factor."""


@dataclass(eq=False)
class BlockInPlay:
    """A block that has been handed out, and has sets that are unfinished."""

    lineup: Lineup
    sets: set[int]
    part_per_set: float
    """The part of a whole block that each of its sets counts as."""
    slowest: str = ""
    """The bot that takes most of its time."""
    length: float = 0.0
    load_per_set: float = 0.0
    """The part of the machine that each of its sets takes up."""


class TimeSharing:
    """Works out what play costs from the bots' latest speeds, and whether there is room for it."""

    def __init__(self, speeds: BotSpeeds, machine: TimeEstimator, players: int) -> None:
        self.blocks: list[BlockInPlay] = []
        self._speeds, self._machine, self._players = speeds, machine, players
        self._block_of: dict[int, BlockInPlay] = {}

    def seat_seconds(self, name: str) -> float:
        """Return what one of a bot's seats costs, over a whole match."""
        each = self._speeds.per_decision(name) + _SECONDS_PER_DECISION
        return each * self._speeds.decisions_per_match(name)

    def set_seconds(self, lineup: Sequence[str]) -> float:
        return self._players * sum(map(self.seat_seconds, lineup))

    def sets_in_a_slice(self, lineup: Sequence[str]) -> int:
        """Return the size of a block. A bot whose speed is not known yet gets one set."""
        is_known = all(map(self._speeds.is_known, lineup))
        return max(1, int(SLICE_SECONDS / self.set_seconds(lineup))) if is_known else 1

    def slowest(self, lineup: Sequence[str]) -> str:
        return max(lineup, key=self.seat_seconds)

    def length(self, slowest: str) -> float:
        """Return how long a block lasts: one slice, or else one set of its slowest bot."""
        return max(SLICE_SECONDS, self.set_seconds([slowest]))

    def has_room(self, length: float, less_served: Set[str] = frozenset()) -> bool:
        """Return whether a block of this length may start now."""
        low, high = length / _SAME_LENGTH, length * _SAME_LENGTH
        load = sum(
            block.load_per_set * len(block.sets)
            for block in self.blocks
            if low <= block.length <= high or block.slowest in less_served
        )
        if length > SLICE_SECONDS:
            held = {name for b in self.blocks if b.length > SLICE_SECONDS for name in b.lineup}
            load = max(load, len(held) / self._bots_that_fit())
        return load < 0.999

    def blocks_at_once(self, slowest: str) -> float:
        """Return how many such blocks fill the cores, or the places for bots that think."""
        machine = self._machine
        thinkers = min(machine.thinkers, machine.cores / self._speeds.share_awake(slowest))
        return min(BLOCKS_PER_CORE * thinkers, self._bots_that_fit())

    def _bots_that_fit(self) -> float:
        machine = self._machine
        return _POOL_SHARE * machine.processes * machine.workers / machine.lanes

    def open(self, lineup: Lineup, sets: Collection[int], part: float = 1.0) -> None:
        """Note a block that has been handed out. It counts as this `part` of a whole slice."""
        self.blocks.append(block := BlockInPlay(lineup, set(sets), part / len(sets)))
        self._block_of.update(dict.fromkeys(sets, block))
        self.weigh(block)

    def weigh(self, block: BlockInPlay) -> None:
        """Work out a block's length and load from its bots' latest speeds."""
        block.slowest = self.slowest(block.lineup)
        block.length = self.length(block.slowest)
        block.load_per_set = block.part_per_set / self.blocks_at_once(block.slowest)

    def close(self, number: int) -> Lineup:
        """Note that a set has been played or dropped, and return its line-up."""
        (block := self._block_of.pop(number)).sets.remove(number)
        if not block.sets:
            self.blocks.remove(block)
        return block.lineup
