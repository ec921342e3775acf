"""This module assembles a bot from the files that one person submitted."""

from __future__ import annotations

import re
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec
from msgspec.structs import replace

from arena.bots.bot_toml import BOT_TOML, with_programs, with_settings
from arena.bots.cache import cache_folder, store_by_hash
from arena.bots.names import sanitize_name
from arena.bots.snapshot import files_in, take_snapshot
from arena.bots.spec import BotSpec
from arena.bots.submissions import entry_point, notebooks
from arena.bots.submissions.archives import UnpackBudget, is_zip, unpack_here
from arena.bots.submissions.limited import call_limited
from arena.errors import InputError
from arena.fs import scratch_folder
from arena.text.files import read_text

MAX_NESTING = 3
SUFFIXES = (".py", ".zip", ".ipynb")
_SAVED_AS_TEXT = re.compile(r"(\.py|\.ipynb|\.toml)\.txt$", re.IGNORECASE)


@dataclass(frozen=True)
class Upload:
    """An upload is one submitted file or folder."""

    path: Path
    name: str
    """What its author called it."""


class Found(msgspec.Struct):
    """The result of reading a submission: a bot or else the problem, and the steps taken."""

    bot: BotSpec | None = None
    done: list[str] = []
    problem: str = ""


def is_one_python_file(uploads: Sequence[Upload]) -> bool:
    """Return whether the submission is a lone Python file, which is copied and not parsed."""
    first = uploads[0]
    return len(uploads) == 1 and Path(first.name).suffix.lower() == ".py" and first.path.is_file()


def strip_txt_suffix(name: str) -> str:
    """Remove the .txt that Notepad or a browser adds to the name of a source file."""
    return _SAVED_AS_TEXT.sub(r"\1", name)


def read_path(path: Path, argument: str, steps: list[str]) -> BotSpec:
    """Read the bot at a path, and add the steps taken to `steps`. Raises InputError."""
    if any("\ud800" <= letter <= "\udfff" for letter in str(path)):
        raise InputError(f"the path {argument!r} is not valid UTF-8. Rename it.")
    if path.suffix.lower() == ".py" and path.is_file():
        return BotSpec(sanitize_name(path.stem), "file", argument, str(path.parent), path.name)
    name = sanitize_name(path.name if path.is_dir() else Path(strip_txt_suffix(path.name)).stem)
    bot = BotSpec(name, "folder", argument, str(path))
    if path.is_dir() and (main := _main_file(path, argument, steps)):
        return with_programs(_at(main, bot, steps), main)
    return read_uploads([Upload(path, path.name)], bot, steps)


def _main_file(folder: Path, argument: str, steps: list[str]) -> Path | None:
    """Return the bot's file, if the folder has one that needs no unpacking."""
    for own in (folder / BOT_TOML, folder / "bot.py"):
        if own.is_file():
            return own
    if len(files := files_in(folder, argument)) > 1:
        main, notes = call_limited(UnpackBudget().seconds, _search, folder, files)
    else:
        main, notes = _search(folder, files)
    steps += notes
    return main


def _search(folder: Path, files: list[Path]) -> tuple[Path | None, list[str]]:
    steps = list[str]()
    return _choose(folder, files, {}, steps) if entry_point.candidates(files) else None, steps


def read_uploads(
    uploads: Sequence[Upload],
    bot: BotSpec,
    steps: list[str],
    cache_dir: Path | None = None,
    budget: UnpackBudget | None = None,
) -> BotSpec:
    """Assemble a bot in the cache from uploads, which are in order with the latest last."""
    cache_dir, budget = cache_dir or cache_folder("hand-ins"), budget or UnpackBudget()
    with scratch_folder(cache_dir) as scratch:
        job = (uploads, bot, scratch / "staging", budget)
        if is_one_python_file(uploads):
            found = find_bot(*job)
        else:
            found = call_limited(budget.seconds, find_bot, *job)
        steps += found.done
        if found.bot is None:
            raise InputError(found.problem)
        home = store_by_hash(Path(found.bot.folder), cache_dir)
    return with_programs(replace(found.bot, folder=str(home)), BOT_TOML)


