"""The assembly of a bot from the files that one entrant submitted."""

from __future__ import annotations

import re
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import filterfalse
from pathlib import Path, PurePosixPath

import msgspec
from msgspec.structs import replace

from arena.bots.bot_toml import BOT_TOML, with_programs, with_settings
from arena.bots.cache import cache_folder, store_by_hash
from arena.bots.names import sanitize_name
from arena.bots.snapshot import files_in, take_snapshot
from arena.bots.spec import BotSpec
from arena.bots.submissions import entry_point, notebooks
from arena.bots.submissions.archives import (
    PROGRAM_STARTS,
    UnpackBudget,
    has_member,
    is_zip,
    unpack_here,
)
from arena.bots.submissions.limited import call_limited
from arena.errors import InputError
from arena.fs import scratch_folder
from arena.text.files import read_text
from arena.text.reasons import with_files
from arena.text.toml_file import MAX_BYTES

MAX_NESTING = 3
SUFFIXES = (".py", ".zip", ".ipynb")
_SAVED_AS_TEXT = re.compile(r"(\.py|\.ipynb|\.toml)\.txt$", re.IGNORECASE)


@dataclass(frozen=True)
class SubmittedFile:
    """One file or folder of a submission."""

    path: Path
    name: str
    """The name that its author gave it. A folder with no name is the whole submission."""


class Found(msgspec.Struct):
    """The result of reading a submission: a bot or a problem, and the steps that were taken."""

    bot: BotSpec | None = None
    done: list[str] = []
    problem: str = ""


def is_one_python_file(submitted: Sequence[SubmittedFile]) -> bool:
    """Return whether the submission is a lone Python file, which is copied and not parsed."""
    suffixes = [Path(each.name).suffix.lower() for each in submitted]
    return suffixes == [".py"] and submitted[0].path.is_file()


def strip_txt_suffix(name: str) -> str:
    """Remove the .txt that Notepad or a browser adds to the name of a source file."""
    return _SAVED_AS_TEXT.sub(r"\1", name)


def read_path(path: Path, argument: str, steps: list[str], one_author: bool = True) -> BotSpec:
    """Read the bot at a path, and append the steps taken to `steps`. Raises InputError.

    Unless `one_author` is true, bots in separate folders are an error, since they may be different
    people's.
    """
    if any("\ud800" <= letter <= "\udfff" for letter in str(path)):
        raise InputError(f"the path {argument!r} is not valid UTF-8. Rename it.")
    if path.suffix.lower() == ".py" and path.is_file():
        return BotSpec(sanitize_name(path.stem), "file", argument, str(path.parent), path.name)
    name = sanitize_name(path.name if path.is_dir() else Path(strip_txt_suffix(path.name)).stem)
    bot = BotSpec(name, "folder", argument, str(path))
    if path.is_dir() and (main := _main_file(path, argument, steps, one_author)):
        return with_programs(_at(main, bot, steps), main)
    whole = SubmittedFile(path, "" if path.is_dir() else path.name)
    return assemble_bot([whole], bot, steps, one_author=one_author)


def _main_file(folder: Path, argument: str, steps: list[str], one_author: bool) -> Path | None:
    """Return the bot's file, if the folder has one that needs no unpacking."""
    for own in (folder / BOT_TOML, folder / "bot.py"):
        if own.is_file():
            return own
    if len(files := files_in(folder, argument)) > 1:
        main, notes = call_limited(UnpackBudget().seconds, _search, folder, files, one_author)
    else:
        main, notes = _search(folder, files, one_author)
    steps += notes
    return main


def _search(folder: Path, files: list[Path], one_author: bool) -> tuple[Path | None, list[str]]:
    steps = list[str]()
    if not entry_point.candidates(files) or any(map(_is_named_bot, files)):
        return None, steps
    return _choose(folder, files, steps, one_author), steps


