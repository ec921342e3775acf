"""The `Watcher`, through which a caller follows a run and can stop it."""

from __future__ import annotations

import logging
from dataclasses import dataclass

from arena.results.document import Line
from arena.text.controls import escape_controls


@dataclass(frozen=True)
class Progress:
    """A run's progress, as passed to `Watcher.on_progress`."""

    matches: int
    target: int | None
    done: float | None
    """The share that is played, from 0 to 1, or None if the end is not known."""
    text: str


@dataclass(frozen=True)
class Invitation:
    """What a remote bot needs for `arena join`."""

    name: str
    address: str
    token: str | None
    """The bot's token, or None if that was given out earlier."""


class Watcher:
    """An observer that can stop a run. Override its `on_` methods, which the run's thread calls."""

    owns_process = False
    """Whether the run may use this process as a worker and change it, as on the command line."""
    stopping = False

    def stop(self) -> None:
        """End the run at once, keeping what has finished. Call it from any thread."""
        self.stopping = True

    def on_progress(self, progress: Progress) -> None:
        """Receive the run's progress, about ten times a second."""

    def on_note(self, note: Line) -> None:
        """Receive a note on a fault, a warning or a remote bot. By default, log it to `arena`."""
        level = logging.INFO if note.tone in ("plain", "quiet") else logging.WARNING
        logging.getLogger("arena").log(level, "%s", escape_controls(note.text))

    def on_invitation(self, invitation: Invitation) -> None:
        """Receive the address and token with which a remote bot can now join."""

    def warn(self, problem: str) -> None:
        """Pass a problem to `on_note`, as a warning."""
        self.on_note(Line(f"Warning: {problem}", "warning"))
