"""The search for the file in a submission that is the bot."""

from __future__ import annotations

import filecmp
import os
import re
from collections.abc import Sequence
from pathlib import Path

from arena.bots.bot_toml import BOT_TOML
from arena.bots.snapshot import imported_names
from arena.errors import InputError
from arena.text.reasons import with_files

COPY_NUMBER = re.compile(r"(.*\S) ?\((\d{1,3})\)")
"""The suffix that a browser adds to a second download of the same name, as in `bot (2)`."""
IN_SEPARATE_FOLDERS = (
    "it has bots in separate folders, so it could be the work of several entrants. "
    "Make each a submission of its own, or keep only the one that counts."
)
_DEFINES_A_BOT = re.compile(rb"def choose(_many)?\(|class \w+\([\w.]*Bot\)|from sample_bots\b")
_HAS_A_SUBCLASS = re.compile(rb"^class \w+\(\w", re.MULTILINE)
_OTHER_LANGUAGES = (".c", ".cc", ".cpp", ".java", ".js", ".mjs", ".go", ".rs", ".jar")
_OTHER_ARCHIVES = (".rar", ".7z", ".gz", ".tgz", ".tar", ".xz", ".bz2")


def candidates(files: list[Path]) -> list[Path]:
    """Return each bot.toml, and each Python file outside their folders that defines a bot."""
    if len(files) == 1 and files[0].suffix.lower() == ".py":
        return files  # It is not parsed, so a single file needs no child process.
    files = [file for file in files if "node_modules" not in file.parts]
    settings = [file for file in files if file.name == BOT_TOML]
    described = {file.parent for file in settings}
    texts = {
        file: start_of(file)
        for file in files
        if file.suffix.lower() == ".py" and described.isdisjoint(file.parents)
    }
    bots = [
        f for f, text in texts.items() if f.name.lower() == "bot.py" or _DEFINES_A_BOT.search(text)
    ]
    originals = {(file.parent, _copy_of(file)[0]) for file in bots}
    # A later copy wins even if it is broken, so that an old copy never plays unnoticed.
    bots = [file for file in texts if (file.parent, _copy_of(file)[0]) in originals]
    modules = {file.stem for file in bots}
    others = texts.keys() - bots
    heirs = [f for f, text in texts.items() if f in others and _HAS_A_SUBCLASS.search(text)]
    bots += [file for file in heirs if modules.intersection(imported_names(file))]
    bots = [file for file in bots if not re.fullmatch(r"test_.*|.*_test", file.stem)] or bots
    helpers = {(f.parent, name) for f in bots for name in imported_names(f) if name != f.stem}
    return settings + [
        f for f in bots if f.name.lower() == "bot.py" or (f.parent, f.stem) not in helpers
    ]


def has_copy_of_bot(folder: Path) -> bool:
    """Return whether a folder has a file such as `bot (2).py`."""
    return any(_copy_of(file)[0] == "bot" for file in folder.glob("bot*(*).py"))


def defines_a_bot(source: bytes) -> bool:
    return bool(_DEFINES_A_BOT.search(source))


def choose(root: Path, files: list[Path], one_author: bool = True) -> tuple[Path, list[Path]]:
    """Return the bot's file and the other candidates. Raises InputError."""
    python = [file for file in files if file.suffix.lower() == ".py"]
    found = candidates(files) or (python if len(python) == 1 else [])
    if not found:
        raise InputError(with_files(_why_none(files), [f.relative_to(root) for f in files]))

    def claim(file: Path) -> tuple[int, int]:
        named = {BOT_TOML: 2, "bot.py": 1}.get(_copy_of(file)[0].lower() + file.suffix.lower(), 0)
        return (named, -len(file.parts)) if named else (0, 0)

    strongest = max(map(claim, found))
    best = [file for file in found if claim(file) == strongest]
    if len({(file.parent, _copy_of(file)[0]) for file in best}) == 1:
        main = max(best, key=_copy_of)
    elif all(_is_same_bot(best[0], file, files) for file in best[1:]):
        main = best[0]
    else:
        rivals = [file.relative_to(root) for file in best]
        if not one_author and len({file.parent for file in best}) > 1:
            raise InputError(with_files(IN_SEPARATE_FOLDERS, rivals))
        raise several_bots(rivals)
    return main, [file for file in found if file != main]


def several_bots(files: Sequence[object]) -> InputError:
    problem = "it has several bots, and nothing says which counts. Keep one, or name it bot.py."
    return InputError(with_files(problem, files))


def outside_folder_of(main: Path, others: list[Path], files: list[Path]) -> list[Path]:
    """Return the files that lie neither in the bot's folder nor in an exact copy of it."""
    copies = [file for file in others if file.name == main.name and _is_same_bot(main, file, files)]
    homes = {file.parent for file in (main, *copies)}
    return [file for file in files if homes.isdisjoint(file.parents)]


def _is_same_bot(one: Path, other: Path, files: list[Path]) -> bool:
    """Return whether two files are identical, and so are the files that their folders share."""
    names = [
        {file.relative_to(main.parent) for file in files if file.is_relative_to(main.parent)}
        for main in (one, other)
    ]
    pairs = [(one, other), *((one.parent / n, other.parent / n) for n in names[0] & names[1])]
    return all(filecmp.cmp(*pair, shallow=False) for pair in pairs)


def _copy_of(file: Path) -> tuple[str, int]:
    found = COPY_NUMBER.fullmatch(file.stem)
    return (found[1], int(found[2])) if found else (file.stem, 0)


def start_of(file: Path) -> bytes:
    """Return a file's first MiB, or nothing if it is not a file."""
    if not os.path.isfile(file):  # noqa: PTH113
        return b""
    with file.open("rb") as opened:
        return opened.read(1 << 20)


def _why_none(files: list[Path]) -> str:
    suffixes = {file.suffix.lower() for file in files}
    if ".py" in suffixes:
        return "none of its Python files has a subclass of uno_sdk.Bot."
    if any(file.name.lower() == BOT_TOML for file in files):
        return "its bot.toml must be named in small letters."
    if suffixes.intersection(_OTHER_LANGUAGES):
        return "a program needs a bot.toml with its command. `arena new --language` writes one."
    if suffixes.intersection((".exe", ".lnk")):
        return "a Windows program or shortcut is not a bot by itself. Submit the source files."
    if suffixes.intersection(_OTHER_ARCHIVES):
        return "only a .zip is unpacked. Pack it as one."
    return (
        "it is not a .py file, a notebook, or a zip or folder with one."
        if files
        else "it is empty."
    )
