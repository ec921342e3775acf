"""A contest's pairing. Among uncertain versions, the team that has used least time is next."""

from __future__ import annotations

import itertools
import math
from collections import Counter, defaultdict

from arena.contest.config import ConfigWatcher, ContestLimits
from arena.contest.ladder.quotas import LogQuota
from arena.league.policy import LadderState, PairingPolicy
from arena.runner.scheduler import SessionContext
from arena.runner.sharing import SLICE_SECONDS, TimeSharing
from arena.stats.ratings import Ratings
from arena.store.schema import PlayedSet
from arena.worker.messages import Block

_PROVISIONAL_BLOCKS = 4
"""The fewest blocks behind a version's first rating, so that it meets several opponents."""
_MOST_MATCHES = 1000
"""The largest block. All of its tables are open at once."""
_CANDIDATES = 16
"""How many of the least served versions are considered as the most informative opponent."""
_COMPARABLE = 3
"""How many times slower an opponent may be before a version is spared waiting for it."""
_HANDICAP_SECONDS = 60.0
"""The most time that is added to a version's usage when the next to play is chosen.

A provisional version is charged the time that its rating still needs, up to this, and a rated
version twice this. So new versions go first, starting with those that can be rated soonest.
"""
_MEMORY_SECONDS = 600.0
"""The time constant with which a team's recorded usage decays."""
_LONG_MATCH_SECONDS = 30.0
"""The thinking time in a match above which a version meets only the fastest opponents."""
_OVERLONG_SECONDS = 120.0


