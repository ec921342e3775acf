"""The base of a scheduler that plays in batches, choosing each after the last has finished."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence

from arena.bots.spec import BotSpec
from arena.league.meetings import Meeting, MeetingQueue, order_for_few_starts
from arena.runner.scheduler import RunScheduler, SessionContext
from arena.runner.sharing import Lineup
from arena.runner.speeds import save_speeds
from arena.store.roster import DISQUALIFIED, Roster
from arena.store.schema import PlayedSet
from arena.store.tally import Outcome, outcome_of_set
from arena.worker.messages import Block, Order, Reinstate, Retired, Withdraw

Batch = Mapping[Lineup, Sequence[int]]
"""For each line-up, the numbers of the sets that it is to play."""
_ROSTER_SECONDS = 0.5


class BatchScheduler(RunScheduler):
    """A scheduler of `next_batch`'s batches. A change of teams cuts the current batch short."""

    reports_retirements = True

    def __init__(self, context: SessionContext, bots: Sequence[BotSpec], roster: Roster) -> None:
        """Start `bots` in the order given. The organiser's disqualifications come from `roster`."""
        super().__init__(context)
        self.players, self.clock, self.roster = (
            self.run.manifest.game.players,
            context.clock,
            roster,
        )
        self.disqualified = set(roster.get_metadata(DISQUALIFIED))
        self.outcomes: dict[int, Outcome] = dict(context.index.outcomes())
        """Each finished set's outcome, by its number."""
        self.matches = len(self.outcomes) * self.players
        self._bots = {bot.name: bot for bot in bots}
        self._queue = MeetingQueue(self.speeds, self.estimator, self.players)
        self._meetings: list[Meeting] = []
        self._unbegun = self._open = self._batch_matches = 0
        self._is_over = False
        self._roster_due = 0.0
        context.cleanup.callback(lambda: save_speeds(self.run, self.speeds.latest))

    def next_batch(self) -> Batch:
        """Return the next batch, or an empty one to end the session. No set is open meanwhile."""
        raise NotImplementedError

    def on_poll(self) -> None:
        """Do periodic work. This is called about twice a second."""

    def cut_batch_short(self) -> None:
        """Start no more sets of this batch. The next is chosen once the open sets have ended."""
        self._queue.drop(self._bots.keys())
        self._meetings, self._unbegun = [], 0

    def is_exhausted(self) -> bool:
        if not (self._open or self._unbegun or self._is_over):
            self.cut_batch_short()
            batch = {lineup: numbers for lineup, numbers in self.next_batch().items() if numbers}
            playing = filter(set().union(*batch).__contains__, self._bots)
            places = {name: place for place, name in enumerate(playing)}
            seats = [sorted(places[name] for name in lineup) for lineup in batch]
            meetings = [
                Meeting(tuple(self._bots[name] for name in lineup), iter(numbers))
                for lineup, numbers in batch.items()
            ]
            order = order_for_few_starts(seats, self.run.manifest)
            self._meetings = [meetings[place] for place in reversed(order)]
            self._unbegun = sum(map(len, batch.values()))
            self._batch_matches, self._is_over = self._unbegun * self.players, not batch
        return self._is_over

    def next_block(self, matches: int, remote: bool) -> Block | None:
        if self.is_exhausted():
            return None
        # Every worker gets a part of a batch, even of one that has a single line-up.
        matches = max(1, min(matches, self._batch_matches // (2 * self.estimator.workers)))
        taken = self._queue.take(
            matches, lambda meeting: True, lambda: self._meetings.pop() if self._meetings else None
        )
        if taken is None:
            return None
        bots, numbers = taken
        self._unbegun, self._open = self._unbegun - len(numbers), self._open + len(numbers)
        return Block(bots, tuple((number, self.players) for number in numbers))

    def accept(self, played: PlayedSet) -> list[PlayedSet]:
        self.on_dropped([played.number])
        self.outcomes[played.number] = outcome_of_set(played.matches)
        return super().accept(played)

    def on_dropped(self, sets: list[int]) -> None:
        for number in sets:
            self._queue.close(number)
        self._open -= len(sets)

    def on_retired(self, retired: Retired) -> None:
        super().on_retired(retired)
        self._orders.append(Withdraw(retired.name))  # Other workers have its sets too.
        self.cut_batch_short()

    def take_orders(self) -> list[Order]:
        if self.clock() >= self._roster_due:
            self._roster_due = self.clock() + _ROSTER_SECONDS
            before, now = self.disqualified, set(self.roster.get_metadata(DISQUALIFIED))
            if changed := sorted((before ^ now) & self._bots.keys()):
                self.disqualified = now
                self._orders += [(Withdraw if n in now else Reinstate)(n) for n in changed]
                self.cut_batch_short()
            self.on_poll()
        return super().take_orders()


def seats_in(sets: Mapping[Lineup, int]) -> Counter[str]:
    """Return each team's number of matches, given the number of sets of each line-up."""
    seats: Counter[str] = Counter()
    for lineup, count in sets.items():
        for team in lineup if count > 0 else ():
            seats[team] += count * len(lineup)
    return seats
