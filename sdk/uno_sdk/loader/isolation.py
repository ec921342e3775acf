"""Isolation of each bot's modules, for when several bots are loaded in one process.

Python finds modules by name, and two bots may each have a `tuning.py`. So a bot's modules are put
into `sys.modules` while its code runs, and taken out when a bot with the same names needs them.
"""

from __future__ import annotations

import builtins
import contextlib
import pkgutil
import sys
import threading
from collections.abc import Callable
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType
from typing import Any

NEVER_OWN = sys.stdlib_module_names | {"uno_sdk", "uno_engine", "sample_bots", "__main__"}

_lock = threading.RLock()
_installed: list[ModuleIsolation] = []


class ModuleIsolation:
    """A context manager that makes one bot's modules importable while its code runs."""

    def __init__(self, file: Path, main: ModuleType) -> None:
        self._folder = file.parent
        self._main = main
        found = {module.name for module in pkgutil.iter_modules([str(self._folder)])} - NEVER_OWN
        self._sure_names = found
        """The names that shadow installed packages. A folder with no __init__.py does not."""
        self._names = found | {path.name for path in self._folder.glob("*/")} - NEVER_OWN
        self._modules = {file.stem: main} if file.stem in found else {}
        self._displaced: dict[str, ModuleType] = {}
        """The calling program's modules of the same names."""
        self._callers: set[str] = set()
        """Modules of this folder that the calling program had imported. They are left alone."""
        self._depth = 0

    def __enter__(self) -> None:
        with _lock:
            self._depth += 1
            if self not in _installed:
                self._install()
            if self._depth == 1:
                vars(sys.modules["__main__"]).setdefault("__getattr__", self._as_main)

    def __exit__(self, *_: object) -> None:
        with _lock:
            self._depth -= 1
            if self._depth == 0:
                if vars(sys.modules["__main__"]).get("__getattr__") == self._as_main:
                    del sys.modules["__main__"].__getattr__
                if self._displaced and self in _installed:
                    self._remove()

    def find_spec(self, name: str, *_: object, **__: object) -> ModuleSpec | None:
        """Find a module in the bot's folder first, as Python does for a script."""
        is_own = self._depth and name in self._sure_names
        return PathFinder.find_spec(name, [str(self._folder)]) if is_own else None

    def importer(self) -> Callable[..., ModuleType]:
        """Return the bot's `__import__`, which works even after another bot has been loaded."""

        def import_module(*arguments: Any, **keywords: Any) -> ModuleType:
            with self:
                return builtins.__import__(*arguments, **keywords)

        return import_module

    def _as_main(self, name: str) -> Any:
        """Look up a name of `__main__` in the bot's file, for pickles that it made as a script."""
        if name.startswith("__"):
            raise AttributeError(name)
        return getattr(self._main, name)

    def _install(self) -> None:
        for other in [other for other in _installed if other._names & self._names]:
            other._remove()
        self._callers = set()
        for name in self._loaded():
            if self._is_here(sys.modules[name]) and name not in self._modules:
                self._callers.add(name)
            elif name.partition(".")[0] in self._sure_names:
                self._displaced[name] = sys.modules.pop(name)
        sys.modules.update(self._modules)
        # The folder is added for child processes, after the standard library but before packages.
        places = (place for place, entry in enumerate(sys.path) if entry.endswith("-packages"))
        sys.path.insert(next(places, len(sys.path)), str(self._folder))
        sys.meta_path.insert(0, self)
        _installed.append(self)

    def _remove(self) -> None:
        _installed.remove(self)
        sys.meta_path.remove(self)
        own = [name for name in self._loaded() if name not in self._callers]
        self._modules = {
            name: sys.modules.pop(name) for name in own if self._is_here(sys.modules[name])
        }
        sys.modules.update(self._displaced)
        self._displaced = {}
        with contextlib.suppress(ValueError):
            sys.path.remove(str(self._folder))

    def _loaded(self) -> list[str]:
        """Return the names in `sys.modules` that this bot's folder could also supply."""
        tops = [name for name in self._names if name in sys.modules]
        packages = tuple(f"{name}." for name in tops if hasattr(sys.modules[name], "__path__"))
        candidates = list(sys.modules) if packages else []  # Searching them all is slow.
        return tops + [name for name in candidates if name.startswith(packages)]

    def _is_here(self, module: ModuleType) -> bool:
        place = vars(module).get("__file__") or next(iter(vars(module).get("__path__", ())), "")
        top = module.__name__.partition(".")[0]
        return module is self._main or str(place).startswith(f"{self._folder / top}")
