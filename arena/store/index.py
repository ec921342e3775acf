"""index.sqlite, which holds the log's results, summed and searchable.

The log is the source of truth and is always written first. The index records how much of the log it
has read, so it can catch up after a crash. If it is deleted, it is rebuilt from the log.
"""

from __future__ import annotations

import dataclasses
import itertools
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Self

import msgspec

from arena.errors import InputError
from arena.store import database, seat_faults
from arena.store.reader import LogReader, Warn, records
from arena.store.run import Run
from arena.store.schema import UNREAD, Record, Summary, read_summary
from arena.store.tally import Outcome, Tally, Totals, outcome_of

INDEX_FORMAT = 3
_SUMS = [field.name for field in dataclasses.fields(Totals)]
_SUM_COLUMNS = ", ".join(f"{name} NUMERIC" for name in _SUMS)
_LINEUPS = f"CREATE TABLE lineups (bots TEXT, name TEXT, {_SUM_COLUMNS}, PRIMARY KEY (bots, name))"
"""Each bot's sums in each line-up, so that any bot's matches can be left out of the figures."""
_SCHEMA = f"""
CREATE TABLE progress (log_end INTEGER, matches INTEGER, rounds INTEGER);
INSERT INTO progress VALUES (0, 0, 0);
CREATE TABLE bots (name TEXT PRIMARY KEY, {_SUM_COLUMNS});
{_LINEUPS};
CREATE TABLE outcomes (outcome TEXT PRIMARY KEY, sets INTEGER) WITHOUT ROWID;
CREATE TABLE matches (
    number INTEGER PRIMARY KEY, set_number INTEGER, frame INTEGER,
    bots TEXT, winners TEXT, scores TEXT, rounds INTEGER, faults INTEGER
);
CREATE TABLE troubles {seat_faults.COLUMNS}"""
_LUCK_SCHEMA = "CREATE TABLE IF NOT EXISTS luck (number INTEGER PRIMARY KEY, set_number, luck)"
"""The table of each set's luck, which exists only in runs that estimate luck."""
_ADD = "DO UPDATE SET " + ", ".join(f"{name} = {name} + excluded.{name}" for name in _SUMS)
_ADD_TO_BOT = f"INSERT INTO bots VALUES (?{', ?' * len(_SUMS)}) ON CONFLICT (name) {_ADD}"
_ADD_TO_LINEUP = (
    f"INSERT INTO lineups VALUES (?, ?{', ?' * len(_SUMS)}) ON CONFLICT (bots, name) {_ADD}"
)
_CATCH_UP_SETS = 5000
_DAMAGE = (sqlite3.DatabaseError, msgspec.DecodeError, TypeError, UnicodeError)
_read_outcome = msgspec.json.Decoder(Outcome).decode

PlacedSet = tuple[int, list[Summary]]
"""The offset in the log of a set's frame, and the set's matches."""


def join_names(names: list[str]) -> str:
    """Join names as `/a/b/`. No name has a slash, so a search for `/a/` is exact."""
    return f"/{'/'.join(names)}/"


def split_names(joined: str) -> list[str]:
    return joined[1:-1].split("/")


