"""Brings a batch's tables into the processor's cache, before they are used one by one.

Since a table was last used, hundreds of others have pushed it out. In loops as short as these the
processor waits for many tables' memory at once, where the real work would wait for each in turn.
That saves about a twentieth of the referee's time.
"""

from __future__ import annotations

from arena.referee.table import Seat


def prefetch(seats: list[Seat]) -> int:
    """The result means nothing: it is what makes the reads happen."""
    tables = [seat.table for seat in seats]
    matches = [table.match for table in tables]
    states = [match.state for match in matches]
    total = 0
    for seat in seats:
        total += seat.cursor._told
    for table in tables:
        total += len(table.seats) + len(table.thinking_us)
    for match in matches:
        total += len(match.legal_actions) + len(match.rounds) + len(match.scores)
    for state in states:
        total += len(state.hands) + len(state.stock) + len(state.events) + len(state.buried)
    for state in states:
        total += int(state.hands[0].size + state.hands[1].size) + state.events[-1]._serial
    for match in matches:
        total += len(match.rounds[-1])
    return total
