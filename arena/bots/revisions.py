"""`git:REV:PATH`: a bot as it was in a commit. The working tree is left alone."""

from __future__ import annotations

import contextlib
import fcntl
import os
import subprocess
from pathlib import Path

from arena.bots.cache import cache_folder
from arena.bots.scratch import scratch_folder
from arena.errors import InputError


def checked_out(revision: str, path: str) -> Path:
    """Where `path` is in a copy of that whole commit. It is kept, for `resume` and `debug`."""
    wanted = Path(path).absolute()
    near = next(folder for folder in (wanted, *wanted.parents) if folder.is_dir())
    root = Path(_git(near, "rev-parse", "--show-toplevel"))
    try:
        tree = _git(root, "rev-parse", "--verify", "--end-of-options", f"{revision}^{{tree}}")
    except InputError:
        raise InputError(f"{root} has no revision {revision!r}.") from None
    cache = cache_folder("git")
    (copy := cache / tree).mkdir(parents=True, exist_ok=True)
    with (cache / f"{tree}.lock").open("wb") as lock, scratch_folder(cache) as scratch:
        fcntl.flock(lock, fcntl.LOCK_EX)
        elsewhere = {
            "GIT_DIR": _git(root, "rev-parse", "--absolute-git-dir"),
            "GIT_WORK_TREE": str(copy.resolve()),
            "GIT_INDEX_FILE": str(scratch / "index"),
        }
        # Each time, since the bot may have written over its data when it last played.
        _git(copy, "read-tree", "--no-sparse-checkout", tree, **elsewhere)
        _git(copy, "update-index", "-q", "--refresh", **elsewhere)
        _git(copy, "checkout-index", "--all", "--force", **elsewhere)
        _git(copy, "clean", "-fdxq", **elsewhere)
    here = near.resolve() / wanted.relative_to(near)
    # From here, as a shell completes it, or else from the top, as git takes it.
    for place in (copy / here.relative_to(root), copy / path):
        if place.exists() and place.resolve().is_relative_to(copy.resolve()):
            _lend_environments(root / place.relative_to(copy), place)
            return place
    raise InputError(f"revision {revision} has no {path}.")


def _lend_environments(working: Path, copy: Path) -> None:
    """A virtual environment is never committed, so a bot.toml that names one gets today's."""
    for mark in working.glob("*/pyvenv.cfg") if copy.is_dir() and working.is_dir() else ():
        with contextlib.suppress(FileExistsError):
            (copy / mark.parent.name).symlink_to(mark.parent)


def _git(folder: Path, *words: str, **environment: str) -> str:
    try:
        done = subprocess.run(
            ["git", *words],
            cwd=folder,
            env=os.environ | environment,
            capture_output=True,
            check=False,
        )
    except FileNotFoundError:
        raise InputError("git:REV:PATH needs git, which was not found.") from None
    if done.returncode:
        raise InputError(f"git failed in {folder}: {os.fsdecode(done.stderr).strip()}")
    return os.fsdecode(done.stdout).removesuffix("\n")
