"""A matrix that compiled code fills and NumPy reads without copying.

Its values are 16-bit integers, because a thousand rows of floats would not fit in the CPU's cache.
"""

from __future__ import annotations

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i16, i64

SCALE: Final = 28_080
"""The integer that represents 1. The basic layout's denominators divide it, except the target."""


@final
class Int16Matrix:
    """A matrix that is written row by row, and grows as needed. `SCALE` represents 1."""

    def __init__(self, width: i64, capacity: i64 = 1) -> None:
        self.width: i64 = width
        self.rows: i64 = 0
        self.values = vec[i16]([0] * (width * capacity))
        self._row: i64 = 0
        self._next: i64 = 0

    def new_row(self) -> None:
        """Start a new row of zeros."""
        start = self._row = self._next = self.rows * self.width
        self.rows += 1
        if start == len(self.values):
            smaller, larger = self.values, vec[i16]([0] * (2 * start))
            for place in range(start):
                larger[place] = smaller[place]
            self.values = larger

    def add(self, column: i64, value: i64) -> None:
        self.values[self._row + column] += i16(value)

    def put(self, value: i64) -> None:
        """Write a value in the next column."""
        self.values[self._next] = i16(value)
        self._next += 1

    def flag(self, holds: bool) -> None:
        self.put(SCALE if holds else 0)

    def count(self, number: i64, many: i64) -> None:
        self.put(share(number, many))

    def chance(self, value: float) -> None:
        self.put(i64(value * SCALE))

    def repeat(self, columns: i64) -> None:
        """Copy the first `columns` values of the previous row into this one."""
        values = self.values
        for place in range(self._row, self._row + columns):
            values[place] = values[place - self.width]
        self._next += columns


def share(number: i64, many: i64) -> i64:
    """Return `number / many` in units of `SCALE`: at most 1, and 0 if `many` is 0."""
    return 0 if many == 0 else SCALE if number >= many else number * SCALE // many
