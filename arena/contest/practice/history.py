"""Each team's history of code: its saved drafts, its tries and its versions.

Rows are only added, with one exception: the page that saved a draft may overwrite it, or turn it
into a try or a version. So no teammate, tab or submission can replace anybody else's work.
"""

from __future__ import annotations

import contextlib
import time
from dataclasses import dataclass, replace
from typing import Literal

import msgspec

from arena.bots.starters import LANGUAGES
from arena.contest.db import Version
from arena.contest.practice.drafts import Draft, draft_of, starter
from arena.contest.practice.try_report import TryReport
from arena.contest.service import ContestService, RefusedError
from arena.store.run import file_name

NO_BROWSER = "none"
"""The `browser` of a version that was submitted as a file, rather than from the editor."""
_SCHEMA = """
CREATE TABLE drafts (
    id INTEGER PRIMARY KEY AUTOINCREMENT, team TEXT, time REAL, browser TEXT, language TEXT,
    kind TEXT DEFAULT 'draft', number INTEGER, opponent TEXT DEFAULT '', outcome TEXT DEFAULT '',
    page TEXT, size INTEGER, code BLOB, report BLOB
);
CREATE INDEX drafts_of_team ON drafts (team);
CREATE INDEX waiting_tries ON drafts (time) WHERE kind = 'try' AND outcome = ''"""
_SUMMARY = "SELECT id, team, time, browser, language, kind, number, opponent, outcome FROM drafts"
_ROW_BYTES = 2048
"""The overhead that each row adds to the quota, so that tiny drafts are limited too."""


@dataclass(frozen=True)
class Saved:
    """One item of a team's history, without its code."""

    id: int | None
    """Its row in the table of drafts, or None if it was submitted as a file."""
    team: str
    time: float
    browser: str
    """The ID of the browser session that saved it, which tells teammates apart."""
    language: str
    kind: Literal["draft", "try", "version"]
    number: int | None
    """Its number among the team's tries or versions."""
    opponent: str = ""
    outcome: str = ""
    """The result in a few words. A try has none until it ends."""

    @property
    def key(self) -> str:
        """The name by which `?open=` asks for it."""
        return f"draft:{self.id}" if self.id else f"version:{self.number}"

    @property
    def label(self) -> str:
        return "saved draft" if self.kind == "draft" else f"{self.kind} {self.number}"


