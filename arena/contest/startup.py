"""The checks that `serve` makes as it starts, so that no submission waits for ever."""

from __future__ import annotations

import os
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

from arena import system
from arena.bots.cache import CACHE_VARIABLE, cache_folder
from arena.contest.web.sandbox_contents import trial_build
from arena.errors import ArenaError, InputError, is_out_of_room
from arena.store.manifest import Limits

STARTER_PROGRAMS = {"C++": ("g++",), "Java": ("javac", "java"), "JavaScript": ("node",)}
"""The programs that each starter needs, apart from the Python one."""


def check_machine(folder: Path, limits: Limits, warn: Callable[[str], None]) -> None:
    """Refuse to start if the server could not check submissions, and warn of a missing compiler."""
    _require_writable(folder, "the contest")
    try:
        _require_writable(cache_folder("builds"), "bots' builds")
    except ArenaError as error:
        if os.environ.get(CACHE_VARIABLE):
            raise InputError(str(error)) from None
        os.environ[CACHE_VARIABLE] = str(folder.resolve() / "cache")  # A service may have no home.
    _require_writable(Path(tempfile.gettempdir()), "running bots")
    for language, programs in STARTER_PROGRAMS.items():
        if missing := [program for program in programs if not shutil.which(program)]:
            warn(f"{missing[0]} is not on the server's PATH, so {language} bots will be rejected.")
    try:
        trial_build("env", limits.memory_limit)  # Submissions are read through `env`.
    except ArenaError as error:
        raise InputError(
            f"no submission could be checked, since {error}\nIs /usr/bin on the server's PATH?"
        ) from None


def _require_writable(folder: Path, purpose: str) -> None:
    try:
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        if not is_out_of_room(error):  # On a full disk the site still serves, and says so.
            raise InputError(
                f"{folder} is for {purpose}, but user {system.user_id()} cannot write there: "
                f"{error.strerror}. Give it to the user that runs the server."
            ) from None
