# ruff: noqa: F401
"""The public Python API, which `arena` hands out. The command line plays through the same runs."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Unpack

from arena.analysis.decisions import Decision, decisions_in
from arena.analysis.review import MatchReview, Review
from arena.errors import InputError
from arena.formats.base import format_of
from arena.results.additions import Added, Additions
from arena.results.base import BotResult, Result
from arena.results.checks import CheckedBot, Checks
from arena.results.document import Line, Shown, Table
from arena.results.lineup import Comparison, FieldComparison, HostResult
from arena.results.standings import RatedBot, Standings
from arena.results.tuning import Tuning
from arena.runs import checking, ladders, lineups, tournaments, tuning
from arena.runs.blocking import blocking
from arena.runs.options import AddOptions, LadderOptions, Place
from arena.runs.reviewing import review
from arena.runs.watcher import Invitation, Progress, Watcher
from arena.store import run as store
from arena.store.index import read_index
from arena.store.records import read_record
from arena.web.report import Report, report
from uno_engine import Rules
from uno_engine.spelling import unknown

host = blocking(lineups.host)
compare = blocking(lineups.compare)
resume = blocking(lineups.resume)
tournament = blocking(tournaments.tournament)
check = blocking(checking.check)
tune = blocking(tuning.tune)

_warn = Watcher().warn


class Ladder:
    """A standing league in a folder, which the first `add` creates."""

    def __init__(self, folder: Place = "ladder") -> None:
        self.folder = Path(folder)

    def add(self, bots: Sequence[Place] = (), **options: Unpack[AddOptions]) -> Additions:
        """Try a copy of each bot, and take it. If any fails, InputError follows the others."""
        additions = blocking(ladders.add)(self.folder, bots, **options)
        if additions.failure:
            raise InputError(additions.failure)
        return additions

    def run(self, **options: Unpack[LadderOptions]) -> Standings:
        """Play the matches that will settle most, until `matches`, `duration` or an interrupt."""
        return blocking(ladders.run)(self.folder, **options)

    def standings(
        self, anchor: str | None = None, head_to_head: bool = False, baseline: str | None = None
    ) -> Standings:
        return ladders.standings(self.folder, _warn, anchor, head_to_head, baseline)

    def retire(self, name: str) -> None:
        """Take a bot out of play. Its results stay."""
        ladders.retire(self.folder, name)

    def disqualify(self, name: str) -> None:
        """Take a bot's matches out of everyone's figures, until `restore`."""
        ladders.disqualify(self.folder, name)

    def restore(self, name: str) -> None:
        ladders.restore(self.folder, name)

    def token(self, name: str) -> str:
        """A new token for a remote bot. Its old one stops working."""
        return ladders.replace_token(self.folder, name)

    def __repr__(self) -> str:
        return f"Ladder({str(self.folder)!r})"


class OpenedRun(Shown):
    """A run's or a ladder's folder, finished or still growing. It is only read."""

    def __init__(self, folder: Place) -> None:
        self.folder = Path(folder)
        self._run = store.open_run(self.folder)

    @property
    def rules(self) -> Rules:
        return self._run.manifest.game.engine_rules()

    def result(self) -> Result:
        with read_index(self._run, _warn) as index:
            return format_of(self._run).result(index, _warn)

    def decisions(self, bot: str | None = None, match: int | None = None) -> Iterator[Decision]:
        """Yield the decisions that bots were asked in the matches that count, as logged."""
        with read_index(self._run, _warn) as index:
            lens = format_of(self._run).lens(self._run)
            bot = bot and lens.logged_as(bot)
            names = {*index.tally().bots, *format_of(self._run).bots(self._run)}
            if bot is not None and bot not in names:
                raise InputError(unknown("bot", bot, sorted(names)))
            log = (
                lens.with_bot(bot).read(self._run, read_record, _warn)
                if match is None
                else [index.record(match, _warn)]
            )
        seed = self._run.manifest.game.seed
        wanted = (record for record in log if bot is None or bot in record.bots)
        return (decision for record in wanted for decision in decisions_in(record, seed, bot))

    def document(self) -> list[Line | Table]:
        return self.result().document()

    def __repr__(self) -> str:
        return f"open_run({str(self.folder)!r})"


def open_run(run: Place) -> OpenedRun:
    """Open the folder of a run or a ladder, such as a result's `run`."""
    return OpenedRun(run)
