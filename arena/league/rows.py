"""The rows of a ladder's or a tournament's table, computed from its results."""

from __future__ import annotations

import itertools
from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from arena.results.base import BotResult
from arena.results.failures import DISQUALIFIED
from arena.results.standings import RatedBot
from arena.stats.points import mean_points
from arena.stats.ranks import rank_ranges, tiers
from arena.stats.ratings import Ratings, centre_of, fit_ratings
from arena.store.counted import CountedMatches
from arena.store.index import Index
from arena.store.roster import Member
from arena.store.tally import Tally, Totals


class _Points(NamedTuple):
    total: int
    rounds: int
    per_round: float
    interval: tuple[float, float] | None = None


def rate(
    index: Index,
    counted: CountedMatches,
    tally: Tally,
    members: Mapping[str, Member | None],
    anchor: str | None,
    baseline: str | None,
    provisional: set[str],
) -> list[RatedBot]:
    """Return a row for each of `members`, best first. A retired or unplayed bot has no rank."""
    names = sorted(members)
    out = {name for name, member in members.items() if member and not member.active}
    played = [name for name in names if name in tally.bots]
    ranked = [name for name in played if name not in out]
    centre = [anchor] if anchor else centre_of(ranked, provisional) or played or names
    merits = ratings = fit_ratings(names, tally.outcomes).relative_to(centre)
    points: dict[str, _Points] = {}
    if index.run.manifest.rank_by == "points":
        merits, points = _by_points(index, counted, names, out)
    tails = {name: (name not in ranked, name not in played, name in provisional) for name in names}
    order = sorted(names, key=lambda name: (tails[name], -round(merits.rating(name), 6)))
    best_first = order[: len(ranked)]
    proven = [name for name in best_first if name not in provisional]
    ranges = dict(zip(proven, rank_ranges(merits, proven), strict=True))
    tier_of = dict(zip(proven, tiers(merits, proven), strict=True))
    leads = merits.relative_to([baseline]) if baseline and baseline in played else None
    rows = []
    for place, (name, below) in enumerate(itertools.zip_longest(order, order[1:]), 1):
        totals, member = tally.bots.get(name, Totals()), members[name]
        barred = bool(member and member.disqualified)
        base = BotResult.of(name, totals, _rounded(ratings.interval(name)))
        scored = points.get(name) or _Points(totals.points, totals.rounds, base.points_per_round)
        is_compared = leads and name in best_first and name != baseline
        rows.append(
            RatedBot(
                name=name,
                matches=base.matches,
                wins=base.wins,
                win_rate=base.win_rate,
                faults=base.faults,
                forfeits=base.forfeits,
                points=scored.total,
                rounds=scored.rounds,
                points_per_round=scored.per_round,
                points_interval=scored.interval,
                commit=member.bot.commit if member else "",
                version=member.bot.name if member else name,
                rank=place if name in best_first else None,
                rank_range=ranges.get(name),
                tier=tier_of.get(name),
                rating=round(ratings.rating(name), 2) + 0.0,
                interval=base.interval,
                too_close_to_next=below in best_first and merits.too_close(name, below),
                beats_baseline=leads.interval(name)[0] > 0 if leads and is_compared else None,
                below_baseline=leads.interval(name)[1] < 0 if leads and is_compared else None,
                retired=name in out,
                retired_for=DISQUALIFIED if barred else member.retired_for if member else None,
                disqualified=barred,
                provisional=name in provisional,
            )
        )
    return rows


def _rounded(interval: tuple[float, float]) -> tuple[float, float]:
    return round(interval[0], 2) + 0.0, round(interval[1], 2) + 0.0


def _by_points(
    index: Index, counted: CountedMatches, names: list[str], out: set[str]
) -> tuple[Ratings, dict[str, _Points]]:
    """Rate bots by points a round, ignoring rounds with a retired bot, which not all have met."""
    rounds_in = [match for match in counted.matches(index) if out.isdisjoint(match[2])]
    is_penalty = index.run.manifest.game.rules["scoring"] == "penalty"
    if is_penalty:  # A forfeit scores no points, which would otherwise be the best result.
        worst = max((max(m[3]) for m in rounds_in), default=0)
        faults_by_match = index.seat_faults_by_match()
        for number, _, _, scores, _ in rounds_in:
            for faults in faults_by_match.get(number, ()):
                scores[faults.seat] = worst if faults.forfeited else scores[faults.seat]
    seats = [(m[1], *seat) for m in rounds_in for seat in zip(m[2], m[3], strict=True)]
    means, rounds = mean_points(names, seats), Counter(name for _, name, _ in seats)
    figures = {
        name: _Points(
            round(means.rating(name) * rounds[name]),
            rounds[name],
            round(means.rating(name), 4),
            _rounded(means.interval(name)) if rounds[name] else None,
        )
        for name in names
    }
    return Ratings(names, -means.elo if is_penalty else means.elo, means.covariance), figures
