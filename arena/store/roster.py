"""ladder.sqlite, which lists a ladder's bots. Their results are in the log and its index."""

from __future__ import annotations

import contextlib
import functools
import shutil
import sqlite3
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

import msgspec
from msgspec.structs import replace

from arena import system
from arena.bots.snapshot import take_snapshot
from arena.bots.spec import BotSpec
from arena.bots.submissions.entrant_names import Receipt
from arena.errors import ArenaError, InputError
from arena.fs import scratch_folder
from arena.store import database
from arena.store.manifest import Limits
from arena.store.run import Run
from uno_engine.spelling import did_you_mean

ROSTER_FILE = "ladder.sqlite"
ROSTER_FORMAT = 2
REPLACED = "replaced by another version"
RETIRED_BY_HAND = "retired by hand"
_FACTS = (
    "CREATE TABLE IF NOT EXISTS facts (topic TEXT, name TEXT, value TEXT, UNIQUE (topic, name))"
)
"""The table of metadata, which format 1 lacks."""
_SCHEMA = f"""
{_FACTS};
CREATE TABLE bots (name TEXT UNIQUE, family TEXT, spec TEXT, retired_for TEXT);
CREATE TABLE state (next_set INTEGER, sitting TEXT);
INSERT INTO state VALUES (1, NULL)"""
T = TypeVar("T")


@dataclass(frozen=True)
class MetadataKey(Generic[T]):
    """A kind of metadata, of which the roster stores one value for each name."""

    name: str
    kind: type[T]


RECEIPTS = MetadataKey("receipts", Receipt)
"""How each entrant's latest submission was read, even if it could not play."""
VERSION_RECEIPTS = MetadataKey("version receipts", Receipt)
"""How each version's submission was read. Read these with `Roster.receipts_by_version`."""
CHOICES = MetadataKey("choices", list[str])
"""Each bot's actions in some trial rounds that are the same for all bots."""
DISQUALIFIED = MetadataKey("disqualified", bool)
"""The entrants and versions that are disqualified."""
HOUSE = MetadataKey("house", str)
"""The BOT argument of each of a contest's house bots, by entrant."""
FAILURES = MetadataKey("failures", str)
"""The reason why a contest took each version out of play."""
REPLACEMENTS = MetadataKey("replacements", str)
"""The version that last replaced each version, with the latest replacement last."""
BASELINE = MetadataKey("baseline", str)
"""The baseline from a tournament's latest update, stored under the empty name."""
CYCLES = MetadataKey("cycles", int)
"""The sets per line-up that an update has asked for, stored under the empty name."""
_SETTINGS = MetadataKey("settings", bool)


@dataclass(frozen=True)
class Member:
    """One version of a bot in a ladder, and whether it is still in play."""

    bot: BotSpec
    entrant: str
    """The name that its versions share."""
    retired_for: str | None
    disqualified: bool

    @property
    def active(self) -> bool:
        return self.retired_for is None and not self.disqualified

    @property
    def replaced(self) -> bool:
        return self.retired_for == REPLACED


class SessionSettings(msgspec.Struct):
    """The settings of the last `ladder run`, which `arena resume` needs to finish it."""

    limits: Limits
    target: int | None
    """The ladder's total of matches at which to stop."""
    duration: float | None


