"""The one-file bots that teams write on the site, and the code with which the editor opens."""

from __future__ import annotations

import contextlib
import io
import re
import zipfile
from dataclasses import dataclass
from pathlib import Path

from arena.bots.bot_toml import BOT_TOML
from arena.bots.snapshot import files_of
from arena.bots.starters import LANGUAGES, PYTHON_STARTER
from arena.contest.db import Version
from arena.contest.service import ContestService, RefusedError
from arena.fs import scratch_folder
from arena.store.run import file_name

DRAFT_KIB = 256
_FOLDER = "drafts"


@dataclass(frozen=True)
class Language:
    """A starter's language, as the editor needs it."""

    label: str
    file: str
    mode: str
    """Its name in Ace, the editor's library."""


EDITABLE = {
    "python": Language("Python", "bot.py", "python"),
    "cpp": Language("C++", "bot.cpp", "c_cpp"),
    "java": Language("Java", "Bot.java", "java"),
    "javascript": Language("JavaScript", "bot.js", "javascript"),
}


@dataclass(frozen=True)
class Draft:
    """The code of a one-file bot."""

    language: str
    code: str

    @property
    def file(self) -> str:
        return EDITABLE[self.language].file

    def check(self) -> None:
        """Raise RefusedError if it cannot be kept."""
        _check_language(self.language)
        if len(self.code.encode()) > DRAFT_KIB << 10:
            raise RefusedError(413, f"the editor's limit is {DRAFT_KIB} KiB. Upload it instead.")

    def files(self) -> dict[str, bytes]:
        """Return the bot's files: its code, and the starter's bot.toml if that has one."""
        own = {self.file: self.code.encode()}
        if self.language == "python":
            return own
        return own | {BOT_TOML: (PYTHON_STARTER.with_name(self.language) / BOT_TOML).read_bytes()}

    def line_in(self, failure: str) -> int | None:
        """Return the line of this code that a traceback or a compiler blames, if there is one."""
        if self.language == "python":  # Its innermost frame comes last, unlike the others'.
            found = re.findall(r'File "(?:/bot/)?bot\.py", line (\d{1,7})', failure)[::-1]
        else:
            place = rf"\b{re.escape(self.file)}:(\d{{1,7}})"
            found = re.findall(rf"{place}[:\d]* (?:fatal )?error", failure)
            found = found or re.findall(place, failure)
        lines = self.code.count("\n") + 1
        return next((line for line in map(int, found) if 1 <= line <= lines), None)


def _check_language(language: str) -> None:
    if language not in LANGUAGES:
        raise RefusedError(404, "there is no starter in that language.")


def starter(language: str) -> Draft:
    _check_language(language)
    folder = PYTHON_STARTER.with_name(language)
    path = PYTHON_STARTER if language == "python" else folder / EDITABLE[language].file
    return Draft(language, path.read_text(encoding="utf-8"))


class TeamDrafts:
    """A team's code for the editor: the last draft sent in each language, and its versions."""

    def __init__(self, service: ContestService, team: str) -> None:
        self._service, self._team = service, team

    def _path(self, language: str) -> Path:
        _check_language(language)
        return self._service.run.folder / _FOLDER / f"{file_name(self._team)}.{language}"

    def save(self, draft: Draft) -> None:
        path = self._path(draft.language)
        path.parent.mkdir(exist_ok=True)
        with scratch_folder(path.parent) as scratch:
            (scratch / "code").write_bytes(draft.code.encode())
            (scratch / "code").replace(path)

    def in_language(self, language: str) -> Draft:
        """Return the team's draft in a language, or else the starter."""
        path = self._path(language)
        return Draft(language, path.read_bytes().decode()) if path.exists() else starter(language)

    def newest(self) -> Draft:
        """Return the newest of the team's drafts and one-file versions, or else the starter."""
        paths = {language: self._path(language) for language in LANGUAGES}
        saved = [(path.stat().st_mtime, name) for name, path in paths.items() if path.exists()]
        saved_at, language = max(saved, default=(0.0, "python"))
        for version in reversed(self._service.db.versions(self._team)):
            if version.received > saved_at and (draft := self.of_version(version)):
                return draft
        return self.in_language(language)

    def of_version(self, version: Version) -> Draft | None:
        """Return a version's code, if the editor could have made it. No zip is opened for this."""
        files = self._files_of(version)
        for name, language in EDITABLE.items():
            with contextlib.suppress(KeyError, UnicodeDecodeError, RefusedError):
                draft = Draft(name, files[language.file].decode())
                draft.check()
                if draft.files() == files:
                    return Draft(name, draft.code.removeprefix("\ufeff"))
        return None

    def _files_of(self, version: Version) -> dict[str, bytes]:
        if version.file.lower().endswith(".py"):
            return {EDITABLE["python"].file: self._service.db.upload(version)}
        bots = (m.bot for m in self._service.members(self._team) if m.bot.name == version.bot)
        paths = [path for bot in bots for path in files_of(bot)]
        if len(paths) > 2 or any(path.stat().st_size > DRAFT_KIB << 10 for path in paths):
            return {}
        if [path.suffix for path in paths] == [".py"]:
            return {EDITABLE["python"].file: paths[0].read_bytes()}
        return {path.name: path.read_bytes() for path in paths}


def as_upload(files: dict[str, bytes]) -> tuple[str, bytes]:
    """Return the name and content of one upload with these files: the only one, or a zip."""
    if len(files) == 1:
        return next(iter(files.items()))
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return "files.zip", packed.getvalue()
