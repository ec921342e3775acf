"""Bubblewrap's mount arguments, from the paths that a sandbox may and may not see."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path

_SYSTEM = (
    *("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64"),
    *("/etc/alternatives", "/etc/ld.so.cache", "/etc/localtime", "/etc/ssl/openssl.cnf"),
)
_NOT_SYSTEM = ("/usr/src", "/usr/local/src", "/usr/etc", "/usr/local/etc")
"""System folders that are hidden: containers often work in `src`, and npm keeps tokens in `etc`."""
_MOST_LINKS = 40


def follow(path: Path) -> list[Path]:
    """Return each symbolic link on the way to an absolute path, followed by the real path."""
    links: list[Path] = []
    here, ahead = Path("/"), list(path.parts)
    while ahead and len(links) < _MOST_LINKS:
        part = ahead.pop(0)
        step = here.parent if part == ".." else here / part
        if os.path.islink(step):  # noqa: PTH114  Path's own raises if it may not look.
            links.append(step)
            ahead[:0] = step.readlink().parts
        else:
            here = step
    return links if ahead else [*links, here]


class Mounts:
    """A read-only view of the system's folders and `shown`, without the folders in `hidden`.

    A path follows the nearest listed folder above it. A symbolic link is shown only as a link, so
    it does not expose its target.
    """

    def __init__(self, shown: Iterable[Path], hidden: Iterable[Path]) -> None:
        system = [*map(Path, _SYSTEM), *Path("/etc").glob("java*")]
        wanted = {path.resolve(): False for path in (*map(Path, _NOT_SYSTEM), *hidden)}
        wanted |= dict.fromkeys([*shown, *(step for path in system for step in follow(path))], True)
        self._changes: dict[Path, bool] = {}
        for path in sorted(wanted):
            if wanted[path] != self.shows(path) and os.path.lexists(path):
                self._changes[path] = wanted[path]

    def shows(self, path: Path) -> bool:
        return next((self._changes[p] for p in (path, *path.parents) if p in self._changes), False)

    def arguments(self) -> list[str]:
        arguments, made = [], set()
        for path, is_shown in self._changes.items():
            if not is_shown:
                arguments += ["--tmpfs", str(path)]
                continue
            # --dir makes the parent folders accessible to any user.
            for parent in reversed(path.parents[:-1]):
                if parent not in made:
                    made.add(parent)
                    arguments += ["--dir", str(parent)]
            if path.is_symlink():
                arguments += ["--symlink", str(path.readlink()), str(path)]
            else:
                arguments += ["--ro-bind-try", str(path), str(path)]
        return arguments

    def closing_arguments(self) -> list[str]:
        """Return the arguments that make folders read-only. They must come after all mounts."""
        covers = [str(path) for path, is_shown in self._changes.items() if not is_shown]
        return [word for folder in (*covers, "/dev", "/") for word in ("--remount-ro", folder)]