def assemble_bot(
    submitted: Sequence[SubmittedFile],
    bot: BotSpec,
    steps: list[str],
    cache_dir: Path | None = None,
    budget: UnpackBudget | None = None,
    one_author: bool = True,
) -> BotSpec:
    """Assemble a bot in the cache from the files that were submitted together."""
    cache_dir, budget = cache_dir or cache_folder("hand-ins"), budget or UnpackBudget()
    with scratch_folder(cache_dir) as scratch:
        job = (submitted, bot, scratch / "staging", budget, one_author)
        if is_one_python_file(submitted):
            found = find_bot(*job)
        else:
            found = call_limited(budget.seconds, find_bot, *job)
        steps += found.done
        if found.bot is None:
            raise InputError(found.problem)
        home = store_by_hash(Path(found.bot.folder), cache_dir)
    return with_programs(replace(found.bot, folder=str(home)), BOT_TOML)


def find_bot(
    submitted: Sequence[SubmittedFile],
    bot: BotSpec,
    staging: Path,
    budget: UnpackBudget,
    one_author: bool = True,
) -> Found:
    """Unpack and convert the files into the new folder `staging`. Call it via `call_limited`."""
    steps, home = list[str](), staging
    staging.mkdir()
    try:
        loose = _copy_in(submitted, staging, budget, steps)
        # Beside bot.py or bot.toml, a zip is data and a notebook is notes, so neither is opened.
        if not any((staging / name).is_file() for name in (BOT_TOML, "bot.py")):
            for file in filter(is_zip, loose):
                _open(file, budget, steps)
            _open_until_found(staging, budget, steps)
        main = _choose(staging, files_in(staging, "it"), steps, one_author)
        home = main.parent
        _bring_along([file for file in loose if file.exists()], home, steps)
        return Found(_at(main, bot, steps), steps)
    except InputError as error:
        return Found(None, steps, str(error).replace(f"{home}/", ""))


def _copy_in(
    submitted: Sequence[SubmittedFile], staging: Path, budget: UnpackBudget, steps: list[str]
) -> list[Path]:
    """Copy the submission into `staging`, and return the copies that are not folders."""
    files, names = [], {each.name for each in submitted}
    for each in submitted:
        plain = strip_txt_suffix(each.name)
        copy = staging / (each.name if plain in names else plain)
        if each.name and copy.exists():
            raise InputError(f"it has two files called {copy.name}. Keep one.")
        if each.path.is_dir():
            take_snapshot(BotSpec("", "folder", "it", str(each.path)), copy)
            continue
        if not each.path.is_file():
            raise InputError("it is not a file or a folder.")
        if copy.name != each.name:
            steps.append(f"read {each.name} as {copy.name}")
        budget.take(each.path.stat().st_size, 1)
        files.append(shutil.copyfile(each.path, copy))
        with copy.open("rb") as content:  # Uploading loses a file's executable bit.
            copy.chmod(0o755 if content.read(4).startswith(PROGRAM_STARTS) else 0o644)
    return files


def _bring_along(files: list[Path], home: Path, steps: list[str]) -> None:
    """Put the files that were submitted beside a bot's zip or folder into the bot's folder."""
    for file in files:
        if file.parent == home or (is_zip(file) and home.is_relative_to(_unpacked_folder(file))):
            continue
        if (home / file.name).exists():
            steps.append(f"the bot has its own {file.name}, so the one beside it is not used")
        else:
            file.rename(home / file.name)
            steps.append(f"put {file.name} beside the bot")


def _open(file: Path, budget: UnpackBudget, steps: list[str]) -> bool:
    """Unpack, convert or rename a file, and return whether it was one that needed it."""
    if is_zip(file) and not _is_unpacked(file):
        guess = unpack_here(file, _unpacked_folder(file), budget)
        steps += filter(None, [f"unpacked {file.name}", guess])
    elif file.suffix.lower() == ".ipynb":
        _convert(file, budget, steps)
    elif not (plain := file.with_name(strip_txt_suffix(file.name))).exists():
        steps.append(f"read {file.name} as {plain.name}")
        file.rename(plain)
    else:
        return False
    return True


def _convert(notebook: Path, budget: UnpackBudget, steps: list[str]) -> None:
    converted = notebooks.convert(notebook)
    size = sum(len(text.encode(errors="replace")) for text in converted.files.values())
    budget.take(size, len(converted.files))
    budget.take_folders([*map(PurePosixPath, converted.files)])
    steps += [f"converted {notebook.name}", *converted.steps]
    for name, text in converted.files.items():
        if not (file := notebook.parent / name).exists():
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text, "utf-8", "replace")
        elif name != notebooks.SHELL_FILE:
            steps.append(f"kept the {name} that was submitted, which {notebook.name} also writes")
    notebook.unlink()


