"""Sequential tests that count sets in their planned order, whatever order they finish in."""

from __future__ import annotations

from typing import ClassVar, Self

from arena.stats.elo import elo
from arena.stats.score_range import LESS_LUCK, SHARES, ScoreRange, less_luck
from arena.stats.sequential import SequentialTest
from arena.store.index import Index
from arena.store.manifest import Manifest
from arena.store.reader import Warn, records
from arena.store.tally import Outcome, share_of


class OrderedSprt:
    """A sequential test that counts sets in planned order. A score is NEW's share of a set."""

    sets_per_score: ClassVar[int] = 1

    def __init__(self, manifest: Manifest) -> None:
        assert manifest.test is not None
        self.cancels_luck = manifest.test.cancel_luck
        self._config, self._players = manifest.test, manifest.game.players
        self._even = 1 / manifest.game.players
        self.test = SequentialTest(
            manifest.game.players, manifest.test.elo0, manifest.test.elo1, self._span()
        )
        self.sets = self.matches = 0
        """How many sets and matches the test has counted."""
        self._names = [bot.name for bot in manifest.bots]
        self._early: dict[int, tuple[Outcome, float]] = {}

    @classmethod
    def of_log(cls, index: Index) -> Self:
        ordered, luck = cls(index.run.manifest), index.luck_by_set()
        for number, outcome in index.outcomes():
            ordered.add(number, outcome, luck.get(number, 0.0))
        return ordered

    def add(self, number: int, outcome: Outcome, luck: float) -> None:
        self._early[number] = (outcome, luck)
        while self.test.verdict == "undecided":
            numbers = range(self.sets + 1, self.sets + 1 + self.sets_per_score)
            if not all(number in self._early for number in numbers):
                return
            sets = [self._early.pop(number) for number in numbers]
            shares = [
                self._share(name, *each) for name, each in zip(self._names, sets, strict=False)
            ]
            names, _, size = sets[-1][0]
            self.test.add(self._score(shares), size / len(names))
            self.sets += len(sets)
            self.matches += sum(outcome[2] for outcome, _ in sets)

    def elo(self, score: float, matches: int) -> float:
        """Return the Elo that a mean score stands for."""
        return elo(score, self._players, matches)

    def never_differed(self, index: Index, warn: Warn) -> bool:
        """Return whether every deal that was played twice went the same way both times.

        A fault counts as a difference, even if the referee then made the move that the other bot
        chose.
        """
        if not self.test.sets or any(abs(score - self._even) > 1e-6 for score in self.test.scores):
            return False
        plays: dict[object, list[int]] = {}
        for record in records(index.run, warn):
            faults = [(fault.decision, fault.kind) for fault in record.faults]
            plays.setdefault(self._place(record.deal, record.bots), []).append(
                hash((*record.actions(), *faults))
            )
        met_twice = [each for each in plays.values() if len(each) > 1]
        return bool(met_twice) and all(len(set(each)) == 1 for each in met_twice)

    def _place(self, deal: str, bots: list[str]) -> object:
        """Return a key that is equal for matches which differ only by swapping NEW and OLD."""
        return deal, *(name if name in self._names[2:] else "" for name in bots)

    def _span(self) -> ScoreRange:
        return LESS_LUCK if self.cancels_luck else SHARES

    def _score(self, shares: list[float]) -> float:
        return shares[0]

    def _share(self, name: str, outcome: Outcome, luck: float) -> float:
        _, _, size = outcome
        share = share_of(outcome, name)
        return less_luck(share, round(luck, 4) / size, self._even) if self.cancels_luck else share


class PairedSprt(OrderedSprt):
    """The test for `--against`. A score is an even share plus NEW's lead over OLD on a deal."""

    sets_per_score = 2

    def elo(self, score: float, matches: int) -> float:
        """Return the Elo by interpolating between the hypotheses, as a lead is not a win rate."""
        (low, high), config = self.test.hypotheses, self._config
        return config.elo0 + (score - low) / (high - low) * (config.elo1 - config.elo0)

    def _span(self) -> ScoreRange:
        return ScoreRange(self._even - 1, self._even + 1)

    def _score(self, shares: list[float]) -> float:
        return self._even + min(max(shares[0] - shares[1], -1.0), 1.0)
