"""The progress bar, and the notes above it, that are shown while a run plays."""

from __future__ import annotations

import math
import time

from rich import progress as rich
from rich.table import Column

from arena.cli import slow_engine
from arena.cli.terminal import err, note
from arena.results.document import Line
from arena.runner.watcher import Progress, Watcher
from arena.text.controls import escape_controls

_BAR_SECONDS = 0.05
_LINE_SECONDS = 10.0
"""How often progress is printed where there is no terminal to draw a bar on."""


class LogWatcher(Watcher):
    """A watcher for a server, which prints notes and shows no progress."""

    def on_note(self, line: Line) -> None:
        note(line)


class Display(LogWatcher):
    """A watcher that prints notes and draws a progress bar, on standard error."""

    owns_process = True

    def __init__(self) -> None:
        self._last_line = time.monotonic()
        self._slow_at = self._last_line + slow_engine.SLOW_SECONDS
        words = rich.TextColumn(
            "{task.description}", markup=False, table_column=Column(no_wrap=True)
        )
        self._bar = rich.Progress(
            rich.BarColumn(bar_width=16),
            words,
            console=err,
            transient=True,
            auto_refresh=False,
            redirect_stdout=False,
        )
        self._task = self._bar.add_task("", total=None)

    def close(self) -> None:
        if err.is_terminal:
            self._bar.stop()

    def on_progress(self, progress: Progress) -> None:
        if time.monotonic() >= self._slow_at:
            self._slow_at = math.inf
            slow_engine.note_if_interpreted()
        waited = time.monotonic() - self._last_line
        if waited < (_BAR_SECONDS if err.is_terminal else _LINE_SECONDS):
            return
        self._last_line += waited
        if err.is_terminal:
            self._bar.start()
            self._bar.update(
                self._task,
                completed=progress.done or 0,
                total=None if progress.done is None else 1,
                description=escape_controls(progress.text),
                refresh=True,
            )
        else:
            note(progress.text)
