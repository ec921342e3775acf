"""This module converts a Jupyter notebook to Python files."""

from __future__ import annotations

import codecs
import os
import re
from pathlib import Path

import msgspec

from arena.errors import InputError

MAX_BYTES = 64 << 20
_MAGIC = re.compile(r"\s*+(?:(?:[\w, ]++=\s*+)?(?:%[A-Za-z]|![^=])|\?\??\w|[\w.]++\?\??\s*+$)")
_CELL_MAGIC = re.compile(r"\s*+%%(\w++)(.*+)\n?")
_PYTHON_FILE = re.compile(r"(?<![\w-])[\w-]++\.py")
_STRINGS = "|".join(
    rf"{quote * 3}(?:[^\\{quote}]++|\\.?|{quote}(?!{quote * 2}))*+(?:{quote * 3})?"
    rf"|{quote}(?:[^\\{quote}\n]++|\\.?)*+{quote}?"
    for quote in "'\""
)
_TOKEN = re.compile(rf"#[^\n]*+|{_STRINGS}|\\\r?\n|[()\[\]{{}}\n]", re.DOTALL)
"""What decides where a statement ends. The time of `tokenize` grows with a line's square."""
_NESTING = dict.fromkeys("([{", 1) | dict.fromkeys(")]}", -1)
_HAS_PYTHON_BODY = ("time", "capture", "prun")


class _Cell(msgspec.Struct):
    cell_type: str
    source: str | list[str] = ""


class _Notebook(msgspec.Struct):
    cells: list[_Cell]


def convert(notebook: Path) -> dict[str, str]:
    """Return, by name, the .py files that the notebook writes, or else its code as one file."""
    if notebook.stat().st_size > MAX_BYTES:
        raise InputError(f"the notebook is over the limit of {MAX_BYTES >> 20} MiB.")
    try:
        cells = msgspec.json.decode(
            notebook.read_bytes().removeprefix(codecs.BOM_UTF8), type=_Notebook
        ).cells
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise InputError(f"it is not a notebook as Jupyter saves one: {error}.") from None
    code, written = [], dict[str, list[str]]()
    for text in ("".join(cell.source) for cell in cells if cell.cell_type == "code"):
        magic = _CELL_MAGIC.match(text)
        body = text[magic.end() :] if magic else text
        if not magic or magic[1] in _HAS_PYTHON_BODY:
            code.append(_without_magics(_dedented(body)))
        elif magic[1] in ("writefile", "file") and (file := _PYTHON_FILE.search(magic[2])):
            if "-a" not in magic[2].split():
                written[file[0]] = []
            written.setdefault(file[0], []).append(f"{body}\n")
    # With a file written, the other cells are there to try it out.
    files = {name: "".join(parts) for name, parts in written.items()}
    return files or {f"{notebook.stem}.py": "\n\n".join(code) + "\n"}


def _dedented(cell: str) -> str:
    """As `textwrap.dedent`, which makes a regular expression of the margin, however long."""
    lines = [line if line.strip(" \t") else "" for line in cell.split("\n")]
    start = os.path.commonprefix([line for line in lines if line])  # noqa: RUF071
    margin = len(start) - len(start.lstrip(" \t"))
    return "\n".join(line[margin:] for line in lines)


def _without_magics(cell: str) -> str:
    """Only where a statement begins: inside brackets or a string, `%` is Python's."""
    kept, start = [], 0
    while start < len(cell):
        line = cell[start : cell.find("\n", start) + 1 or len(cell)]
        if _MAGIC.match(line):
            end = start + len(line)
            kept.append(f"{line[: len(line) - len(line.lstrip())]}pass  # {line.strip()}\n")
        else:
            end = _end_of_statement(cell, start)
            kept.append(cell[start:end])
        start = end
    return "".join(kept)


def _end_of_statement(cell: str, start: int) -> int:
    depth = 0
    for token in _TOKEN.finditer(cell, start):
        depth += _NESTING.get(token[0], 0)
        if token[0] == "\n" and depth <= 0:
            return token.end()
    return len(cell)
