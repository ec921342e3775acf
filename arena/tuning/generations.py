"""The generations of `arena tune`: which candidate plays each set, and on which deals."""

from __future__ import annotations

import hashlib
import math
from collections import defaultdict
from typing import Self

from arena.stats.search import BoxSearch
from arena.store.index import Index
from arena.store.manifest import Manifest, ParamRange
from arena.store.tally import Outcome, share_of

Values = dict[str, bool | int | float]
_POPULATION, FEWEST_CANDIDATES, _GENERATIONS = 40, 6, 10
"""With scores this noisy, a few large generations get further than many small ones."""
_GROWTH = 0.75
"""The fraction by which the first generation plays less than average, and the last plays more."""


def plan_generations(sets: int) -> tuple[int, list[int]]:
    """Return the population, and each generation's sets per candidate, for about `sets` in all.

    Early generations get fewer sets. Their candidates differ widely, so a few sets rank them, and
    the worst candidates play very long rounds.
    """
    population = min(_POPULATION, max(FEWEST_CANDIDATES, sets // (2 * _GENERATIONS)))
    usual = max(1, sets // (population * _GENERATIONS))
    last = sets // (population * usual) - 1
    reach = int(_GROWTH * usual) / max(last, 1)
    return population, [usual + round(reach * (2 * n - last)) for n in range(last + 1)]


class Generations:
    """The state of a search.

    Sets are numbered by generation and then by candidate, and a generation's candidates share their
    deals. The search depends only on the seed and the results, so the log is enough to resume it.
    """

    def __init__(self, manifest: Manifest) -> None:
        assert manifest.search is not None
        self.plan = manifest.search
        self.generation = 0
        self.win_rate: float | None = None
        """The mean win rate of the last generation's candidates."""
        self._name = manifest.bots[0].name
        seed = int.from_bytes(hashlib.sha256(f"tune {manifest.game.seed}".encode()).digest()[:4])
        start = [_to_unit(each, each.start) for each in self.plan.ranges]
        self._search = BoxSearch(start, self.plan.population, seed)
        self._deals_before = 0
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
        """Return the sets that this generation still needs, by candidate."""
        sets = defaultdict(list)
        for place, number in enumerate(self._numbers()):
            if number not in self._shares:
                sets[place // self._each].append(number)
        return sets

    def deal_of(self, number: int) -> int:
        return self._deals_before + (number - self._numbers().start) % self._each + 1

    def candidate(self, place: int) -> Values:
        return self._values(self._search.candidates[place])

    def best(self) -> Values:
        return self._values(self._search.best())

    def add(self, number: int, outcome: Outcome) -> None:
        self._shares[number] = share_of(outcome, self._name)
        while self._is_played(self._numbers()):
            shares, each = [self._shares.pop(n) for n in self._numbers()], self._each
            self._search.tell(
                [math.fsum(shares[at : at + each]) for at in range(0, len(shares), each)]
            )
            self.win_rate = sum(shares) / len(shares)
            self._deals_before += each
            self.generation += 1

    @property
    def _each(self) -> int:
        return 0 if self.finished else self.plan.sets_each[self.generation]

    def _numbers(self) -> range:
        first = self.plan.population * self._deals_before + 1
        return range(first, first + self.plan.population * self._each)

    def _is_played(self, numbers: range) -> bool:
        return 0 < len(numbers) <= len(self._shares) and all(n in self._shares for n in numbers)

    def _values(self, point: list[float]) -> Values:
        return {r.name: _from_unit(r, x) for r, x in zip(self.plan.ranges, point, strict=True)}


def _to_unit(bounds: ParamRange, value: float) -> float:
    """Map a value to the range 0 to 1, of which each whole number gets an equal part."""
    width, value = bounds.high - bounds.low, min(max(value, bounds.low), bounds.high) - bounds.low
    return value / width if isinstance(bounds.low, float) else (value + 0.5) / (width + 1)


def _from_unit(bounds: ParamRange, place: float) -> bool | int | float:
    width = bounds.high - bounds.low
    if isinstance(bounds.low, float):
        rounded = round(bounds.low + place * width, 3 - math.ceil(math.log10(width)))
        return min(max(rounded + 0.0, bounds.low), float(bounds.high))
    return type(bounds.low)(bounds.low + min(int(place * (width + 1)), width))
