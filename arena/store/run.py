"""A run's folder."""

from __future__ import annotations

import contextlib
import hashlib
import os
import re
import secrets
import shutil
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import msgspec

from arena import __version__, system
from arena.errors import ArenaError, InputError
from arena.store.manifest import RUN_FORMAT, Manifest
from arena.system.file_names import fit_for_windows
from arena.system.locks import has_writer, lock_for_writing

MANIFEST = "run.json"
_LENGTH_FILE = "length.json"
_MAX_MANIFEST_BYTES = 4 << 20
T = TypeVar("T")


class Versioned(msgspec.Struct):
    format: int


class _Length(msgspec.Struct):
    """The total from `resume --matches`, which replaces the manifest's matches and duration."""

    matches: int


class NewerFormatError(InputError):
    """The error for a stored file that a later release wrote."""

    def __init__(self, place: object, found: int, known: int) -> None:
        super().__init__(
            f"{place} is in format {found}, from a newer UNO Arena. This one ({__version__}) "
            f"reads up to format {known}: upgrade uno-arena."
        )


@dataclass(frozen=True)
class Run:
    folder: Path
    manifest: Manifest

    @property
    def log(self) -> Path:
        return self.folder / "matches.jsonl.zst"

    @property
    def index(self) -> Path:
        return self.folder / "index.sqlite"

    @property
    def output(self) -> Path:
        """The folder for what the bots print."""
        return self.folder / "output"

    def output_of(self, bot: str) -> Path:
        return path_for(bot, self.output, ".log")

    def copy_of(self, bot: str) -> Path:
        """Return the folder in which a ladder or a tournament keeps a bot's files."""
        return path_for(bot, self.folder / "bots")

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        """Lock the run for writing. The lock is released when the process ends, even by a kill."""
        # A reader's check briefly holds the lock too, so wait a little.
        with lock_for_writing(self.folder / MANIFEST, patience=0.2) as taken:
            if not taken:
                raise ArenaError(f"{self.folder} is already being played by another arena.")
            yield

    def read_json(self, name: str, kind: type[T]) -> T | None:
        """Return the contents of one of the run's small JSON files, or None if it is missing."""
        path = self.folder / name
        try:
            return msgspec.json.decode(path.read_bytes(), type=kind)
        except FileNotFoundError:
            return None
        except msgspec.DecodeError as error:
            raise InputError(f"{path} is damaged: {error}") from None

    def write_json(self, name: str, note: object) -> None:
        self.write_atomic(name, msgspec.json.format(msgspec.json.encode(note)) + b"\n")

    def write_atomic(self, name: str, content: bytes, mode: int = 0o666) -> None:
        """Replace a file atomically, so that neither a reader nor a kill can see half of it."""
        draft = self.folder / f".{name}.{secrets.token_hex(4)}"
        try:
            draft.touch(mode)
            draft.write_bytes(content)
            system.move(draft, self.folder / name)
        except OSError as error:
            draft.unlink(missing_ok=True)
            raise ArenaError(f"cannot write {self.folder / name}: {error.strerror}.") from None

    def set_length(self, matches: int) -> None:
        """Store a new total of matches. It has its own file, because run.json holds the lock."""
        self.write_json(_LENGTH_FILE, _Length(matches))

    def is_playing(self) -> bool:
        return has_writer(self.folder / MANIFEST)


def file_name(bot: str) -> str:
    """Return a file name for a bot that is valid everywhere, and unique even ignoring case."""
    name = _file_name_on_linux(bot)
    return name if fit_for_windows(name) == name else _with_hash(fit_for_windows(name), bot)


def path_for(bot: str, folder: Path, ending: str = "") -> Path:
    """Return the path of a bot's file. Release 0.1 may have used a name such as `con`."""
    name, earlier = file_name(bot) + ending, _file_name_on_linux(bot) + ending
    is_stored_so = name != earlier and earlier in (file.name for file in folder.glob("*"))
    return folder / (earlier if is_stored_so else name)


def _file_name_on_linux(bot: str) -> str:
    letters = re.UNICODE if sys.getfilesystemencoding() == "utf-8" else re.ASCII
    safe = re.sub(r"[^\w@.-]", "_", bot, flags=letters).lstrip(".-")[:48]
    return safe if safe == bot.lower() == bot else _with_hash(safe, bot)


def _with_hash(name: str, bot: str) -> str:
    return f"{name}-{hashlib.sha256(bot.encode()).hexdigest()[:6]}"


