"""Bringing tables into the processor's cache, several at once. It changes nothing.

With hundreds of tables open, each is out of the cache by the time that its turn comes, and
following its pointers one miss after another took longer than the rules do. A short loop that
only reads lets the processor overlap the misses of several tables.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from arena.referee.table import Seat

if TYPE_CHECKING:
    from mypy_extensions import i64

_STRIDE: Final = 32


def prefetch(seats: list[Seat], place: i64) -> i64:
    """Call it for each place in turn. The sum only keeps the compiler from dropping the reads."""
    total: i64 = 0
    if place % _STRIDE:
        return total
    ahead = seats[int(place) : int(place + _STRIDE)]
    for seat in ahead:
        table = seat.table
        total += seat.handle + len(table.forfeits) + len(table.thinking_us) + len(table.seats)
        total += table.match.decisions + table.match.state.turns + seat.bookmark.told
    for seat in ahead:
        match = seat.table.match
        state = match.state
        total += len(match.legal_actions) + len(match.scores) + len(match.rounds) + state.top
        total += len(state.hands) + len(state.stock) + len(state.buried) + len(state.events)
    for seat in ahead:
        table = seat.table
        state = table.match.state
        total += len(table.match.rounds[-1]) + state.events[-1]._serial
        for hand in state.hands:
            total += hand.size
        for other in table.seats:
            total += other.handle
        if state.stock:
            total += state.stock[-1]
    return total
