"""How a caller follows a run, and stops it."""

from __future__ import annotations

import logging
from dataclasses import dataclass

from arena.results.document import Line
from arena.text.controls import escape_controls


@dataclass(frozen=True)
class Progress:
    matches: int
    target: int | None
    done: float | None
    """From 0 to 1, if the end is known."""
    text: str


@dataclass(frozen=True)
class Invitation:
    """What a remote bot needs for `arena join`."""

    name: str
    address: str
    token: str | None
    """None if it was given out earlier."""


class Watcher:
    """Override what you want to hear. Its methods are called on the run's own thread."""

    owns_process = False
    """The run may use this process as a worker, and leave it changed. For a command line."""
    stopping = False

    def stop(self) -> None:
        """End the run at once, keeping what has finished. Call it from any thread."""
        self.stopping = True

    def on_progress(self, progress: Progress) -> None:
        """About ten times a second."""

    def on_note(self, note: Line) -> None:
        """A fault, a warning or a remote bot's coming and going. It goes to the `arena` logger."""
        level = logging.INFO if note.tone in ("plain", "quiet") else logging.WARNING
        logging.getLogger("arena").log(level, "%s", escape_controls(note.text))

    def on_invitation(self, invitation: Invitation) -> None:
        """A remote bot can now call."""

    def warn(self, problem: str) -> None:
        self.on_note(Line(f"Warning: {problem}", "warning"))