class ContestPairing(PairingPolicy):
    """A policy that picks line-ups and block sizes, so that teams get equal time, not matches."""

    waits_for_bots = deals_are_public = True

    def __init__(
        self, context: SessionContext, config: ConfigWatcher, sharing: TimeSharing
    ) -> None:
        self.is_over = False
        """Whether the final has been started, which ends the ladder."""
        self.matches: Counter[str] = Counter()
        """Each version's number of matches against versions that are still active."""
        self._config, self._warn, self._clock = config, context.warn, context.clock
        self._log, self._sharing = LogQuota(context.index.run), sharing
        self._players = context.index.run.manifest.game.players
        self._used: defaultdict[str, float] = defaultdict(float)
        """The seconds that each team has used recently. A new submission does not reset them."""
        self._forgot_at = self._clock()
        self._met: defaultdict[str, set[str]] = defaultdict(set)
        self._turned_slow: set[str] = set()
        self._counted_without: frozenset[str] | None = None
        self._too_close: set[str] = set()
        self._why_paused: str | None = None

    def charge(self, name: str, seconds: float) -> None:
        self._used[_team_of(name)] += seconds

    def choose(
        self, free: list[str], state: LadderState, only_remote: bool
    ) -> tuple[list[str], list[str]]:
        """Return the bots to make the next line-up from, and the one that it must have."""
        sharing, limits = self._sharing, self._config().limits
        needs = self._matches_needed(state)
        work, soon = self._work_in_play()
        has = {name: self.matches[name] + soon[name] for name in free}
        used = {}
        for name in free:
            left = (limits.provisional_matches - has[name]) * sharing.seat_seconds(name)
            handicap = min(left, _HANDICAP_SECONDS) if left > 0 else 2 * _HANDICAP_SECONDS
            used[name] = self._used[_team_of(name)] + handicap
        used = dict(sorted(used.items(), key=lambda item: item[1]))
        playing, seats = [name for name in free if work[name]], self._players - 1

        def has_room(name: str) -> bool:
            less_served = {n for n in playing if used[n] < used[name] - SLICE_SECONDS}
            return sharing.has_room(sharing.length(name), less_served)

        for first in (n for n in used if state.active[n].remote or not only_remote):
            if has[first] >= needs.get(first, 0) or work[first] >= SLICE_SECONDS:
                continue
            if soon[first] and self.matches[first] < _first_block(limits):
                continue  # It waits for its first block to end, in case that shows it to be broken.
            if has_room(first) and len(others := self._opponents(first, used, work)) >= seats:
                slowest = sharing.slowest(others[:seats])
                if sharing.seat_seconds(slowest) <= _COMPARABLE * sharing.seat_seconds(first):
                    return [first, *self._shortlist(first, others, has)], [first]
                # All opponents are much slower, so the slowest must have room too.
                if has_room(slowest):
                    return [first, *others[:seats]], [first]
        return [], []

    def _opponents(self, first: str, used: dict[str, float], work: dict[str, float]) -> list[str]:
        """Return the opponents that would neither delay `first` nor exceed their share of time."""
        costs = {name: self._sharing.seat_seconds(name) for name in used}
        own = costs.pop(first)
        quickest = sorted(costs.values())[self._players - 2]

        def suits(name: str) -> bool:
            if work[name] >= SLICE_SECONDS and _COMPARABLE * costs[name] >= own:
                return False
            is_due = used[name] <= used[first] + SLICE_SECONDS and own < _LONG_MATCH_SECONDS
            return costs[name] <= _COMPARABLE * (max(own, quickest) if is_due else quickest)

        return list(filter(suits, costs))

    def _shortlist(self, first: str, suitable: list[str], has: dict[str, int]) -> list[str]:
        """Return the least served opponents, or for a new version the new ones that it has not met.

        Otherwise a rush of teams would split into groups whose ratings cannot be compared.
        """
        enough = self._config().limits.provisional_matches
        unmet = [name for name in suitable if name not in self._met[first]]
        if has[first] >= enough or len(unmet) < self._players - 1:
            return suitable[:_CANDIDATES]
        return [n for place, n in enumerate(unmet) if place < _CANDIDATES or has[n] < enough]

    def block_size(self, lineup: tuple[str, ...], usual: int) -> int:
        if self._turned_slow.intersection(lineup):
            return self._players
        limits = self._config().limits
        fewest, most = min(self.matches[name] for name in lineup), _first_block(limits)
        # Rated versions get longer blocks, but not far beyond what they need.
        if fewest >= limits.provisional_matches:
            most = min(fewest // 2, limits.most_matches - fewest, _MOST_MATCHES)
        return min(most, self._players * self._sharing.sets_in_a_slice(lineup))

    def on_block(self, block: Block) -> None:
        lineup = tuple(bot.name for bot in block.lineup)
        for name in lineup:
            self._met[name].update(lineup)
        self._sharing.open(lineup, [number for number, _ in block.sets])

    def on_result(self, played: PlayedSet, state: LadderState) -> None:
        if state.counted.counts(bots := played.matches[0].bots):
            self.matches.update(dict.fromkeys(bots, len(played.matches)))

    def on_closed(self, number: int, lineup: tuple[str, ...]) -> None:
        self._sharing.close(number)

    def on_ratings(self, ratings: Ratings, state: LadderState) -> None:
        order = sorted(state.active.keys() & ratings.names, key=ratings.rating)
        close = (pair for pair in itertools.pairwise(order) if ratings.too_close(*pair))
        self._too_close = set(itertools.chain.from_iterable(close))

    def follow_speeds(self) -> list[str]:
        """Update the open blocks' estimated times, and return the versions that are far too slow.

        The caller drops their open sets. That happens only once to each, so it cannot dodge losses.
        """
        sharing, before, self._forgot_at = self._sharing, self._forgot_at, self._clock()
        kept, slow = math.exp((before - self._forgot_at) / _MEMORY_SECONDS), set()
        for team in self._used:
            self._used[team] *= kept
        for block in sharing.blocks:
            sharing.weigh(block)
            for name in block.lineup if len(block.sets) > 1 else ():
                if len(block.sets) * sharing.set_seconds([name]) > _OVERLONG_SECONDS:
                    slow.add(name)
        slow -= self._turned_slow
        self._turned_slow |= slow
        return sorted(slow)

    def _work_in_play(self) -> tuple[defaultdict[str, float], Counter[str]]:
        """Return each version's own seconds in open blocks, and its matches that will end soon."""
        work, soon = defaultdict[str, float](float), Counter[str]()
        for block in self._sharing.blocks:
            is_short = len(block.sets) * self._sharing.set_seconds(block.lineup) < 2 * SLICE_SECONDS
            for name in block.lineup:
                work[name] += len(block.sets) * self._sharing.set_seconds([name])
                soon[name] += is_short * len(block.sets) * self._players
        return work, soon

    def _matches_needed(self, state: LadderState) -> dict[str, int]:
        """Return how many matches each version should have, or nothing while play is paused."""
        self._log.begin_day_if_new()
        limits, spent = self._config().limits, self._log.spent_today()
        before, self._why_paused = self._why_paused, self._log.why_paused(limits.log_mib_per_day)
        if self._why_paused and self._why_paused != before:
            self._warn(f"play is paused: {self._why_paused}.")
        if self._why_paused or self.is_over:
            return {}
        self._recount_if_stale(state)
        needs = dict.fromkeys(state.active, limits.provisional_matches)
        if spent < limits.log_mib_per_day / 2:
            most = max(limits.most_matches, limits.provisional_matches)
            needs |= dict.fromkeys(self._too_close, most)
        return needs

    def _recount_if_stale(self, state: LadderState) -> None:
        if self._counted_without != state.counted.excluded:
            self._counted_without, self.matches = state.counted.excluded, Counter()
            for (names, _, size), sets in state.tally.outcomes.items():
                if state.counted.counts(names):
                    for name in names:
                        self.matches[name] += sets * size


def _first_block(limits: ContestLimits) -> int:
    return min(math.ceil(limits.provisional_matches / _PROVISIONAL_BLOCKS), _MOST_MATCHES)


def _team_of(version: str) -> str:
    return version.partition("@")[0]
