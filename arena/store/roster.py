"""ladder.sqlite: who is in a ladder. Their results are in the log and its index."""

from __future__ import annotations

import contextlib
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import msgspec
from msgspec.structs import replace

from arena.bots.snapshot import take_snapshot, with_digest
from arena.bots.spec import BotSpec
from arena.errors import ArenaError, InputError
from arena.store import database
from arena.store.manifest import Limits
from arena.store.run import Run, file_name
from uno_engine.spelling import unknown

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

    def add(self, bot: BotSpec, even_if_known: bool = False) -> tuple[BotSpec, bool]:
        """Returns the member, and whether it is new. Its name may have gained a version."""
        snapshots = self._run.folder / "bots"
        snapshots.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".adding-", dir=snapshots) as scratch:
            draft = Path(scratch, "bot")
            # The copy is what is hashed, in case the original is edited meanwhile.
            bot = with_digest(take_snapshot(bot, draft))
            with database.transaction(self._db):
                members = self.members()
                for member in members if not even_if_known else ():
                    same_remote = bot.remote and member.bot.remote and member.family == bot.name
                    if same_remote or (not bot.remote and member.bot.digest == bot.digest):
                        return member.bot, False
                family, names, version = bot.name, {member.bot.name for member in members}, 1
                while bot.name in names:
                    version += 1
                    bot = replace(bot, name=f"{family}@{version}")
                if draft.exists():
                    home = snapshots / file_name(bot.name)
                    shutil.rmtree(home, ignore_errors=True)  # Left by an `add` that was killed.
                    draft.rename(home)
                    bot = replace(bot, folder=f"bots/{home.name}")
                row = (bot.name, family, msgspec.json.encode(bot).decode())
                self._db.execute("INSERT INTO bots VALUES (?, ?, ?, NULL)", row)
        return bot, True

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
    if not run.manifest.rated:
        raise InputError(f"{run.folder} is a run of `arena {run.manifest.kind}`, not a ladder.")
    path = run.folder / "ladder.sqlite"
    try:
        if writing or not path.exists():
            db = database.open_for_writing(path if writing else None, _SCHEMA, ROSTER_FORMAT)
        else:
            db = database.open_for_reading(path, ROSTER_FORMAT)
        try:
            yield Roster(run, db)
        finally:
            database.close(db)
    except (sqlite3.Error, msgspec.DecodeError) as error:
        raise ArenaError(f"cannot use {path}: {error}.") from None
