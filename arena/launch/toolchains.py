"""Finds the files that a program needs in the sandbox, and none of their owner's settings."""

from __future__ import annotations

import functools
import os
import re
import shutil
import site
import subprocess
import sys
import sysconfig
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from arena.child_calls import ChildError, wait_for_output
from arena.launch.mounts import follow

COMMON_PROGRAMS = ("python3", "python", "node", "java", "cargo", "go", "ruby", "gcc", "clang")
"""A script or a Makefile may run these, though the bot's own command does not name them."""
_LIBRARIES = ("lib", "lib32", "lib64", "libexec")
_PARTS = ("bin", *_LIBRARIES, "include", "share", "pyvenv.cfg", "*-linux-gnu")
"""What is shown of an installation. Credentials live beside these: in `etc`, or `pip.conf`."""
_MORE_PARTS = {
    "bin/java": ("conf/security", "conf/*.properties", "jmods", "jre", "release"),
    "bin/kotlinc": ("build.txt",),
    "bin/mvn": ("boot", "conf/logging"),
    "Cellar": ("Cellar", "opt"),
    "pkg/tool": ("pkg", "src", "go.env", "VERSION"),
}
"""An installation's parts, by a file that tells which kind of installation it is."""
_SHIM_MANAGERS = ("pyenv", "rbenv", "nodenv", "goenv", "jenv", "asdf", "mise")
_PROXY_MANAGERS = {"rustup": "rustup", "volta-shim": "volta"}
"""Version managers, by the one program that all of their commands are links to."""
_PYTHON = re.compile(r"(python|pypy)[\d.]*t?")
_MANAGER_SECONDS = 20


@dataclass
class Toolchains:
    """What a sandbox needs in order to run some programs."""

    paths: set[Path] = field(default_factory=set)
    """The files, folders and links to show. No link is on the way to any of them."""
    search_path: list[str] = field(default_factory=os.get_exec_path)
    """PATH, with the real programs' folders ahead of their shims'."""
    unshimmed: dict[str, Path] = field(default_factory=dict)
    """By the name that was asked for, the real program behind a shim."""


def find_toolchains(programs: Iterable[str], words: Iterable[str] = ()) -> Toolchains:
    """The arena's Python, these programs, and any of `words` that is a program too.

    A stranger may choose both. Asking a version manager is slow, so it is not done for `words`.
    """
    found = Toolchains(set(_own_python()))
    may_ask = dict.fromkeys(words, False) | dict.fromkeys(programs, True)
    for name in may_ask:
        if (path := _locate(name)) is None:
            continue
        if manager := _manager_of(path):
            if not (may_ask[name] and (real := _ask(manager, path))):
                continue
            if str(real.parent) not in found.search_path:
                place = [*map(Path, found.search_path), path.parent].index(path.parent)
                found.search_path.insert(place, str(real.parent))
            path = found.unshimmed[name] = real
        found.paths |= _needed_by(path)
    return found


def _locate(name: str) -> Path | None:
    """Find only a program on PATH or a virtual environment's Python, so no bot opens a folder."""
    found = shutil.which(name) if "/" not in name or name.startswith("/") else None
    if found is None or not (path := Path(found)).is_absolute():
        return None
    if path.parent in (*map(Path, os.get_exec_path()), Path(sys.executable).parent):
        return path
    in_venv = (path.parent.parent / "pyvenv.cfg").is_file()
    return path if in_venv and _PYTHON.fullmatch(path.resolve().name) else None


def _manager_of(program: Path) -> Path | None:
    """The version manager, if the program is one of its shims."""
    real = program.resolve()
    for proxy, manager in _PROXY_MANAGERS.items():
        if (beside := real.with_name(proxy)).exists() and beside.samefile(real):
            return real.with_name(manager)
    if program.parent.name == "shims":
        root = program.parent.parent
        for manager in _SHIM_MANAGERS:
            on_path = shutil.which(manager) if manager in root.name else None
            if found := shutil.which(root / "bin" / manager) or on_path:
                return Path(found)
    return None


@functools.cache
def _ask(manager: Path, shim: Path) -> Path | None:
    """The program that a shim runs by default.

    It is asked in the root folder, since a bot's own might tell the manager what to run.
    """
    settings = {f"{manager.name.upper()}_ROOT": str(shim.parent.parent), "RUSTUP_AUTO_INSTALL": "0"}
    try:
        child = subprocess.Popen(
            [manager, "which", shim.name],
            cwd="/",
            env=os.environ | settings,
            stdin=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
        )
        answer, _ = wait_for_output(child, _MANAGER_SECONDS)
    except (OSError, ChildError):
        return None
    real = Path(os.fsdecode(answer.strip()))
    return real if not child.returncode and real.is_absolute() and real.is_file() else None


@functools.cache
def _own_python() -> frozenset[Path]:
    paths = _needed_by(Path(sys.executable))
    for prefix in (sys.prefix, sys.base_prefix):
        *links, real = follow(Path(prefix))
        paths |= {*links, *_parts_of(real)}
    # These matter where Python was installed straight into a home folder.
    libraries = [sysconfig.get_path("stdlib"), *site.getsitepackages()]
    libraries += [site.getusersitepackages()] if site.ENABLE_USER_SITE else []
    for library in [*map(Path, libraries), *Path(sys.base_prefix, "lib").glob("libpython*.so*")]:
        paths.update(follow(library))
    return frozenset(paths)


def _needed_by(program: Path) -> set[Path]:
    """The program, the links that lead to it, and the installation of each."""
    paths = set(steps := follow(program))
    for step in steps:
        prefix = step.parent.parent
        if step.parent.name == "bin" or (prefix / "pyvenv.cfg").is_file():
            paths |= _parts_of(prefix)
    return paths


def _parts_of(prefix: Path) -> set[Path]:
    """Return an installation's folders, or none for a home or a folder with no libraries."""
    home = os.path.expanduser("~")  # noqa: PTH111 (Path.home raises for a user with no home.)
    is_home = prefix == Path(home).resolve() or prefix.name == ".local"
    more = [
        part for mark, parts in _MORE_PARTS.items() if (prefix / mark).exists() for part in parts
    ]
    if is_home or not (more or any((prefix / name).is_dir() for name in _LIBRARIES)):
        return set()
    found = {path for part in (*_PARTS, *more) for path in prefix.glob(part)}
    return {path for path in found if path.parent == path.parent.resolve()}