def find_bot(uploads: Sequence[Upload], bot: BotSpec, staging: Path, budget: UnpackBudget) -> Found:
    """Unpack and convert uploads into the new folder `staging`. Call it through `call_limited`."""
    steps, upload_order, home = list[str](), dict[str, int](), staging
    staging.mkdir()
    try:
        for order, upload in enumerate(uploads):
            made = _lay_out(upload, staging, budget, steps, alone=len(uploads) == 1)
            upload_order |= dict.fromkeys(made, order)
        _open_until_found(staging, budget, steps)
        main = _choose(staging, files_in(staging, "it"), upload_order, steps)
        home = main.parent
        return Found(_at(main, bot, steps), steps)
    except InputError as error:
        return Found(None, steps, str(error).replace(f"{home}/", ""))


def _lay_out(
    upload: Upload, staging: Path, budget: UnpackBudget, steps: list[str], alone: bool
) -> list[str]:
    """Copy an upload into the staging folder, and return the names that it has there."""
    copy = staging / strip_txt_suffix(upload.name)
    if upload.path.is_dir():
        take_snapshot(BotSpec("", "folder", "it", str(upload.path)), staging if alone else copy)
        return [copy.name]
    if not upload.path.is_file():
        raise InputError("it is not a file or a folder.")
    if copy.exists():
        steps.append(f"took the latest upload of {copy.name}")
    elif copy.name != upload.name:
        steps.append(f"read {upload.name} as {copy.name}")
    budget.take(upload.path.stat().st_size, 1)
    shutil.copyfile(upload.path, copy)
    return [copy.name, *_open(copy, budget, steps)]


def _open(file: Path, budget: UnpackBudget, steps: list[str]) -> list[str]:
    """Unpack or convert it, and return the names that this makes beside it."""
    if is_zip(file):
        folder = file.with_name(f"{file.stem} (unpacked)")
        shutil.rmtree(folder, ignore_errors=True)
        unpack_here(file, folder, budget)
        steps.append(f"unpacked {file.name}")
        return [folder.name]
    if file.suffix.lower() == ".ipynb":
        files = notebooks.convert(file)
        budget.take(sum(len(text.encode(errors="replace")) for text in files.values()), len(files))
        for name, text in files.items():
            file.with_name(name).write_text(text, "utf-8", "replace")
        file.unlink()
        steps.append(f"converted {file.name}, without its magics")
        return list(files)
    if (name := strip_txt_suffix(file.name)) != file.name:
        steps.append(f"read {file.name} as {name}")
        return [file.rename(file.with_name(name)).name]
    return []


def _open_until_found(staging: Path, budget: UnpackBudget, steps: list[str]) -> None:
    """Open zips and notebooks until a bot appears. Those beside a bot are its data or notes."""
    for _ in range(MAX_NESTING):
        if entry_point.candidates(files := files_in(staging, "it")):
            return
        closed = [file for file in files if not _is_unpacked(file)]
        if not [name for file in closed for name in _open(file, budget, steps)]:
            return
    if not entry_point.candidates(files_in(staging, "it")):
        raise InputError(f"it has zips within zips, over the limit of {MAX_NESTING + 1} deep.")


def _as_packed(paths: object) -> str:
    return str(paths).replace(" (unpacked)/", ".zip/")


def _is_unpacked(file: Path) -> bool:
    return is_zip(file) and file.with_name(f"{file.stem} (unpacked)").exists()


def _choose(root: Path, files: list[Path], upload_order: dict[str, int], steps: list[str]) -> Path:
    try:
        main = entry_point.choose(root, [f for f in files if not _is_unpacked(f)], upload_order)
    except InputError as error:
        raise InputError(_as_packed(error)) from None
    if len(files) > 1 or main.parent != root:
        shown = _as_packed(main.relative_to(root))
        several = len(set(upload_order.values())) > 1 and len(entry_point.candidates(files)) > 1
        steps.append(f"the bot is {shown}" + (", the latest" if several else ""))
    return main


def _at(main: Path, bot: BotSpec, steps: list[str]) -> BotSpec:
    bot = replace(bot, folder=str(main.parent), file=main.name)
    if (
        requirements := main.with_name("requirements.txt")
    ).is_file() and not requirements.is_symlink():
        packages = re.findall(
            r"^[ \t]*(\w[\w.-]{0,40})", read_text(requirements, 1 << 20), re.MULTILINE
        )
        steps.append(f"requirements.txt is not installed ({', '.join(packages[:10]) or 'empty'})")
    return with_settings(bot) if main.name == BOT_TOML else bot
