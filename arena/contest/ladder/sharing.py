"""How a contest's ladder shares its processors among teams, so that none takes another's time."""

from __future__ import annotations

import enum
import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

from arena.runner.scheduler import SessionContext
from arena.store.manifest import Limits
from arena.worker.messages import Block

THINKERS_PER_CORE = 20
"""More than can have blocks at once, so that no quick bot waits for a slow one's answer."""
_BUSY_SECONDS_A_DECISION, _SLOW_SECONDS_A_MATCH = 0.002, 30.0
_COMPARABLE = 3
"""A version is not made to wait for an opponent that thinks this many times longer."""
_HELD_UP_SECONDS, _OVERLONG_SECONDS = 5.0, 120.0
_MEMORY_SECONDS = 600.0
"""The time after which most of what a team has used is forgotten."""
_OVERHEAD_A_DECISION = 150e-6
"""What the arena adds to each decision of a seat, in blocks as short as a contest's."""


class Pace(enum.IntEnum):
    """How a version uses its time. Each pace has its own room, so none waits for a slower one."""

    QUICK = 0
    BUSY = 1
    """It keeps a core busy, in blocks so short that teams can take turns."""
    SLOW = 2
    """One set takes minutes, so many teams must play theirs side by side."""


_BLOCKS_PER_CORE = {Pace.QUICK: 4, Pace.BUSY: 1, Pace.SLOW: 6}
_BLOCK_SECONDS = {Pace.QUICK: 2.0, Pace.BUSY: 10.0, Pace.SLOW: 0.0}


@dataclass
class _OpenBlock:
    names: tuple[str, ...]
    given_at: float
    sets: set[int]