class Index:
    """A run's SQLite index, with each match's result and offset, and the sums by line-up."""

    def __init__(self, run: Run, db: sqlite3.Connection) -> None:
        self.run = run
        self.db = db

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.db.close()

    @property
    def log_end(self) -> int:
        return int(self.db.execute("SELECT log_end FROM progress").fetchone()[0])

    def check_integrity(self) -> None:
        """Raise one of `_DAMAGE` unless the whole index can be read."""
        database.check_integrity(self.db)
        self.tally()

    def add(self, sets: list[PlacedSet], log_end: int) -> None:
        by_lineup: defaultdict[str, Tally] = defaultdict(Tally)
        rows = []
        for frame, matches in sets:
            by_lineup[join_names(sorted(matches[0].bots))].add(matches)
            rows += [
                (
                    *(m.match, m.set, frame),
                    *(join_names(m.bots), join_names([m.bots[seat] for seat in m.winners])),
                    *(" ".join(map(str, m.scores)), len(m.rounds), len(m.faults)),
                )
                for m in matches
            ]
        with database.transaction(self.db):
            self.db.executemany("INSERT INTO matches VALUES (?, ?, ?, ?, ?, ?, ?, ?)", rows)
            self.db.executemany(
                seat_faults.INSERT, seat_faults.rows_of(m for _, ms in sets for m in ms)
            )
            if luck := [(m.match, m.set, m.luck) for _, each in sets for m in each if m.luck]:
                self.db.execute(_LUCK_SCHEMA)
                self.db.executemany("INSERT INTO luck VALUES (?, ?, ?)", luck)
            self._add_to_lineups(by_lineup)
            for added in by_lineup.values():
                self.db.executemany(_ADD_TO_BOT, _sums_in(added))
                self.db.executemany(
                    "INSERT INTO outcomes VALUES (?, ?) "
                    "ON CONFLICT (outcome) DO UPDATE SET sets = sets + excluded.sets",
                    [(msgspec.json.encode(key).decode(), n) for key, n in added.outcomes.items()],
                )
            self.db.execute(
                "UPDATE progress SET log_end = ?, matches = matches + ?, rounds = rounds + ?",
                (log_end, len(rows), sum(added.rounds for added in by_lineup.values())),
            )

    def _add_to_lineups(self, by_lineup: Mapping[str, Tally]) -> None:
        rows = ((bots, *sums) for bots, added in by_lineup.items() for sums in _sums_in(added))
        self.db.executemany(_ADD_TO_LINEUP, rows)

    @property
    def format(self) -> int:
        return int(self.db.execute("PRAGMA user_version").fetchone()[0])

    def _migrate(self) -> None:
        """Upgrade an earlier release's index to this format, in one transaction."""
        has_troubles = any(t.forfeits or any(t.faults.values()) for t in self.tally().bots.values())
        with database.transaction(self.db):
            if self.format < 2:
                self.db.execute(f"CREATE TABLE troubles {seat_faults.COLUMNS}")
                log = LogReader(self.run, read_summary, lambda problem: None)
                self.db.executemany(
                    seat_faults.INSERT, seat_faults.rows_of(log if has_troubles else ())
                )
            self.db.execute(_LINEUPS)
            self._add_to_lineups(self._lineups_from_matches())
            self.db.execute(f"PRAGMA user_version = {INDEX_FORMAT}")

    def _lineups_from_matches(self) -> dict[str, Tally]:
        by_lineup: defaultdict[str, Tally] = defaultdict(Tally)
        by_match = self.seat_faults_by_match()
        query = "SELECT number, bots, winners, scores, rounds FROM matches"
        for number, joined, won, scores, rounds in self.db.execute(query):
            names, winners = split_names(joined), split_names(won)
            bots = by_lineup[join_names(sorted(names))].bots
            for name, score in zip(names, scores.split(), strict=True):
                bots[name].matches += 1
                bots[name].rounds += rounds
                bots[name].points += int(score)
            for name in winners:
                bots[name].wins += 1 / len(winners)
            for trouble in by_match.get(number, ()):
                bots[trouble.bot].add(Totals(forfeits=trouble.forfeited, **trouble.faults))
        return by_lineup

    def seat_faults_by_match(self) -> dict[int, list[seat_faults.SeatFaults]]:
        found: dict[int, list[seat_faults.SeatFaults]] = {}
        for row in self.db.execute("SELECT * FROM troubles"):
            found.setdefault(row[0], []).append(seat_faults.SeatFaults.of_row(row))
        return found

    def catch_up(self, warn: Warn) -> LogReader[Summary]:
        """Index the rest of the log, and return the reader that was used."""
        if self.format < INDEX_FORMAT:
            self._migrate()
        if self.log_end > _log_size(self.run):
            with database.transaction(self.db):
                for table in ("bots", "lineups", "outcomes", "matches", "troubles"):
                    self.db.execute(f"DELETE FROM {table}")
                self.db.execute("DROP TABLE IF EXISTS luck")
                self.db.execute("UPDATE progress SET log_end = 0, matches = 0, rounds = 0")
        reader = LogReader(self.run, read_summary, warn, self.log_end)
        sets: list[PlacedSet] = []
        seen: set[int] = set()
        for matches in reader.sets():
            numbers = {match.match for match in matches}
            if not all(self.run.manifest.admits(m.rules, len(m.bots)) for m in matches):
                warn(f"{reader.place}: played under other rules. It is left out.")
            elif len(numbers) < len(matches) or any(n in seen or self._frame(n) for n in numbers):
                warn(f"{reader.place}: set {matches[0].set} is logged twice. It counts once.")
            else:
                if len(sets) >= _CATCH_UP_SETS and reader.frame > sets[-1][0]:
                    self.add(sets, reader.frame)
                    sets, seen = [], set()
                for match in matches:
                    match.rounds = [UNREAD] * len(match.rounds)
                    match.notes = match.counters = None
                sets.append((reader.frame, matches))
                seen |= numbers
        self.add(sets, reader.end)
        return reader

    def tally(self) -> Tally:
        tally = Tally()
        with database.transaction(self.db, "DEFERRED"):
            progress = self.db.execute("SELECT matches, rounds FROM progress")
            tally.matches, tally.rounds = progress.fetchone()
            for name, *sums in self.db.execute("SELECT * FROM bots ORDER BY rowid"):
                tally.bots[name] = Totals(*sums)
            rows = self.db.execute("SELECT outcome, sets FROM outcomes")
            tally.outcomes.update({_read_outcome(key): sets for key, sets in rows})
        return tally

    def tally_of(self, counts: Callable[[Sequence[str]], bool]) -> Tally:
        """Add up the matches of the line-ups that count."""
        tally = Tally()
        with database.transaction(self.db, "DEFERRED"):
            (logged,) = self.db.execute("SELECT matches FROM progress").fetchone()
            for joined, name, *sums in self.db.execute("SELECT * FROM lineups ORDER BY rowid"):
                if counts(split_names(joined)):
                    tally.bots[name].add(Totals(*sums))
            for key, sets in self.db.execute("SELECT outcome, sets FROM outcomes"):
                if counts((outcome := _read_outcome(key))[0]):
                    tally.outcomes[outcome] = sets
        players = self.run.manifest.game.players
        tally.matches = sum(totals.matches for totals in tally.bots.values()) // players
        tally.rounds = sum(totals.rounds for totals in tally.bots.values()) // players
        tally.void_matches = logged - tally.matches
        return tally

    def set_numbers(self, up_to: int = 2**53) -> Iterator[int]:
        """Yield the numbers of the logged sets, in planned order."""
        query = "SELECT set_number FROM matches WHERE set_number <= ? ORDER BY number"
        return (number for (number,), _ in itertools.groupby(self.db.execute(query, (up_to,))))

    def matches_of(self, bot: str) -> int:
        row = self.db.execute("SELECT matches FROM bots WHERE name = ?", (bot,)).fetchone()
        return int(row[0]) if row else 0

    def highest_set(self) -> int:
        row = self.db.execute("SELECT set_number FROM matches ORDER BY number DESC").fetchone()
        return int(row[0]) if row else 0

    def size_and_frame_of(self, of_set: int) -> tuple[int, int]:
        """Return how many matches a set has in the log, and where its frame starts."""
        query = "SELECT count(*), coalesce(min(frame), 0) FROM matches WHERE set_number = ?"
        size, frame = self.db.execute(query, (of_set,)).fetchone()
        return size, frame

    def outcomes(self) -> Iterator[tuple[int, Outcome]]:
        """Yield each logged set's number and outcome, in planned order."""
        query = "SELECT set_number, bots, winners FROM matches ORDER BY number"
        for number, group in itertools.groupby(self.db.execute(query), lambda r: r[0]):
            rows = list(group)
            yield number, outcome_of(split_names(rows[0][1]), [split_names(row[2]) for row in rows])

    def luck_by_set(self) -> dict[int, float]:
        if not self.db.execute("SELECT 1 FROM sqlite_master WHERE name = 'luck'").fetchone():
            return {}
        return dict(self.db.execute("SELECT set_number, sum(luck) FROM luck GROUP BY set_number"))

    def record(self, number: int | None, warn: Warn) -> Record:
        """Return the match with this number, or the first match if it is None."""
        first, last = self.db.execute(
            "SELECT (SELECT min(number) FROM matches), (SELECT max(number) FROM matches)"
        ).fetchone()
        if first is None:
            raise InputError(f"{self.run.folder} has no finished match yet.")
        number = first if number is None else number
        found = self._frame(number) if first <= number <= last else None
        if found is None:
            raise InputError(f"{self.run.folder} has no match {number}. It has {first} to {last}.")
        problems: list[str] = []
        reader = records(self.run, problems.append, found[0])
        for record in reader:
            if record.match == number:
                return record
            if reader.frame > found[0]:
                break
        # The log has been repacked or damaged since it was indexed, so search all of it.
        for record in records(self.run, warn):
            if record.match == number:
                return record
        raise InputError(f"match {number} cannot be read from {self.run.log}.")

    def _frame(self, number: int) -> tuple[int] | None:
        query = "SELECT frame FROM matches WHERE number = ?"
        found: tuple[int] | None = self.db.execute(query, (number,)).fetchone()
        return found


