"""Matches that were fetched from a contest. Its manifest lists only the reader's own bots."""

from __future__ import annotations

from arena.contest import excerpts
from arena.errors import InputError
from arena.results.base import BotResult, figures_of
from arena.results.comparison import ExcerptResult
from arena.runner.kinds import Format, SessionOptions, totals_of
from arena.stats.intervals import fixed_interval
from arena.store.index import Index
from arena.store.reader import Warn
from arena.store.run import Run


class Excerpt(Format):
    kind = excerpts.KIND

    @classmethod
    def result(cls, index: Index, warn: Warn) -> ExcerptResult:
        tally, bots = index.tally(), []
        for name, totals in tally.bots.items():
            interval = fixed_interval(tally.set_scores(name), index.run.manifest.game.players)
            bots.append(BotResult(**figures_of(name, totals), interval=interval))
        return ExcerptResult(**totals_of(index.run, tally), bots=bots)

    @classmethod
    def subjects(cls, run: Run) -> list[str] | None:
        return [bot.name for bot in run.manifest.bots] or None

    @classmethod
    def terms_to_resume(cls, run: Run) -> SessionOptions:
        raise InputError(f"{run.folder} has matches from a contest, but not its bots.")