class TimeSharing:
    """Says which versions may play now, against whom and for how long, from their latest speeds."""

    def __init__(self, context: SessionContext, limits: Limits) -> None:
        game = context.index.run.manifest.game
        self._speeds, self._clock, self._players = context.speeds, context.clock, game.players
        self._lanes = game.players if game.duplicate else 1
        self.cores = 1
        self._room_for_slow = max(game.players, limits.processes // self._lanes - 2 * game.players)
        """How many bots may sit in slow blocks. Processes for two other line-ups stay free."""
        self._blocks: list[_OpenBlock] = []
        self._used: defaultdict[str, float] = defaultdict(float)
        self._forgot_at = self._clock()
        self._turned_slow: set[str] = set()
        self._heard_at: dict[str, float] = {}

    def add_block(self, block: Block) -> None:
        names = tuple(bot.name for bot in block.lineup)
        self._blocks.append(_OpenBlock(names, self._clock(), {n for n, _ in block.sets}))

    def close(self, number: int) -> None:
        for block in self._blocks:
            block.sets.discard(number)
        self._blocks = [block for block in self._blocks if block.sets]

    def charge(self, name: str, seconds: float) -> None:
        """Count thinking time against a version's team, which a new upload does not reset."""
        if (passed := self._clock() - self._forgot_at) > _MEMORY_SECONDS / 100:
            self._forgot_at += passed
            for team in self._used:
                self._used[team] *= math.exp(-passed / _MEMORY_SECONDS)
        self._used[_team_of(name)] += seconds
        self._heard_at[name] = self._clock()

    def least_served(self, names: Iterable[str]) -> list[str]:
        """Return, for each pace among these versions, the one whose team has lately used least.

        The slowest comes first, since the quick opponent that it takes stays free for others.
        """
        firsts: dict[Pace, str] = {}
        for name in sorted(names, key=lambda name: self._used[_team_of(name)]):
            firsts.setdefault(self.pace(name), name)
        return [firsts[pace] for pace in sorted(firsts, reverse=True)]

    def pace(self, *names: str) -> Pace:
        """Return the pace of the slowest of these versions."""
        if max(map(self._seconds, names)) >= _SLOW_SECONDS_A_MATCH:
            return Pace.SLOW
        is_busy = max(map(self._speeds.per_decision, names)) >= _BUSY_SECONDS_A_DECISION
        return Pace.BUSY if is_busy else Pace.QUICK

    def is_free(self, name: str) -> bool:
        """Return whether a version has no block of its own, or is quick and has one held up."""
        if not (own := self._own_blocks(name)):
            return True
        is_held_up = len(own) == 1 and self._clock() > own[0].given_at + _HELD_UP_SECONDS
        return is_held_up and self.pace(name) is Pace.QUICK

    def matches_soon(self, name: str) -> int:
        """Return a version's open matches, without those that wait for a slower opponent."""
        return self._players * sum(len(block.sets) for block in self._own_blocks(name))

    def paces_with_room(self) -> set[Pace]:
        taken = [self.pace(*block.names) for block in self._blocks]
        paces = {pace for pace in Pace if taken.count(pace) < _BLOCKS_PER_CORE[pace] * self.cores}
        return paces - {Pace.SLOW} if len(self._in_slow_blocks()) >= self._room_for_slow else paces

    def opponents(self, first: str, free: Sequence[str], present: Collection[str]) -> list[str]:
        """Return those of `free` that `first` should meet, or none if it had better wait for some.

        They are the ones that will not hold it up, or if too few such are `present`, the quickest.
        """
        needed = self._players - 1
        others = [name for name in present if name != first]
        fitting = {name for name in others if self._suits(name, first)}
        if len(fitting) < needed:
            limit = _COMPARABLE * max(sorted(map(self._seconds, others))[:needed], default=0.0)
            room = self.paces_with_room()
            fitting = {
                n for n in others if self._seconds(n) <= limit and self.pace(n, first) in room
            }
        chosen = [name for name in free if name in fitting]
        if self.pace(first) is Pace.SLOW or first in self._turned_slow:
            # One that has not played lately may have turned slow too.
            since = self._clock() - _HELD_UP_SECONDS
            sure = [name for name in chosen if self._heard_at.get(name, -math.inf) > since]
            chosen = sure if len(sure) >= needed else chosen
            seated = self._in_slow_blocks()
            already = [name for name in chosen if name in seated]
            if len(seated) >= self._room_for_slow / 2 and len(already) >= needed:
                chosen = already  # They need no more processes.
        return chosen if len(chosen) >= needed else []

    def _suits(self, opponent: str, first: str) -> bool:
        """Return whether an opponent is quick, or is as busy as `first` and no better served."""
        if (pace := self.pace(opponent)) is not Pace.BUSY or self.pace(first) is not Pace.BUSY:
            return pace is Pace.QUICK
        ahead = self._used[_team_of(opponent)] - self._used[_team_of(first)]
        is_comparable = self._seconds(opponent) <= _COMPARABLE * self._seconds(first)
        return is_comparable and ahead <= _BLOCK_SECONDS[Pace.BUSY]

    def most_matches(self, lineup: Sequence[str]) -> int:
        """Return the size of a block. A version that is new, or once turned slow, gets one set."""
        if any(name in self._turned_slow or not self._speeds.is_known(name) for name in lineup):
            return self._players
        return int(_BLOCK_SECONDS[self.pace(*lineup)] / max(self._speeds.per_match(lineup), 1e-6))

    def take_turned_slow(self) -> list[str]:
        """Return the versions that have become far too slow for the blocks that they were given.

        Their open sets are to be dropped. That happens once to each, so it cannot dodge losses.
        """
        names = {
            name
            for block in self._blocks
            for name in block.names
            if len(block.sets) > 1
            and self._seconds(name) * len(block.sets) * self._players > _OVERLONG_SECONDS
        } - self._turned_slow
        self._turned_slow |= names
        return sorted(names)

    def seconds_to_play(self, matches: Mapping[str, int]) -> dict[str, float]:
        """Estimate when each version will have had these matches, while all get equal time."""
        waits = {}
        for pace in Pace:
            overhead = self._players * _OVERHEAD_A_DECISION
            work = {
                name: n * (self._seconds(name) + overhead * self._speeds.decisions_per_match(name))
                for name, n in matches.items()
                if self.pace(name) is pace
            }
            blocks = min(_BLOCKS_PER_CORE[pace] * self.cores, self._room_for_slow)
            at_once = self.cores if pace is Pace.QUICK else blocks * self._lanes
            for name, own in work.items():
                shared = sum(min(own, other) for other in work.values())
                waits[name] = max(own / self._lanes, shared / at_once)
        return waits

    def _seconds(self, name: str) -> float:
        return self._speeds.per_match([name])

    def _own_blocks(self, name: str) -> list[_OpenBlock]:
        """Return a version's blocks, but not those in which it only answers a slower one."""
        blocks = [block for block in self._blocks if name in block.names]
        return [block for block in blocks if self.pace(*block.names) is self.pace(name)]

    def _in_slow_blocks(self) -> set[str]:
        slow = (block for block in self._blocks if self.pace(*block.names) is Pace.SLOW)
        return {name for block in slow for name in block.names}


def _team_of(version: str) -> str:
    return version.partition("@")[0]
