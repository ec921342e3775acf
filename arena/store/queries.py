"""Queries on the index's list of matches."""

from __future__ import annotations

from dataclasses import dataclass

from arena.store.counted import CountedMatches
from arena.store.index import Index, join_names, split_names
from arena.store.seat_faults import SeatFaults


@dataclass(frozen=True)
class Listed:
    number: int
    set: int
    bots: list[str]
    winners: list[str]
    scores: list[int]
    rounds: int
    faults: int
    troubles: list[SeatFaults]
    void: bool
    """Whether it counts for nobody."""


@dataclass(frozen=True)
class MatchFilter:
    bot: str | None = None
    opponent: str | None = None
    won: bool | None = None
    """Whether `bot` won the match."""
    faults_only: bool = False
    """Whether to list only matches in which `bot`, or else anyone, had a fault or a forfeit."""
    numbers: tuple[int, ...] | None = None
    log_end: int | None = None
    """A length of the log, to list only the matches that it had then. They finish out of order."""

    def as_sql(self) -> tuple[str, list[object]]:
        tests = [("instr(bots, ?)", self.bot), ("instr(bots, ?)", self.opponent)]
        if self.won is not None:
            tests.append(("instr(winners, ?)" if self.won else "NOT instr(winners, ?)", self.bot))
        used: list[tuple[str, object]] = [(t, join_names([n])) for t, n in tests if n is not None]
        if self.faults_only:
            troubled = "number IN (SELECT number FROM troubles WHERE bot = coalesce(?, bot))"
            used.append((troubled, self.bot))
        if self.numbers is not None:
            used.append((f"number IN (?{''.join(f', {int(n)}' for n in self.numbers)})", 0))
        if self.log_end is not None:
            used.append(("frame < ?", self.log_end))
        return " AND ".join(test for test, _ in used) or "1", [value for _, value in used]


def count(index: Index, wanted: MatchFilter) -> int:
    if wanted == MatchFilter():
        return int(index.db.execute("SELECT matches FROM progress").fetchone()[0])
    where, values = wanted.as_sql()
    query = f"SELECT count(*) FROM matches WHERE {where}"
    return int(index.db.execute(query, values).fetchone()[0])


def count_void(index: Index, counted: CountedMatches, wanted: MatchFilter) -> int:
    """Return how many of the matches that pass the filter count for nobody."""
    if not counted.excluded:
        return 0
    where, values = wanted.as_sql()
    rows = index.db.execute(f"SELECT bots, count(*) FROM matches WHERE {where} GROUP BY 1", values)
    return sum(matches for bots, matches in rows if not counted.counts(split_names(bots)))


def listed(
    index: Index, counted: CountedMatches, wanted: MatchFilter, skip: int, limit: int
) -> list[Listed]:
    """Return the matches that pass the filter, the latest first."""
    where, values = wanted.as_sql()
    rows = index.db.execute(
        "SELECT number, set_number, bots, winners, scores, rounds, faults FROM matches "
        f"WHERE {where} ORDER BY number DESC LIMIT ? OFFSET ?",
        [*values, limit, skip],
    )
    found = []
    for number, of_set, bots, winners, scores, rounds, faults in rows.fetchall():
        own = index.db.execute("SELECT * FROM troubles WHERE number = ?", (number,))
        seats = (split_names(bots), split_names(winners), [*map(int, scores.split())])
        troubles, void = [*map(SeatFaults.of_row, own)], not counted.counts(seats[0])
        found.append(Listed(number, of_set, *seats, rounds, faults, troubles, void))
    return found
