"""The scheduler and result of `arena compare`, which plays until its test reaches a verdict."""

from __future__ import annotations

from dataclasses import replace
from typing import ClassVar, TypeVar

from arena.comparing.extending import extend
from arena.comparing.sprt_feed import OrderedSprt
from arena.results.base import RunTotals
from arena.results.comparison import Comparison
from arena.runner.kinds import RunKind
from arena.runner.lineup import LineupScheduler, bot_results, retirements
from arena.runner.scheduler import SessionContext, SessionOptions
from arena.runner.session import resuming_with
from arena.runner.set_numbers import SetNumbers
from arena.stats.intervals import anytime_interval
from arena.stats.likelihood import mean
from arena.stats.score_range import SHARES
from arena.store.index import Index
from arena.store.reader import Warn
from arena.store.schema import PlayedSet
from arena.store.tally import outcome_of_set
from arena.worker.messages import Block

C = TypeVar("C", bound=Comparison)

_GAUGE = 17
_FIRST_OPEN = 200
_MOST_AHEAD = 4
"""How many windows of matches may finish while the test waits for one slow match."""
_SLOW_ROUND_US = 20_000
"""The thinking time per round above which estimating luck, at a few ms a round, clearly pays."""
_ROUNDS_TO_JUDGE = 50


class CompareScheduler(LineupScheduler):
    """A scheduler of NEW against OLD. It logs only the sets that the test counts."""

    sprt_class: ClassVar[type[OrderedSprt]] = OrderedSprt

    def __init__(self, context: SessionContext, session: SessionOptions) -> None:
        super().__init__(context, session)
        self.numbers = SetNumbers(context.index)
        self._ordered = self.sprt_class.of_log(context.index)
        self._unlogged: dict[int, PlayedSet] = {}
        self._open = 0
        self._may_suggest = not self._ordered.cancels_luck
        self._rounds = self._thinking_us = 0
        self._suggest = context.suggest
        self.done = self._ordered.test.verdict != "undecided"

    def next_block(self, matches: int, remote: bool) -> Block | None:
        """Return a block, or None if a verdict would already waste too many open matches."""
        test, players = self._ordered.test, self.run.manifest.game.players
        to_go = test.sets_to_go() * players if test.sets else 0
        window = max(_FIRST_OPEN, min(self.matches, to_go // 2))
        uncounted = len(self._unlogged) * players
        room = min(window, _MOST_AHEAD * window - uncounted) - self._open
        block = self.next_sets(min(matches, room)) if room > 0 else None
        self._open += block.matches if block else 0
        if block and self._ordered.cancels_luck:
            return replace(block, luck_of=block.lineup[0].name)
        return block

    def next_sets(self, matches: int) -> Block | None:
        """Return a block of the next planned sets, whatever the state of the test."""
        if self.numbers.are_used_up():
            return None
        (new, old), others = self.bots, self.run.manifest.game.players - 1
        return Block((new, *[old] * others), self.numbers.take(matches), salt=self.salt)

    def is_exhausted(self) -> bool:
        return self.numbers.are_used_up()

    def accept(self, played: PlayedSet) -> list[PlayedSet]:
        self.code.scan_if_first_result(played.matches[0].bots)
        self._open -= len(played.matches)
        counted = self._ordered.sets
        luck = sum(match.luck or 0.0 for match in played.matches)
        self._ordered.add(played.number, outcome_of_set(played.matches), luck)
        self._note_thinking(played)
        self._unlogged[played.number] = played
        self.matches = self._ordered.matches
        self.done = self._ordered.test.verdict != "undecided"
        numbers = range(counted + 1, self._ordered.sets + 1)
        return [self._unlogged.pop(number) for number in numbers if number in self._unlogged]

    def _note_thinking(self, played: PlayedSet) -> None:
        self._rounds += sum(len(match.rounds) for match in played.matches)
        self._thinking_us += played.thinking_us
        if self._may_suggest and self._rounds >= _ROUNDS_TO_JUDGE:
            self._may_suggest = False
            if (each := self._thinking_us / self._rounds) >= _SLOW_ROUND_US:
                self._suggest(
                    f"These bots think for {each / 1000:,.0f} ms a round, so --cancel-luck would "
                    "reach a verdict sooner."
                )

    def leftovers(self) -> list[PlayedSet]:
        """Return the sets that finished out of order, for `resume`, if there is no verdict."""
        return [] if self.done else [self._unlogged[number] for number in sorted(self._unlogged)]

    def status(self) -> str:
        llr, bound = self._ordered.test.llr, self._ordered.test.bound
        place = round((max(-1.0, min(1.0, llr / bound)) + 1) / 2 * (_GAUGE - 1))
        return f"not better |{'-' * place}O{'-' * (_GAUGE - 1 - place)}| better  {llr:+z.2f}"


def comparison(make: type[C], index: Index, ordered: OrderedSprt, warn: Warn) -> C:
    """Return the verdict, with the figures of the test that has read this log."""
    run, tally, test = index.run, index.tally(), ordered.test
    config, players, retired = run.manifest.test, run.manifest.game.players, retirements(run)
    assert config is not None
    new, old, *others = bots = bot_results(run, tally, anytime_interval)
    verdict, edges = test.conclusion()
    verdict = "undecided" if retired else verdict
    if test.sets and test.verdict == "undecided":
        # This only refreshes the ratio. The verdict above comes from the looks made during play.
        test.look()
    rate = round(mean(test.scores), 6) if test.sets else new.win_rate
    scores = dict(test.scores) if test.span is SHARES else tally.set_scores(new.name)
    if not others:
        low, high = (round(min(max(edge, 0.0), 1.0), 6) for edge in edges)
        rest = round((1 - high) / (players - 1), 6), round((1 - low) / (players - 1), 6)
        bots = [replace(new, interval=(low, high)), replace(old, interval=rest)]
    least, most = (round(ordered.elo(edge, max(new.matches, 1)), 2) for edge in edges)
    is_open = verdict == "undecided" and not retired
    return make(
        totals=RunTotals.of(run, tally),
        bots=bots,
        retired=retired,
        verdict=verdict,
        elo=round(ordered.elo(rate, new.matches), 2) if new.matches else 0.0,
        elo_interval=(least, most),
        elo0=config.elo0,
        elo1=config.elo1,
        llr=round(test.llr, 3),
        bounds=(-round(test.bound, 3), round(test.bound, 3)),
        sets=test.sets,
        set_scores={f"{score:.3g}": round(n, 3) for score, n in sorted(scores.items())},
        matches_needed=test.sets_to_go() * players * ordered.sets_per_score if is_open else 0,
        win_rate_less_luck=min(max(rate, 0.0), 1.0) if config.cancel_luck else None,
        identical=ordered.never_differed(index, warn) or None,
    )


KIND = RunKind(
    result=lambda index, warn: comparison(Comparison, index, OrderedSprt.of_log(index), warn),
    resume=resuming_with(CompareScheduler),
    extend=extend,
)
