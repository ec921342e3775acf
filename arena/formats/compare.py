"""`arena compare`: a host's sets, counted in planned order until the test decides."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence

from arena.bots.spec import BotSpec
from arena.formats.base import Means, Terms
from arena.formats.host import Host
from arena.results.lineup import Comparison
from arena.stats.elo import elo
from arena.stats.intervals import anytime_interval
from arena.stats.likelihood import mean
from arena.stats.sequential import SequentialTest
from arena.stats.spans import LESS_LUCK, SHARES, less_luck
from arena.store.index import Index
from arena.store.manifest import Manifest
from arena.store.reader import Complain
from arena.store.records import PlayedSet
from arena.store.tally import Outcome, outcome_of
from arena.worker.messages import Block

_GAUGE = 17
_FIRST_OPEN = 256
_SLOW_ROUND_US = 20_000
"""The thinking in a round from which working out its luck, for a few milliseconds, clearly pays."""
_ROUNDS_TO_JUDGE = 50


class OrderedTest:
    """Feeds outcomes to the test in planned order, whatever order they finish in."""

    def __init__(self, manifest: Manifest) -> None:
        assert manifest.test is not None
        self._cancels_luck = manifest.test.cancel_luck
        span = LESS_LUCK if self._cancels_luck else SHARES
        self.test = SequentialTest(
            manifest.game.players, manifest.test.elo0, manifest.test.elo1, span
        )
        self.matches = 0
        self._candidate = manifest.bots[0].name
        self._early: dict[int, tuple[Outcome, float]] = {}

    @staticmethod
    def of_log(index: Index) -> OrderedTest:
        ordered, luck = OrderedTest(index.run.manifest), index.luck_by_set()
        for number, outcome in index.outcomes():
            ordered.add(number, outcome, luck.get(number, 0.0))
        return ordered

    def add(self, number: int, outcome: Outcome, luck: float) -> None:
        test = self.test
        self._early[number] = (outcome, luck)
        while test.verdict == "undecided" and test.sets + 1 in self._early:
            (names, wins, size), luck = self._early.pop(test.sets + 1)
            score = wins[names.index(self._candidate)] / size
            if self._cancels_luck:
                score = less_luck(score, round(luck, 4) / size, 1 / len(names))
            test.add(score, size / len(names))
            self.matches += size


class Compare(Host):
    """It logs only the sets that the test counts, so the log and the verdict agree."""

    kind = "compare"

    def __init__(self, means: Means, terms: Terms) -> None:
        super().__init__(means, terms)
        self._ordered = OrderedTest.of_log(means.index)
        self._unlogged: dict[int, PlayedSet] = {}
        self._open = 0
        self._cancels_luck = self._ordered.test.span is LESS_LUCK
        self._may_suggest = not self._cancels_luck
        self._rounds = self._thinking_us = 0
        self._suggest = means.suggest
        self.done = self._ordered.test.verdict != "undecided"

    def _seat(self, bots: Sequence[BotSpec]) -> Sequence[BotSpec]:
        new, old = bots
        return [new] + [old] * (self.run.manifest.game.players - 1)

    @classmethod
    def result(cls, index: Index, complain: Complain) -> Comparison:
        manifest, figures = index.run.manifest, cls._figures(index, anytime_interval)
        assert manifest.test is not None
        new, players = figures["bots"][0], manifest.game.players
        test = OrderedTest.of_log(index).test
        verdict = "undecided" if figures["retired"] else test.verdict
        if test.sets and test.verdict == "undecided":
            test.look()  # For an up-to-date ratio. Only the looks that play makes may decide.
        rate, as_played = new.win_rate, index.tally().set_scores(new.name)
        if manifest.test.cancel_luck and test.sets:
            rate = round(mean(test.scores), 6)
            least, most = (round(min(max(e, 0.0), 1.0), 6) for e in test.span.interval(test.scores))
            new = dataclasses.replace(new, interval=(least, most))
            others = (round((1 - most) / (players - 1), 6), round((1 - least) / (players - 1), 6))
            figures["bots"] = [new, dataclasses.replace(figures["bots"][1], interval=others)]
        low, high = (round(elo(edge, players, max(new.matches, 1)), 2) for edge in new.interval)
        scores = as_played if manifest.test.cancel_luck else test.scores
        is_open = verdict == "undecided" and not figures["retired"]
        return Comparison(
            **figures,
            verdict=verdict,
            elo=round(elo(rate, players, new.matches), 2) if new.matches else 0.0,
            elo_interval=(low, high),
            elo0=manifest.test.elo0,
            elo1=manifest.test.elo1,
            llr=round(test.llr, 3),
            bounds=(-round(test.bound, 3), round(test.bound, 3)),
            sets=test.sets,
            set_scores={f"{score:.3g}": round(n, 3) for score, n in sorted(scores.items())},
            matches_needed=test.sets_to_go() * players if is_open else 0,
            win_rate_less_luck=rate if manifest.test.cancel_luck else None,
        )

    def next_block(self, matches: int, remote: bool) -> Block | None:
        """No more are open than have finished, since an early verdict would waste them."""
        finished = self.matches + len(self._unlogged) * len(self._lineup)
        room = max(_FIRST_OPEN, finished) - self._open
        block = super().next_block(min(matches, room), remote) if room > 0 else None
        self._open += block.matches if block else 0
        if block and self._cancels_luck:
            return dataclasses.replace(block, luck_of=self._lineup[0].name)
        return block

    def accept(self, played: PlayedSet) -> list[PlayedSet]:
        self._open -= len(played.matches)
        winners = [[match.bots[seat] for seat in match.winners] for match in played.matches]
        counted = self._ordered.test.sets
        luck = sum(match.luck or 0.0 for match in played.matches)
        self._ordered.add(played.number, outcome_of(played.matches[0].bots, winners), luck)
        self._note_thinking(played)
        self._unlogged[played.number] = played
        self.matches = self._ordered.matches
        self.done = self._ordered.test.verdict != "undecided"
        numbers = range(counted + 1, self._ordered.test.sets + 1)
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
        return f"not better ├{'─' * place}●{'─' * (_GAUGE - 1 - place)}┤ better  {llr:+.2f}"
