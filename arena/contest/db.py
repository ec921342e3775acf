"""The database contest.sqlite, which stores teams, submissions, drafts and challenges."""

from __future__ import annotations

import contextlib
import secrets
import sqlite3
import threading
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from arena.errors import ArenaError
from arena.store import database
from arena.store.run import Run

DB_FILE = "contest.sqlite"
DB_FORMAT = 1
_SCHEMA = """
CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT);
CREATE TABLE teams (name TEXT PRIMARY KEY, token_hash TEXT UNIQUE);
CREATE TABLE versions (
    team TEXT, number INTEGER, received REAL, file TEXT, state TEXT, message TEXT, bot TEXT,
    PRIMARY KEY (team, number)
);
CREATE TABLE uploads (team TEXT, number INTEGER, content BLOB, PRIMARY KEY (team, number));
CREATE TABLE challenges (
    id INTEGER PRIMARY KEY AUTOINCREMENT, team TEXT, bot TEXT, rival TEXT, state TEXT, message TEXT
)"""
State = Literal["waiting", "accepted", "rejected", "played", "failed"]


class ContestDbError(ArenaError):
    """A failure to use the database that may pass, such as a full disk."""


@dataclass(frozen=True)
class Version:
    """One of a team's submissions, with the verdict of its check."""

    team: str
    number: int
    """Its number among the team's submissions, from 1."""
    received: float
    file: str
    state: State
    message: str
    """The steps taken to read it, or why it was rejected. Only its team may see this."""
    bot: str
    """Its name in the log, once accepted. Resubmitted code keeps its earlier name."""

    @property
    def is_first_of_its_code(self) -> bool:
        return self.bot == f"{self.team}@{self.number}"


@dataclass(frozen=True)
class Challenge:
    """An unrated comparison that a team has asked for."""

    id: int
    team: str
    bot: str
    rival: str
    """The rival's name in the log, as `bot` is the team's."""
    state: State
    message: str


class ContestDb:
    """A connection to contest.sqlite. Any thread may use it, and other processes have their own."""

    def __init__(self, run: Run, writing: bool = True) -> None:
        self._path = run.folder / DB_FILE
        self._lock = threading.RLock()
        with self._using():
            if writing:
                self._db = database.open_for_writing(self._path, _SCHEMA, DB_FORMAT)
                self._db.execute("PRAGMA synchronous = FULL")
            else:
                self._db = database.open_for_reading(self._path, DB_FORMAT)
        self._writing = writing

    def close(self) -> None:
        with self._lock:
            database.close(self._db) if self._writing else self._db.close()

    @contextlib.contextmanager
    def _using(self) -> Iterator[None]:
        try:
            with self._lock:
                yield
        except sqlite3.Error as error:
            raise ContestDbError(f"cannot use {self._path}: {error}.") from None

    @contextlib.contextmanager
    def transaction(self) -> Iterator[None]:
        """Make the block atomic, and lock out other writers while it runs."""
        with self._using(), database.transaction(self._db):
            yield

    def rows(self, query: str, *values: object) -> list[Any]:
        """Run one statement, and return its rows."""
        with self._using():
            return self._db.execute(query, values).fetchall()

    def secret(self, name: str) -> str:
        """Return the random secret of this name, which is made when it is first asked for."""
        if not self.rows("SELECT 1 FROM facts WHERE name = ?", name):
            self.rows("INSERT OR IGNORE INTO facts VALUES (?, ?)", name, secrets.token_hex(16))
        return str(self.rows("SELECT value FROM facts WHERE name = ?", name)[0][0])

    @property
    def frozen(self) -> bool:
        """Whether the final has been started, which closes the contest."""
        return bool(self.rows("SELECT 1 FROM facts WHERE name = 'frozen'"))

    def freeze(self) -> None:
        self.rows("INSERT OR IGNORE INTO facts VALUES ('frozen', 'yes')")

    def teams(self) -> dict[str, str]:
        """Return the hash of each team's token, by team."""
        return dict(self.rows("SELECT name, token_hash FROM teams ORDER BY rowid"))

    def team_for_token(self, token_hash: str) -> str | None:
        rows = self.rows("SELECT name FROM teams WHERE token_hash = ?", token_hash)
        return str(rows[0][0]) if rows else None

    def set_tokens(self, hashes: Mapping[str, str]) -> None:
        """Set the hashes of these teams' tokens. A new name makes a team."""
        for name, hashed in hashes.items():
            update = "ON CONFLICT (name) DO UPDATE SET token_hash = excluded.token_hash"
            self.rows(f"INSERT INTO teams VALUES (?, ?) {update}", name, hashed)

    def versions(self, team: str) -> list[Version]:
        query = "SELECT * FROM versions WHERE team = ? ORDER BY number"
        return [Version(*row) for row in self.rows(query, team)]

    def waiting_versions(self) -> list[Version]:
        query = "SELECT * FROM versions WHERE state = 'waiting' ORDER BY rowid"
        return [Version(*row) for row in self.rows(query)]

    def add_version(self, team: str, file: str, content: bytes) -> Version:
        """Store a submission, to wait for its check. Call this within `transaction`."""
        row = (team, len(self.versions(team)) + 1, time.time(), file, "waiting", "", "")
        self.rows("INSERT INTO versions VALUES (?, ?, ?, ?, ?, ?, ?)", *row)
        self.rows("INSERT INTO uploads VALUES (?, ?, ?)", *row[:2], content)
        return self.versions(team)[-1]

    def submitted_content(self, version: Version) -> bytes:
        query = "SELECT content FROM uploads WHERE team = ? AND number = ?"
        return bytes(self.rows(query, version.team, version.number)[0][0])

    def set_version_state(
        self, version: Version, state: State, message: str, bot: str = ""
    ) -> None:
        change = "UPDATE versions SET state = ?, message = ?, bot = ? WHERE team = ? AND number = ?"
        self.rows(change, state, message, bot, version.team, version.number)

    def challenges(self, team: str | None = None) -> list[Challenge]:
        """Return a team's challenges, or with no team all that are waiting."""
        where, value = ("state", "waiting") if team is None else ("team", team)
        rows = self.rows(f"SELECT * FROM challenges WHERE {where} = ? ORDER BY id", value)
        return [Challenge(*row) for row in rows]

    def add_challenge(self, team: str, bot: str, rival: str) -> Challenge:
        self.rows("INSERT INTO challenges VALUES (NULL, ?, ?, ?, 'waiting', '')", team, bot, rival)
        return self.challenges(team)[-1]

    def set_challenge_state(self, challenge: Challenge, state: State, message: str) -> None:
        change = "UPDATE challenges SET state = ?, message = ? WHERE id = ?"
        self.rows(change, state, message, challenge.id)

    def delete_challenge(self, challenge: Challenge) -> None:
        self.rows("DELETE FROM challenges WHERE id = ?", challenge.id)
