"""Who plays next in a contest: only versions whose place is in doubt, and within its quotas."""

from __future__ import annotations

import itertools
from collections import Counter

from arena.contest.config import ConfigWatcher
from arena.contest.ladder.quotas import LogQuota
from arena.contest.ladder.sharing import TimeSharing
from arena.league.policy import LadderState, PairingPolicy
from arena.runner.scheduler import SessionContext
from arena.stats.ratings import Ratings
from arena.store.schema import PlayedSet
from arena.worker.messages import Block

_BLOCKS_TO_PROVE = 8


class ContestPairing(PairingPolicy):
    """Gives short blocks to the versions that need matches, first to the least served team."""

    waits_for_bots = deals_are_public = True

    def __init__(
        self, context: SessionContext, config: ConfigWatcher, sharing: TimeSharing
    ) -> None:
        self.is_over = False
        """Whether the final has been called, which ends the ladder."""
        self._config, self._warn = config, context.warn
        self._log, self._sharing = LogQuota(context.index.run), sharing
        self._matches: Counter[str] = Counter()
        """By version, its matches against those that are still in play."""
        self._counted_without: frozenset[str] | None = None
        self._too_close: set[str] = set()
        self._why_paused: str | None = None

    def is_free(self, name: str) -> bool:
        return self._sharing.is_free(name)

    def choose(self, free: list[str], state: LadderState) -> tuple[list[str], list[str]]:
        room = self._sharing.paces_with_room()
        with_room = [name for name in free if self._sharing.pace(name) in room]
        present = [name for name, bot in state.active.items() if name in free or not bot.remote]
        for needy in self._needs_matches(with_room, state):
            for first in self._sharing.least_served(needy):
                if others := self._sharing.opponents(first, free, present):
                    return [first, *others], [first]
        return [], []

    def block_size(self, lineup: tuple[str, ...], usual: int) -> int:
        most = self._config().limits.provisional_matches // _BLOCKS_TO_PROVE
        return min(most, self._sharing.most_matches(lineup))

    def on_block(self, block: Block) -> None:
        self._sharing.add_block(block)

    def on_result(self, played: PlayedSet, state: LadderState) -> None:
        if state.counted.counts(bots := played.matches[0].bots):
            self._matches.update(dict.fromkeys(bots, len(played.matches)))

    def on_closed(self, number: int, lineup: tuple[str, ...]) -> None:
        self._sharing.close(number)

    def on_ratings(self, ratings: Ratings, state: LadderState) -> None:
        order = sorted(state.active.keys() & ratings.names, key=ratings.rating)
        close = (pair for pair in itertools.pairwise(order) if ratings.too_close(*pair))
        self._too_close = set(itertools.chain.from_iterable(close))

    def _needs_matches(self, free: list[str], state: LadderState) -> list[list[str]]:
        """Return the new versions, the provisional, and those too close to call."""
        self._log.begin_day_if_new()
        limits, spent = self._config().limits, self._log.spent_today()
        before, self._why_paused = self._why_paused, self._log.why_paused(limits.log_mib_per_day)
        if self._why_paused and self._why_paused != before:
            self._warn(f"play is paused: {self._why_paused}.")
        if self._why_paused or self.is_over:
            return []
        self._recount_if_stale(state)
        has = {name: self._matches[name] + self._sharing.matches_soon(name) for name in free}
        new = [n for n in free if not self._matches[n]]
        provisional = [n for n in free if self._matches[n] and has[n] < limits.provisional_matches]
        close = [n for n in free if n in self._too_close and has[n] < limits.most_matches]
        return [new, provisional, close if spent < limits.log_mib_per_day / 2 else []]

    def _recount_if_stale(self, state: LadderState) -> None:
        if self._counted_without != state.counted.excluded:
            self._counted_without, self._matches = state.counted.excluded, Counter()
            for (names, _, size), sets in state.tally.outcomes.items():
                if state.counted.counts(names):
                    for name in names:
                        self._matches[name] += sets * size
