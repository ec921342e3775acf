"""The scheduler of `arena ladder run`, and of a contest's ladder."""

from __future__ import annotations

import secrets
from collections import Counter

from arena.bots.spec import BotSpec
from arena.errors import InputError
from arena.league.pairing import Pairing, largest_block
from arena.league.policy import LadderState, PairingPolicy
from arena.league.standings import describe_loss
from arena.runner.kinds import counted_in
from arena.runner.scheduler import RunScheduler, SessionContext, SessionOptions
from arena.runner.set_numbers import set_size
from arena.stats.ratings import fit_ratings
from arena.store.code_fingerprint import CodeFingerprint, describe_change
from arena.store.roster import SessionSettings, open_roster
from arena.store.schema import PlayedSet
from arena.worker.messages import AllowRemote, Block, Order, Reinstate, Retired

_ROSTER_SECONDS = 0.5
_FIT_SHARE = 0.02
"""The largest fraction of the time that may be spent on fitting ratings."""
_SWAP_SECONDS = 3.0
"""How long to play before swapping in another bot, when there are more bots than processes."""
_REMOTE_MATCHES = 16
"""The most open matches for a remote bot, since it forfeits them all if it disconnects."""


class LadderScheduler(RunScheduler):
    """A scheduler that picks each block from the results so far, as its policy allows."""

    reports_retirements = True

    def __init__(self, context: SessionContext, session: SessionOptions) -> None:
        super().__init__(context)
        index, game = context.index, self.game
        self.roster = context.cleanup.enter_context(open_roster(self.run, writing=True))
        self.state = LadderState(index.tally(), Pairing(game.players))
        self._policy = self.make_policy(context)
        self._players, self._clock = game.players, context.clock
        self._code = CodeFingerprint(self.run)
        self._before = self.state.tally.matches
        self._highest_set = index.highest_set()
        total = None if session.matches is None else self._before + session.matches
        if session.resumed and (asked := self.roster.last_session):
            total = asked.target
        self.target = None if total is None else max(0, total - self._before)
        self.allowed_tokens: dict[str, str] = {}
        """The hash of each remote bot's token, as last sent to the worker."""
        self._connected: set[str] = set()
        self._open: dict[int, tuple[tuple[str, ...], int]] = {}
        """The line-up and the size of each open set, by its number."""
        self._handed_out = 0
        self._running: list[str] = []
        """The bots whose processes are probably alive, least recently used first."""
        self._room = max(session.limits.processes // (game.players if game.duplicate else 1), 1)
        self._swapped_at, self._swapped_after = 0.0, 0
        self._roster_due = self._fit_due = 0.0
        self._fitted_on: object = None
        self.read_roster()
        if not self._policy.waits_for_bots:
            self._require_a_table()
        self.roster.begin(SessionSettings(session.limits, total, session.duration))

    def make_policy(self, context: SessionContext) -> PairingPolicy:
        return PairingPolicy()

    def _require_a_table(self) -> None:
        if len(self.state.active) < self._players:
            members = {member.bot.name for member in self.roster.members()}
            lost = describe_loss(self.run, [n for n in self.state.tally.bots if n not in members])
            raise InputError(
                f"a table has {self._players} seats, but the ladder has {len(self.state.active)} "
                f"active bots. {lost or 'Add some with `arena ladder add`.'}"
            )

    def finish(self) -> None:
        self._code.scan()

    def next_block(self, matches: int, remote: bool) -> Block | None:
        free = [name for name, bot in self.state.active.items() if self._is_free(bot, remote)]
        left = None if self.target is None else self.target - self._handed_out
        if len(free) < self._players or left == 0:
            return None
        self._fit_if_due()
        lineup = tuple(self.choose_lineup(free, remote))
        if not lineup:
            return None
        matches = self._policy.block_size(lineup, min(matches, self._usual_block_size()))
        if any(self.state.active[name].remote for name in lineup):
            matches = min(matches, _REMOTE_MATCHES // 2)
        count = max(1, matches // self._players)
        numbers = self.roster.reserve_sets(count, self._highest_set)
        sizes = (set_size(place, self._players, left) for place in range(1, count + 1))
        sets = tuple((number, size) for number, size in zip(numbers, sizes, strict=True) if size)
        bots = tuple(self.state.active[name] for name in lineup)
        # Restoring a backup reuses set numbers, so deals that others may have seen get a salt.
        are_deals_seen = self._policy.deals_are_public or any(bot.remote for bot in bots)
        block = Block(bots, sets, salt=secrets.token_hex(4) if are_deals_seen else "")
        self._open.update((number, (lineup, size)) for number, size in sets)
        self.state.open_matches.update(dict.fromkeys(lineup, block.matches))
        self._handed_out += block.matches
        self.state.pairing.expect(lineup, block.matches)
        self._policy.on_block(block)
        return block

    def _usual_block_size(self) -> int:
        horizon = self._before + (self.target or 2 * self._handed_out)
        return largest_block(horizon, self._players, len(self.state.active))

    def is_exhausted(self) -> bool:
        has_too_few = len(self.state.active) < self._players and not self._policy.waits_for_bots
        return self._handed_out == self.target or has_too_few

    def accept(self, played: PlayedSet) -> list[PlayedSet]:
        self._code.scan_if_first_result(played.matches[0].bots)
        self._close(played.number)
        self.state.tally.add(played.matches)
        self._policy.on_result(played, self.state)
        return super().accept(played)

    def on_dropped(self, sets: list[int]) -> None:
        self._handed_out -= sum(self._close(number) for number in sets)

    def on_retired(self, retired: Retired) -> None:
        bot = self.state.active.get(retired.name)
        if bot and bot.remote:  # It plays again when it reconnects.
            self._connected.discard(retired.name)
        elif bot:
            super().on_retired(retired)
            self.roster.note_failure(retired.name, retired.reason)
            del self.state.active[retired.name]

    def on_presence(self, name: str, connected: bool) -> None:
        (self._connected.add if connected else self._connected.discard)(name)

    def take_orders(self) -> list[Order]:
        if self._clock() >= self._roster_due:
            self.read_roster()
        self._code.scan_if_due()
        return super().take_orders()

    def status(self) -> str:
        away = [
            n for n, bot in self.state.active.items() if bot.remote and n not in self._connected
        ]
        return f"{len(self.state.active)} bots" + (
            f", waiting for {', '.join(away)}" if away else ""
        )

    def read_roster(self) -> None:
        """Apply the changes that other commands have made to the roster."""
        self._roster_due = self._clock() + _ROSTER_SECONDS
        members = self.roster.members()
        self.state.counted = counted_in(self.run)
        gone = self.state.counted.excluded  # This was read after `members`, so it may be newer.
        active = {m.bot.name: m.bot for m in members if m.active and m.bot.name not in gone}
        for name, bot in list(active.items()):
            if bot.remote and bot.token_hash:
                self.allow_remote(bot)
            if name in self.state.active:
                continue
            self._fit_due = 0.0
            if bot.kind == "command" and (changed := self._code.changed_files(bot)):
                self.state.active[name] = active.pop(name)
                self.on_retired(Retired(name, describe_change(bot, changed)))
            elif not bot.remote:
                self._orders.append(Reinstate(name))
                # Other kinds of bot play from snapshots, which cannot change.
                if bot.kind == "command":
                    self._code.watch(bot)
        self.state.active = active

    def allow_remote(self, bot: BotSpec) -> None:
        """Let a remote bot connect with its current token."""
        if self.allowed_tokens.get(bot.name) != bot.token_hash:
            self.allowed_tokens[bot.name] = bot.token_hash
            self._orders.append(AllowRemote(bot, may_return=True))

    def _is_free(self, bot: BotSpec, remote: bool) -> bool:
        if not bot.remote:
            return True
        has_room = self.state.open_matches[bot.name] <= _REMOTE_MATCHES // 2
        return remote and bot.name in self._connected and has_room

    def choose_lineup(self, free: list[str], remote: bool) -> list[str]:
        """Pick a line-up that starts few processes. A bot that has never played goes first."""
        state = self.state
        unplayed = [n for n in free if n not in state.tally.bots and not state.open_matches[n]]
        # A remote bot's blocks are tiny, so an idle one gets priority, or it would seldom play.
        idle = [
            name
            for name in free
            if self.state.active[name].remote and not self.state.open_matches[name]
        ]
        running = [name for name in free if name in self._running or self.state.active[name].remote]
        now = self._clock()
        fair_share = self.target is not None and (
            self._handed_out - self._swapped_after >= self.target / (2 * len(free))
        )
        if len(self.state.active) <= self._room or len(running) < self._players:
            lineup = self.state.pairing.choose(free, unplayed or idle, free)
        elif unplayed or fair_share or now - self._swapped_at >= _SWAP_SECONDS:
            self._swapped_at, self._swapped_after = now, self._handed_out
            lineup = self.state.pairing.choose(free, unplayed, running)
        else:
            lineup = self.state.pairing.choose(running, idle, running)
        self._running = [*(n for n in self._running if n not in lineup), *lineup][-self._room :]
        return lineup

    def _fit_if_due(self) -> None:
        started = self._clock()
        known = (self.state.tally.matches, tuple(self.state.active))
        if started < self._fit_due or known == self._fitted_on:
            return
        self._fitted_on = known
        names = sorted({*self.state.tally.bots, *self.state.active} - self.state.counted.excluded)
        counted = {
            key: n
            for key, n in self.state.tally.outcomes.items()
            if self.state.counted.counts(key[0])
        }
        self.state.pairing.learn(ratings := fit_ratings(names, counted))
        self._policy.on_ratings(ratings, self.state)
        in_flight: Counter[tuple[str, ...]] = Counter()
        for lineup, size in self._open.values():
            in_flight[lineup] += size
        for lineup, matches in in_flight.items():
            if set(lineup) <= set(names):
                self.state.pairing.expect(lineup, matches)
        self._fit_due = started + (self._clock() - started) / _FIT_SHARE

    def _close(self, number: int) -> int:
        lineup, size = self._open.pop(number)
        self._policy.on_closed(number, lineup)
        for name in lineup:
            self.state.open_matches[name] -= size
        return size
