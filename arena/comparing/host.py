"""The scheduler of `arena host`, which plays a single line-up."""

from __future__ import annotations

from arena.comparing.extending import extend
from arena.results.comparison import HostResult
from arena.runner.hints import SHORTER_PLAY
from arena.runner.kinds import RunKind
from arena.runner.lineup import LineupScheduler, win_rates
from arena.runner.scheduler import SessionContext, SessionOptions
from arena.runner.session import resuming_with
from arena.runner.set_numbers import SetNumbers
from arena.store.schema import PlayedSet
from arena.worker.messages import Block


class HostScheduler(LineupScheduler):
    """A scheduler that seats all of the manifest's bots at one table."""

    ways_to_shorten = SHORTER_PLAY

    def __init__(self, context: SessionContext, session: SessionOptions) -> None:
        super().__init__(context, session)
        self._numbers = SetNumbers(context.index)
        tally = context.index.tally()
        self._wins = {bot.name: tally.bots[bot.name].wins for bot in self.bots}

    def next_block(self, matches: int, remote: bool) -> Block | None:
        if self.is_exhausted():
            return None
        return Block(tuple(self.bots), self._numbers.take(matches), salt=self.salt)

    def is_exhausted(self) -> bool:
        return self._numbers.are_used_up()

    def accept(self, played: PlayedSet) -> list[PlayedSet]:
        for match in played.matches:
            for seat in match.winners:
                self._wins[match.bots[seat]] += match.share(seat)
        return super().accept(played)

    def status(self) -> str:
        leader = max(self._wins, key=self._wins.__getitem__)
        return f"{leader} {self._wins[leader] / self.matches:.1%}" if self.matches else ""


KIND = RunKind(
    result=lambda index, warn: win_rates(HostResult, index),
    resume=resuming_with(HostScheduler),
    extend=extend,
)
