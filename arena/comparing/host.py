"""`arena host`: one line-up, set after set."""

from __future__ import annotations

import itertools
import secrets
from collections.abc import Callable, Sequence
from typing import Any

from arena.bots.spec import BotSpec
from arena.errors import InputError
from arena.results.base import BotFailure, BotResult, Result, figures_of
from arena.results.comparison import HostResult
from arena.runner.kinds import Format, SessionContext, SessionOptions, totals_of
from arena.runner.set_numbers import LoggedSets, set_size
from arena.stats.intervals import Interval, fixed_interval
from arena.stats.likelihood import Scores
from arena.store.code_fingerprint import CodeFingerprint, describe_change
from arena.store.index import Index
from arena.store.reader import Warn
from arena.store.schema import PlayedSet
from arena.transport.tokens import with_tokens
from arena.worker.messages import AllowRemote, Block, Order, Retired

_RETIRED_FILE = "retired.json"


class HostScheduler(Format):
    kind = "host"

    def __init__(self, context: SessionContext, terms: SessionOptions) -> None:
        super().__init__(context, terms)
        bots, self.tokens = with_tokens(self.run.manifest.bots)
        self.target = self.run.manifest.matches
        self.needs_one_worker = bool(self.tokens)
        self._code = CodeFingerprint(self.run)
        for bot in bots:
            if terms.resumed:
                self._check_unchanged(bot, context.warn)
            self._code.watch(bot)
        (self.run.folder / _RETIRED_FILE).unlink(missing_ok=True)
        self._lineup = tuple(self._seat(bots))
        self._orders += [AllowRemote(bot) for bot in bots if bot.remote]
        self._salt = secrets.token_hex(4) if terms.resumed and self.tokens else ""
        self._numbers = LoggedSets(context.index.set_numbers()).missing()
        self._next = next(self._numbers)
        tally = context.index.tally()
        self.matches = self._before = tally.matches
        self._wins = {bot.name: tally.bots[bot.name].wins for bot in bots}

    def _seat(self, bots: Sequence[BotSpec]) -> Sequence[BotSpec]:
        return bots

    def _check_unchanged(self, bot: BotSpec, warn: Warn) -> None:
        if changed := self._code.changed_files(bot):
            raise InputError(
                f"{describe_change(bot, changed)}, since {self.run.folder} began. Its results "
                "cannot be mixed. Restore the code, or start a new run."
            )
        if written := self._code.written_by(bot):
            names = ", ".join(written[:3])
            warn(f"{names} changed as {bot.name} played, and is taken to be its output.")

    @classmethod
    def result(cls, index: Index, warn: Warn) -> HostResult:
        players = index.run.manifest.game.players
        return HostResult(**cls._figures(index, lambda scores: fixed_interval(scores, players)))

    @staticmethod
    def _figures(index: Index, interval: Callable[[Scores], Interval]) -> dict[str, Any]:
        tally, bots = index.tally(), []
        for name in (bot.name for bot in index.run.manifest.bots):
            low, high = (round(edge, 6) for edge in interval(tally.set_scores(name)))
            bots.append(BotResult(**figures_of(name, tally.bots[name]), interval=(low, high)))
        retired = index.run.read_json(_RETIRED_FILE, tuple[BotFailure, ...]) or ()
        return totals_of(index.run, tally) | {"bots": bots, "retired": retired}

    def conclude(self, index: Index, warn: Warn) -> Result:
        self._code.scan()
        for bot in self.retired:
            if bot.unloadable and self.matches == self._before:
                raise InputError(f"{bot.name}: {bot.reason}")
        return super().conclude(index, warn)

    def next_block(self, matches: int, remote: bool) -> Block | None:
        if self.is_exhausted() or (self.tokens and not remote):
            return None
        players = len(self._lineup)
        *numbers, self._next = [
            self._next,
            *itertools.islice(self._numbers, -(-matches // players)),
        ]
        sets = [(number, set_size(number, players, self.target)) for number in numbers]
        return Block(self._lineup, tuple(s for s in sets if s[1]), salt=self._salt)

    def is_exhausted(self) -> bool:
        return set_size(self._next, len(self._lineup), self.target) == 0

    def accept(self, played: PlayedSet) -> list[PlayedSet]:
        self._code.scan_if_first_result(played.matches[0].bots)
        for match in played.matches:
            for seat in match.winners:
                self._wins[match.bots[seat]] += match.share(seat)
        return super().accept(played)

    def on_retired(self, retired: Retired) -> None:
        if all(retired.name != earlier.name for earlier in self.retired):
            super().on_retired(retired)
            self.run.write_json(_RETIRED_FILE, [BotFailure(r.name, r.reason) for r in self.retired])
        self.closing = True

    def take_orders(self) -> list[Order]:
        self._code.scan_if_due()
        return super().take_orders()

    def status(self) -> str:
        leader = max(self._wins, key=self._wins.__getitem__)
        return f"{leader} {self._wins[leader] / self.matches:.1%}" if self.matches else ""
