"""The imports and warm-up of the process from which `warm.py` forks."""

import gc
import importlib
import pkgutil
from pathlib import Path

import typer

import arena
from arena.cli.main import make_app
from arena.text.files import read_text
from arena.web.rendering import _templates

_LEFT_OUT = (
    "arena.__main__",
    "arena.dispatch.cluster",
    "arena.dispatch.dask_side",
    "arena.system.windows",
)

for module in pkgutil.walk_packages(arena.__path__, "arena."):
    if module.name not in _LEFT_OUT:
        importlib.import_module(module.name)
for template in _templates.list_templates():
    _templates.get_template(template)
# typer imports pydantic as it first reads a value that is not a switch.
_host = typer.main.get_command(make_app("host")).commands["host"]
_host.make_context("host", ["random", "random", "--matches", "1"])
read_text(Path(__file__), 1 << 20)  # The first call loads chardet's tables.
gc.freeze()
