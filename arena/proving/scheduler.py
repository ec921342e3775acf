"""The run of a proof: each deal is played by the unchanged bot, and again under each change.

A *variant* is the bot under one change, and variant 0 is the unchanged bot. With n variants, deal d
has n consecutive sets, starting at (d − 1) × n + 1.
"""

from __future__ import annotations

import itertools
from collections import Counter
from collections.abc import Iterator

from arena.results.base import RunTotals
from arena.results.proof import Measured, Proof
from arena.runner.kinds import RunKind
from arena.runner.lineup import LineupScheduler, bot_results, retirements
from arena.runner.scheduler import SessionContext, SessionOptions
from arena.runner.session import resuming_with
from arena.runner.set_numbers import LoggedSets
from arena.stats.intervals import fixed_interval
from arena.stats.likelihood import mean
from arena.store.index import Index
from arena.store.reader import Warn
from arena.store.tally import share_of
from arena.worker.messages import Block

_FIRST_DEALS_IN_A_HURRY = 8


class ProofScheduler(LineupScheduler):
    """A scheduler that plays one variant at a time, since each has its own processes to start.

    With a duration, it cycles through the variants and doubles the number of deals on each pass.
    """

    def __init__(self, context: SessionContext, session: SessionOptions) -> None:
        super().__init__(context, session)
        self._variants = len(self.run.manifest.changes) + 1
        self._stretches = self._plan(LoggedSets(context.index.set_numbers()), session.duration)
        self._stretch = next(self._stretches, None)

    def _plan(
        self, logged: LoggedSets, duration: float | None
    ) -> Iterator[tuple[int, int, list[int]]]:
        """Yield a variant, the index of a line-up, and the deals that they have yet to play."""
        assert self.target is not None
        lineups, variants = len(self.run.manifest.lineups), self._variants
        deals = self.target // (variants * self.run.manifest.game.players)
        done, size = 0, _FIRST_DEALS_IN_A_HURRY if duration else deals
        while done < deals:
            for variant, lineup in itertools.product(range(variants), range(lineups)):
                own = range(
                    done + 1 + (lineup - done) % lineups, min(done + size, deals) + 1, lineups
                )
                if left := [deal for deal in own if self._set(deal, variant) not in logged]:
                    yield variant, lineup, left
            done, size = done + size, 2 * size

    def _set(self, deal: int, variant: int) -> int:
        return (deal - 1) * self._variants + variant + 1

    def next_block(self, matches: int, remote: bool) -> Block | None:
        if self._stretch is None:
            return None
        manifest, (variant, lineup, left) = self.run.manifest, self._stretch
        players, by_name = manifest.game.players, {bot.name: bot for bot in self.bots}
        taken = -(-matches // players)
        deals = {self._set(deal, variant): deal for deal in left[:taken]}
        del left[:taken]
        if not left:
            self._stretch = next(self._stretches, None)
        return Block(
            (self.bots[variant], *(by_name[name] for name in manifest.lineups[lineup])),
            tuple((number, players) for number in deals),
            deals=deals,
            change=manifest.changes[variant - 1] if variant else None,
            # Each variant gets its own opponent processes, so that none can remember a deal.
            side=variant,
        )

    def is_exhausted(self) -> bool:
        return self._stretch is None

    def status(self) -> str:
        variant = self._stretch[0] if self._stretch else self._variants - 1
        return f"change {variant} of {self._variants - 1}" if variant else "with no change"


def _result(index: Index, warn: Warn) -> Proof:
    run, tally = index.run, index.tally()
    changes, players = run.manifest.changes, run.manifest.game.players
    gains: list[Counter[float]] = [Counter() for _ in changes]
    unchanged = (-1, 0.0)
    for number, outcome in index.outcomes():
        deal, variant = divmod(number - 1, len(changes) + 1)
        share = share_of(outcome, run.manifest.bots[variant].name)
        if not variant:
            unchanged = (deal, share)
        elif unchanged[0] == deal:
            gains[variant - 1][round(share - unchanged[1], 9)] += 1
    return Proof(
        totals=RunTotals.of(run, tally),
        bots=bot_results(run, tally, lambda scores: fixed_interval(scores, players)),
        retired=retirements(run),
        changes=changes,
        measured=[_measured(own, players) if own else None for own in gains],
    )


def _measured(gains: Counter[float], players: int) -> Measured:
    low, high = fixed_interval({(gain + 1) / 2: n for gain, n in gains.items()}, 2 * players)
    return Measured(round(mean(gains), 5), (round(2 * low - 1, 5), round(2 * high - 1, 5)))


KIND = RunKind(result=_result, resume=resuming_with(ProofScheduler))
