"""The conversion of a Jupyter or Colab notebook to the files of a bot."""

from __future__ import annotations

import codecs
import json
import os
import re
from dataclasses import dataclass
from importlib import resources
from pathlib import Path, PurePosixPath

import msgspec

from arena.bots.bot_toml import BOT_TOML
from arena.bots.submissions.archives import MAX_DEPTH
from arena.bots.submissions.entry_point import defines_a_bot, several_bots
from arena.errors import InputError
from arena.packages import require

MAX_BYTES = 64 << 20
SHELL_FILE = "_notebook_shell.py"
_CELL_MAGIC = re.compile(r"(?:\s*+#.*+)*+\s*+%%(\w++)(.*+)\n?")
"""The magic that begins a cell. Colab allows comments before it, such as its own `#@title`."""
_HAS_PYTHON_BODY = ("time", "capture", "prun")
_SHELL_LINE = re.compile(r"get_ipython\(\)\.(?:system|getoutput)\(['\"] *+([\w./-]{1,20})")
_FILE_NAME = re.compile(r"""["']([\w-]{1,60}+\.\w{1,8}+)["']""")
_SUBCLASS = re.compile(r"^class \w++\((?!(?:uno_sdk\.)?Bot\))(?:\w++\.)?(\w++)", re.MULTILINE)


class _Cell(msgspec.Struct):
    """A cell, as Jupyter saves it."""

    cell_type: str
    source: str | list[str] = ""


class _Notebook(msgspec.Struct):
    """A notebook, as Jupyter saves it."""

    cells: list[_Cell]


@dataclass
class Converted:
    """A converted notebook: each file's text by its name, and notes on what was dropped."""

    files: dict[str, str]
    steps: list[str]


def convert(notebook: Path) -> Converted:
    """Return the files that the notebook writes, and its other cells as one module."""
    cells, files, steps = _sort_cells(notebook)
    code = _as_module(cells)
    if commands := dict.fromkeys(_SHELL_LINE.findall(code)):
        steps.append(f"its shell lines are not run ({', '.join([*commands][:5])})")
    if "drive.mount(" in code:
        steps.append("Google Drive cannot be mounted outside Colab, so its files are not there")
    module = f"{notebook.stem}.py"
    if module in files or notebook.with_name(module).exists():
        module = f"{notebook.stem}_cells.py"
    bots = [name for name, text in files.items() if name.endswith(".py") and _is_bot(text)]
    if BOT_TOML in files or (bots and not _extends(code, [files[name] for name in bots])):
        if _is_bot(code) and files.keys().isdisjoint((BOT_TOML, "bot.py")):
            raise several_bots([*bots, f"the cells of {notebook.name}"])
        if not _prepares(code, bots, files, notebook.parent):
            if cells:
                steps.append("the cells that write no file are not run")
            return Converted(files, steps)
        code += f"\nfrom {PurePosixPath(bots[0]).stem} import *\n"
    if bots:
        files[BOT_TOML] = f"file = {json.dumps(module, ensure_ascii=False)}\n"
    if SHELL_FILE.removesuffix(".py") in code:
        shell = resources.files(__package__).joinpath("notebook_shell.py")
        files[SHELL_FILE] = shell.read_text("utf-8")
    return Converted(files | {module: code}, steps)


def has_another_bot(notebook: Path, file_name: str) -> bool:
    """Return whether a notebook defines a bot, and does not write the file of this name."""
    try:
        cells, files, _ = _sort_cells(notebook)
    except InputError:
        return False
    return file_name not in files and any(map(_is_bot, [*cells.values(), *files.values()]))


def _sort_cells(notebook: Path) -> tuple[dict[int, str], dict[str, str], list[str]]:
    """Return the Python cells by number, the files that %%writefile makes, and notes."""
    if notebook.stat().st_size > MAX_BYTES:
        raise InputError(f"the notebook is over the limit of {MAX_BYTES >> 20} MiB.")
    try:
        data = notebook.read_bytes().removeprefix(codecs.BOM_UTF8)
        saved = msgspec.json.decode(data, type=_Notebook).cells
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise InputError(f"it is not a notebook as Jupyter saves one: {error}.") from None
    cells, written, steps = {}, dict[str, list[str]](), list[str]()
    for number, cell in enumerate(saved, 1):
        if cell.cell_type != "code":
            continue
        text, start = "".join(cell.source).replace("\r\n", "\n"), 0
        while (magic := _CELL_MAGIC.match(text, start)) and magic[1] in _HAS_PYTHON_BODY:
            start = magic.end()
        if magic is None:
            cells[number] = text[start:]
        elif magic[1] in ("writefile", "file") and (name := _written_name(magic[2])):
            if {"-a", "--append"}.isdisjoint(magic[2].split()):
                written[name] = []
            written.setdefault(name, []).append(text[magic.end() :].removesuffix("\n") + "\n")
        else:
            steps.append(f"cell {number} is not run (%%{(magic[1] + magic[2]).strip()[:58]})")
    return cells, {name: "".join(parts) for name, parts in written.items()}, steps[:5]


def _written_name(arguments: str) -> str | None:
    """Return the path that %%writefile names, unless it lies outside the notebook's folder."""
    name = " ".join(word for word in arguments[:300].split() if not word.startswith("-"))
    path = PurePosixPath(name.strip("'\"").replace("\\", "/").removeprefix("/content/"))
    is_inside = (
        0 < len(path.parts) <= MAX_DEPTH and not path.is_absolute() and ".." not in path.parts
    )
    is_usable = name.isprintable() and len(os.fsencode(name)) < 200
    return str(path) if is_inside and is_usable else None


def _as_module(cells: dict[int, str]) -> str:
    require("reading a notebook", "ipython")
    # IPython is slow to import, and only a child process that converts a notebook needs it.
    from arena.bots.submissions.notebook_cells import SHELL_MODULE, CellConverter

    converter = CellConverter()
    parts = [f"# Cell {number}\n{converter.to_python(cell)}\n" for number, cell in cells.items()]
    top = [*dict.fromkeys(converter.future_imports)]
    if any("get_ipython" in part or "display" in part for part in parts):
        top.append(f"from {SHELL_MODULE} import display, get_ipython")
    return "\n".join([*top, *parts])


def _is_bot(source: str) -> bool:
    return defines_a_bot(source.encode(errors="replace"))


def _extends(code: str, sources: list[str]) -> bool:
    """Return whether the cells define a subclass of a class in one of these files."""
    bases = [*dict.fromkeys(_SUBCLASS.findall(code))][:100]
    return any(f"class {base}(" in source for base in bases for source in sources)


def _prepares(code: str, bots: list[str], files: dict[str, str], folder: Path) -> bool:
    """Return whether the cells create a file that the %%writefile bot needs, such as weights."""
    if len(bots) != 1 or BOT_TOML in files or _is_bot(code):
        return False
    if not bots[0].removesuffix(".py").isidentifier():
        return False
    shared = set(_FILE_NAME.findall(files[bots[0]])).intersection(_FILE_NAME.findall(code))
    return any(name not in files and not (folder / name).exists() for name in shared)