class CodeHistory:
    """The table of drafts in contest.sqlite. Any thread may use it."""

    def __init__(self, service: ContestService) -> None:
        self._service, self._db = service, service.db
        with self._db.transaction():
            if not self._db.rows("SELECT 1 FROM sqlite_master WHERE name = 'drafts'"):
                for statement in _SCHEMA.split(";"):
                    self._db.rows(statement)
                self._import_files()

    def _import_files(self) -> None:
        """Add the drafts of release 0.2, which kept one file for each team and language."""
        for team in self._db.teams():
            for language in LANGUAGES:
                path = self._service.run.folder / "drafts" / f"{file_name(team)}.{language}"
                if path.exists():
                    draft = Draft(language, path.read_bytes().decode())
                    self._add(team, draft, "", "", path.stat().st_mtime)

    def save(self, team: str, draft: Draft, browser: str, page: str) -> Saved:
        """Store a draft. It overwrites only a plain draft that the same `page` saved."""
        with self._db.transaction():
            query = (
                "SELECT id FROM drafts WHERE team = ? AND page = ? AND page != '' "
                "AND kind = 'draft'"
            )
            earlier = next((row for (row,) in self._db.rows(query, team, page)), None)
            row = self._add(team, draft, browser, page, time.time(), earlier)
            self._keep_within_quota(team)
            return self._rows("id = ?", row)[0]

    def _add(
        self, team: str, draft: Draft, browser: str, page: str, when: float, row: int | None = None
    ) -> int:
        code = draft.code.encode()
        self._db.rows(
            "INSERT OR REPLACE INTO drafts (id, team, time, browser, language, page, size, code) "
            "VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            *(row, team, when, browser, draft.language, page, _ROW_BYTES + len(code), code),
        )
        return int(self._db.rows("SELECT last_insert_rowid()")[0][0])

    def _keep_within_quota(self, team: str) -> None:
        """Delete the oldest drafts and finished tries that do not fit. Versions always stay."""
        room = self._service.settings().limits.history_mib << 20
        query = (
            "SELECT id, size FROM drafts WHERE team = ? AND (kind = 'draft' OR outcome != '') "
            "ORDER BY time DESC"
        )
        for row, size in self._db.rows(query, team):
            if (room := room - size) < 0:
                self._db.rows("DELETE FROM drafts WHERE id = ?", row)

    def make_try(self, saved: Saved, opponent: str) -> Saved:
        """Turn a saved draft into its team's next try, which then waits to be played."""
        with self._db.transaction():
            earlier = self._rows("team = ? AND kind = 'try'", saved.team)
            if any(each.browser == saved.browser and not each.outcome for each in earlier):
                raise RefusedError(429, "the limit is one try at a time.")
            number = 1 + max((each.number or 0 for each in earlier), default=0)
            change = "UPDATE drafts SET kind = 'try', number = ?, opponent = ? WHERE id = ?"
            self._db.rows(change, number, opponent, saved.id)
        return replace(saved, kind="try", number=number, opponent=opponent)

    def make_version(self, saved: Saved, version: Version) -> Saved:
        """Record that a saved draft was submitted as this version."""
        change = "UPDATE drafts SET kind = 'version', number = ? WHERE id = ?"
        self._db.rows(change, version.number, saved.id)
        return replace(saved, kind="version", number=version.number)

    def waiting_tries(self) -> list[Saved]:
        return self._rows("kind = 'try' AND outcome = ''")[::-1]

    def finish_try(self, played: Saved, report: TryReport) -> None:
        stored = msgspec.json.encode(report)
        change = "UPDATE drafts SET outcome = ?, report = ?, size = size + ? WHERE id = ?"
        self._db.rows(change, report.outcome, stored, len(stored), played.id)

    def report(self, saved: Saved) -> TryReport | None:
        query = "SELECT report FROM drafts WHERE id = ? AND report IS NOT NULL"
        found = self._db.rows(query, saved.id)
        return msgspec.json.decode(found[0][0], type=TryReport) if found else None

    def last_run_of(self, saved: Saved) -> str:
        """Return the key of the newest try or version with the same code as a draft, or ""."""
        same = "(team, language, code) = (SELECT team, language, code FROM drafts WHERE id = ?)"
        found = self._rows(f"team = ? AND kind != 'draft' AND {same}", saved.team, saved.id)
        return found[0].key if found else ""

    def of(self, team: str) -> list[Saved]:
        """Return a team's whole history, including submitted files, newest first."""
        rows = self._rows("team = ?", team)
        items = [row for row in rows if row.kind != "version"]
        from_editor = {row.number: row for row in rows if row.kind == "version"}
        for version in self._db.versions(team):
            language = "python" if version.file.lower().endswith(".py") else ""
            submission = Saved(
                None, team, version.received, NO_BROWSER, language, "version", version.number
            )
            outcome = "being checked" if version.state == "waiting" else version.state
            items.append(replace(from_editor.get(version.number, submission), outcome=outcome))
        return sorted(items, key=lambda item: -item.time)

    def code(self, saved: Saved) -> Draft:
        """Return an item's code. Raises RefusedError if the editor cannot show it."""
        for (code,) in self._db.rows("SELECT code FROM drafts WHERE id = ?", saved.id):
            return Draft(saved.language, code.decode())
        if saved.number and saved.id is None:
            return draft_of(self._service, self._service.version(saved.team, saved.number))
        raise RefusedError(404, "that code is no longer in your team's history.")

    def open(self, team: str, browser: str, key: str) -> tuple[Saved | None, Draft]:
        """Return the item that a key names, or None for a starter, and its code.

        A key looks like draft:7, version:3 or starter:cpp. The key language:cpp, or an empty key,
        means the newest item that this browser saved, or else the team's newest that is not a
        rejected file.
        """
        kind, _, name = key.partition(":")
        if kind == "starter":
            return None, starter(name)
        items = self.of(team)
        if kind not in ("", "language"):
            for item in items:
                if key in (item.key, f"{item.kind}:{item.number}"):
                    return item, self.code(item)
            raise RefusedError(404, "there is no such code in your team's history.")
        for item in sorted(items, key=lambda item: not browser or item.browser != browser):
            if name in ("", item.language) and (item.id or item.outcome != "rejected"):
                with contextlib.suppress(RefusedError):
                    return item, self.code(item)
        return None, starter(name or "python")

    def _rows(self, condition: str, *values: object) -> list[Saved]:
        query = f"{_SUMMARY} WHERE {condition} ORDER BY time DESC"
        return [Saved(*row) for row in self._db.rows(query, *values)]
