"""The rule by which bots of very different speeds share a machine.

Play is handed out in blocks of about one time slice, and whoever has used the least time goes next.
A set cannot be paused, so a slow bot's block may last far longer than a slice. So that a fast
newcomer never waits for a slow bot, a block waits only behind blocks of about its own length, and
behind those of bots that have used less time.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence, Set
from dataclasses import dataclass

from arena.runner.estimate import TimeEstimator
from arena.runner.speeds import BotSpeeds

Lineup = tuple[str, ...]

SLICE_SECONDS = 4.0
"""The target length of a block, which makes starting its processes a small part of its cost."""
_SECONDS_PER_DECISION = 25e-6
"""The rough overhead per decision of the referee, the log and starting processes."""
BLOCKS_PER_CORE = 2
_POOL_SHARE = 2 / 3
"""The fraction of the process pool that long blocks may use."""
_SAME_LENGTH = 2
"""The factor within which two blocks' lengths make them compete for room."""


@dataclass(eq=False)
class BlockInPlay:
    """A block that has been handed out and still has unfinished sets."""

    lineup: Lineup
    sets: set[int]
    part_per_set: float
    """The fraction of a whole block that each of its sets counts as."""
    slowest: str = ""
    """The bot that takes most of its time."""
    length: float = 0.0
    load_per_set: float = 0.0
    """The fraction of the machine that each of its sets uses."""


class TimeSharing:
    """A model of what play costs, from the bots' latest speeds, and of the room for more."""

    def __init__(self, speeds: BotSpeeds, machine: TimeEstimator, players: int) -> None:
        self.blocks: list[BlockInPlay] = []
        self._speeds, self._machine, self._players = speeds, machine, players
        self._block_of: dict[int, BlockInPlay] = {}

    def seat_seconds(self, name: str) -> float:
        """Return the seconds that one of a bot's seats costs over a whole match."""
        at_once = self._machine.concurrency.get(name, 1)
        each = self._speeds.per_decision(name) / at_once + _SECONDS_PER_DECISION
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

    def waits(self, lineup: Sequence[str]) -> bool:
        """Return whether a line-up has a bot that waits, and so takes no room on the machine."""
        return any(name in self._machine.concurrency for name in lineup)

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
        """Return how many such blocks fill the cores, or reach the limit on thinking bots."""
        machine = self._machine
        thinkers = min(machine.thinkers, machine.cores / self._speeds.share_awake(slowest))
        return min(BLOCKS_PER_CORE * thinkers, self._bots_that_fit())

    def _bots_that_fit(self) -> float:
        machine = self._machine
        return _POOL_SHARE * machine.processes * machine.workers / machine.lanes

    def open(self, lineup: Lineup, sets: Collection[int], part: float = 1.0) -> None:
        """Record a block that has been handed out. It counts as this `part` of a whole slice."""
        self.blocks.append(block := BlockInPlay(lineup, set(sets), part / len(sets)))
        self._block_of.update(dict.fromkeys(sets, block))
        self.weigh(block)

    def weigh(self, block: BlockInPlay) -> None:
        """Work out a block's length and load from its bots' latest speeds."""
        block.slowest = self.slowest(block.lineup)
        block.length = self.length(block.slowest)
        part = 0.0 if self.waits(block.lineup) else block.part_per_set
        block.load_per_set = part / self.blocks_at_once(block.slowest)

    def close(self, number: int) -> Lineup:
        """Record that a set has been played or dropped, and return its line-up."""
        (block := self._block_of.pop(number)).sets.remove(number)
        if not block.sets:
            self.blocks.remove(block)
        return block.lineup
