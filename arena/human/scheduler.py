"""The scheduler of `arena play`, which deals one match at a time until the person leaves."""

from __future__ import annotations

import itertools

from arena.human.seat import HumanSeat
from arena.results.comparison import HumanResult
from arena.runner.kinds import RunKind
from arena.runner.lineup import LineupScheduler, win_rates
from arena.runner.scheduler import SessionContext, SessionOptions
from arena.store.schema import PlayedSet, Summary
from arena.worker.messages import Block, Forfeited, Order
from uno_engine.schedule import seatings


class HumanScheduler(LineupScheduler):
    """A scheduler that deals on demand. Each match is its own set, so it is logged at once."""

    def __init__(self, context: SessionContext, session: SessionOptions, human: HumanSeat) -> None:
        super().__init__(context, session)
        self._human = human
        self._index = context.index
        self._numbers = itertools.count(1)
        self._unlogged: Summary | None = None

    def next_block(self, matches: int, remote: bool) -> Block | None:
        if not self._human.wants_a_match():
            return None
        number = next(self._numbers)
        places = seatings(self.run.manifest.game.seed, number, len(self.bots))[0]
        self._human.on_seated([self.bots[place].name for place in places])
        return Block(tuple(self.bots), ((number, 1),), numbered_by_set=True)

    def is_exhausted(self) -> bool:
        return False

    def on_forfeit(self, forfeit: Forfeited) -> None:
        self._human.on_forfeit(forfeit)

    def accept(self, played: PlayedSet) -> list[PlayedSet]:
        self._unlogged = played.matches[0]
        return super().accept(played)

    def take_orders(self) -> list[Order]:
        if self._unlogged and self._index.highest_set() >= self._unlogged.set:
            self._human.on_finished(self._unlogged)
            self._unlogged = None
        return super().take_orders()


KIND = RunKind(
    result=lambda index, warn: win_rates(HumanResult, index),
    resume="was played by a person. For another match, run `arena play`.",
)
