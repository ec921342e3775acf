"""The version: the release's number, and a hash of the files that are installed.

So any change to the code changes the version, with no tag, no git and nothing to remember.
setup.py runs this file by itself, so it imports nothing of the arena's.
"""

from __future__ import annotations

import functools
import hashlib
import importlib.util
import os
from collections.abc import Iterator, Mapping

RELEASE = "0.2.0"
PACKAGES = ("arena", "sample_bots", "uno_engine", "uno_sdk")
DATA_SUFFIXES = (
    *(".typed", ".pyi", ".html", ".css", ".js", ".svg"),
    *(".txt", ".cpp", ".java", ".toml", ".npz"),
)
"""The kinds of file that are installed with the Python files."""


def version_of(folders: Mapping[str, str]) -> str:
    """The version of the packages that are in these folders, which are given by name."""
    digest = hashlib.sha256()
    for package in PACKAGES:
        for name, path in sorted(_files_in(folders[package], package)):
            with open(path, "rb") as file:  # noqa: PTH123
                digest.update(os.fsencode(name) + hashlib.sha256(file.read()).digest())
    # Without the letter, pip would drop the leading zeros of a hash that is all digits.
    return f"{RELEASE}+h{digest.hexdigest()[:10]}"


@functools.cache
def running_version() -> str:
    """The version of the packages that this process imports."""
    specs = filter(None, map(importlib.util.find_spec, PACKAGES))
    return version_of({spec.name: os.path.dirname(str(spec.origin)) for spec in specs})  # noqa: PTH120


def _files_in(folder: str, prefix: str) -> Iterator[tuple[str, str]]:
    """Each file's name and path. Every command waits for this, and pathlib is slower."""
    for entry in os.scandir(folder):
        name = f"{prefix}/{entry.name}"
        if entry.name.startswith(".") or entry.name == "__pycache__":
            continue
        if not entry.is_dir():
            if name.endswith((".py", *DATA_SUFFIXES)):
                yield name, entry.path
        elif prefix != "sample_bots":  # Its folders are not installed.
            yield from _files_in(entry.path, name)
