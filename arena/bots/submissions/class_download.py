"""This module reads `--entries`: it sorts a class's download into one entry for each entrant."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from msgspec.structs import replace

from arena.bots.cache import cache_folder, store_by_hash
from arena.bots.names import sanitize_name
from arena.bots.snapshot import with_digest
from arena.bots.spec import BotSpec
from arena.bots.submissions.aliases import AliasTable
from arena.bots.submissions.archives import UnpackBudget, is_zip, unpack
from arena.bots.submissions.assemble import Upload, read_path, read_uploads, strip_txt_suffix
from arena.bots.submissions.entrant_names import Receipt, any_is_public, new_name, remembered_names
from arena.bots.submissions.entry_point import COPY_NUMBER
from arena.errors import InputError, describe_os_error
from arena.fs import scratch_folder
from arena.text.files import escape_surrogates

_LITTER = ("__pycache__", "__macosx", "__init__.py", "thumbs.db", "desktop.ini")
_CANVAS = re.compile(
    r"(?P<who>[^_\s]+?)(?P<late>_LATE|_late)?_(?P<id>\d+)_(?P<upload>\d{3,})_(?P<file>.+)"
)
_CANVAS_AGAIN = re.compile(r"-\d{1,2}(?=\.\w+$)")
_MOODLE = re.compile(r"(?P<who>.+)_(?P<id>\d+)_assignsubmission_(?:file|onlinetext)_?(?P<file>.*)")


@dataclass
class Entry:
    """An entry is an entrant's name and receipt, with their bot if it could be read."""

    name: str
    receipt: Receipt
    bot: BotSpec | None


@dataclass
class _Entrant:
    """An entrant of a download, with their uploads and the key that orders each."""

    who: str
    number: str = ""
    late: bool = False
    uploads: list[tuple[tuple[float, ...], Upload]] = field(default_factory=list)


def read_entries(
    source: Path, names: AliasTable | None, earlier: Mapping[str, Receipt]
) -> list[Entry]:
    """Read a download. `earlier` has the entrants that the folder knows already, by name."""
    entrants = _sort(_folder_of(source))
    if not entrants:
        raise InputError(f"{source} has no entries. Each is a .py file, notebook, zip or folder.")
    entries = [_read(entrant) for entrant in entrants]
    in_table = [_look_up(entry.receipt, names) if names else None for entry in entries]
    if twice := next((name for name in in_table if name and in_table.count(name) > 1), None):
        clashing = (e for e, name in zip(entries, in_table, strict=True) if name == twice)
        files = " and ".join(entry.receipt.files[0] for entry in clashing)
        raise InputError(f"--names gives both {files} the name {twice}. Keep one of them.")
    remembered = remembered_names([entry.receipt for entry in entries], earlier)
    hidden = names is not None or any_is_public(earlier)
    taken = [name for name, old in earlier.items() if old.student and name not in old.files]
    for entry, listed, known in zip(entries, in_table, remembered, strict=True):
        entry.name = known or new_name(listed if hidden else entry.name, taken)
        entry.bot = entry.bot and replace(entry.bot, name=entry.name)
        taken.append(entry.name)
        if known and not hidden:  # Or a respelling would look like a public name.
            entry.receipt.student = earlier[known].student
        if hidden and not (listed or known):
            entry.receipt.done.append(f"--names has no row for {entry.receipt.student}")
        elif listed and listed != entry.name:
            entry.receipt.done.append(f"it is not called {listed}, since the folder's names stay")
    # In the download's order, the public names would be in the order of the real ones.
    return sorted(entries, key=lambda entry: entry.name) if hidden else entries


def _listed(folder: Path) -> list[Path]:
    try:
        paths = sorted(folder.iterdir())
    except OSError as error:
        raise InputError(f"cannot read the entries in {folder}: {error.strerror}.") from None
    paths = [p for p in paths if not p.name.startswith(".") and p.name.lower() not in _LITTER]
    return [path for path in paths if not any(path.glob("run.json"))]


