"""UNO Arena from Python: see docs/python.md. Only the names in `__all__` are public."""

from typing import TYPE_CHECKING

from arena.errors import ArenaError, InputError, RetirementError, StoppedError

if TYPE_CHECKING:
    from arena.analysis.decisions import Decision
    from arena.analysis.review.commands import review
    from arena.analysis.review.text import MatchReview, Review
    from arena.api import (
        Ladder,
        OpenedRun,
        check,
        compare,
        host,
        open_run,
        prove,
        resume,
        tournament,
        tune,
    )
    from arena.reporting.report import Report, report
    from arena.results.additions import Added, Additions
    from arena.results.base import BotResult, Result
    from arena.results.check import CheckedBot, Checks
    from arena.results.comparison import Comparison, FieldComparison, HostResult
    from arena.results.document import Line
    from arena.results.standings import RatedBot, Standings
    from arena.results.tune import Tuning
    from arena.runner.watcher import Invitation, Progress, Watcher

    __version__: str

__all__ = [
    "Added",
    "Additions",
    "ArenaError",
    "BotResult",
    "CheckedBot",
    "Checks",
    "Comparison",
    "Decision",
    "FieldComparison",
    "HostResult",
    "InputError",
    "Invitation",
    "Ladder",
    "Line",
    "MatchReview",
    "OpenedRun",
    "Progress",
    "RatedBot",
    "Report",
    "Result",
    "RetirementError",
    "Review",
    "Standings",
    "StoppedError",
    "Tuning",
    "Watcher",
    "check",
    "compare",
    "host",
    "open_run",
    "prove",
    "report",
    "resume",
    "review",
    "tournament",
    "tune",
]


def __getattr__(name: str) -> object:
    """Load a public name when it is first used, so that `arena --help` stays quick."""
    if name == "__version__":
        from arena.version import running_version

        return running_version()
    if name not in __all__:
        raise AttributeError(f"module 'arena' has no attribute {name!r}")
    from arena import api

    return getattr(api, name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
