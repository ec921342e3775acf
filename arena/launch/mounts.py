"""Turns the paths that a sandbox is to see, and not to see, into bubblewrap's arguments."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path

_SYSTEM = (
    *("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64"),
    *("/etc/alternatives", "/etc/ld.so.cache", "/etc/localtime", "/etc/ssl/openssl.cnf"),
)
_NOT_SYSTEM = ("/usr/src", "/usr/local/src", "/usr/etc", "/usr/local/etc")
"""A container's working folder is often in the first, and npm keeps tokens in the last two."""
_MOST_LINKS = 40


def follow(path: Path) -> list[Path]:
    """Each link on the way to an absolute path, and then the place where it really is."""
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
    """The system's folders and `shown`, read-only, less the folders in `hidden`.

    The nearest listed folder decides for a path. A link is shown as a link, which opens nothing.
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
            # Made by --dir, the folders above it can be entered by any user.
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
        """Return the last arguments, which make folders read-only once all is mounted in them."""
        covers = [str(path) for path, is_shown in self._changes.items() if not is_shown]
        return [word for folder in (*covers, "/dev", "/") for word in ("--remount-ro", folder)]
