"""What a kind of run must say: its schedule, its result and how it resumes.

An instance is the schedule of one sitting. The class answers for a folder that is not being
played. A run's `kind` is the name of the module here that has its class.
"""

from __future__ import annotations

import contextlib
import importlib
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, ClassVar

from arena.bots.spec import BotSpec
from arena.dispatch.schedule import Scheduler
from arena.errors import InputError
from arena.results.base import Result
from arena.store.counted import CountedMatches
from arena.store.index import Index
from arena.store.manifest import Limits, Manifest
from arena.store.reader import Warn
from arena.store.run import Run
from arena.store.tally import Tally

PROOF_FOLDER = "proof"
"""The folder, within a run's, of the run that follows it."""
_MODULES = {
    "host": "arena.comparing.host",
    "compare": "arena.comparing.compare",
    "gauntlet": "arena.comparing.gauntlet",
    "check": "arena.checking.scheduler",
    "tune": "arena.tuning.scheduler",
    "ladder": "arena.league.ladder",
    "tournament": "arena.league.tournament",
    "play": "arena.human.scheduler",
    "contest": "arena.contest.scheduler",
    "final": "arena.contest.final",
    "excerpt": "arena.contest.excerpt_kind",
}
_FORMATS: dict[str, type[Format]] = {}


@dataclass(frozen=True)
class SessionOptions:
    """What one sitting is asked to do."""

    limits: Limits
    duration: float | None = None
    matches: int | None = None
    """How many more to play, in a format with no fixed length."""
    resumed: bool = False


@dataclass(frozen=True)
class SessionContext:
    """What a sitting lends its format."""

    index: Index
    warn: Warn
    cleanup: contextlib.ExitStack = field(default_factory=contextlib.ExitStack)
    """It is closed when the sitting ends."""
    clock: Callable[[], float] = time.monotonic
    suggest: Callable[[str], None] = lambda advice: None


class Format(Scheduler):
    kind: ClassVar[str]
    rated: ClassVar[bool] = False
    """Whether its folder is a ladder."""
    tells_of_faults: ClassVar[bool] = True
    """As they happen, and not only in its result."""

    def __init_subclass__(cls) -> None:
        if "kind" in vars(cls):
            _FORMATS[cls.kind] = cls

    def __init__(self, context: SessionContext, terms: SessionOptions) -> None:
        super().__init__()
        self.run = context.index.run
        self.tokens: dict[str, str] = {}
        """By name, those of the remote bots that are new for this sitting."""
        self.needs_one_worker = False
        """Every line-up has a remote bot, so only the worker that listens could play."""

    @classmethod
    def result(cls, index: Index, warn: Warn) -> Result:
        raise NotImplementedError

    @classmethod
    def terms_to_resume(cls, run: Run) -> SessionOptions:
        """Raises InputError if it cannot be resumed."""
        return SessionOptions(run.manifest.limits, run.manifest.duration, resumed=True)

    @classmethod
    def bots(cls, run: Run, retired_too: bool = True) -> dict[str, BotSpec]:
        """By name, as they are run."""
        return {bot.name: bot for bot in run.manifest.bots}

    @classmethod
    def has_rivals(cls, run: Run) -> bool:
        """Whether its pages are for entrants, who must not read each other's notes or errors."""
        return False

    @classmethod
    def counted(cls, run: Run) -> CountedMatches:
        return CountedMatches()

    @classmethod
    def subjects(cls, run: Run) -> list[str] | None:
        """The bots that are reviewed unless one is named. None for all."""
        return None

    @classmethod
    def earlier_limits(cls, run: Run) -> list[Limits]:
        """Those under which it is known to have played."""
        return [run.manifest.limits]

    def sequel(self) -> Manifest | None:
        """A run to play once this one has finished, before its result is final."""
        return None

    def conclude(self, index: Index, warn: Warn) -> Result:
        """Play has stopped, and all is logged. Store whatever else the folder keeps."""
        return self.result(index, warn)


def format_of(run: Run) -> type[Format]:
    kind = run.manifest.kind
    if module := _MODULES.get(kind):
        importlib.import_module(module)
    if kind not in _FORMATS:
        raise InputError(f"{run.folder} is a kind of run ({kind}) that needs a newer uno-arena.")
    return _FORMATS[kind]


def totals_of(run: Run, tally: Tally) -> dict[str, Any]:
    """The fields that every `Result` has, but for its bots."""
    return {
        "run": run.folder,
        "kind": run.manifest.kind,
        "matches": tally.matches,
        "rounds": tally.rounds,
        "void_matches": tally.void_matches,
        "players": run.manifest.game.players,
    }
