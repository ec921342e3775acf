"""What a session gives a scheduler, and what it needs from one beyond blocks to play."""

from __future__ import annotations

import contextlib
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from arena.dispatch.schedule import Scheduler
from arena.store.index import Index
from arena.store.manifest import Limits
from arena.store.reader import Warn


@dataclass(frozen=True)
class SessionOptions:
    """What one session is asked to do."""

    limits: Limits
    duration: float | None = None
    matches: int | None = None
    """How many to play, in a run whose manifest does not fix that."""
    resumed: bool = False


@dataclass(frozen=True)
class SessionContext:
    """What a session gives its scheduler to work with."""

    index: Index
    warn: Warn
    cleanup: contextlib.ExitStack = field(default_factory=contextlib.ExitStack)
    """The session closes this when it ends."""
    clock: Callable[[], float] = time.monotonic
    suggest: Callable[[str], None] = lambda advice: None


class RunScheduler(Scheduler):
    """A scheduler for one session of a run that is stored in a folder."""

    reports_faults = True
    """Whether the watcher hears of faults as they happen."""
    reports_retirements = False
    """Whether it hears of retirements too, because the run goes on without the bot."""

    def __init__(self, context: SessionContext) -> None:
        super().__init__()
        self.run = context.index.run
        self.tokens: dict[str, str] = {}
        """The tokens that this session made for remote bots, by name."""

    def finish(self) -> None:
        """Do what is left once play has stopped and all is logged."""
