"""A Jupyter notebook as Python files."""

from __future__ import annotations

import contextlib
import io
import re
import textwrap
import tokenize
from pathlib import Path

import msgspec

from arena.errors import InputError

MAX_BYTES = 64 << 20
_MAGIC = re.compile(r"\s*(?:(?:[\w, ]+=\s*)?(?:%[A-Za-z]|![^=])|\?\??\w|[\w.]+\?\??\s*$)")
_CELL_MAGIC = re.compile(r"\s*%%(\w+)(.*)\n?")
_HAS_PYTHON_BODY = ("time", "capture", "prun")


class _Cell(msgspec.Struct):
    cell_type: str
    source: str | list[str] = ""


class _Notebook(msgspec.Struct):
    cells: list[_Cell]


def convert(notebook: Path) -> dict[str, str]:
    """By name: its code cells as one file, and the .py files that it writes with %%writefile."""
    if notebook.stat().st_size > MAX_BYTES:
        raise InputError(f"the notebook is over the limit of {MAX_BYTES >> 20} MiB.")
    try:
        cells = msgspec.json.decode(notebook.read_text("utf-8-sig"), type=_Notebook).cells
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise InputError(f"it is not a notebook as Jupyter saves one: {error}.") from None
    code, written = [], dict[str, str]()
    for text in ("".join(cell.source) for cell in cells if cell.cell_type == "code"):
        magic = _CELL_MAGIC.match(text)
        body = text[magic.end() :] if magic else text
        if not magic or magic[1] in _HAS_PYTHON_BODY:
            code.append(_without_magics(textwrap.dedent(body)))
        elif magic[1] in ("writefile", "file") and (file := re.search(r"[\w-]+\.py", magic[2])):
            earlier = written.get(file[0], "") if "-a" in magic[2].split() else ""
            written[file[0]] = f"{earlier}{body}\n"
    # With a file written, the other cells are there to try it out.
    return written or {f"{notebook.stem}.py": "\n\n".join(code) + "\n"}


def _without_magics(cell: str) -> str:
    """Only where a statement begins: inside brackets or a string, `%` is Python's."""
    waiting, lines, begins = io.StringIO(cell), [], True

    def next_line() -> str:
        nonlocal begins
        line = waiting.readline()
        if begins and _MAGIC.match(line):
            line = f"{line[: len(line) - len(line.lstrip())]}pass  # {line.strip()}\n"
        begins = begins and line.strip()[:1] in ("", "#")
        lines.append(line)
        return line

    with contextlib.suppress(tokenize.TokenError, SyntaxError):  # Importing it will say more.
        for token in tokenize.generate_tokens(next_line):
            begins = begins or token.type == tokenize.NEWLINE
    return "".join(lines) + waiting.read()
