"""The version, which is the release number plus a hash of the installed files.

Any change to the code changes the version. Only the exact files of a tagged release get the plain
release number. setup.py runs this file on its own, so it imports nothing from `arena`.
"""

from __future__ import annotations

import functools
import glob
import hashlib
import importlib.util
import os
from collections.abc import Iterator, Mapping

RELEASE = "0.3.0"
PACKAGES = ("arena", "sample_bots", "uno_engine", "uno_sdk")
DATA_SUFFIXES = (
    *(".typed", ".pyi", ".html", ".css", ".js", ".svg"),
    *(".txt", ".cpp", ".java", ".toml", ".npz"),
)
"""The kinds of file that are installed with the Python files."""
PROJECT_FILES = ("docs/*.md", "proto/uno_arena/v1/referee.proto", "pyproject.toml", "LICENSE")
"""The files outside the packages that a contest's site needs, for its manual and its wheel."""
PROJECT_COPY = "arena/project"
"""The folder in which `PROJECT_FILES` are installed. A checkout does not have it."""
RELEASE_RECORD = "arena/release.txt"
"""The file in which a build from a release tag records its hashed version."""


def version_of(folders: Mapping[str, str]) -> str:
    """Return the version of the packages, given each one's folder by its name."""
    version = hashed_version_of(folders)
    try:
        with open(os.path.join(folders["arena"], os.path.basename(RELEASE_RECORD)), "rb") as file:
            return RELEASE if file.read() == version.encode() else version
    except FileNotFoundError:
        return version


def hashed_version_of(folders: Mapping[str, str]) -> str:
    """Return the version with its hash, even if these files are a release."""
    digest = hashlib.sha256()
    for name, path in installed_files(folders):
        if name != RELEASE_RECORD:
            with open(path, "rb") as file:
                digest.update(os.fsencode(name) + hashlib.sha256(file.read()).digest())
    # Without the letter, pip would drop the leading zeros of a hash that is all digits.
    return f"{RELEASE}+h{digest.hexdigest()[:10]}"


@functools.cache
def running_version() -> str:
    """Return the version of the packages that this process imports."""
    return version_of(running_folders())


def running_folders() -> dict[str, str]:
    """Return the folder of each package that this process imports."""
    specs = filter(None, map(importlib.util.find_spec, PACKAGES))
    return {spec.name: os.path.dirname(str(spec.origin)) for spec in specs}


def checkout_folders(root: str) -> dict[str, str]:
    """Return the folder of each package in a checkout."""
    return {
        name: os.path.join(root, "sdk" if name.startswith("uno_") else "", name)
        for name in PACKAGES
    }


def installed_files(folders: Mapping[str, str]) -> list[tuple[str, str]]:
    """Return the name in a wheel and the local path of each file that is not compiled."""
    files = [file for package in PACKAGES for file in _files_in(folders[package], package)]
    return sorted([*files, *project_files(folders["arena"])])


def project_folder(arena: str) -> str:
    """Return the folder that has PROJECT_FILES: the installed copy, or else the checkout."""
    above = os.path.dirname(os.path.realpath(arena))
    copy = os.path.join(arena, os.path.basename(PROJECT_COPY))
    return copy if os.path.isdir(copy) else above


def project_files(arena: str) -> Iterator[tuple[str, str]]:
    """Yield the name in a wheel and the local path of each of `PROJECT_FILES`."""
    folder = project_folder(arena)
    for pattern in PROJECT_FILES:
        for name in glob.glob(pattern, root_dir=folder):
            yield f"{PROJECT_COPY}/{name.replace(os.sep, '/')}", os.path.join(folder, name)


def _files_in(folder: str, prefix: str) -> Iterator[tuple[str, str]]:
    """Yield the name in a wheel and the local path of each installed file under a folder."""
    for entry in os.scandir(folder):
        name = f"{prefix}/{entry.name}"
        if entry.name.startswith(".") or entry.name == "__pycache__" or name == PROJECT_COPY:
            continue
        if not entry.is_dir():
            if name.endswith((".py", *DATA_SUFFIXES)):
                yield name, entry.path
        elif prefix != "sample_bots":  # The subfolders of sample_bots are not installed.
            yield from _files_in(entry.path, name)
