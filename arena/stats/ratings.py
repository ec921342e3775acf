"""Bradley–Terry–Luce ratings: a bot's chance to win a table is proportional to its strength."""

from __future__ import annotations

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, sparse

from arena.stats.elo import PER_NAT
from arena.stats.intervals import Z95, Interval

PRIOR_ELO = 600.0
"""The standard deviation of the normal prior, which keeps an unbeaten bot's rating finite."""
IMAGINED_SWEEPS = 4.0
"""The variance added for each bot, in swept sets, so that an interval never has zero width."""

Floats = NDArray[np.float64]
Outcomes = Mapping[tuple[tuple[str, ...], tuple[float, ...], int], int]
"""The number of sets with each outcome: the bots, the wins of each, and the number of matches."""


@dataclass(frozen=True)
class Ratings:
    """Bots' ratings in Elo, with their covariance. Only their differences mean anything.

    `mean_points` also returns this type, with points in place of Elo.
    """

    names: list[str]
    elo: Floats
    covariance: Floats

    def relative_to(self, bots: Sequence[str]) -> Ratings:
        """Return the same ratings, shifted so that these bots have a mean of 0."""
        weights = np.isin(self.names, list(bots)) / len(bots)
        shift = np.eye(len(self.names)) - weights
        return Ratings(self.names, shift @ self.elo, shift @ self.covariance @ shift.T)

    def rating(self, name: str) -> float:
        return float(self.elo[self.names.index(name)])

    def interval(self, name: str) -> Interval:
        place = self.names.index(name)
        reach = Z95 * float(np.sqrt(max(self.covariance[place, place], 0.0)))
        return self.rating(name) - reach, self.rating(name) + reach

    def too_close(self, one: str, other: str) -> bool:
        """Return whether the 95% interval of the two bots' difference includes 0."""
        places = [self.names.index(one), self.names.index(other)]
        variance = of_differences(self.covariance[np.ix_(places, places)])[0, 1]
        return bool((self.rating(one) - self.rating(other)) ** 2 <= Z95**2 * variance)


def centre_of(ranked: list[str], provisional: set[str]) -> list[str]:
    """Return the bots whose mean rating is set to 0.

    Provisional bots are left out, because a newcomer's luck would move everyone else's rating.
    """
    established = [name for name in ranked if name not in provisional]
    return established if len(established) > 1 else ranked


class _Tables:
    """The outcomes as arrays, with a row for each kind of set and a column for each seat."""

    def __init__(self, names: Sequence[str], outcomes: Outcomes) -> None:
        places = {name: place for place, name in enumerate(names)}
        self.size = len(names)
        seats = len(next(iter(outcomes))[0]) if outcomes else 2
        flat = itertools.chain.from_iterable
        bots = map(places.__getitem__, flat(key[0] for key in outcomes))
        self.bots = np.fromiter(bots, np.intp).reshape(-1, seats)
        self.wins = np.fromiter(flat(key[1] for key in outcomes), float).reshape(-1, seats)
        self.sets = np.fromiter(outcomes.values(), float)[:, None]
        self.matches = np.fromiter((key[2] for key in outcomes), float)[:, None]
        self._won = self._by_bot(self.sets * self.wins)
        self._played = self.sets * self.matches
        self._ones = np.ones((seats, 1))

    def _by_bot(self, values: Floats) -> Floats:
        return np.bincount(self.bots.ravel(), values.ravel(), self.size).astype(float)

    def _chances(self, strengths: Floats) -> tuple[Floats, Floats]:
        weights = np.exp(strengths)[self.bots]
        totals = weights @ self._ones
        return weights / totals, totals

    def _gram(self, values: Floats) -> Floats:
        """Return the sum of each row's outer product with itself, indexed by bot."""
        starts = np.arange(0, self.bots.size + 1, self.bots.shape[1])
        rows = sparse.csr_array(
            (values.ravel(), self.bots.ravel(), starts), (len(values), self.size)
        )
        return np.asarray((rows.T @ rows).toarray())

    def loss(self, strengths: Floats) -> tuple[float, Floats]:
        """Return the negative log-likelihood and its gradient."""
        chances, totals = self._chances(strengths)
        value = (self._played * np.log(totals)).sum() - self._won @ strengths
        return float(value), self._by_bot(self._played * chances) - self._won

    def information(self, strengths: Floats) -> Floats:
        chances, _ = self._chances(strengths)
        own = np.diag(self._by_bot(self._played * chances))
        return own - self._gram(np.sqrt(self._played) * chances)

    def spread(self, strengths: Floats) -> Floats:
        """Return the observed variance of the gradient, with each set as one observation."""
        surprises = self.wins - self.matches * self._chances(strengths)[0]
        return self._gram(np.sqrt(self.sets) * surprises)


def fit_ratings(names: Sequence[str], outcomes: Outcomes) -> Ratings:
    """Return the likeliest ratings, with mean 0. `names` must include every bot in `outcomes`."""
    tables = _Tables(names, outcomes)
    prior = np.eye(len(names)) * (PER_NAT / PRIOR_ELO) ** 2

    def loss(strengths: Floats) -> tuple[float, Floats]:
        value, gradient = tables.loss(strengths)
        return value + float(strengths @ prior @ strengths) / 2, gradient + prior @ strengths

    strengths = optimize.minimize(
        loss,
        np.zeros(len(names)),
        jac=True,
        hess=lambda strengths: tables.information(strengths) + prior,
        method="trust-exact",
        options={"initial_trust_radius": 10.0, "gtol": 1e-7 * (1 + tables.sets.sum())},
    ).x
    information = tables.information(strengths)
    spread = tables.spread(strengths) + _imagined_spread(information, tables.bots.shape[1])
    # The sandwich estimator is needed because matches on the same deals are not independent.
    inverse = np.linalg.inv(information + prior)
    covariance = inverse @ (spread + prior) @ inverse
    return Ratings(list(names), strengths * PER_NAT, covariance * PER_NAT**2).relative_to(names)


def _imagined_spread(information: Floats, seats: int) -> Floats:
    """Return the variance of `IMAGINED_SWEEPS`, shared among each bot's opponents.

    It is capped at the variance that independent matches would have.
    """
    links = np.diag(np.diag(information)) - information
    shares = links / np.maximum(np.diag(information), 1e-12)
    added = np.minimum(IMAGINED_SWEEPS * (seats - 1) * np.maximum(shares, shares.T), links)
    return np.asarray(np.diag(added.sum(axis=1)) - added)


def of_differences(matrix: Floats) -> Floats:
    """Return the variance of every difference, given a covariance matrix."""
    diagonal = np.diag(matrix)
    return np.asarray(diagonal[:, None] + diagonal - 2 * matrix)
