"""Which sets of a fixed plan are still to be played, and how large each is."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator

from arena.store.index import Index


class LoggedSets:
    """The numbers of the sets that earlier sessions logged, stored as the highest and the gaps."""

    def __init__(self, ascending: Iterable[int]) -> None:
        self._highest = 0
        self._gaps: set[int] = set()
        for number in ascending:
            self._gaps.update(range(self._highest + 1, number))
            self._highest = number

    def __contains__(self, number: int) -> bool:
        return number <= self._highest and number not in self._gaps

    def missing(self) -> Iterator[int]:
        """Yield the numbers that are not logged, in order, without end."""
        yield from sorted(self._gaps)
        yield from itertools.count(self._highest + 1)


def set_size(number: int, players: int, target: int | None) -> int:
    """Return a set's number of matches: one per rotation, fewer in the last set, and 0 after it."""
    return players if target is None else max(0, min(players, target - (number - 1) * players))


class SetNumbers:
    """A source of the sets that a run of one line-up has yet to play, in order."""

    def __init__(self, index: Index) -> None:
        self._players, self._target = index.run.manifest.game.players, index.run.manifest.matches
        self._missing = LoggedSets(index.set_numbers()).missing()
        self._next = next(self._missing)

    def are_used_up(self) -> bool:
        return set_size(self._next, self._players, self._target) == 0

    def take(self, matches: int) -> tuple[tuple[int, int], ...]:
        """Return the numbers and sizes of the next sets, with about this many matches in all."""
        more = itertools.islice(self._missing, -(-matches // self._players))
        *numbers, self._next = [self._next, *more]
        sets = ((number, set_size(number, self._players, self._target)) for number in numbers)
        return tuple((number, size) for number, size in sets if size)
