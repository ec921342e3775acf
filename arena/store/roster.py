"""ladder.sqlite: who is in a ladder. Their results are in the log and its index."""

from __future__ import annotations

import contextlib
import sqlite3
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

import msgspec
from msgspec.structs import replace

from arena.bots.scratch import scratch_folder
from arena.bots.snapshot import take_snapshot
from arena.bots.spec import BotSpec
from arena.errors import ArenaError, InputError
from arena.store import database
from arena.store.manifest import Limits
from arena.store.run import Run, file_name
from uno_engine.spelling import unknown

ROSTER_FILE = "ladder.sqlite"
ROSTER_FORMAT = 1
_SCHEMA = """
CREATE TABLE bots (name TEXT UNIQUE, family TEXT, spec TEXT, retired_for TEXT);
CREATE TABLE state (next_set INTEGER, sitting TEXT);
INSERT INTO state VALUES (1, NULL)"""


@dataclass(frozen=True)
class Member:
    bot: BotSpec
    family: str
    """The name that its versions share."""
    retired_for: str | None


class Sitting(msgspec.Struct):
    """What the last `ladder run` was asked, so that `arena resume` can finish it."""

    limits: Limits
    target: int | None
    """The ladder's total of matches at which to stop."""
    duration: float | None


class Roster:
    """Several processes may use it at once: `add` and `retire` work while `run` is going."""

    def __init__(self, run: Run, db: sqlite3.Connection) -> None:
        self._run = run
        self._db = db

    def members(self) -> list[Member]:
        rows = self._db.execute("SELECT spec, family, retired_for FROM bots ORDER BY rowid")
        members = []
        for spec, family, retired_for in rows.fetchall():
            bot = msgspec.json.decode(spec, type=BotSpec)
            if bot.kind not in ("command", "remote"):
                bot = self._at_home(bot)
            members.append(Member(bot, family, retired_for))
        return members

    def _at_home(self, bot: BotSpec) -> BotSpec:
        """A snapshot's path is stored relative, so that a ladder can be moved."""
        home = self._run.folder / bot.folder
        argument = home if bot.kind == "folder" else home / bot.file
        return replace(bot, folder=str(home.resolve()), argument=str(argument))

    def find(self, bot: BotSpec) -> BotSpec | None:
        """The member with the same code and parameters, or for a remote bot the same name."""
        for member in self.members():
            same_remote = bot.remote and member.bot.remote and member.family == bot.name
            if same_remote or (not bot.remote and member.bot.digest == bot.digest):
                return member.bot
        return None

    def add(self, bot: BotSpec, in_the_log: Collection[str]) -> tuple[BotSpec, bool]:
        """Returns the member, and whether it is new. Its name may have gained a version.

        It never takes a name that has a record or a copy, even if the roster has been lost.
        """
        with self._drafting(bot) as draft, database.transaction(self._db):
            if known := self.find(bot):
                return known, False
            family, version = bot.name, 1
            taken = {*in_the_log, *(member.bot.name for member in self.members())}
            while bot.name in taken or self._home(bot).exists():
                version += 1
                bot = replace(bot, name=f"{family}@{version}")
            return self._insert(bot, family, draft), True

    def enrol(self, bot: BotSpec) -> None:
        """Add a tournament's entry under its own name. If it has a copy already, that stays."""
        has_copy = self.has_copy(bot)
        with self._drafting(None if has_copy else bot) as draft, database.transaction(self._db):
            self._insert(bot, bot.name, draft)

    def has_copy(self, bot: BotSpec) -> bool:
        return self._home(bot).exists()

    def _home(self, bot: BotSpec) -> Path:
        return self._run.folder / "bots" / file_name(bot.name)

    @contextlib.contextmanager
    def _drafting(self, bot: BotSpec | None) -> Iterator[Path]:
        """Copied beside its place first, so that a copy is whole or not there."""
        (self._run.folder / "bots").mkdir(exist_ok=True)
        with scratch_folder(self._run.folder / "bots") as scratch:
            if bot:
                take_snapshot(bot, scratch / "bot")
            yield scratch / "bot"

    def _insert(self, bot: BotSpec, family: str, draft: Path) -> BotSpec:
        if draft.exists():
            draft.rename(self._home(bot))
        if bot.kind not in ("command", "remote"):
            bot = replace(bot, folder=f"bots/{self._home(bot).name}")
        row = (bot.name, family, msgspec.json.encode(bot).decode())
        self._db.execute("INSERT INTO bots VALUES (?, ?, ?, NULL)", row)
        return bot

    def set_token(self, name: str, token_hash: str) -> None:
        with database.transaction(self._db):
            bots = {member.bot.name: member.bot for member in self.members()}
            if name not in bots:
                raise InputError(unknown("bot", name, bots))
            if not bots[name].remote:
                raise InputError(f"{name} is run by the arena. Only a remote bot has a token.")
            spec = msgspec.json.encode(replace(bots[name], token_hash=token_hash)).decode()
            self._db.execute("UPDATE bots SET spec = ? WHERE name = ?", (spec, name))

    def set_retired(self, name: str, reason: str | None) -> None:
        """Retire a bot, or with None bring it back."""
        with database.transaction(self._db):
            change = "UPDATE bots SET retired_for = ? WHERE name = ?"
            if not self._db.execute(change, (reason, name)).rowcount:
                raise InputError(unknown("bot", name, [m.bot.name for m in self.members()]))

    def reserve_sets(self, count: int, above: int = 0) -> range:
        """Numbers that were never handed out, even to a run that was killed before it logged."""
        with database.transaction(self._db):
            first = max(self._db.execute("SELECT next_set FROM state").fetchone()[0], above + 1)
            self._db.execute("UPDATE state SET next_set = ?", (first + count,))
        return range(first, first + count)

    @property
    def sitting(self) -> Sitting | None:
        (text,) = self._db.execute("SELECT sitting FROM state").fetchone()
        return msgspec.json.decode(text, type=Sitting) if text else None

    def begin(self, sitting: Sitting) -> None:
        with database.transaction(self._db):
            self._db.execute("UPDATE state SET sitting = ?", (msgspec.json.encode(sitting),))


@contextlib.contextmanager
def open_roster(run: Run, *, writing: bool) -> Iterator[Roster]:
    """To a reader, one that is lost or damaged is empty: the results are all in the log."""
    path = run.folder / ROSTER_FILE
    try:
        db = database.open_for_writing(path, _SCHEMA, ROSTER_FORMAT) if writing else _to_read(run)
        try:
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
        database.check_whole(db)
        Roster(run, db).members()
        failing.pop_all()
        return db
    return database.open_for_writing(None, _SCHEMA, ROSTER_FORMAT)
