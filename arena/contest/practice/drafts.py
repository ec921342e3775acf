"""The one-file bots that teams write on the site."""

from __future__ import annotations

import contextlib
import re
from dataclasses import dataclass

from arena.bots.bot_toml import BOT_TOML
from arena.bots.snapshot import files_of
from arena.bots.starters import LANGUAGES, PYTHON_STARTER
from arena.bots.submissions.archives import zipped
from arena.contest.db import Version
from arena.contest.service import ContestService, RefusedError

DRAFT_KIB = 256
_JAVA_PACKAGE = re.compile(r"^[ \t]*package[ \t]+[\w.]+[ \t]*;", re.MULTILINE)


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
        """Raise RefusedError if its language is unknown or it is too large."""
        check_language(self.language)
        if len(self.code.encode()) > DRAFT_KIB << 10:
            raise RefusedError(413, f"the editor's limit is {DRAFT_KIB} KiB. Submit it as a file.")

    def files(self) -> dict[str, bytes]:
        """Return the bot's files: its code, and the starter's bot.toml if that has one."""
        own = {self.file: self.code.encode()}
        if self.language == "python":
            return own
        if self.language == "java":  # An IDE adds a package, but the class is run as plain `Bot`.
            own[self.file] = _JAVA_PACKAGE.sub(r"/* \g<0> */", self.code, count=1).encode()
        return own | {BOT_TOML: (PYTHON_STARTER.with_name(self.language) / BOT_TOML).read_bytes()}

    def packed(self) -> tuple[str, bytes]:
        """Return the file name and content with which this draft is submitted."""
        return as_submission(self.files(), f"{EDITABLE[self.language].label} bot.zip")

    def line_in(self, failure: str) -> int | None:
        """Return the line of this code that a traceback or a compiler blames, if there is one."""
        if self.language == "python":  # Only Python lists the innermost frame last.
            found = re.findall(r'File "(?:/bot/)?bot\.py", line (\d{1,7})', failure)[::-1]
        else:
            place = rf"\b{re.escape(self.file)}:(\d{{1,7}})"
            found = re.findall(rf"{place}[:\d]* (?:fatal )?error", failure)
            # A C++ template error is in a header, and names this file after "required from".
            found = found or re.findall(rf"(?<!from ){place}(?!\d|[:\d]* warning)", failure)
        lines = self.code.count("\n") + 1
        return next((line for line in map(int, found) if 1 <= line <= lines), None)


def check_language(language: str) -> None:
    if language not in LANGUAGES:
        raise RefusedError(404, "there is no starter in that language.")


def starter(language: str) -> Draft:
    check_language(language)
    folder = PYTHON_STARTER.with_name(language)
    path = PYTHON_STARTER if language == "python" else folder / EDITABLE[language].file
    return Draft(language, path.read_text(encoding="utf-8"))


def draft_of(service: ContestService, version: Version) -> Draft:
    """Return a version's code, if the editor can open it. The server opens no zip for this."""
    files = _files_of(service, version)
    for name, language in EDITABLE.items():
        with contextlib.suppress(KeyError, UnicodeDecodeError, RefusedError):
            draft = Draft(name, files[language.file].decode())
            draft.check()
            if draft.files() == files:
                return Draft(name, draft.code.removeprefix("\ufeff"))
    raise RefusedError(
        409, f"version {version.number} is not one file that the editor can open. Download it."
    )


def _files_of(service: ContestService, version: Version) -> dict[str, bytes]:
    if version.file.lower().endswith(".py"):
        return {EDITABLE["python"].file: service.db.submitted_content(version)}
    bots = (m.bot for m in service.members(version.team) if m.bot.name == version.bot)
    paths = [path for bot in bots for path in files_of(bot)]
    if len(paths) > 2 or any(path.stat().st_size > DRAFT_KIB << 10 for path in paths):
        return {}
    if [path.suffix for path in paths] == [".py"]:
        return {EDITABLE["python"].file: paths[0].read_bytes()}
    return {path.name: path.read_bytes() for path in paths}


def as_submission(files: dict[str, bytes], zip_name: str = "files.zip") -> tuple[str, bytes]:
    """Return the name and content to submit for these files: the only file, or a zip of them."""
    if len(files) == 1:
        return next(iter(files.items()))
    return zip_name, zipped(files)
