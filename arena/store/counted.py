"""The filter for which of a log's matches count, and under which names."""

from __future__ import annotations

import functools
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace

from arena.store.index import Index, split_names
from arena.store.reader import H, LogReader, Warn
from arena.store.roster import Member
from arena.store.run import Run
from arena.store.tally import Outcome, Tally, Totals


@dataclass(frozen=True)
class CountedMatches:
    """A filter on a log: the bots whose matches are void, and the name of each bot's row."""

    excluded: frozenset[str] = frozenset()
    """The bots whose matches count for nobody."""
    rows: dict[str, str] = field(default_factory=dict)
    """The entrant's name for each version that represents its entrant in the table."""
    latest_version_only: bool = False
    """Whether replaced versions are left out of the table."""

    @staticmethod
    def of(
        members: Collection[Member], latest_version_only: bool, all_numbered: bool = False
    ) -> CountedMatches:
        """Make the filter for a roster's members.

        A version takes its entrant's name only if that cannot clash with a logged bot that the
        roster has lost. There is no such risk if all versions have numbers (`all_numbered`).
        """
        gone = {
            m.bot.name for m in members if m.disqualified or (latest_version_only and m.replaced)
        }
        versions: dict[str, list[str]] = {}
        for member in members if latest_version_only else ():
            current = versions.setdefault(member.entrant, [])
            if not member.replaced:
                current.append(member.bot.name)
        known = versions.keys() if all_numbered else {member.bot.name for member in members}
        rows = {v[0]: name for name, v in versions.items() if len(v) == 1 and name in known}
        return CountedMatches(frozenset(gone), rows, latest_version_only)

    def has_row(self, member: Member) -> bool:
        return not (self.latest_version_only and member.replaced)

    def display_name(self, logged: str) -> str:
        return self.rows.get(logged, logged)

    def logged_as(self, row: str) -> str:
        return next((logged for logged, name in self.rows.items() if name == row), row)

    def counts(self, bots: Iterable[str]) -> bool:
        return self.excluded.isdisjoint(bots)

    def outcome(self, outcome: Outcome) -> Outcome | None:
        names, wins, size = outcome
        return (tuple(map(self.display_name, names)), wins, size) if self.counts(names) else None

    def matches(self, index: Index) -> Iterator[tuple[int, int, list[str], list[int], int]]:
        """Yield the number, set, row names, scores and rounds of each counted match, in order."""

        @functools.cache
        def rows_of(joined: str) -> list[str]:
            return (
                [*map(self.display_name, names)]
                if self.counts(names := split_names(joined))
                else []
            )

        query = "SELECT number, set_number, bots, scores, rounds FROM matches ORDER BY number"
        for number, of_set, bots, scores, rounds in index.db.execute(query):
            if rows := rows_of(bots):
                yield number, of_set, rows, [*map(int, scores.split())], rounds

    def with_bot(self, logged: str | None) -> CountedMatches:
        """Return this filter with one bot let back in, for a user who asks about it by name."""
        return replace(self, excluded=self.excluded - {logged}) if logged in self.excluded else self

    def read(self, run: Run, decode: Callable[[bytes], H], warn: Warn) -> LogReader[H]:
        """Return a reader of the log that yields only the matches that count."""
        return LogReader(run, decode, warn, wanted=lambda match: self.counts(match.bots))

    def logged_tally(self, index: Index) -> Tally:
        """Add up the matches that count, by the bots' names in the log."""
        return index.tally_of(self.counts) if self.excluded else index.tally()

    def tally(self, index: Index) -> Tally:
        """Add up the matches that count, by the names of the table's rows."""
        tally = self.logged_tally(index)
        tally.bots = defaultdict(
            Totals, {self.display_name(n): totals for n, totals in tally.bots.items()}
        )
        tally.outcomes = Counter(
            {
                (tuple(map(self.display_name, key[0])), *key[1:]): n
                for key, n in tally.outcomes.items()
            }
        )
        return tally
