"""The `git:REV:PATH` bots, which are checked out in the cache, not in the working tree."""

from __future__ import annotations

import contextlib
import os
import re
import subprocess
from pathlib import Path

from arena import system
from arena.bots.cache import cache_folder
from arena.errors import InputError
from arena.fs import scratch_folder
from arena.system.locks import lock

_SET_FOR_HOOKS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")
"""The variables that git sets for a hook. They would stop it finding a path's repository."""


def checked_out(revision: str, path: str) -> tuple[Path, str]:
    """Return where `path` is in a copy of that revision, and the hash of its commit.

    The copy is kept for `resume` and `debug`. If the revision is only a tree, the hash is "".
    """
    wanted = Path(path).absolute()
    near = next(folder for folder in (wanted, *wanted.parents) if folder.is_dir())
    root = Path(_git(near, "rev-parse", "--show-toplevel"))
    try:
        commit = _git(root, "rev-parse", "--verify", "--end-of-options", f"{revision}^{{}}")
        tree = _git(root, "rev-parse", "--verify", f"{commit}^{{tree}}")
    except InputError:
        raise InputError(f"{root} has no revision {revision!r}.") from None
    cache = cache_folder("git")
    (copy := cache / tree).mkdir(parents=True, exist_ok=True)
    with lock(cache / f"{tree}.lock"), scratch_folder(cache) as scratch:
        git_dir = Path(_git(root, "rev-parse", "--absolute-git-dir"))
        _restore(copy.resolve(), tree, git_dir, root, scratch / "index")
    here = near.resolve() / wanted.relative_to(near)
    # The path may be relative to the current folder, or as in git, to the repository's root.
    for place in (copy / here.relative_to(root), copy / path):
        if place.exists() and place.resolve().is_relative_to(copy.resolve()):
            _lend_environments(root / place.relative_to(copy), place)
            return place, "" if commit == tree else commit
    raise InputError(f"revision {revision} has no {path}.")


def _restore(copy: Path, tree: str, git_dir: Path, working: Path, index: Path) -> None:
    """Make `copy` hold exactly that tree, with each submodule at its pinned commit.

    This is repeated at every use, because the bot may have overwritten its data as it played.
    """
    elsewhere = {"GIT_DIR": str(git_dir), "GIT_WORK_TREE": str(copy), "GIT_INDEX_FILE": str(index)}
    index.unlink(missing_ok=True)
    _git(copy, "read-tree", "--no-sparse-checkout", "--no-recurse-submodules", tree, **elsewhere)
    _git(copy, "update-index", "-q", "--refresh", **elsewhere)
    _git(copy, "checkout-index", "--all", "--force", **elsewhere)
    _git(copy, "clean", "-fdxq", **elsewhere)
    entries = _git(copy, "ls-files", "--stage", "-z", **elsewhere)
    for commit, path in re.findall(r"(?:^|\0)160000 (\w+) 0\t([^\0]+)", entries):
        # Git keeps a submodule that was later moved or removed in `modules`, under its name.
        kept = [git_dir / "modules" / name for name in _submodule_names(copy, path)]
        source = _holder_of(commit, [working / path / ".git", *kept], copy)
        if source is None:
            raise InputError(
                f"that revision needs commit {commit[:12]} of the submodule {working / path}, "
                "which this clone lacks. Run `git submodule update --init --recursive`, with "
                "that revision checked out if today's pins another commit."
            )
        _restore(copy / path, commit, source, working / path, index)


def _submodule_names(copy: Path, path: str) -> list[str]:
    """Return the names that the copy's .gitmodules gives to the submodule at `path`."""
    if not (copy / ".gitmodules").is_file():
        return []
    settings = _git(copy, "config", "--file", ".gitmodules", "--list", "-z")
    names = re.findall(rf"submodule\.([^\0]+)\.path\n{re.escape(path)}\0", settings)
    return [name for name in names if not Path(name).is_absolute() and ".." not in Path(name).parts]


def _holder_of(commit: str, git_dirs: list[Path], copy: Path) -> Path | None:
    """Return the first of these git directories that has the commit."""
    for git_dir in git_dirs:
        with contextlib.suppress(InputError):
            elsewhere = {"GIT_DIR": str(git_dir), "GIT_WORK_TREE": str(copy)}
            _git(copy, "cat-file", "-e", commit, **elsewhere)
            return Path(_git(copy, "rev-parse", "--absolute-git-dir", **elsewhere))
    return None


def _lend_environments(working: Path, copy: Path) -> None:
    """Link the working tree's virtual environments into the copy, since git has none."""
    for mark in working.glob("*/pyvenv.cfg") if copy.is_dir() and working.is_dir() else ():
        with contextlib.suppress(FileExistsError):
            system.link_folder(copy / mark.parent.name, mark.parent)


def _git(folder: Path, *words: str, **environment: str) -> str:
    inherited = {name: value for name, value in os.environ.items() if name not in _SET_FOR_HOOKS}
    try:
        done = subprocess.run(
            ["git", *words],
            cwd=folder,
            env=inherited | environment,
            capture_output=True,
            check=False,
        )
    except FileNotFoundError:
        raise InputError("git:REV:PATH needs git, which was not found.") from None
    if done.returncode:
        raise InputError(f"git failed in {folder}: {done.stderr.decode(errors='replace').strip()}")
    return os.fsdecode(done.stdout).removesuffix("\n")