class Roster:
    """A ladder's list of bots, in SQLite.

    Several processes may use it at once: `add` and `retire` work while `run` is going.
    """

    def __init__(self, run: Run, db: sqlite3.Connection) -> None:
        self._run = run
        self._db = db

    def members(self) -> list[Member]:
        rows = self._db.execute("SELECT spec, family, retired_for FROM bots ORDER BY rowid")
        members, barred, folder = (
            [],
            self.get_metadata(DISQUALIFIED),
            str(self._run.folder.resolve()),
        )
        for spec, family, retired_for in rows.fetchall():
            bot = _at_home(spec, folder)
            members.append(Member(bot, family, retired_for, bot.name in barred or family in barred))
        return members

    def get_metadata(self, topic: MetadataKey[T]) -> dict[str, T]:
        if not self._db.execute("PRAGMA table_info(facts)").fetchall():
            return {}
        query = "SELECT name, value FROM facts WHERE topic = ? ORDER BY rowid"
        rows = self._db.execute(query, (topic.name,)).fetchall()
        return {name: msgspec.json.decode(value, type=topic.kind) for name, value in rows}

    def set_metadata(self, topic: MetadataKey[T], facts: Mapping[str, T | None]) -> None:
        """Store values by name under one key. A value of None removes its name."""
        with database.transaction(self._db):
            self._write_metadata(topic, facts)

    def _write_metadata(self, topic: MetadataKey[T], facts: Mapping[str, T | None]) -> None:
        for name, value in facts.items():
            key = (topic.name, name)
            self._db.execute("DELETE FROM facts WHERE topic = ? AND name = ?", key)
            if value is not None:
                text = msgspec.json.encode(value).decode()
                self._db.execute("INSERT INTO facts VALUES (?, ?, ?)", (*key, text))

    def receipts_by_version(self) -> dict[str, Receipt]:
        """Return the receipt of the submission that each version came from, where it is known.

        If none is stored, an entrant's latest successful receipt belongs to their newest version.
        """
        latest = self.get_metadata(RECEIPTS)
        newest = {m.entrant: m.bot.name for m in self.members() if not m.replaced}
        implied = {newest[n]: r for n, r in latest.items() if n in newest and not r.problem}
        return implied | self.get_metadata(VERSION_RECEIPTS)

    @property
    def latest_only(self) -> bool:
        return self.get_metadata(_SETTINGS).get("latest_only", False)

    def set_latest_only(self, only: bool) -> None:
        self.set_metadata(_SETTINGS, {"latest_only": only})
        for name in {m.entrant: m.bot.name for m in self.members() if m.active and only}.values():
            self.set_retired(name, None)

    def find(self, bot: BotSpec) -> Member | None:
        """Return the version of this bot that has the same digest, if there is one."""
        same = (m for m in self.members() if bot.name in (m.entrant, m.bot.name))
        return next((m for m in same if m.bot.digest == bot.digest), None)

    def add(self, bot: BotSpec, in_the_log: Collection[str]) -> tuple[BotSpec, bool]:
        """Add a bot. Return it, perhaps with a version in its name, and whether it is new.

        It never takes a name that is in the log or has a copy, even if the roster has been lost.
        """
        with self._drafting(bot) as draft, database.transaction(self._db):
            if known := self.find(bot):
                return known.bot, False
            family, version = bot.name, 1
            taken = {*in_the_log, *(member.bot.name for member in self.members())}
            while bot.name in taken or self._home(bot).exists():
                version += 1
                bot = replace(bot, name=f"{family}@{version}")
            added = self._insert(bot, family, draft)
            self._replace_others(added.name)
            return added, True

    def add_version(self, bot: BotSpec, family: str) -> str:
        """Put a bot in play, or its entrant's earlier version with the same code, and name it."""
        own = (
            m.bot.name for m in self.members() if m.entrant == family and m.bot.digest == bot.digest
        )
        if (name := next(own, None)) is None:
            with self._drafting(bot) as draft, database.transaction(self._db):
                shutil.rmtree(self._home(bot), ignore_errors=True)  # A kill may have left one.
                self._replace_others(name := self._insert(bot, family, draft).name)
        else:
            self.set_retired(name, None)
        return name

    def _replace_others(self, name: str) -> None:
        if self.latest_only:
            others = "name != :name AND family = (SELECT family FROM bots WHERE name = :name)"
            values = {"why": REPLACED, "name": name}
            playing = f"SELECT name, :name FROM bots WHERE retired_for IS NULL AND {others}"
            self._write_metadata(REPLACEMENTS, dict(self._db.execute(playing, values).fetchall()))
            self._db.execute(f"UPDATE bots SET retired_for = :why WHERE {others}", values)

    def enrol(self, bot: BotSpec) -> None:
        """Add a tournament's bot under its own name, keeping any copy that it already has."""
        has_copy = self.has_copy(bot)
        with self._drafting(None if has_copy else bot) as draft, database.transaction(self._db):
            self._insert(bot, bot.name, draft)

    def has_copy(self, bot: BotSpec) -> bool:
        return self._home(bot).exists()

    def _home(self, bot: BotSpec) -> Path:
        return self._run.copy_of(bot.name)

    @contextlib.contextmanager
    def _drafting(self, bot: BotSpec | None) -> Iterator[Path]:
        """Yield a temporary copy of the bot, so that its real copy can appear atomically."""
        (self._run.folder / "bots").mkdir(exist_ok=True)
        with scratch_folder(self._run.folder / "bots") as scratch:
            if bot:
                take_snapshot(bot, scratch / "bot")
            yield scratch / "bot"

    def _insert(self, bot: BotSpec, family: str, draft: Path) -> BotSpec:
        if draft.exists():
            system.move(draft, self._home(bot))
        if bot.kind not in ("command", "remote"):
            bot = replace(bot, folder=f"bots/{self._home(bot).name}")
        row = (bot.name, family, msgspec.json.encode(bot).decode())
        self._db.execute("INSERT INTO bots VALUES (?, ?, ?, NULL)", row)
        return bot

    def set_token(self, name: str, token_hash: str) -> None:
        with database.transaction(self._db):
            bots = {member.bot.name: member.bot for member in self.members()}
            if name not in bots:
                raise InputError(did_you_mean("bot", name, bots))
            if not bots[name].remote:
                raise InputError(f"{name} is run by the arena. Only a remote bot has a token.")
            spec = msgspec.json.encode(replace(bots[name], token_hash=token_hash)).decode()
            self._db.execute("UPDATE bots SET spec = ? WHERE name = ?", (spec, name))

    def set_retired(self, name: str, reason: str | None) -> None:
        """Retire a bot, or bring it back if `reason` is None."""
        with database.transaction(self._db):
            change = "UPDATE bots SET retired_for = ? WHERE name = ?"
            if not self._db.execute(change, (reason, name)).rowcount:
                raise InputError(did_you_mean("bot", name, [m.bot.name for m in self.members()]))
            if reason is None:
                self._replace_others(name)

    def note_failure(self, name: str, reason: str) -> None:
        """Retire a bot for its faults, unless it has already left play."""
        change = "UPDATE bots SET retired_for = ? WHERE name = ? AND retired_for IS NULL"
        with database.transaction(self._db):
            self._db.execute(change, (reason, name))

    def reserve_sets(self, count: int, above: int = 0) -> range:
        """Reserve set numbers that were never handed out, even to a run that was killed early."""
        with database.transaction(self._db):
            first = max(self._db.execute("SELECT next_set FROM state").fetchone()[0], above + 1)
            self._db.execute("UPDATE state SET next_set = ?", (first + count,))
        return range(first, first + count)

    @property
    def last_session(self) -> SessionSettings | None:
        (text,) = self._db.execute("SELECT sitting FROM state").fetchone()
        return msgspec.json.decode(text, type=SessionSettings) if text else None

    def begin(self, settings: SessionSettings) -> None:
        with database.transaction(self._db):
            self._db.execute("UPDATE state SET sitting = ?", (msgspec.json.encode(settings),))


