"""What `serve` checks about its machine as it starts, so that no upload waits for ever."""

from __future__ import annotations

import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

from arena import system
from arena.bots.cache import cache_folder, keep_cache_in
from arena.contest.web.sandbox_contents import trial_build
from arena.errors import ArenaError, InputError, is_out_of_room
from arena.store.manifest import Limits

CACHE_FOLDER = "cache"
STARTER_PROGRAMS = {"C++": ("g++",), "Java": ("javac", "java"), "JavaScript": ("node",)}
"""What the starters need, other than Python's."""


def check_machine(folder: Path, limits: Limits, warn: Callable[[str], None]) -> None:
    """Refuse to start if the server could not check uploads, and warn of a missing compiler."""
    _require_writable(folder, "the contest")
    keep_cache_in(folder / CACHE_FOLDER)
    try:
        builds = cache_folder("builds")
    except ArenaError as error:
        raise InputError(str(error)) from None
    _require_writable(builds, "bots' builds")
    _require_writable(Path(tempfile.gettempdir()), "running bots")
    for language, programs in STARTER_PROGRAMS.items():
        if missing := [program for program in programs if not shutil.which(program)]:
            warn(f"{missing[0]} is not on the server's PATH, so {language} bots will be rejected.")
    try:
        trial_build("env", limits.memory_limit)  # The reader of uploads is started with `env`.
    except ArenaError as error:
        raise InputError(
            f"no upload could be checked, since {error}\nIs /usr/bin on the server's PATH?"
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
