"""How a caller follows a run, and stops it."""

from __future__ import annotations

import logging
from dataclasses import dataclass

from arena.results.document import Line
from arena.text.controls import escape_controls


@dataclass(frozen=True)
class Progress:
    """How far a run has come, as `Watcher.on_progress` hears it."""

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
    """Follows a run, and can stop it. Override its `on_` methods, which the run's thread calls."""

    owns_process = False
    """Whether the run may use this process as a worker and leave it changed, as a command may."""
    stopping = False

    def stop(self) -> None:
        """End the run at once, keeping what has finished. Call it from any thread."""
        self.stopping = True

    def on_progress(self, progress: Progress) -> None:
        """Hear how far the run has come, about ten times a second."""

    def on_note(self, note: Line) -> None:
        """Hear of a fault, a warning or a remote bot. By default it goes to the `arena` logger."""
        level = logging.INFO if note.tone in ("plain", "quiet") else logging.WARNING
        logging.getLogger("arena").log(level, "%s", escape_controls(note.text))

    def on_invitation(self, invitation: Invitation) -> None:
        """Hear that a remote bot can now call, and where."""

    def warn(self, problem: str) -> None:
        """Pass a problem to `on_note`, as a warning."""
        self.on_note(Line(f"Warning: {problem}", "warning"))
