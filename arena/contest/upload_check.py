"""A check whose bots arrive one by one, so that a queue of uploads needs only one worker."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator

from arena.bots.spec import BotSpec
from arena.checking.scheduler import PARTNER, CheckScheduler, CheckState
from arena.runner.scheduler import SessionContext, SessionOptions
from arena.store.schema import PlayedSet
from arena.worker.messages import Block, Retired

Candidate = tuple[BotSpec, Callable[[CheckState], None]]
"""A bot, and whom to tell how it did."""
_ENOUGH_THINKING_US = 3_000_000
_LINGER_SECONDS = 10.0
_MOST_CANDIDATES = 200
"""For one sitting, since its worker keeps a copy of each."""


class UploadCheck(CheckScheduler):
    def __init__(
        self,
        context: SessionContext,
        session: SessionOptions,
        take_next: Callable[[], Candidate | None],
        keep_alive: bool,
    ) -> None:
        super().__init__(context, session, [context.index.run.manifest.game.engine_rules()])
        self._take_next = take_next
        self._numbers = itertools.count(1)
        self._candidate: Candidate | None = None
        self._left = _MOST_CANDIDATES
        self._clock, self._linger = context.clock, _LINGER_SECONDS * keep_alive
        self._last_busy = self._clock()

    def next_block(self, matches: int, remote: bool) -> Block | None:
        while not self.closing:
            if (block := super().next_block(matches, remote)) or self._playing:
                return block
            if self._candidate:
                (bot, tell), self._candidate = self._candidate, None
                tell(self.findings.pop(bot.name))
                self._last_busy = self._clock()
            self._candidate = self._take_next() if self._left else None
            if self._candidate is None:
                self.closing = not self._left or self._clock() - self._last_busy >= self._linger
                break
            # The worker's copy of a build may be large, and goes only when the sitting ends.
            self._left = 0 if self._candidate[0].build else self._left - 1
            self.findings[self._candidate[0].name] = CheckState()
            self._idle.append(self._trials(self._candidate[0], self._numbers))
        return None

    def is_exhausted(self) -> bool:
        return False

    def accept(self, played: PlayedSet) -> list[PlayedSet]:
        super().accept(played)
        return []

    def on_retired(self, retired: Retired) -> None:
        if retired.name in self.findings or retired.name == PARTNER.name:
            super().on_retired(retired)

    def on_declared(self, name: str, defaults: dict[str, str]) -> None:
        """Nobody asks."""

    def _trials(self, bot: BotSpec, numbers: Iterator[int]) -> Iterator[Block]:
        for block in super()._trials(bot, numbers):
            if self.findings[bot.name].thinking_us < _ENOUGH_THINKING_US:
                yield block
            else:
                return
