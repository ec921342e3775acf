"""Who plays next in a contest: only versions whose place is in doubt, and within its quotas."""

from __future__ import annotations

import itertools
from collections import Counter

from arena.contest.config import ConfigWatcher
from arena.contest.quotas import BotSpeeds, LogQuota
from arena.league.policy import LadderState, PairingPolicy
from arena.runner.scheduler import SessionContext
from arena.stats.ratings import Ratings
from arena.store.schema import PlayedSet
from arena.worker.messages import Block

_BLOCKS_TO_PROVE = 8


class ContestPairing(PairingPolicy):
    """Gives short blocks to the versions that need matches, against quick opponents if it can."""

    waits_for_bots = deals_are_public = True

    def __init__(self, context: SessionContext, config: ConfigWatcher) -> None:
        self.is_over = False
        """Whether the final has been called, which ends the ladder."""
        self._config, self._warn = config, context.warn
        self._players = context.index.run.manifest.game.players
        self._log, self._speeds = LogQuota(context.index.run), BotSpeeds(context.clock)
        self._matches: Counter[str] = Counter()
        """By version, its matches against those that are still in play."""
        self._counted_without: frozenset[str] | None = None
        self._too_close: set[str] = set()
        self._why_paused: str | None = None

    def is_free(self, name: str) -> bool:
        return self._speeds.is_free(name)

    def choose(self, free: list[str], state: LadderState) -> tuple[list[str], list[str]]:
        if not (needy := self._needs_matches(free, state)):
            return [], []
        first = state.pairing.longest_waiting(needy)
        others = [name for name in free if name != first]
        return [first, *self._speeds.quickest(others, self._players - 1)], [first]

    def block_size(self, lineup: tuple[str, ...], usual: int) -> int:
        most = self._config().limits.provisional_matches // _BLOCKS_TO_PROVE
        return min(most, self._speeds.most_matches(lineup))

    def on_block(self, block: Block) -> None:
        self._speeds.add_block(block)

    def on_result(self, played: PlayedSet, state: LadderState) -> None:
        if state.counted.counts(bots := played.matches[0].bots):
            self._matches.update(dict.fromkeys(bots, len(played.matches)))
        self._speeds.add_set(played)

    def on_closed(self, number: int, lineup: tuple[str, ...]) -> None:
        self._speeds.close(number, lineup)

    def on_ratings(self, ratings: Ratings, state: LadderState) -> None:
        order = sorted(state.active.keys() & ratings.names, key=ratings.rating)
        close = (pair for pair in itertools.pairwise(order) if ratings.too_close(*pair))
        self._too_close = set(itertools.chain.from_iterable(close))

    def _needs_matches(self, free: list[str], state: LadderState) -> list[str]:
        """Return the new versions, or else the provisional, or else those too close to call."""
        self._log.begin_day_if_new()
        limits, spent = self._config().limits, self._log.spent_today()
        before, self._why_paused = self._why_paused, self._log.why_paused(limits.log_mib_per_day)
        if self._why_paused and self._why_paused != before:
            self._warn(f"play is paused: {self._why_paused}.")
        if self._why_paused or self.is_over:
            return []
        self._recount_if_stale(state)
        has = {name: self._matches[name] + state.open_matches[name] for name in free}
        needy = [n for n in free if not self._matches[n]]
        needy = needy or [n for n in free if has[n] < limits.provisional_matches]
        if not needy and spent < limits.log_mib_per_day / 2:
            needy = [n for n in free if n in self._too_close and has[n] < limits.most_matches]
        return needy

    def _recount_if_stale(self, state: LadderState) -> None:
        if self._counted_without != state.counted.excluded:
            self._counted_without, self._matches = state.counted.excluded, Counter()
            for (names, _, size), sets in state.tally.outcomes.items():
                if state.counted.counts(names):
                    for name in names:
                        self._matches[name] += sets * size