def _open_until_found(staging: Path, budget: UnpackBudget, steps: list[str]) -> None:
    """Open zips and notebooks until a bot appears. Any that are left are its data or notes."""
    for depth in range(MAX_NESTING + 1):
        files = files_in(staging, "it")
        if not any(file.name in (BOT_TOML, "bot.py") for file in files):
            for file in filter(_is_named_bot, files):
                _open(file, budget, steps)
            files = files_in(staging, "it")
        if entry_point.candidates(files):
            return
        if depth == MAX_NESTING and any(is_zip(f) and not _is_unpacked(f) for f in files):
            raise InputError(f"it has zips within zips, over the limit of {MAX_NESTING + 1} deep.")
        if not [file for file in files if _open(file, budget, steps)]:
            return


def _is_named_bot(file: Path) -> bool:
    """Return whether a notebook or a .txt file is named as the bot, such as bot.ipynb."""
    return file.name.lower() in ("bot.ipynb", "bot.py.txt", "bot.toml.txt")


def _unpacked_folder(archive: Path) -> Path:
    return archive.with_name(f"{archive.stem} (unpacked)")


def _is_unpacked(file: Path) -> bool:
    return is_zip(file) and _unpacked_folder(file).exists()


def _as_packed(paths: object) -> str:
    return str(paths).replace(" (unpacked)/", ".zip/")


def _choose(root: Path, files: list[Path], steps: list[str], one_author: bool) -> Path:
    try:
        main, others = entry_point.choose(root, [*filterfalse(_is_unpacked, files)], one_author)
        if main.stem.lower() != "bot" and (rivals := _rival_notebooks(main, files)):
            raise entry_point.several_bots([file.relative_to(root) for file in (main, *rivals)])
        if not one_author and (rivals := _bots_elsewhere(main, others, files)):
            found = [file.relative_to(root) for file in (main, *rivals)]
            raise InputError(with_files(entry_point.IN_SEPARATE_FOLDERS, found))
    except InputError as error:
        raise InputError(_as_packed(error)) from None
    if sum(file.name != notebooks.SHELL_FILE for file in files) > 1 or main.parent != root:
        shown = [_as_packed(file.relative_to(root)) for file in (main, *others[:3])]
        steps.append(f"the bot is {', not '.join(shown)}")
    return main


def _rival_notebooks(main: Path, files: list[Path]) -> list[Path]:
    """Return the notebooks that define a bot, except those that `main` came from."""
    found = [f for f in files if f.suffix.lower() == ".ipynb" and f.stem != main.stem]
    return [file for file in found if notebooks.has_another_bot(file, main.name)]


def _bots_elsewhere(main: Path, others: list[Path], files: list[Path]) -> list[Path]:
    """Return the bots outside the folder of `main`, including unopened notebooks and zips."""

    def could_be_a_bot(file: Path) -> bool:
        if is_zip(file):  # Its author may have unpacked it too.
            is_source = _is_unpacked(file) or file.with_suffix("") in main.parents
            return not is_source and has_member(file, (*SUFFIXES, BOT_TOML))
        is_notebook = file.suffix.lower() == ".ipynb"
        return file in others or (is_notebook and notebooks.has_another_bot(file, ""))

    return [*filter(could_be_a_bot, entry_point.outside_folder_of(main, others, files))]


def _at(main: Path, bot: BotSpec, steps: list[str]) -> BotSpec:
    bot = replace(bot, folder=str(main.parent), file=main.name)
    requirements = main.with_name("requirements.txt")
    if requirements.is_file() and not requirements.is_symlink():
        packages = re.findall(r"(?m)^[ \t]*(\w[\w.-]{0,40})", read_text(requirements, 1 << 20))
        steps.append(f"requirements.txt is not installed ({', '.join(packages[:10]) or 'empty'})")
    if main.name != BOT_TOML:
        return bot
    read_text(main, MAX_BYTES, steps.append)
    return with_settings(bot)
