"""The files that make up a bot, their hash, and copies that later edits cannot change."""

from __future__ import annotations

import ast
import functools
import hashlib
import os
import re
import shutil
import sys
import threading
import warnings
from collections.abc import Collection, Iterator
from pathlib import Path

from msgspec.structs import replace

from arena import system
from arena.bots.spec import BotSpec
from arena.errors import InputError

MAX_BYTES = 1 << 30
MAX_FILES = 20_000
_MARKS_OF_NO_CODE = ("run.json", "pyvenv.cfg")
_NEVER_LOCAL = sys.stdlib_module_names | {"uno_sdk", "uno_engine"}
_PROGRAM_SUFFIXES = {
    *(".py", ".toml", ".so", ".js", ".mjs", ".cjs", ".ts", ".wasm", ".jar", ".class", ".java"),
    *(".c", ".cc", ".cpp", ".h", ".go", ".rs", ".rb", ".pl", ".lua", ".r", ".jl", ".sh", ".dll"),
    *(".exe", ".bat", ".cmd", ".pyd", ".dylib"),
}
_MOST_PARSED = 256 << 10
_IMPORT_LINE = re.compile(
    rb"^[ \t]*+(import [\w.]++(?: as \w++)?(?:, ?[\w.]++(?: as \w++)?)*+|from [\w.]++ import )",
    re.M,
)
_WARNING_FILTERS = threading.Lock()
"""The lock around `catch_warnings`, which changes global state and is not thread-safe."""


def files_of(bot: BotSpec) -> list[Path]:
    """Return the bot's files. For a command, these are the files that it names."""
    folder = Path(bot.folder)
    if bot.kind == "folder":
        return files_in(folder, bot.argument)
    if bot.kind == "file":
        return _within_limits(bot.argument, iter(_with_local_imports(bot.path)))
    if bot.kind == "command":
        return [folder / word for word in bot.command if os.path.isfile(folder / word)]  # noqa: PTH113
    return [] if bot.remote else [bot.path]


def files_in(folder: Path, what: str) -> list[Path]:
    """Return the files that a copy of a folder would have. Errors call the folder `what`."""
    return _within_limits(what, _all_files(folder))


def size_of(folder: Path) -> int:
    """Return the total size in bytes of a folder's files, including hidden ones."""
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())


def name_within(folder: str, file: Path) -> str:
    """Return a file's path relative to a bot's folder, with forward slashes on every system."""
    if Path(folder).drive.lower() != file.drive.lower():
        return file.as_posix()  # A command may name a file on another drive.
    return Path(os.path.relpath(file, folder)).as_posix()


def hashes_of(bot: BotSpec) -> Iterator[tuple[str, str]]:
    """Yield each file's path within the bot's folder, and the hash of its current content."""
    for file in files_of(bot):
        try:
            with file.open("rb") as content:
                hashed = hashlib.file_digest(content, "sha256").hexdigest()
        except OSError as error:
            raise InputError(f"cannot read {file}: {error.strerror}.") from None
        yield name_within(bot.folder, file), hashed


def with_digest(bot: BotSpec, leaving_out: Collection[str] = ()) -> BotSpec:
    """Return the bot with `digest` set to a hash of its current code and parameters."""
    digest = hashlib.sha256(repr((bot.command, sorted(bot.params.items()))).encode())
    digest.update(b"stdio" if bot.stdio else b"")
    for name, hashed in hashes_of(bot):
        if name not in leaving_out:
            # The main file's name is left out, so that a renamed copy is known as the same code.
            label = "" if bot.kind != "folder" and name == bot.file else name
            digest.update(os.fsencode(label) + bytes.fromhex(hashed))
    return replace(bot, digest="" if bot.remote else digest.hexdigest())


def is_program(file: Path) -> bool:
    """Return whether a file is certainly code, rather than data that a bot might write."""
    return file.suffix.lower() in _PROGRAM_SUFFIXES if file.suffix else system.is_executable(file)


def take_snapshot(bot: BotSpec, target: Path) -> BotSpec:
    """Copy the bot's files into `target`, and return the bot that runs from there."""
    if bot.kind in ("command", "remote"):
        return bot
    target.mkdir(parents=True, exist_ok=True)
    for file in files_of(bot):
        copy = target / file.relative_to(bot.folder)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, copy)
        copy.chmod(0o755 if system.is_executable(file) else 0o644)
    return replace(bot, folder=str(target))


def _all_files(folder: Path) -> Iterator[Path]:
    """Yield a folder's files, except hidden ones, caches, runs, venvs and links to elsewhere."""
    root = folder.resolve()
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in sorted(folders) if _holds_code(Path(parent, name))]
        for name in sorted(names):
            file = Path(parent, name)
            if not name.startswith(".") and file.is_file() and file.resolve().is_relative_to(root):
                yield file


def _holds_code(folder: Path) -> bool:
    if folder.name.startswith(".") or folder.name == "__pycache__":
        return False
    return not any((folder / mark).exists() for mark in _MARKS_OF_NO_CODE)


def _within_limits(what: str, files: Iterator[Path]) -> list[Path]:
    found, size = [], 0
    for file in files:
        found.append(file)
        size += file.stat().st_size if file.exists() else 0
        if size > MAX_BYTES or len(found) > MAX_FILES:
            raise InputError(
                f"{what} is over a bot's limit of {MAX_FILES:,} files or 1 GiB. "
                "Give the bot a folder of its own."
            )
    return found


def _with_local_imports(main: Path) -> list[Path]:
    """Return the file, and the modules and packages beside it that it imports, transitively."""
    found, seen = [main], set[str]()
    for file in found:
        for name in imported_names(file) if file.suffix.lower() == ".py" else ():
            if name in seen:
                continue
            seen.add(name)
            module, package = main.parent / f"{name}.py", main.parent / name
            if module.is_file():
                more = [module]
            else:
                more = list(_all_files(package)) if package.is_dir() else []
            found += [path for path in more if path != main]
    return found


def imported_names(file: Path) -> list[str]:
    try:
        source = file.read_bytes()
        # A syntax tree of the whole file could take gigabytes, so only its imports are parsed.
        if len(source) > _MOST_PARSED:
            lines = dict.fromkeys(_IMPORT_LINE.findall(source))
            source = b"\n".join(
                line + b"x" if line.endswith(b" ") else line for line in [*lines][:1000]
            )
        return list(_names_imported_by(source))
    except (SyntaxError, ValueError, OSError, RecursionError, MemoryError):
        return []  # Importing it will give the author a better message.


@functools.lru_cache(16)
def _names_imported_by(source: bytes) -> list[str]:
    with _WARNING_FILTERS, warnings.catch_warnings(action="ignore"):
        tree = ast.parse(source)
    names = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            names.add(node.module)
        elif isinstance(node, ast.Call) and _is_importer(node.func):
            texts = [word.value for word in node.args[:1] if isinstance(word, ast.Constant)]
            names.update(map(str, texts))
    return sorted(
        {name.partition(".")[0] for name in names if "/" not in name} - _NEVER_LOCAL - {""}
    )


def _is_importer(function: ast.expr) -> bool:
    name = function.attr if isinstance(function, ast.Attribute) else getattr(function, "id", "")
    return name in ("import_module", "__import__")
