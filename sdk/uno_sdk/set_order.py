"""Warns of the one thing that makes `play` differ from `arena host`: the order of a set.

A card hashes as its text, and Python hashes text differently in each process unless it is started
with PYTHONHASHSEED=0, as a launched bot is. A running process cannot change that.
"""

from __future__ import annotations

import ast
import functools
import inspect
import sys
import textwrap
import warnings

from uno_sdk.bot import Bot

_TAKE_ORDER = {"max", "min", "list", "tuple", "iter", "enumerate"}


def warn_of_set_order(bot_class: type[Bot]) -> None:
    if sys.flags.hash_randomization and any(map(_walks_a_set, bot_class.__mro__[:-2])):
        warnings.warn(
            f"{bot_class.__name__} goes through a set, whose order differs in each process, so "
            "these may not be the matches that `arena host` plays. Use dict.fromkeys(…) in place "
            "of the set, or start Python with PYTHONHASHSEED=0.",
            RuntimeWarning,
            stacklevel=3,
        )


@functools.lru_cache(maxsize=64)
def _walks_a_set(cls: type) -> bool:
    """By its source, so it misses a set that is made in one function and used in another."""
    try:
        nodes = list(ast.walk(ast.parse(textwrap.dedent(inspect.getsource(cls)))))
    except (OSError, TypeError, SyntaxError):
        return False
    assigned = [node for node in nodes if isinstance(node, ast.Assign) and _is_set(node.value)]
    names = {ast.unparse(target) for node in assigned for target in node.targets}
    walked = [node.iter for node in nodes if isinstance(node, ast.For | ast.comprehension)]
    for call in (node for node in nodes if isinstance(node, ast.Call)):
        if isinstance(call.func, ast.Attribute) and call.func.attr == "pop":
            walked.append(call.func.value)
        elif ast.unparse(call.func) in _TAKE_ORDER:
            walked += call.args[:1]
    return any(_is_set(node) or ast.unparse(node) in names for node in walked)


def _is_set(node: ast.expr) -> bool:
    if isinstance(node, ast.BinOp):
        return _is_set(node.left)
    if isinstance(node, ast.Call):
        return ast.unparse(node.func) in ("set", "frozenset")
    return isinstance(node, ast.Set | ast.SetComp)
