"""Terminal output, in which users' and bots' text is never read as markup or escape codes."""

from __future__ import annotations

import contextlib
import json
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from arena.results.document import Line, TextTable, Tone
from arena.text.controls import escape_controls

_STYLES = {
    "plain": "",
    "strong": "bold",
    "quiet": "dim",
    "warning": "yellow",
    "error": "red",
    "name": "cyan",
}
_UNLIMITED = 10_000


def _console(stderr: bool) -> Console:
    console = Console(stderr=stderr, markup=False, highlight=False, emoji=False, soft_wrap=True)
    if not console.is_terminal:
        console.width = _UNLIMITED  # A file or a pipe has no width to fit.
    return console


out, err = _console(False), _console(True)


def _styled(text: object, tone: Tone = "plain") -> Text:
    return Text(escape_controls(text), _STYLES[text.tone if isinstance(text, Line) else tone])


def say(text: object = "", tone: Tone = "plain") -> None:
    """Print to standard output."""
    out.print(_styled(text, tone))


def note(text: object, tone: Tone = "plain") -> None:
    """Print to standard error, where progress goes."""
    err.print(_styled(text, tone))


def warn(text: object) -> None:
    note(f"Warning: {text}", "warning")


def show(document: Iterable[Line | TextTable]) -> None:
    """Print a result's lines and tables."""
    for part in document:
        if isinstance(part, Line):
            say(part)
        else:
            print_table(part.headers, part.rows, left=part.left)


class Warnings:
    """A callback that prints the first few problems that it is given, and counts them all."""

    _SHOWN = 10

    def __init__(self) -> None:
        self.count = 0

    def __call__(self, problem: str) -> None:
        self.count += 1
        if self.count <= self._SHOWN:
            warn(problem + (" More are not shown." if self.count == self._SHOWN else ""))


@contextlib.contextmanager
def reading_bar(log: Path) -> Iterator[Callable[[int], None]]:
    """Show progress through a log. Call what it yields with the bytes read so far."""
    if not err.is_terminal:
        yield lambda position: None
        return
    from rich.progress import Progress

    with Progress(console=err, transient=True) as bar:
        task = bar.add_task("Reading", total=log.stat().st_size if log.exists() else 0)
        yield lambda position: bar.update(task, completed=position)


def print_json(data: object) -> None:
    sys.stdout.write(json.dumps(data, allow_nan=False) + "\n")


def print_table(
    headers: Sequence[str],
    rows: Iterable[Sequence[object]],
    *,
    left: Sequence[int] = (0,),
) -> None:
    """Print a table. The columns in `left` hold words, and the others hold figures."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for place, header in enumerate(headers):
        words = place in left
        table.add_column(
            Text(escape_controls(header)), justify="left" if words else "right", overflow="fold"
        )
    for row in rows:
        table.add_row(*map(_styled, row))
    out.print(table, soft_wrap=False)
