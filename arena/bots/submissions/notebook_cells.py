"""The conversion of notebook cells to plain Python, using IPython's own transformer."""

from __future__ import annotations

import ast
import re
import warnings

from IPython.core.inputtransformer2 import TransformerManager

from arena.errors import InputError

SHELL_MODULE = "_notebook_shell"
_MOST_PARSED = 256 << 10
"""The longest cell that is parsed. A longer one is data, and its tree could take gigabytes."""
_MOST_IN_A_LINE = 2000
_MOST_TOKENIZED = 500_000
_BARE_MAGIC = re.compile(
    r"(?:pip|conda|mamba|uv|cd|ls|pwd|cat|cp|mv|rm|mkdir|env|run|time|timeit|who|whos|matplotlib"
    r"|load_ext|autoreload)(?: ++[^=(,\n].*+)?"
)
"""The magics that Jupyter accepts without their %, in a cell of one line."""
_FROM_COLAB = re.compile(r"^from google\.colab import ", re.MULTILINE)
"""An import from Colab. An indented one is left, as it usually tests for Colab under `try`."""


class CellConverter(TransformerManager):
    """The converter of one notebook's cells, which also collects their `future_imports`."""

    def __init__(self) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self.future_imports: list[str] = []
        self._tokenized = 0

    def to_python(self, cell: str) -> str:
        """Return the cell as Python. An invalid cell is unchanged, so that Python reports it."""
        if len(cell) > _MOST_PARSED:
            return cell
        if (tree := _parsed(cell)) is None or cell.strip() in ("ls", "pwd", "who", "whos", "env"):
            if max(map(len, cell.split("\n"))) > _MOST_IN_A_LINE:
                return cell  # The transformer's time grows with the square of a line's length.
            try:
                bare = _BARE_MAGIC.fullmatch(cell.strip())
                cell = self.transform_cell(f"%{bare[0]}" if bare else cell)
            except (SyntaxError, ValueError, RuntimeError, IndexError):
                return cell
            tree = _parsed(cell)
        if tree is not None:
            cell = self._without_future_imports(cell, tree)
        cell = _FROM_COLAB.sub(f"from {SHELL_MODULE} import ", cell)
        if tree is not None and _awaits(tree):
            return f"get_ipython().run_awaiting({cell!r}, globals())\n"
        return cell

    def do_one_token_transform(self, lines: list[str]) -> tuple[bool, list[str]]:
        """Transform one magic. IPython tokenises the whole cell for each, so this is limited."""
        self._tokenized += sum(map(len, lines))
        if self._tokenized > _MOST_TOKENIZED:
            raise InputError(
                "the notebook has too many magics in long cells. Put them in cells of their own."
            )
        return super().do_one_token_transform(lines)  # type: ignore[no-untyped-call,no-any-return]

    def _without_future_imports(self, cell: str, tree: ast.Module) -> str:
        """Move a cell's `__future__` imports to `future_imports`, for the module's top."""
        lines = cell.split("\n")
        for node in tree.body:
            if isinstance(node, ast.ImportFrom) and node.module == "__future__":
                self.future_imports.append(ast.unparse(node))
                end = node.end_lineno or node.lineno
                rest = lines[end - 1][node.end_col_offset :]
                lines[node.lineno - 1 : end] = [""] * (end - node.lineno) + [f"pass{rest}"]
        return "\n".join(lines)


def _parsed(cell: str) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(cell)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def _awaits(tree: ast.AST) -> bool:
    """Return whether the cell has `await`, `async for` or `async with` outside a function."""
    nodes = [tree]
    for node in nodes:
        if isinstance(node, ast.Await | ast.AsyncFor | ast.AsyncWith):
            return True
        if isinstance(node, ast.comprehension) and node.is_async:
            return True
        if not isinstance(node, ast.AsyncFunctionDef):
            nodes += ast.iter_child_nodes(node)
    return False
