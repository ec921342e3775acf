"""`arena compare`: a host's sets, counted in planned order until the test decides."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, ClassVar

from arena.bots.spec import BotSpec
from arena.comparing.host import HostScheduler
from arena.comparing.sprt_feed import OrderedSprt
from arena.results.comparison import Comparison
from arena.runner.kinds import SessionContext, SessionOptions
from arena.stats.elo import elo
from arena.stats.intervals import anytime_interval
from arena.stats.likelihood import mean
from arena.stats.score_range import SHARES
from arena.store.index import Index
from arena.store.reader import Warn
from arena.store.schema import PlayedSet
from arena.store.tally import outcome_of_set
from arena.worker.messages import Block

_GAUGE = 17
_FIRST_OPEN = 200
_MOST_AHEAD = 4
"""Windows of matches that may finish while the test waits for one long one."""
_SLOW_ROUND_US = 20_000
"""The thinking in a round from which working out its luck, for a few milliseconds, clearly pays."""
_ROUNDS_TO_JUDGE = 50


class CompareScheduler(HostScheduler):
    """It logs only the sets that the test counts, so the log and the verdict agree."""

    kind = "compare"
    _test_class: ClassVar[type[OrderedSprt]] = OrderedSprt

    def __init__(self, context: SessionContext, terms: SessionOptions) -> None:
        super().__init__(context, terms)
        self._ordered = self._test_class.of_log(context.index)
        self._unlogged: dict[int, PlayedSet] = {}
        self._open = 0
        self._may_suggest = not self._ordered.cancels_luck
        self._rounds = self._thinking_us = 0
        self._suggest = context.suggest
        self.done = self._ordered.test.verdict != "undecided"

    def _seat(self, bots: Sequence[BotSpec]) -> Sequence[BotSpec]:
        new, old, *_ = bots
        return [new] + [old] * (self.run.manifest.game.players - 1)

    @classmethod
    def result(cls, index: Index, warn: Warn) -> Comparison:
        return Comparison(**cls._comparison(index, cls._test_class.of_log(index), warn))

    @classmethod
    def _comparison(cls, index: Index, ordered: OrderedSprt, warn: Warn) -> dict[str, Any]:
        manifest, figures = index.run.manifest, cls._figures(index, anytime_interval)
        assert manifest.test is not None
        (new, old, *others), players, test = figures["bots"], manifest.game.players, ordered.test
        verdict = "undecided" if figures["retired"] else test.verdict
        if test.sets and test.verdict == "undecided":
            test.look()  # For an up-to-date ratio. Only the looks that play makes may decide.
        rate, interval, scores = new.win_rate, new.interval, dict(test.scores)
        if test.span is not SHARES and test.sets:
            rate, scores = round(mean(test.scores), 6), index.tally().set_scores(new.name)
            interval = tuple(
                round(min(max(e, 0.0), 1.0), 6) for e in test.span.interval(test.scores)
            )
        if manifest.test.cancel_luck and not others:
            rest = tuple(round((1 - edge) / (players - 1), 6) for edge in reversed(interval))
            figures["bots"] = [replace(new, interval=interval), replace(old, interval=rest)]
        is_open = verdict == "undecided" and not figures["retired"]
        return figures | {
            "verdict": verdict,
            "elo": round(elo(rate, players, new.matches), 2) if new.matches else 0.0,
            "elo_interval": tuple(round(elo(e, players, max(new.matches, 1)), 2) for e in interval),
            "elo0": manifest.test.elo0,
            "elo1": manifest.test.elo1,
            "llr": round(test.llr, 3),
            "bounds": (-round(test.bound, 3), round(test.bound, 3)),
            "sets": test.sets,
            "set_scores": {f"{score:.3g}": round(n, 3) for score, n in sorted(scores.items())},
            "matches_needed": test.sets_to_go() * players * ordered.sets_per_score * is_open,
            "win_rate_less_luck": min(max(rate, 0.0), 1.0) if manifest.test.cancel_luck else None,
            "identical": ordered.never_differed(index, warn) or None,
        }

    def next_block(self, matches: int, remote: bool) -> Block | None:
        """Matches that are open at the verdict are wasted, as are those not yet counted."""
        test, players = self._ordered.test, len(self._lineup)
        to_go = test.sets_to_go() * players if test.sets else 0
        window = max(_FIRST_OPEN, min(self.matches, to_go // 2))
        uncounted = len(self._unlogged) * players
        room = min(window, _MOST_AHEAD * window - uncounted) - self._open
        block = self._plain_block(min(matches, room), remote) if room > 0 else None
        self._open += block.matches if block else 0
        if block and self._ordered.cancels_luck:
            return replace(block, luck_of=block.lineup[0].name)
        return block

    def _plain_block(self, matches: int, remote: bool) -> Block | None:
        return super().next_block(matches, remote)

    def accept(self, played: PlayedSet) -> list[PlayedSet]:
        self._code.scan_if_first_result(played.matches[0].bots)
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
        """Without a verdict, sets that finished ahead of their turn are kept for `resume`."""
        return [] if self.done else [self._unlogged[number] for number in sorted(self._unlogged)]

    def status(self) -> str:
        llr, bound = self._ordered.test.llr, self._ordered.test.bound
        place = round((max(-1.0, min(1.0, llr / bound)) + 1) / 2 * (_GAUGE - 1))
        return f"not better ├{'─' * place}●{'─' * (_GAUGE - 1 - place)}┤ better  {llr:+z.2f}"
