"""The order in which a round robin's line-ups play: quick ones first, and slow ones in turns."""

from __future__ import annotations

import itertools
import math
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence, Set

from arena.bots.spec import BotSpec
from arena.launch.machine import FEWEST_PROCESSES
from arena.runner.estimate import TimeEstimator
from arena.runner.speeds import BotSpeeds
from arena.store.manifest import Manifest

Lineup = tuple[str, ...]

_QUICK_SECONDS = 0.1
"""A line-up is quick if its bots think for less than this in a match."""
_RANK_RATIO = 8
"""Slow line-ups take turns if their speeds are about this close. Otherwise the quicker go first."""
_BLOCK_SECONDS = 4.0
_BLOCKS_PER_THINKER = 2


class Meeting:
    """A line-up, and the numbers of the sets that it has yet to begin."""

    def __init__(self, bots: tuple[BotSpec, ...], numbers: Iterator[int]) -> None:
        self.bots, self.numbers = bots, numbers
        self.names: Lineup = tuple(bot.name for bot in bots)


def order_for_few_starts(lineups: Sequence[Sequence[int]], manifest: Manifest) -> list[int]:
    """Return the places of these line-ups of numbered bots, so ordered that few processes start."""
    game = manifest.game
    lanes = game.players if game.duplicate else 1
    # Two groups of this many bots fit in the pool together, even if memory runs short.
    group = max(1, min(manifest.limits.processes, FEWEST_PROCESSES) // lanes // game.players - 1)
    keys = [([bot // group for bot in lineup[::-1]], lineup[::-1]) for lineup in lineups]
    return sorted(range(len(lineups)), key=keys.__getitem__)


class MeetingQueue:
    """Hands out the sets of meetings so that quick line-ups never wait for slow ones.

    Slow line-ups have only enough sets open to keep the cores busy, so those keep finishing.
    """

    def __init__(self, speeds: BotSpeeds, estimator: TimeEstimator, players: int) -> None:
        self._speeds, self._estimator, self._players = speeds, estimator, players
        self._quick: list[Meeting] = []
        self._slow: defaultdict[int, deque[Meeting]] = defaultdict(deque)
        """The slow meetings, by the rank of their cost."""
        self._open: dict[int, Lineup] = {}
        self._open_slow: dict[int, float] = {}
        """Each open set of a slow line-up, with the part of its block that it is."""

    def __len__(self) -> int:
        return len(self._quick) + sum(map(len, self._slow.values()))

    def has_slow_meetings(self) -> bool:
        return any(self._slow.values())

    def take(
        self, matches: int, can_play: Callable[[Meeting], bool], more: Callable[[], Meeting | None]
    ) -> tuple[tuple[BotSpec, ...], list[int]] | None:
        """Return the line-up and the sets to begin now, if any. `more` gives further meetings."""
        for meeting in itertools.chain(self._quick.copy(), self._added(more)):
            if not can_play(meeting):
                continue
            unknown = {name for name in meeting.names if not self._speeds.is_known(name)}
            if unknown and any(unknown.intersection(names) for names in self._open.values()):
                return None  # Its first answers will show whether it is slow.
            if rank := self._rank(meeting):
                self._slow[rank].append(meeting)
            elif numbers := self._begin(meeting, 1 if unknown else -(-matches // self._players)):
                return meeting.bots, numbers
            self._quick.remove(meeting)
        return self._take_slow(can_play)

    def _added(self, more: Callable[[], Meeting | None]) -> Iterator[Meeting]:
        while meeting := more():
            self._quick.append(meeting)
            yield meeting

    def _take_slow(
        self, can_play: Callable[[Meeting], bool]
    ) -> tuple[tuple[BotSpec, ...], list[int]] | None:
        if sum(self._open_slow.values()) >= _BLOCKS_PER_THINKER * self._estimator.thinkers:
            return None
        for rank in sorted(self._slow):
            while meeting := next(filter(can_play, self._slow[rank]), None):
                self._slow[rank].remove(meeting)
                seconds = max(self._speeds.per_match(meeting.names), _QUICK_SECONDS)
                sets = max(1, int(_BLOCK_SECONDS / seconds / self._players))
                if numbers := self._begin(meeting, sets):
                    self._slow[max(1, self._rank(meeting))].append(meeting)
                    self._open_slow.update(dict.fromkeys(numbers, 1 / sets))
                    return meeting.bots, numbers
        return None

    def _rank(self, meeting: Meeting) -> int:
        """Return 0 for a quick line-up, and more the slower it is."""
        times = self._speeds.per_match(meeting.names) / _QUICK_SECONDS
        return math.ceil(math.log(times, _RANK_RATIO)) if times > 1 else 0

    def _begin(self, meeting: Meeting, sets: int) -> list[int]:
        numbers = list(itertools.islice(meeting.numbers, sets))
        self._open.update(dict.fromkeys(numbers, meeting.names))
        return numbers

    def close(self, number: int) -> Lineup:
        """Note that a set has been played or dropped, and return its line-up."""
        self._open_slow.pop(number, None)
        return self._open.pop(number)

    def drop(self, names: Set[str]) -> None:
        """Forget the meetings of these bots."""
        self._quick = [meeting for meeting in self._quick if names.isdisjoint(meeting.names)]
        for rank, meetings in self._slow.items():
            self._slow[rank] = deque(m for m in meetings if names.isdisjoint(m.names))
