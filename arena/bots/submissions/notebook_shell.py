"""The stand-in for Jupyter and Colab while a converted notebook runs as a bot.

It is copied into the bot's folder, so it must not import anything from the arena.
"""

from __future__ import annotations

import ast
import os
import runpy
import shlex
import sys
from typing import Any


class Ignored:
    """An object that accepts any call and does nothing, such as Colab's `files` or `drive`."""

    def __getattr__(self, name: str) -> Ignored:
        if name.startswith("__"):
            raise AttributeError(name)
        return self

    def __call__(self, *arguments: object, **keywords: object) -> Any:
        return {}


class Shell(Ignored):
    """The IPython shell, which runs the magics that change variables and ignores the rest."""

    def __init__(self) -> None:
        self._loop: Any = None

    def run_line_magic(self, name: str, line: str) -> Any:
        caller = sys._getframe(1)
        if name in ("time", "prun"):
            mode = "eval" if _is_expression(line) else "exec"
            return eval(compile(line, f"%{name}", mode), caller.f_globals, caller.f_locals)
        if name == "run" and os.path.isfile(file := shlex.split(line)[-1]):  # noqa: PTH113
            made = runpy.run_path(file, caller.f_globals)
            caller.f_globals.update({k: v for k, v in made.items() if not k.startswith("__")})
        if name in ("env", "set_env") and len(pair := line.replace("=", " ", 1).split(None, 1)) > 1:
            os.environ[pair[0]] = pair[1]
        return None

    def getoutput(self, command: str) -> list[str]:
        return []

    def run_awaiting(self, cell: str, variables: dict[str, Any]) -> None:
        """Run a cell that has `await` outside a function."""
        import asyncio

        self._loop = self._loop or asyncio.new_event_loop()
        code = compile(cell, "<cell>", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
        self._loop.run_until_complete(eval(code, variables))


def _is_expression(line: str) -> bool:
    return [type(node) for node in ast.parse(line).body] == [ast.Expr]


def get_ipython() -> Shell:
    return _SHELL


def __getattr__(name: str) -> Any:
    """Return `display`, or a part of google.colab."""
    return getattr(Ignored(), name)


_SHELL = Shell()
