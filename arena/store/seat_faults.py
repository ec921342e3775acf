"""The index's table of seats that faulted or forfeited."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from arena.referee.faults import FAULT_KINDS
from arena.store.schema import Header
from arena.text.reasons import cause

COLUMNS = f"""(
    number INTEGER, seat INTEGER, bot TEXT, forfeited INTEGER, cause TEXT,
    {", ".join(f"{kind} INTEGER" for kind in FAULT_KINDS)}, PRIMARY KEY (number, seat)
) WITHOUT ROWID"""
INSERT = f"INSERT OR IGNORE INTO troubles VALUES (?, ?, ?, ?, ?{', ?' * len(FAULT_KINDS)})"


@dataclass(frozen=True)
class SeatFaults:
    seat: int
    bot: str
    forfeited: bool
    cause: str
    """The cause of the seat's last fault, which only the bot's owner may see."""
    faults: dict[str, int]

    @staticmethod
    def of_row(row: tuple[Any, ...]) -> SeatFaults:
        _, seat, bot, forfeited, why, *counts = row
        faults = {kind: n for kind, n in zip(FAULT_KINDS, counts, strict=True) if n}
        return SeatFaults(seat, bot, bool(forfeited), why, faults)


def rows_of(matches: Iterable[Header]) -> Iterator[tuple[Any, ...]]:
    for match in (match for match in matches if match.faults or match.forfeits):
        last = {fault.seat: cause(fault.kind, fault.reason) for fault in match.faults}
        for seat in {*last, *match.forfeits}:
            kinds = Counter(fault.kind for fault in match.faults if fault.seat == seat)
            place = (match.match, seat, match.bots[seat])
            counts = (kinds[kind] for kind in FAULT_KINDS)
            yield *place, seat in match.forfeits, last.get(seat, ""), *counts
