"""`arena compare`: a host's sets, counted in planned order until the test decides."""

from __future__ import annotations

from collections.abc import Sequence

from arena.bots.spec import BotSpec
from arena.formats.base import Means, Terms
from arena.formats.host import Host
from arena.results.lineup import Comparison
from arena.stats.elo import elo
from arena.stats.intervals import anytime_interval
from arena.stats.sequential import SequentialTest
from arena.store.index import Index
from arena.store.manifest import Manifest
from arena.store.reader import Complain
from arena.store.records import PlayedSet
from arena.store.tally import Outcome, outcome_of
from arena.worker.messages import Block

_GAUGE = 17
_FIRST_OPEN = 256


class OrderedTest:
    """Feeds outcomes to the test in planned order, whatever order they finish in."""

    def __init__(self, manifest: Manifest) -> None:
        assert manifest.test is not None
        self.test = SequentialTest(manifest.game.players, manifest.test.elo0, manifest.test.elo1)
        self.matches = 0
        self._candidate = manifest.bots[0].name
        self._early: dict[int, Outcome] = {}

    @staticmethod
    def of_log(index: Index) -> OrderedTest:
        ordered = OrderedTest(index.run.manifest)
        for number, outcome in index.outcomes():
            ordered.add(number, outcome)
        return ordered

    def add(self, number: int, outcome: Outcome) -> None:
        test = self.test
        self._early[number] = outcome
        while test.verdict == "undecided" and test.sets + 1 in self._early:
            names, wins, size = self._early.pop(test.sets + 1)
            test.add(wins[names.index(self._candidate)] / size, size / len(names))
            self.matches += size


class Compare(Host):
    """It logs only the sets that the test counts, so the log and the verdict agree."""

    kind = "compare"

    def __init__(self, means: Means, terms: Terms) -> None:
        super().__init__(means, terms)
        self._ordered = OrderedTest.of_log(means.index)
        self._unlogged: dict[int, PlayedSet] = {}
        self._open = 0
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
        low, high = (round(elo(edge, players, max(new.matches, 1)), 2) for edge in new.interval)
        is_open = verdict == "undecided" and not figures["retired"]
        return Comparison(
            **figures,
            verdict=verdict,
            elo=round(elo(new.win_rate, players, new.matches), 2) if new.matches else 0.0,
            elo_interval=(low, high),
            elo0=manifest.test.elo0,
            elo1=manifest.test.elo1,
            llr=round(test.llr, 3),
            bounds=(-round(test.bound, 3), round(test.bound, 3)),
            sets=test.sets,
            set_scores={f"{score:.3g}": round(n, 3) for score, n in sorted(test.scores.items())},
            matches_needed=test.sets_to_go() * players if is_open else 0,
        )

    def next_block(self, matches: int, remote: bool) -> Block | None:
        """No more are open than have finished, since an early verdict would waste them."""
        finished = self.matches + len(self._unlogged) * len(self._lineup)
        room = max(_FIRST_OPEN, finished) - self._open
        block = super().next_block(min(matches, room), remote) if room > 0 else None
        self._open += block.matches if block else 0
        return block

    def accept(self, played: PlayedSet) -> list[PlayedSet]:
        self._open -= len(played.matches)
        winners = [[match.bots[seat] for seat in match.winners] for match in played.matches]
        counted = self._ordered.test.sets
        self._ordered.add(played.number, outcome_of(played.matches[0].bots, winners))
        self._unlogged[played.number] = played
        self.matches = self._ordered.matches
        self.done = self._ordered.test.verdict != "undecided"
        numbers = range(counted + 1, self._ordered.test.sets + 1)
        return [self._unlogged.pop(number) for number in numbers if number in self._unlogged]

    def leftovers(self) -> list[PlayedSet]:
        """Without a verdict, sets that finished ahead of their turn are kept for `resume`."""
        return [] if self.done else [self._unlogged[number] for number in sorted(self._unlogged)]

    def status(self) -> str:
        llr, bound = self._ordered.test.llr, self._ordered.test.bound
        place = round((max(-1.0, min(1.0, llr / bound)) + 1) / 2 * (_GAUGE - 1))
        return f"not better ├{'─' * place}●{'─' * (_GAUGE - 1 - place)}┤ better  {llr:+.2f}"
