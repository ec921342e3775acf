"""Detection of collusion: pairs of bots whose results together contradict their ratings."""

from __future__ import annotations

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
from scipy import sparse, special

from arena.stats.elo import PER_NAT
from arena.stats.ratings import PRIOR_ELO, Outcomes, Ratings, fit_ratings

_FALSE_ALARMS = 0.01
"""The chance of reporting any pair when the ratings explain all the results."""
_LEAST_GAP = 0.05
"""The smallest gap in win rate that is reported. Differences in style can cause smaller ones."""
_NEARLY = 0.85
_MOST_PAIRS = 10


@dataclass(frozen=True)
class SuspiciousPair:
    """A bot that won too often when one particular other bot was at its table."""

    bot: str
    other: str
    matches: int
    win_rate: float
    expected: float
    """The win rate that the matches without this pair predict."""


def suspicious_pairs(outcomes: Outcomes) -> list[SuspiciousPair]:
    """Return the suspicious pairs, the clearest first.

    One pair's matches distort every rating, so they are removed before the next pair is sought.
    """
    names = sorted({name for outcome in outcomes for name in outcome[0]})
    found: list[SuspiciousPair] = []
    while outcomes and len(found) < _MOST_PAIRS:
        if (pair := _oddest_pair(fit_ratings(names, outcomes), outcomes)) is None:
            break
        together = {key: sets for key, sets in outcomes.items() if set(pair) <= set(key[0])}
        outcomes = {key: sets for key, sets in outcomes.items() if key not in together}
        found.append(_describe(*pair, together, fit_ratings(names, outcomes)))
    return [pair for pair in found if pair.win_rate - pair.expected >= _LEAST_GAP]


def _oddest_pair(ratings: Ratings, outcomes: Outcomes) -> tuple[str, str] | None:
    """Return the pair whose wins are most surprising, or None if none is significant.

    The test allows for the fact that the pair's own matches helped to fit the ratings.
    """
    size, places = len(ratings.names), {name: n for n, name in enumerate(ratings.names)}
    bots = np.array([[places[name] for name in key[0]] for key in outcomes])
    sets = np.array([*outcomes.values()], float)
    wins = np.array([key[1] for key in outcomes]) * sets[:, None]
    matches = np.array([key[2] for key in outcomes]) * sets
    chances = special.softmax(ratings.elo[bots] / PER_NAT, axis=1)

    # There is one row for each outcome and ordered pair of seats. The rows are then summed by pair
    # of bots.
    own, beside = np.nonzero(~np.eye(bots.shape[1], dtype=bool))
    pairs, pair_of = np.unique((bots[:, own] * size + bots[:, beside]).ravel(), return_inverse=True)
    table, seat = np.repeat(np.arange(len(bots)), len(own)), np.tile(own, len(bots))
    expected_wins = matches[table] * chances[table, seat]
    played, won, expected, variance = (
        np.bincount(pair_of, values)
        for values in (
            matches[table],
            wins[table, seat],
            expected_wins,
            expected_wins * (1 - chances[table, seat]),
        )
    )

    # `slopes` holds the derivatives of the expected wins with respect to each rating.
    slopes = expected_wins[:, None] * (np.eye(bots.shape[1])[seat] - chances[table])
    rows = np.repeat(pair_of, bots.shape[1])
    by_pair = sparse.csr_array((slopes.ravel(), (rows, bots[table].ravel())), (len(pairs), size))
    information = np.eye(size) * (PER_NAT / PRIOR_ELO) ** 2
    np.add.at(information, (bots[table, seat][:, None], bots[table]), slopes / (bots.shape[1] - 1))
    absorbed = by_pair.multiply(by_pair @ np.linalg.inv(information)).sum(axis=1) / variance

    # The deviance is used because a z-score would overweight a rare win in a few matches.
    deviance = 2 * (
        special.rel_entr(won, expected)
        + special.rel_entr(np.maximum(played - won, 0), played - expected)
    )
    is_testable = (won > expected) & (absorbed < 0.98)
    oddness = np.sqrt(np.maximum(deviance, 0) / np.maximum(1 - absorbed, 0.02)) * is_testable
    if oddness.max() < NormalDist().inv_cdf(1 - _FALSE_ALARMS / len(pairs)):
        return None
    # Among three bots every pair is equally surprising, so the most one-sided pair is chosen.
    chosen = np.argmax(won / played * (oddness >= _NEARLY * oddness.max()))
    bot, other = divmod(int(pairs[chosen]), size)
    return ratings.names[bot], ratings.names[other]


def _describe(bot: str, other: str, together: Outcomes, ratings: Ratings) -> SuspiciousPair:
    matches, won, expected = 0, 0.0, 0.0
    for (names, wins, size), sets in together.items():
        chances = special.softmax([ratings.rating(name) / PER_NAT for name in names])
        matches += sets * size
        won += sets * wins[names.index(bot)]
        expected += sets * size * float(chances[names.index(bot)])
    return SuspiciousPair(
        bot, other, matches, round(won / matches, 4), round(expected / matches, 4)
    )