def open_run(folder: Path) -> Run:
    path = folder / MANIFEST
    try:
        with path.open("rb") as file:
            text = file.read(_MAX_MANIFEST_BYTES).removeprefix(b"\xef\xbb\xbf")
    except (FileNotFoundError, NotADirectoryError):
        inside = sorted(str(found.parent) for found in folder.glob(f"*/{MANIFEST}"))
        hint = f" Did you mean {inside[-1]}?" if inside else ""
        why = f"it has no {MANIFEST}" if folder.is_dir() else "there is no such folder"
        why = "it is a file. If it is a zip, unpack it first" if folder.is_file() else why
        raise InputError(f"{folder} is not a run or a ladder: {why}.{hint}") from None
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}.") from None
    try:
        found = msgspec.json.decode(text, type=Versioned).format
        if found > RUN_FORMAT:
            raise NewerFormatError(path, found, RUN_FORMAT)
        manifest = msgspec.json.decode(text, type=Manifest)
        if b'"mixes_rules"' not in text:  # Release 0.1 derived this from the kind.
            manifest = msgspec.structs.replace(manifest, mixes_rules=manifest.kind == "check")
        manifest.game.engine_rules().check_players(manifest.game.players)
    except (msgspec.DecodeError, ValueError) as error:
        raise InputError(f"{path} is damaged: {error}") from None
    if length := Run(folder, manifest).read_json(_LENGTH_FILE, _Length):
        manifest = msgspec.structs.replace(manifest, matches=length.matches, duration=None)
    bots = [bot.on_this_machine() for bot in manifest.bots]
    return Run(folder, msgspec.structs.replace(manifest, bots=bots))


def require_empty(folder: Path | None) -> None:
    """Raise InputError unless the folder is missing or empty."""
    if folder is None:
        return
    try:
        if (folder / MANIFEST).exists():
            raise InputError(f"{folder} already holds a run. Choose another folder.")
        if folder.exists() and not (folder.is_dir() and not any(folder.iterdir())):
            raise InputError(f"{folder} is not an empty folder. Choose another.")
    except OSError as error:
        raise InputError(f"cannot write to {folder}: {error.strerror}.") from None


def create_run(folder: Path | None, manifest: Manifest) -> Run:
    """Create a run in `folder`, or if that is None, in the next numbered folder under runs/."""
    require_empty(folder)
    try:
        text = msgspec.json.format(msgspec.json.encode(manifest)) + b"\n"
    except UnicodeError:
        raise InputError("a name, path or seed has bytes that are not UTF-8.") from None
    try:
        folder = folder or _next_numbered(Path("runs"))
        folder.mkdir(parents=True, exist_ok=True)
        # A hard link makes the file appear atomically, and fails for the loser if two arenas race.
        draft = folder / f".{MANIFEST}.{os.getpid()}"
        try:
            with os.fdopen(os.open(draft, os.O_WRONLY | os.O_CREAT, 0o600), "wb") as file:
                file.write(text)
                file.flush()
                os.fsync(file.fileno())
            _publish(draft, folder / MANIFEST)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot write to {folder or 'runs'}: {error.strerror}.") from None
    return Run(folder, manifest)


@contextlib.contextmanager
def new_run(out: Path | None, manifest: Manifest) -> Iterator[Run]:
    """Create a run, and remove it again if bad input stops it before any match."""
    existed = out is not None and out.exists()
    run = create_run(out, manifest)
    try:
        yield run
    except InputError:
        if not run.log.exists() or run.log.stat().st_size == 0:
            discard(run, keep_folder=existed)
        raise


def discard(run: Run, keep_folder: bool = False) -> None:
    for path in run.folder.iterdir():
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    if not keep_folder:
        run.folder.rmdir()
        if run.folder.parent == Path("runs"):
            with contextlib.suppress(OSError):
                run.folder.parent.rmdir()


def _publish(draft: Path, target: Path) -> None:
    try:
        os.link(draft, target)
    except FileExistsError:
        raise InputError(f"{target.parent} already holds a run. Choose another folder.") from None
    except OSError:  # Some file systems have no links.
        draft.rename(target)


def _next_numbered(parent: Path) -> Path:
    parent.mkdir(exist_ok=True)
    number = max((int(p.name) for p in parent.iterdir() if p.name.isdecimal()), default=0)
    while True:
        number += 1
        with contextlib.suppress(FileExistsError):
            (folder := parent / f"{number:04d}").mkdir()
            return folder