@functools.lru_cache(1 << 14)
def _at_home(spec: str, ladder: str) -> BotSpec:
    """Decode a stored bot, and make its path absolute.

    It is stored relative so a ladder can move.
    """
    bot = msgspec.json.decode(spec, type=BotSpec)
    if bot.kind in ("command", "remote"):
        return bot
    home = Path(ladder, bot.folder)
    argument = home if bot.kind == "folder" else home / bot.file
    return replace(bot, folder=str(home), argument=str(argument))


@contextlib.contextmanager
def open_roster(run: Run, *, writing: bool) -> Iterator[Roster]:
    """Open the roster.

    To a reader, a lost or damaged one is empty, since the log has the results.
    """
    path = run.folder / ROSTER_FILE
    try:
        db = database.open_for_writing(path, _SCHEMA, ROSTER_FORMAT) if writing else _to_read(run)
        try:
            if writing and db.execute("PRAGMA user_version").fetchone()[0] < ROSTER_FORMAT:
                db.executescript(f"{_FACTS}; PRAGMA user_version = {ROSTER_FORMAT}")
            yield Roster(run, db)
        finally:
            database.close(db) if writing else db.close()
    except (sqlite3.Error, msgspec.DecodeError) as error:
        advice = "" if isinstance(error, sqlite3.OperationalError) else " Restore it, or delete it."
        raise ArenaError(f"cannot use {path}: {error}.{advice}") from None


def _to_read(run: Run) -> sqlite3.Connection:
    with contextlib.ExitStack() as failing, contextlib.suppress(sqlite3.Error, msgspec.DecodeError):
        db = database.open_for_reading(run.folder / ROSTER_FILE, ROSTER_FORMAT)
        failing.callback(db.close)
        database.check_integrity(db)
        Roster(run, db).members()
        failing.pop_all()
        return db
    return database.open_for_writing(None, _SCHEMA, ROSTER_FORMAT)
