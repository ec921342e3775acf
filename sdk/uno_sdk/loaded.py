"""Module names for bots' files, by which any Python process can import them again.

Process pools and pickles find a function by its module's name. If a file's own name cannot be used,
its module becomes a child of this one, named after the file's path. Users' pickles therefore
contain this module's name, so it must not change.
"""

from __future__ import annotations

import itertools
import sys
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType
from urllib.parse import unquote

__path__: list[str] = []
_copies = itertools.count(1)


def name_for(file: Path) -> str:
    """Return a module name for the file. It is new each time, since the file may be edited."""
    escaped = str(file).replace("%", "%25").replace(".", "%2E")
    return f"{__name__}.{escaped}#{next(_copies)}"


class _Finder:
    """An import hook that loads a module named by `name_for` from the path in its name."""

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name.rpartition(".")[0] == __name__ else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        from uno_sdk.loader import import_file

        path = unquote(module.__name__.rpartition(".")[2].rpartition("#")[0])
        import_file(Path(path), module.__name__)


sys.meta_path.append(_Finder())
