"""The facts about a run that every page needs."""

from __future__ import annotations

from dataclasses import dataclass

from arena.errors import InputError
from arena.results.base import BotResult, Result
from arena.results.standings import Standings
from arena.runner.kinds import bots_of, counted_in, kind_of
from arena.store.index import Index
from arena.store.reader import Warn
from arena.store.tally import HeadToHead
from arena.web.match_data import describe_game
from uno_engine.spelling import did_you_mean


@dataclass(frozen=True)
class Overview:
    """A run's name, rules and result, as every page needs them."""

    name: str
    rules: str
    result: Result
    """The run's result, without private details unless the pages are private."""
    head_to_head: HeadToHead
    arrivals: list[str]
    """The bots in a fixed order, which does not depend on their results."""

    @staticmethod
    def of(index: Index, warn: Warn, private: bool = False) -> Overview:
        run, kind = index.run, kind_of(index.run)
        result = kind.result(index, warn).for_page(private)
        names = {bot.name for bot in result.bots}
        return Overview(
            run.folder.resolve().name,
            describe_game(run.manifest.game.rules),
            result,
            counted_in(run).tally(index).head_to_head(),
            [name for name in dict.fromkeys([*bots_of(run), *sorted(names)]) if name in names],
        )

    @property
    def rated(self) -> bool:
        return isinstance(self.result, Standings)

    @property
    def by_points(self) -> bool:
        return isinstance(self.result, Standings) and self.result.rank_by == "points"

    @property
    def in_order(self) -> list[BotResult]:
        """The bots that have played, the best first."""
        played = [bot for bot in self.result.bots if bot.matches]
        return played if self.rated else sorted(played, key=lambda bot: -bot.win_rate)

    @property
    def ranked(self) -> list[str]:
        """The names of the bots that have a rank, or of all the bots if none has."""
        names = [bot.name for bot in self.in_order if getattr(bot, "rank", True)]
        return names or [bot.name for bot in self.in_order]

    def bot(self, name: str) -> BotResult | None:
        return next((bot for bot in self.result.bots if name in (bot.name, bot.logged_as)), None)

    def row(self, name: str) -> BotResult:
        if (bot := self.bot(name)) is None:
            raise InputError(did_you_mean("bot", name, self.arrivals))
        return bot
