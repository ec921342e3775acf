"""The statistics, reviews and replays that a report shows for each entrant."""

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
"""Roughly how many of each bot's rounds are sampled for its statistics and its review."""
_OWN_LOSSES = 3
_MOST_SITE_REPLAYS = 30
ClosestWins = dict[tuple[str, str], tuple[int, int]]
"""The margin and the number of the closest match without a fault, by winner and loser."""


@dataclass
class EntrantReport:
    """An entrant in a report, with everything that their page shows."""

    name: str
    receipt: Receipt
    """The receipt of their latest submission."""
    graded: Receipt | None
    """The receipt of the submission that was graded, unless an old release did not keep it."""
    bot: BotResult | None = None
    """The entrant's result, or None for a broken submission."""
    problem: BotFailure | None = None
    stats: BotStats | None = None
    review: Review | None = None
    replays: list[int] = field(default_factory=list)


def study(
    entrants: list[EntrantReport], index: Index, counted: CountedMatches, watcher: Watcher
) -> list[int]:
    """Fill in each entrant's statistics, review and replays. `entrants` is in order of rank.

    Return the matches that are most worth showing on the public site.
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
    """Return a habit whose examples use display names, such as `ann` for `ann@2`."""
    shown = [replace(each, bots=[*map(counted.display_name, each.bots)]) for each in habit.examples]
    return replace(habit, examples=shown)


def _notable(ranking: list[str], wins: ClosestWins) -> dict[str, int]:
    """Return each bot's narrowest win over the nearest-ranked bot that it beat."""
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
    """Return the narrowest win of the pair with the widest gap in rank that had an upset."""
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
