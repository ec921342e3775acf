"""This module gathers from the log what a report says of each entrant."""

from __future__ import annotations

import zlib
from dataclasses import dataclass, field

from arena.analysis.play_stats import BotStats, PlayStats
from arena.analysis.review.commands import review_bots
from arena.analysis.review.text import Review
from arena.bots.submissions.entrant_names import Receipt
from arena.results.base import BotFailure, BotResult
from arena.runner.watcher import Watcher
from arena.store.counted import CountedMatches
from arena.store.index import Index
from arena.store.schema import Record, Summary, read_record, read_summary

ROUNDS_EACH = 1000
"""About how many of each bot's rounds are read for its habits, and how many are reviewed."""
_OWN_REPLAYS = 3


@dataclass
class Entrant:
    """An entrant of a report, with all that their page shows."""

    name: str
    receipt: Receipt
    bot: BotResult | None = None
    """None for a broken entry."""
    problem: BotFailure | None = None
    stats: BotStats | None = None
    review: Review | None = None
    best_win: int | None = None
    replays: list[int] = field(default_factory=list)


def study(entrants: list[Entrant], index: Index, counted: CountedMatches, watcher: Watcher) -> None:
    """Fill in the statistics, the review and the replays of those that have played."""
    played = {e.bot.logged_as: e for e in entrants if e.bot and e.bot.matches}
    if not played:
        return
    analysis, wins = _read(index, counted, watcher)
    reviews = review_bots(index, played, ROUNDS_EACH, watcher)
    for own in reviews.bots:
        entrant = played[own.name]
        entrant.stats = stats = analysis.report_on(own.name)
        assert stats  # It has played.
        entrant.review = Review(reviews.run, reviews.single_round, [own])
        entrant.best_win = wins.get(own.name, (0, None))[1]
        wanted = [
            *(fault.match for fault in stats.first_faults[:1]),
            *(example.match for habit in own.habits[:2] for example in habit.examples[:1]),
            *(loss.match for loss in stats.worst_losses[:1]),
            *filter(None, [entrant.best_win]),
        ]
        wanted += [loss.match for loss in stats.worst_losses]
        entrant.replays = list(dict.fromkeys(wanted))[:_OWN_REPLAYS]


def _read(
    index: Index, counted: CountedMatches, watcher: Watcher
) -> tuple[PlayStats, dict[str, tuple[int, int]]]:
    """Read all results and a sample of play. Also return each bot's widest win without faults."""
    totals, analysis = counted.logged_tally(index).bots, PlayStats()
    wins: dict[str, tuple[int, int]] = {}

    def read(line: bytes) -> Summary | Record:
        match = read_summary(line)
        lot = zlib.crc32(b"%d" % match.set) / 2**32
        rounds = [totals[name].rounds for name in match.bots]
        is_sampled = counted.counts(match.bots) and lot * min(rounds) < ROUNDS_EACH
        return read_record(line) if is_sampled else match

    for match in counted.read(index.run, read, watcher.warn):
        analysis.add(match) if isinstance(match, Record) else analysis.add_result(match)
        if not match.faults and not match.forfeits:
            name, margin = match.bots[match.winners[0]], max(match.scores) - min(match.scores)
            wins[name] = max(wins.get(name, (-1, 0)), (margin, match.match))
    return analysis, wins
