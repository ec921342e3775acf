"""Which of a log's matches count, and under which names."""

from __future__ import annotations

import functools
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace

from arena.store.index import Index, split_names
from arena.store.roster import Member
from arena.store.tally import Outcome, Tally
from arena.store.troubles import Trouble


@dataclass(frozen=True)
class Lens:
    left_out: frozenset[str] = frozenset()
    """No match with one of these counts for anybody."""
    rows: dict[str, str] = field(default_factory=dict)
    """For a version that stands for its entrant, the entrant's name."""
    whole_totals: bool = False
    """Points and faults are those of all a bot's matches. That spares a pass over a long log."""

    @staticmethod
    def of(members: Collection[Member], one_row_each: bool, all_numbered: bool = False) -> Lens:
        """Unless versions are `all_numbered`, an entrant's name may be a lost member's record."""
        gone = {m.bot.name for m in members if m.disqualified or (one_row_each and m.replaced)}
        versions: dict[str, list[str]] = {}
        for member in members if one_row_each else ():
            versions.setdefault(member.family, []).extend([member.bot.name] * (not member.replaced))
        known = versions.keys() if all_numbered else {member.bot.name for member in members}
        rows = {v[0]: name for name, v in versions.items() if len(v) == 1 and name in known}
        return Lens(frozenset(gone), rows)

    def row(self, logged: str) -> str:
        return self.rows.get(logged, logged)

    def logged_as(self, row: str) -> str:
        return next((logged for logged, name in self.rows.items() if name == row), row)

    def admits(self, bots: Iterable[str]) -> bool:
        return self.left_out.isdisjoint(bots)

    def outcome(self, outcome: Outcome) -> Outcome | None:
        names, wins, size = outcome
        return (tuple(map(self.row, names)), wins, size) if self.admits(names) else None

    def matches(self, index: Index) -> Iterator[tuple[int, int, list[str], list[int], int]]:
        """Each one's number, set, rows, scores and rounds, in planned order."""

        @functools.cache
        def rows_of(joined: str) -> list[str]:
            return [*map(self.row, names)] if self.admits(names := split_names(joined)) else []

        query = "SELECT number, set_number, bots, scores, rounds FROM matches ORDER BY number"
        for number, of_set, bots, scores, rounds in index.db.execute(query):
            if rows := rows_of(bots):
                yield number, of_set, rows, [*map(int, scores.split())], rounds

    def tally(self, index: Index) -> Tally:
        """Its `matches` and `rounds` are still those of the whole log."""
        whole, seen = index.tally(), Tally()
        seen.matches, seen.rounds = whole.matches, whole.rounds
        for outcome, sets in whole.outcomes.items():
            if counted := self.outcome(outcome):
                seen.outcomes[counted] += sets
        if self.admits(whole.bots):
            seen.bots.update({self.row(name): totals for name, totals in whole.bots.items()})
            return seen
        for (lineup, wins, size), sets in seen.outcomes.items():
            for name, won in zip(lineup, wins, strict=True):
                seen.bots[name].matches += sets * size
                seen.bots[name].wins += sets * won
        if not self.whole_totals:
            self._add_up(index, seen)
            return seen
        for name, totals in whole.bots.items():
            if name not in self.left_out and (row := seen.bots.get(self.row(name))):
                seen.bots[self.row(name)] = replace(totals, matches=row.matches, wins=row.wins)
        return seen

    def _add_up(self, index: Index, tally: Tally) -> None:
        troubles = troubles_by_match(index)
        for number, _, names, scores, rounds in self.matches(index):
            for name, score in zip(names, scores, strict=True):
                totals = tally.bots[name]
                totals.rounds += rounds
                totals.points += score
            for trouble in troubles.get(number, ()):
                totals = tally.bots[names[trouble.seat]]
                totals.forfeits += trouble.forfeited
                for kind, faults in trouble.faults.items():
                    setattr(totals, kind, getattr(totals, kind) + faults)


def troubles_by_match(index: Index) -> dict[int, list[Trouble]]:
    index.add_troubles(for_good=False)
    found: dict[int, list[Trouble]] = {}
    for row in index.db.execute("SELECT * FROM troubles"):
        found.setdefault(row[0], []).append(Trouble.of_row(row))
    return found
