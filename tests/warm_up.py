"""What the process from which `warm.py` forks does first."""

import contextlib
import gc
import importlib
import io
import pkgutil

import arena
from arena.cli.main import make_app

_LEFT_OUT = ("arena.__main__", "arena.dispatch.cluster", "arena.dispatch.dask_side")

for module in pkgutil.walk_packages(arena.__path__, "arena."):
    if module.name not in _LEFT_OUT:
        importlib.import_module(module.name)
with contextlib.redirect_stdout(io.StringIO()):
    make_app()(["--version"], standalone_mode=False)  # typer imports more as it first reads a flag.
gc.freeze()
