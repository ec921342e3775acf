"""The shared code of runs with a fixed list of bots: host, compare, tune and play."""

from __future__ import annotations

import dataclasses
import functools
import secrets
from collections.abc import Callable
from typing import TypeVar

from arena.errors import InputError
from arena.results.base import BotFailure, BotResult, RunTotals
from arena.results.comparison import HostResult
from arena.runner.scheduler import RunScheduler, SessionContext, SessionOptions
from arena.stats.intervals import Interval, fixed_interval
from arena.stats.likelihood import Scores
from arena.store.code_fingerprint import CodeFingerprint, describe_change
from arena.store.index import Index
from arena.store.run import Run
from arena.store.schema import PlayedSet
from arena.store.tally import Tally
from arena.transport.tokens import with_tokens
from arena.worker.messages import AllowRemote, Order, Retired

R = TypeVar("R", bound=HostResult)

_RETIRED_FILE = "retired.json"


class LineupScheduler(RunScheduler):
    """The base scheduler for runs of the manifest's bots, which play from their own folders.

    It refuses to mix the results of changed code, and stops the run when a bot is retired.
    """

    def __init__(self, context: SessionContext, session: SessionOptions) -> None:
        super().__init__(context)
        self.bots, self.tokens = with_tokens(self.run.manifest.bots)
        self.target = self.run.manifest.matches
        self.matches = self._matches_before = context.index.tally().matches
        self.salt = secrets.token_hex(4) if session.resumed and self.tokens else ""
        """A salt for fresh deals, since a remote bot may have seen the start of unfinished sets."""
        self.code = CodeFingerprint(self.run)
        if session.resumed:
            require_same_code(self.run)
        for bot in self.bots:
            if session.resumed and (written := ", ".join(self.code.written_by(bot)[:3])):
                context.warn(
                    f"{written} changed as {bot.name} played, and is taken to be its output."
                )
            self.code.watch(bot)
        (self.run.folder / _RETIRED_FILE).unlink(missing_ok=True)
        self._orders += [AllowRemote(bot) for bot in self.bots if bot.remote]

    def accept(self, played: PlayedSet) -> list[PlayedSet]:
        self.code.scan_if_first_result(played.matches[0].bots)
        return super().accept(played)

    def on_retired(self, retired: Retired) -> None:
        if all(retired.name != earlier.name for earlier in self.retired):
            super().on_retired(retired)
            self.run.write_json(_RETIRED_FILE, [BotFailure(r.name, r.reason) for r in self.retired])
        self.closing = True

    def take_orders(self) -> list[Order]:
        self.code.scan_if_due()
        return super().take_orders()

    def finish(self) -> None:
        self.code.scan()
        for bot in self.retired:
            if bot.unloadable and self.matches == self._matches_before:
                raise InputError(f"{bot.name}: {bot.reason}")


def require_same_code(run: Run) -> None:
    """Raise InputError if one of the manifest's bots has been edited since it first played."""
    for bot in run.manifest.bots:
        if changed := CodeFingerprint(run).changed_files(bot):
            raise InputError(
                f"{describe_change(bot, changed)}, since {run.folder} began. Its results "
                "cannot be mixed. Restore the code, or start a new run."
            )


def bot_results(run: Run, tally: Tally, interval: Callable[[Scores], Interval]) -> list[BotResult]:
    """Return the figures of each of the manifest's bots, using `interval` for its win rate."""
    return [
        dataclasses.replace(
            BotResult.of(bot.name, tally.bots[bot.name], interval(tally.set_scores(bot.name))),
            commit=bot.commit,
        )
        for bot in run.manifest.bots
    ]


def win_rates(make: type[R], index: Index) -> R:
    """Return the result of a run whose length did not depend on its results."""
    run, tally = index.run, index.tally()
    interval = functools.partial(fixed_interval, players=run.manifest.game.players)
    bots = bot_results(run, tally, interval)
    return make(totals=RunTotals.of(run, tally), bots=bots, retired=retirements(run))


def retirements(run: Run) -> tuple[BotFailure, ...]:
    """Return the bots whose retirement stopped the run's last session."""
    return run.read_json(_RETIRED_FILE, tuple[BotFailure, ...]) or ()
