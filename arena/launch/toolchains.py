"""The search for the files that a program needs in the sandbox, without its owner's settings."""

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
"""The programs that a script or a Makefile may run without the bot's command naming them."""
_LIBRARIES = ("lib", "lib32", "lib64", "libexec")
_PARTS = ("bin", *_LIBRARIES, "include", "share", "pyvenv.cfg", "*-linux-gnu")
"""The parts of an installation that are shown. `etc` and `pip.conf` may hold credentials."""
_MORE_PARTS = {
    "bin/java": ("conf/security", "conf/*.properties", "jmods", "jre", "release"),
    "bin/kotlinc": ("build.txt",),
    "bin/mvn": ("boot", "conf/logging"),
    "Cellar": ("Cellar", "opt"),
    "pkg/tool": ("pkg", "src", "go.env", "VERSION"),
}
"""Further parts to show, keyed by a file that identifies the kind of installation."""
_SHIM_MANAGERS = ("pyenv", "rbenv", "nodenv", "goenv", "jenv", "asdf", "mise")
_PROXY_MANAGERS = {"rustup": "rustup", "volta-shim": "volta"}
"""Version managers, keyed by the proxy program that all of their commands link to."""
_PYTHON = re.compile(r"(python|pypy)[\d.]*t?")
_MANAGER_SECONDS = 20


@dataclass
class Toolchains:
    paths: set[Path] = field(default_factory=set)
    """The files, folders and links to show. None has a symbolic link among its parents."""
    search_path: list[str] = field(default_factory=os.get_exec_path)
    """PATH, with the folder of each real program ahead of its shim's folder."""
    unshimmed: dict[str, Path] = field(default_factory=dict)
    """The real program behind each shim, keyed by the name that was asked for."""


def find_toolchains(programs: Iterable[str], words: Iterable[str] = ()) -> Toolchains:
    """Find the files of the arena's Python, of `programs`, and of any `words` that are programs.

    Both lists may come from an untrusted bot. Version managers are slow, so they are not asked
    about `words`.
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
    """Find a program on PATH, or a virtual environment's Python.

    Other paths are refused, or a bot could expose any folder by naming a program in it.
    """
    found = shutil.which(name) if "/" not in name or name.startswith("/") else None
    if found is None or not (path := Path(found)).is_absolute():
        return None
    if path.parent in (*map(Path, os.get_exec_path()), Path(sys.executable).parent):
        return path
    in_venv = (path.parent.parent / "pyvenv.cfg").is_file()
    return path if in_venv and _PYTHON.fullmatch(path.resolve().name) else None


def _manager_of(program: Path) -> Path | None:
    """Return the version manager that the program is a shim of, if any."""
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
    """Return the program that a shim runs by default.

    The manager runs in `/`, because a file in the bot's folder could tell it what to run.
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
    # These are needed if Python was installed directly into a home folder.
    libraries = [sysconfig.get_path("stdlib"), *site.getsitepackages()]
    libraries += [site.getusersitepackages()] if site.ENABLE_USER_SITE else []
    for library in [*map(Path, libraries), *Path(sys.base_prefix, "lib").glob("libpython*.so*")]:
        paths.update(follow(library))
    return frozenset(paths)


def _needed_by(program: Path) -> set[Path]:
    """Return the program, the links that lead to it, and the installation around each."""
    paths = set(steps := follow(program))
    for step in steps:
        prefix = step.parent.parent
        if step.parent.name == "bin" or (prefix / "pyvenv.cfg").is_file():
            paths |= _parts_of(prefix)
    return paths


def _parts_of(prefix: Path) -> set[Path]:
    """Return an installation's parts, or nothing for a home folder or one with no libraries."""
    home = os.path.expanduser("~")  # noqa: PTH111 (Path.home raises for a user with no home.)
    is_home = prefix == Path(home).resolve() or prefix.name == ".local"
    more = [
        part for mark, parts in _MORE_PARTS.items() if (prefix / mark).exists() for part in parts
    ]
    if is_home or not (more or any((prefix / name).is_dir() for name in _LIBRARIES)):
        return set()
    found = {path for part in (*_PARTS, *more) for path in prefix.glob(part)}
    return {path for path in found if path.parent == path.parent.resolve()}
