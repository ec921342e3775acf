"""This module gathers from the log what a report says of each entrant."""

from __future__ import annotations

import zlib
from dataclasses import dataclass, field, replace

from arena.analysis.play_stats import BotStats, PlayStats
from arena.analysis.review.commands import review_bots
from arena.analysis.review.habits import Habit
from arena.analysis.review.text import Review
from arena.bots.submissions.entrant_names import Receipt
from arena.results.base import BotFailure, BotResult
from arena.runner.watcher import Watcher
from arena.store.counted import CountedMatches
from arena.store.index import Index
from arena.store.schema import Record, Summary, read_record, read_summary

ROUNDS_EACH = 1000
"""About how many of each bot's rounds are read for its habits, and how many are reviewed."""
_OWN_LOSSES = 3
_MOST_SITE_REPLAYS = 30
ClosestWins = dict[tuple[str, str], tuple[int, int]]
"""By winner and loser, the margin and the number of their closest match that had no fault."""


@dataclass
class Entrant:
    """An entrant of a report, with all that their page shows."""

    name: str
    receipt: Receipt
    """The receipt of their latest hand-in."""
    graded: Receipt | None
    """The receipt of the hand-in that their row describes, unless an old release lost it."""
    bot: BotResult | None = None
    """None for a broken entry."""
    problem: BotFailure | None = None
    stats: BotStats | None = None
    review: Review | None = None
    replays: list[int] = field(default_factory=list)


def study(
    entrants: list[Entrant], index: Index, counted: CountedMatches, watcher: Watcher
) -> list[int]:
    """Fill in the statistics, reviews and replays of entrants, who are in order of rank.

    Returns the matches that are most worth showing to everyone.
    """
    played = {e.bot.logged_as: e for e in entrants if e.bot and e.bot.matches}
    if not played:
        return []
    analysis, wins = _read(index, counted, watcher)
    reviews, notable = review_bots(index, played, ROUNDS_EACH, watcher), _notable([*played], wins)
    for own in reviews.bots:
        entrant = played[own.name]
        stats = analysis.report_on(own.name)
        assert stats  # It has played.
        rates = {counted.display_name(name): rate for name, rate in stats.by_opponent.items()}
        losses = stats.worst_losses[:_OWN_LOSSES]
        entrant.stats = stats = replace(stats, by_opponent=rates, worst_losses=losses)
        habits = [_as_shown(habit, counted) for habit in own.habits]
        entrant.review = replace(reviews, bots=[replace(own, name=entrant.name, habits=habits)])
        wanted = [
            *(fault.match for fault in stats.first_faults[:1]),
            *(example.match for habit in own.habits[:2] for example in habit.examples[:1]),
            *(loss.match for loss in stats.worst_losses),
            *filter(None, [notable.get(own.name)]),
        ]
        entrant.replays = list(dict.fromkeys(wanted))
    shown = [*_greatest_upset([*played], wins), *notable.values()]
    return list(dict.fromkeys(shown))[:_MOST_SITE_REPLAYS]


def _as_shown(habit: Habit, counted: CountedMatches) -> Habit:
    """Return a habit whose examples name bots as the table does, where the log has `ann@2`."""
    shown = [replace(each, bots=[*map(counted.display_name, each.bots)]) for each in habit.examples]
    return replace(habit, examples=shown)


def _notable(ranking: list[str], wins: ClosestWins) -> dict[str, int]:
    """Return each bot's closest win over the nearest bot in rank that it beat, the higher first."""
    found = {}
    for place, name in enumerate(ranking):
        beaten = [
            (abs(other - place), other, wins[name, rival][1])
            for other, rival in enumerate(ranking)
            if (name, rival) in wins
        ]
        if beaten:
            found[name] = min(beaten)[2]
    return found


def _greatest_upset(ranking: list[str], wins: ClosestWins) -> list[int]:
    """Return the closest win of a bot over the one furthest above it, if there is any."""
    places = {name: place for place, name in enumerate(ranking)}
    upsets = [
        (places[loser] - places[winner], *closest)
        for (winner, loser), closest in wins.items()
        if places.get(winner, -1) > places.get(loser, len(places))
    ]
    return [min(upsets)[2]] if upsets else []


def _read(index: Index, counted: CountedMatches, watcher: Watcher) -> tuple[PlayStats, ClosestWins]:
    """Read all results and faults, and a sample of play."""
    totals, analysis = counted.logged_tally(index).bots, PlayStats()
    wins: ClosestWins = {}

    def read(line: bytes) -> Summary | Record:
        match = read_summary(line)
        lot = zlib.crc32(b"%d" % match.set) / 2**32
        rounds = [totals[name].rounds for name in match.bots]
        is_sampled = counted.counts(match.bots) and lot * min(rounds) < ROUNDS_EACH
        return read_record(line) if is_sampled else match

    for match in counted.read(index.run, read, watcher.warn):
        analysis.add(match) if isinstance(match, Record) else analysis.add_result(match)
        if match.faults or match.forfeits:
            continue
        winner = match.winners[0]
        for seat, loser in enumerate(match.bots):
            if seat not in match.winners:
                pair = (match.bots[winner], loser)
                this = (abs(match.scores[winner] - match.scores[seat]), match.match)
                wins[pair] = min(wins.get(pair, this), this)
    return analysis, wins