def _sums_in(tally: Tally) -> list[tuple[object, ...]]:
    return [(name, *(getattr(totals, n) for n in _SUMS)) for name, totals in tally.bots.items()]


def _log_size(run: Run) -> int:
    return run.log.stat().st_size if run.log.exists() else 0


def open_index_for_writing(run: Run, warn: Warn = lambda problem: None) -> Index:
    """Open the index for writing. A damaged one is replaced by an empty one for `catch_up`."""
    db = None
    try:
        db = database.open_for_writing(run.index, _SCHEMA, INDEX_FORMAT)
        Index(run, db).check_integrity()
    except _DAMAGE:
        if db:
            db.close()
        database.delete(run.index)
        db = database.open_for_writing(run.index, _SCHEMA, INDEX_FORMAT)
        warn(f"{run.index} was damaged, and is made again from the log.")
    return Index(run, db)


def read_index(run: Run, warn: Warn) -> Index:
    """Open the index for reading. If it is missing, damaged, old or behind, build a private one."""
    playing = run.is_playing()
    stored = _stored_index(run, playing, warn)
    if stored and stored.format == INDEX_FORMAT and (playing or stored.log_end == _log_size(run)):
        return stored
    copy = Index(run, database.open_for_writing(None, _SCHEMA, INDEX_FORMAT))
    if stored:
        stored.db.backup(copy.db)
        stored.db.close()
    copy.catch_up(warn)
    return copy


def _stored_index(run: Run, playing: bool, warn: Warn) -> Index | None:
    db = None
    try:
        db = database.open_for_reading(run.index, INDEX_FORMAT)
        if playing:  # The writer has checked it, but may not have created its tables yet.
            db.execute("SELECT log_end FROM progress")
        else:
            Index(run, db).check_integrity()
    except _DAMAGE:
        if db:
            db.close()
        if run.index.exists() and run.index.stat().st_size and _log_size(run) and not playing:
            warn(f"{run.index} is damaged, so the log is read instead. You may delete it.")
        return None
    return Index(run, db)
