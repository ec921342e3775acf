"""Which candidate plays each set of `arena tune`, on which deals, and what the results teach."""

from __future__ import annotations

import hashlib
import math
from collections import defaultdict
from typing import Self

from arena.stats.search import BoxSearch
from arena.store.index import Index
from arena.store.manifest import Manifest, Range
from arena.store.tally import Outcome, share_of

Values = dict[str, bool | int | float]


class Generations:
    """Sets go by generation, then by candidate. A generation's candidates share their deals.

    The search follows from the seed and the results alone, so the log is enough to resume it.
    """

    def __init__(self, manifest: Manifest) -> None:
        assert manifest.search is not None
        self.plan = manifest.search
        self.generation = 0
        self.win_rate: float | None = None
        """Of the last generation's candidates."""
        self._name = manifest.bots[0].name
        seed = int.from_bytes(hashlib.sha256(f"tune {manifest.game.seed}".encode()).digest()[:4])
        start = [_to_unit(each, each.start) for each in self.plan.ranges]
        self._search = BoxSearch(start, self.plan.population, seed)
        self._size = self.plan.population * self.plan.sets_each
        self._shares: dict[int, float] = {}

    @classmethod
    def of_log(cls, index: Index) -> Self:
        generations = cls(index.run.manifest)
        for number, outcome in index.outcomes():
            generations.add(number, outcome)
        return generations

    @property
    def finished(self) -> bool:
        return self.generation == self.plan.generations

    def unplayed(self) -> dict[int, list[int]]:
        """By candidate, the sets that this generation still needs."""
        sets = defaultdict(list)
        for number in () if self.finished else self._numbers():
            if number not in self._shares:
                sets[(number - 1) % self._size // self.plan.sets_each].append(number)
        return sets

    def deal_of(self, number: int) -> int:
        return self.generation * self.plan.sets_each + (number - 1) % self.plan.sets_each + 1

    def candidate(self, place: int) -> Values:
        return self._values(self._search.candidates[place])

    def best(self) -> Values:
        return self._values(self._search.best())

    def add(self, number: int, outcome: Outcome) -> None:
        self._shares[number] = share_of(outcome, self._name)
        while len(self._shares) >= self._size and all(n in self._shares for n in self._numbers()):
            shares, each = [self._shares.pop(n) for n in self._numbers()], self.plan.sets_each
            self._search.tell(
                [math.fsum(shares[at : at + each]) for at in range(0, self._size, each)]
            )
            self.win_rate = sum(shares) / self._size
            self.generation += 1

    def _numbers(self) -> range:
        return range(self.generation * self._size + 1, (self.generation + 1) * self._size + 1)

    def _values(self, point: list[float]) -> Values:
        return {r.name: _from_unit(r, x) for r, x in zip(self.plan.ranges, point, strict=True)}


def _to_unit(bounds: Range, value: float) -> float:
    """Whole numbers each get an equal part of the side."""
    width, value = bounds.high - bounds.low, min(max(value, bounds.low), bounds.high) - bounds.low
    return value / width if isinstance(bounds.low, float) else (value + 0.5) / (width + 1)


def _from_unit(bounds: Range, place: float) -> bool | int | float:
    width = bounds.high - bounds.low
    if isinstance(bounds.low, float):
        rounded = round(bounds.low + place * width, 3 - math.ceil(math.log10(width)))
        return min(max(rounded + 0.0, bounds.low), float(bounds.high))
    return type(bounds.low)(bounds.low + min(int(place * (width + 1)), width))
