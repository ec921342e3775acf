"""Detection of forfeits at a person's table, which the protocol reports only at the end."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from arena.referee.player import Player
from arena.referee.table import Table
from arena.worker.messages import Forfeited
from uno_engine import Acted, seen_by


class ForfeitWatch:
    """A watcher that reports each forfeit at a person's table once."""

    def __init__(self, person: Player) -> None:
        self._person = person
        self._table: Table | None = None
        self._found = 0

    def news(self) -> Iterator[Forfeited]:
        for seat in self._person.inbox.seats:
            if (table := seat.table) is not self._table:
                self._table, self._found = table, 0
            fresh, self._found = table.forfeits[self._found :], len(table.forfeits)
            yield from (_forfeit(table, place, seat.index) for place in fresh)


def _forfeit(table: Table, seat: int, viewer: int) -> Forfeited:
    faults = {decision: fault.kind for place, decision, fault in table.faults if place == seat}
    actions = [e for events in table.match.rounds for e in events if isinstance(e, Acted)]
    seen = sum(seen_by(e, viewer) is not None for e in actions[: max(faults, default=None)])
    return Forfeited(seat, seen, Counter(faults.values()))
