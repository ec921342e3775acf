"""The order in which a round robin's line-ups play. Each gets a time slice in turn."""

from __future__ import annotations

import itertools
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence, Set

from arena.bots.spec import BotSpec
from arena.launch.machine import FEWEST_PROCESSES
from arena.runner.estimate import TimeEstimator
from arena.runner.sharing import SLICE_SECONDS, Lineup, TimeSharing
from arena.runner.speeds import BotSpeeds
from arena.store.manifest import Manifest


class Meeting:
    """A line-up, and the numbers of the sets that it has yet to begin."""

    def __init__(self, bots: tuple[BotSpec, ...], numbers: Iterator[int]) -> None:
        self.bots, self.numbers = bots, numbers
        self.names: Lineup = tuple(bot.name for bot in bots)
        self.used = 0.0
        """The seconds of play that it has been given."""


def order_for_few_starts(lineups: Sequence[Sequence[int]], manifest: Manifest) -> list[int]:
    """Return the indexes of these line-ups, in an order that starts few bot processes."""
    game = manifest.game
    lanes = game.players if game.duplicate else 1
    # Two groups of this many bots fit in the pool together, even if memory runs short.
    group = max(1, min(manifest.limits.processes, FEWEST_PROCESSES) // lanes // game.players - 1)
    keys = [([bot // group for bot in lineup[::-1]], lineup[::-1]) for lineup in lineups]
    return sorted(range(len(lineups)), key=keys.__getitem__)


class MeetingQueue:
    """A queue that hands out the sets of meetings, sharing time as `TimeSharing` directs."""

    def __init__(self, speeds: BotSpeeds, estimator: TimeEstimator, players: int) -> None:
        self._speeds, self._players = speeds, players
        self._sharing = TimeSharing(speeds, estimator, players)
        self._waiting: defaultdict[int, deque[Meeting]] = defaultdict(deque)
        """The meetings in plan order, keyed by the time slice in which their next block ends."""
        self.close = self._sharing.close

    def __len__(self) -> int:
        return sum(map(len, self._waiting.values()))

    def has_slow_meetings(self) -> bool:
        return any(meetings for turn, meetings in self._waiting.items() if turn)

    def take(
        self, matches: int, can_play: Callable[[Meeting], bool], more: Callable[[], Meeting | None]
    ) -> tuple[tuple[BotSpec, ...], list[int]] | None:
        """Return the line-up and the sets to begin now, if any. `more` gives further meetings."""
        sharing = self._sharing
        for turn, meeting in self._in_order(can_play, more):
            names, length = meeting.names, sharing.length(sharing.slowest(meeting.names))
            unknown = {name for name in names if not self._speeds.is_known(name)}
            if unknown and any(unknown.intersection(block.lineup) for block in sharing.blocks):
                return None  # Its first answers will show whether it is slow.
            if (later := int((meeting.used + length) / SLICE_SECONDS) - 1) > turn:
                self._waiting[turn].remove(meeting)
                self._waiting[later].append(meeting)
                continue
            if not (sharing.waits(names) or sharing.has_room(length)):
                return None
            sets = min(sharing.sets_in_a_slice(names), -(-matches // self._players))
            if len(numbers := list(itertools.islice(meeting.numbers, sets))) < sets:
                self._waiting[turn].remove(meeting)
            if numbers:
                seconds = len(numbers) * sharing.set_seconds(names)
                sharing.open(names, numbers, min(1.0, seconds / SLICE_SECONDS))
                meeting.used += seconds
                return meeting.bots, numbers
        return None

    def _in_order(
        self, can_play: Callable[[Meeting], bool], more: Callable[[], Meeting | None]
    ) -> Iterator[tuple[int, Meeting]]:
        """Yield the next meeting and its time slice, allowing for the caller's changes."""
        while True:
            if first := next(filter(can_play, self._waiting[0]), None):
                yield 0, first
            elif new := more():
                self._waiting[0].append(new)
            else:
                self._waiting = defaultdict(deque, {t: m for t, m in self._waiting.items() if m})
                later = ((t, m) for t in sorted(self._waiting) for m in self._waiting[t])
                if (found := next((each for each in later if can_play(each[1])), None)) is None:
                    return
                yield found

    def drop(self, names: Set[str]) -> None:
        """Forget the meetings of these bots."""
        for turn, meetings in self._waiting.items():
            self._waiting[turn] = deque(m for m in meetings if names.isdisjoint(m.names))