def _folder_of(source: Path) -> Path:
    if is_zip(source):
        with scratch_folder(cache_dir := cache_folder("hand-ins")) as scratch:
            try:
                unpack(source, scratch / "all", UnpackBudget(mebibytes=2048, files=100_000))
            except InputError as error:
                raise InputError(f"{source}: {error}") from None
            source = store_by_hash(scratch / "all", cache_dir)
    while len(inside := _listed(source)) == 1 and _is_wrapper(inside[0], source):
        source = inside[0]
    return source


def _is_wrapper(only: Path, parent: Path) -> bool:
    """Return whether a lone folder only wraps the entries, as a zip's or GitHub Classroom's."""
    if only.is_symlink() or not only.is_dir() or _MOODLE.fullmatch(only.name):
        return False
    unpacked = parent.parent.name == "hand-ins" and not any(only.glob("bot.*"))
    return unpacked or only.name.endswith("-submissions")


def _sort(folder: Path) -> list[_Entrant]:
    entrants: dict[tuple[str, str], _Entrant] = {}
    assignment = folder.resolve().name.removesuffix("submissions")
    paths = _listed(folder)
    folders = {path.name for path in paths if path.is_dir()}
    for path in paths:
        order: tuple[float, ...] = (0, path.lstat().st_mtime)
        who, number, late, name = path.name, "", False, path.name
        if found := _MOODLE.fullmatch(path.name):
            who, number, name = found["who"], found["id"], found["file"] or path.name
        elif path.is_dir():
            who = who.removeprefix(assignment) if assignment.endswith("-") else who
        elif found := _CANVAS.fullmatch(path.name):
            who, number, late = found["who"], found["id"], bool(found["late"])
            order, name = (int(found["upload"]),), _CANVAS_AGAIN.sub("", found["file"])
        else:
            who = (plain := Path(strip_txt_suffix(path.name))).stem
            if copy := COPY_NUMBER.fullmatch(who):
                who, order, name = copy[1], (int(copy[2]), order[1]), copy[1] + plain.suffix
        is_folder = path.is_dir() or (is_zip(path) and who in folders)
        key = (who, number or ("folder" if is_folder else ""))
        entrant = entrants.setdefault(key, _Entrant(who, number))
        entrant.late |= late
        entrant.uploads.append((order, Upload(path, name)))
    return list(entrants.values())


def _read(entrant: _Entrant) -> Entry:
    uploads = [upload for _, upload in sorted(entrant.uploads, key=lambda pair: pair[0])]
    files, path = [upload.path.name for upload in uploads], uploads[-1].path
    as_it_is = len(uploads) == 1 and not entrant.number and not path.is_dir()
    who = Path(strip_txt_suffix(path.name)).stem if as_it_is else entrant.who
    receipt = Receipt(
        sanitize_name(who), entrant.number, entrant.late, [*map(escape_surrogates, files)], []
    )
    name = receipt.student
    try:
        if any(upload.path.is_symlink() for upload in uploads):
            raise InputError("it is a link, which could lead outside the entries.")
        if len(uploads) == 1 and (path.is_dir() or as_it_is):
            bot = read_path(path.resolve(), str(path), receipt.done)
        else:
            bot = read_uploads(uploads, BotSpec(name, "folder", ""), receipt.done)
            bot = replace(bot, argument=str(bot.path if bot.file else bot.folder))
        # The name on the file is the one that the host gave, or can check.
        bot = with_digest(replace(bot, kind="script" if bot.kind == "file" else bot.kind))
    except (InputError, OSError) as error:
        cause = describe_os_error(error) if isinstance(error, OSError) else str(error)
        receipt.problem = escape_surrogates(
            cause.replace(f"{path.resolve()}/", "").replace(str(path), "it")
        )
        return Entry(sanitize_name(path.name) if as_it_is else name, receipt, None)
    finally:
        receipt.done = [*map(escape_surrogates, receipt.done)]
    return Entry(name, receipt, bot)


def _look_up(receipt: Receipt, names: AliasTable) -> str | None:
    numbers = re.findall(r"\d{4,}", receipt.student)
    return names.find(
        [receipt.number, *receipt.files, receipt.student, *receipt.identity, *numbers]
    )
