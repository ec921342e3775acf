"""`arena play`: a person and some bots, one match at a time, for as long as the person likes."""

from __future__ import annotations

from typing import Protocol

from arena.comparing.host import HostScheduler
from arena.errors import InputError
from arena.results.comparison import HumanResult
from arena.runner.kinds import SessionContext, SessionOptions
from arena.stats.intervals import fixed_interval
from arena.store.index import Index
from arena.store.reader import Warn
from arena.store.run import Run
from arena.store.schema import PlayedSet, Summary
from arena.worker.messages import Block, Order
from uno_engine.schedule import seatings


class HumanPlayer(Protocol):
    def wants_a_match(self) -> bool: ...

    def on_seated(self, bots: list[str]) -> None:
        """A match is about to begin, with these by seat."""

    def on_finished(self, match: Summary) -> None:
        """It is in the log, so its review can be opened."""


class HumanScheduler(HostScheduler):
    """Each match is a set of its own: a set is logged only once it is whole."""

    kind = "play"

    def __init__(self, context: SessionContext, terms: SessionOptions, guest: HumanPlayer) -> None:
        super().__init__(context, terms)
        self._guest = guest
        self._index = context.index
        self._unlogged: Summary | None = None

    @classmethod
    def result(cls, index: Index, warn: Warn) -> HumanResult:
        players = index.run.manifest.game.players
        return HumanResult(**cls._figures(index, lambda scores: fixed_interval(scores, players)))

    @classmethod
    def terms_to_resume(cls, run: Run) -> SessionOptions:
        raise InputError(f"a person played {run.folder}. For another match, run `arena play`.")

    def next_block(self, matches: int, remote: bool) -> Block | None:
        if not self._guest.wants_a_match():
            return None
        number, self._next = self._next, next(self._numbers)
        places = seatings(self.run.manifest.game.seed, number, len(self._lineup))[0]
        self._guest.on_seated([self._lineup[place].name for place in places])
        return Block(self._lineup, ((number, 1),))

    def accept(self, played: PlayedSet) -> list[PlayedSet]:
        self._unlogged = played.matches[0]
        return super().accept(played)

    def take_orders(self) -> list[Order]:
        if self._unlogged and self._index.highest_set() >= self._unlogged.set:
            self._guest.on_finished(self._unlogged)
            self._unlogged = None
        return super().take_orders()
