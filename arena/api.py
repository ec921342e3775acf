# ruff: noqa: F401
"""The public Python API, which the `arena` package exports. The command line shares its code."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Unpack

from arena.analysis.decisions import Decision, decisions_in
from arena.analysis.review.commands import review
from arena.analysis.review.text import MatchReview, Review
from arena.checking import commands as checking
from arena.comparing import commands as comparing
from arena.errors import InputError
from arena.league import ladder_commands, tournament_command
from arena.proving import commands as proving
from arena.reporting.report import Report, report
from arena.results.additions import Added, Additions
from arena.results.base import BotResult, Result
from arena.results.check import CheckedBot, Checks
from arena.results.comparison import Comparison, FieldComparison, HostResult
from arena.results.document import Line, Printable, TextTable
from arena.results.standings import RatedBot, Standings
from arena.results.tune import Tuning
from arena.runner import session
from arena.runner.blocking import blocking, with_keywords
from arena.runner.kinds import bots_of, counted_in, hides_notes, kind_of
from arena.runner.options import AddOptions, LadderOptions, StrPath
from arena.runner.watcher import Invitation, Progress, Watcher
from arena.store import run as store
from arena.store.index import read_index
from arena.store.schema import read_record
from arena.tuning import commands as tuning
from uno_engine import Rules
from uno_engine.spelling import did_you_mean

host = blocking(comparing.host)
compare = blocking(comparing.compare)
resume = blocking(session.resume)
tournament = blocking(tournament_command.tournament)
check = blocking(checking.check)
tune = blocking(tuning.tune)
prove = blocking(proving.prove)

_warn = Watcher().warn


class Ladder:
    """A long-running league that is stored in a folder. The first `add` creates it."""

    def __init__(self, folder: StrPath = "ladder") -> None:
        self.folder = Path(folder)

    @with_keywords
    def add(self, bots: Sequence[StrPath] = (), **options: Unpack[AddOptions]) -> Additions:
        """Check a copy of each bot, and add those that work. Raises InputError if any fails."""
        additions = blocking(ladder_commands.add)(self.folder, bots, **options)
        if additions.failure:
            raise InputError(additions.failure)
        return additions

    @with_keywords
    def run(self, **options: Unpack[LadderOptions]) -> Standings:
        """Play the most informative matches, until `matches`, `duration` or an interrupt."""
        return blocking(ladder_commands.run)(self.folder, **options)

    def standings(
        self, anchor: str | None = None, head_to_head: bool = False, baseline: str | None = None
    ) -> Standings:
        """Return the ratings, with `anchor` rated 0 and each bot compared with `baseline`."""
        return ladder_commands.standings(self.folder, _warn, anchor, head_to_head, baseline)

    def retire(self, name: str) -> None:
        """Take a bot out of play. Its results stay."""
        ladder_commands.retire(self.folder, name)

    def disqualify(self, name: str) -> None:
        """Remove a bot's matches from everyone's figures, until `restore` is called."""
        ladder_commands.disqualify(self.folder, name)

    def restore(self, name: str) -> None:
        """Bring a retired or disqualified bot back into play."""
        ladder_commands.restore(self.folder, name)

    def token(self, name: str) -> str:
        """Return a new token for a remote bot. Its old one stops working."""
        return ladder_commands.replace_token(self.folder, name)

    def __repr__(self) -> str:
        return f"Ladder({str(self.folder)!r})"


class OpenedRun(Printable):
    """A read-only view of a run's or a ladder's folder, finished or still growing."""

    def __init__(self, folder: StrPath) -> None:
        self.folder = Path(folder)
        self._run = store.open_run(self.folder)

    @property
    def rules(self) -> Rules:
        return self._run.manifest.game.engine_rules()

    def result(self) -> Result:
        """Return the result of the matches that are logged so far."""
        with read_index(self._run, _warn) as index:
            return kind_of(self._run).result(index, _warn)

    def decisions(self, bot: str | None = None, match: int | None = None) -> Iterator[Decision]:
        """Yield the logged decisions of the matches that count, optionally of one bot or match."""
        with read_index(self._run, _warn) as index:
            counted = counted_in(self._run)
            bot = bot and counted.logged_as(bot)
            names = {*index.tally().bots, *bots_of(self._run)}
            if bot is not None and bot not in names:
                raise InputError(did_you_mean("bot", bot, sorted(names)))
            log = (
                counted.with_bot(bot).read(self._run, read_record, _warn)
                if match is None
                else [index.record(match, _warn)]
            )
        seed = self._run.manifest.game.seed
        wanted = (record for record in log if bot is None or bot in record.bots)
        return (decision for record in wanted for decision in decisions_in(record, seed, bot))

    def document(self) -> list[Line | TextTable]:
        return self.result().document()

    def __repr__(self) -> str:
        return f"open_run({str(self.folder)!r})"


def open_run(run: StrPath) -> OpenedRun:
    """Open the folder of a run or a ladder, such as a result's `run`."""
    return OpenedRun(run)
