"""`arena ladder run`: blocks chosen one by one from what is known so far."""

from __future__ import annotations

import secrets
from collections import Counter

from arena.bots.spec import BotSpec
from arena.errors import InputError
from arena.league.pairing import Pairing, largest_block
from arena.league.standings import Rated, describe_loss, rated_format
from arena.results.standings import Standings
from arena.runner.kinds import SessionContext, SessionOptions
from arena.runner.set_numbers import set_size
from arena.stats.ratings import Ratings, fit_ratings
from arena.store.code_fingerprint import CodeFingerprint, describe_change
from arena.store.counted import CountedMatches
from arena.store.index import Index
from arena.store.reader import Warn
from arena.store.roster import SessionSettings, open_roster
from arena.store.run import Run
from arena.store.schema import PlayedSet
from arena.worker.messages import AllowRemote, Block, Order, Reinstate, Retired

_ROSTER_SECONDS = 0.5
_FIT_SHARE = 0.02
"""The part of the time that may go on fitting ratings."""
_SWAP_SECONDS = 3.0
"""With more bots than processes, how long to play between starts of another bot's."""
_REMOTE_MATCHES = 16
"""A remote bot that is lost forfeits its open matches, so it never has more than this many."""


class LadderScheduler(Rated):
    kind = "ladder"

    def __init__(self, context: SessionContext, terms: SessionOptions) -> None:
        super().__init__(context, terms)
        index, game = context.index, self.run.manifest.game
        self._clock = context.clock
        self._code = CodeFingerprint(self.run)
        self._tally = index.tally()
        self._before = self._tally.matches
        self._highest_set = index.highest_set()
        total = None if terms.matches is None else self._before + terms.matches
        if terms.resumed and (asked := self._roster.last_session):
            total = asked.target
        self.target = None if total is None else max(0, total - self._before)
        self._pairing = Pairing(game.players)
        self._active: dict[str, BotSpec] = {}
        self._expected: dict[str, str] = {}
        """Each remote bot's token, as the worker knows it."""
        self._connected: set[str] = set()
        self._open: dict[int, tuple[tuple[str, ...], int]] = {}
        """By set number, the line-up and the size."""
        self._open_matches: Counter[str] = Counter()
        self._handed_out = 0
        self._running: list[str] = []
        """The bots whose processes are thought to be alive, the longest unused first."""
        self._room = max(terms.limits.processes // (game.players if game.duplicate else 1), 1)
        self._swapped_at, self._swapped_after = 0.0, 0
        self._roster_due = self._fit_due = 0.0
        self._read_roster()
        self._require_a_table()
        self._roster.begin(SessionSettings(terms.limits, total, terms.duration))

    def _require_a_table(self) -> None:
        if len(self._active) < self._players:
            members = {member.bot.name for member in self._roster.members()}
            lost = describe_loss(self.run, [n for n in self._tally.bots if n not in members])
            raise InputError(
                f"a table has {self._players} seats, but the ladder has {len(self._active)} "
                f"active bots. {lost or 'Add some with `arena ladder add`.'}"
            )

    @classmethod
    def terms_to_resume(cls, run: Run) -> SessionOptions:
        with open_roster(run, writing=False) as roster:
            if (asked := roster.last_session) is None:
                raise InputError(f"{run.folder} has never been run. Use `arena ladder run`.")
        return SessionOptions(asked.limits, asked.duration, resumed=True)

    def conclude(self, index: Index, warn: Warn) -> Standings:
        self._code.scan()
        return super().conclude(index, warn)

    def next_block(self, matches: int, remote: bool) -> Block | None:
        free = [name for name, bot in self._active.items() if self._is_free(bot, remote)]
        left = None if self.target is None else self.target - self._handed_out
        if len(free) < self._players or left == 0:
            return None
        self._fit_if_due()
        lineup = tuple(self._choose(free))
        if not lineup:
            return None
        matches = min(matches, self._most_matches(lineup))
        if any(self._active[name].remote for name in lineup):
            matches = min(matches, _REMOTE_MATCHES // 2)
        count = max(1, matches // self._players)
        numbers = self._roster.reserve_sets(count, self._highest_set)
        sizes = (set_size(place, self._players, left) for place in range(1, count + 1))
        sets = tuple((number, size) for number, size in zip(numbers, sizes, strict=True) if size)
        bots = tuple(self._active[name] for name in lineup)
        # A restored backup hands out set numbers again, whose deals others may have seen.
        are_deals_seen = self.one_row_each or any(bot.remote for bot in bots)
        block = Block(bots, sets, salt=secrets.token_hex(4) if are_deals_seen else "")
        self._open.update((number, (lineup, size)) for number, size in sets)
        self._open_matches.update(dict.fromkeys(lineup, block.matches))
        self._handed_out += block.matches
        self._pairing.expect(lineup, block.matches)
        return block

    def _most_matches(self, lineup: tuple[str, ...]) -> int:
        horizon = self._before + (self.target or 2 * self._handed_out)
        return largest_block(horizon, self._players, len(self._active))

    def is_exhausted(self) -> bool:
        return self._handed_out == self.target or len(self._active) < self._players

    def accept(self, played: PlayedSet) -> list[PlayedSet]:
        self._code.scan_if_first_result(played.matches[0].bots)
        self._close(played.number)
        self._tally.add(played.matches)
        return super().accept(played)

    def on_dropped(self, sets: list[int]) -> None:
        self._handed_out -= sum(self._close(number) for number in sets)

    def on_retired(self, retired: Retired) -> None:
        bot = self._active.get(retired.name)
        if bot and bot.remote:  # It plays again when it next calls.
            self._connected.discard(retired.name)
        elif bot:
            super().on_retired(retired)
            self._roster.note_failure(retired.name, retired.reason)
            del self._active[retired.name]

    def on_presence(self, name: str, connected: bool) -> None:
        (self._connected.add if connected else self._connected.discard)(name)

    def take_orders(self) -> list[Order]:
        if self._clock() >= self._roster_due:
            self._read_roster()
        self._code.scan_if_due()
        return super().take_orders()

    def status(self) -> str:
        away = [n for n, bot in self._active.items() if bot.remote and n not in self._connected]
        return f"{len(self._active)} bots" + (f", waiting for {', '.join(away)}" if away else "")

    def _read_roster(self) -> None:
        self._roster_due = self._clock() + _ROSTER_SECONDS
        members = self._roster.members()
        self._counted_matches = CountedMatches.of(members, rated_format(self.run).one_row_each)
        active = {m.bot.name: m.bot for m in members if m.active}
        for name, bot in list(active.items()):
            if bot.remote and bot.token_hash:
                self._expect(bot)
            if name in self._active:
                continue
            self._fit_due = 0.0
            if bot.kind == "command" and (changed := self._code.changed_files(bot)):
                self._active[name] = active.pop(name)
                self.on_retired(Retired(name, describe_change(bot, changed)))
            elif not bot.remote:
                self._orders.append(Reinstate(name))
                if bot.kind == "command":  # It alone plays from files that are not copies.
                    self._code.watch(bot)
        self._active = active

    def _expect(self, bot: BotSpec) -> None:
        if self._expected.get(bot.name) != bot.token_hash:
            self._expected[bot.name] = bot.token_hash
            self._orders.append(AllowRemote(bot, may_return=True))

    def _is_free(self, bot: BotSpec, remote: bool) -> bool:
        if not bot.remote:
            return True
        has_room = self._open_matches[bot.name] <= _REMOTE_MATCHES // 2
        return remote and bot.name in self._connected and has_room

    def _urgent(self, free: list[str]) -> list[str]:
        return [n for n in free if n not in self._tally.bots and not self._open_matches[n]]

    def _choose(self, free: list[str]) -> list[str]:
        unplayed = self._urgent(free)
        # Its blocks are tiny, so a remote bot would seldom play if it waited its turn.
        idle = [name for name in free if self._active[name].remote and not self._open_matches[name]]
        running = [name for name in free if name in self._running or self._active[name].remote]
        now = self._clock()
        fair_share = self.target is not None and (
            self._handed_out - self._swapped_after >= self.target / (2 * len(free))
        )
        if len(self._active) <= self._room or len(running) < self._players:
            lineup = self._pairing.choose(free, unplayed or idle, free)
        elif unplayed or fair_share or now - self._swapped_at >= _SWAP_SECONDS:
            self._swapped_at, self._swapped_after = now, self._handed_out
            lineup = self._pairing.choose(free, unplayed, running)
        else:
            lineup = self._pairing.choose(running, idle, running)
        self._running = [*(n for n in self._running if n not in lineup), *lineup][-self._room :]
        return lineup

    def _fit_if_due(self) -> None:
        started = self._clock()
        if started < self._fit_due:
            return
        names = sorted({*self._tally.bots, *self._active} - self._counted_matches.excluded)
        counted = {
            key: n
            for key, n in self._tally.outcomes.items()
            if self._counted_matches.counts(key[0])
        }
        self._learn(fit_ratings(names, counted))
        in_flight: Counter[tuple[str, ...]] = Counter()
        for lineup, size in self._open.values():
            in_flight[lineup] += size
        for lineup, matches in in_flight.items():
            if set(lineup) <= set(names):
                self._pairing.expect(lineup, matches)
        self._fit_due = started + (self._clock() - started) / _FIT_SHARE

    def _learn(self, ratings: Ratings) -> None:
        self._pairing.learn(ratings)

    def _close(self, number: int) -> int:
        lineup, size = self._open.pop(number)
        for name in lineup:
            self._open_matches[name] -= size
        return size
