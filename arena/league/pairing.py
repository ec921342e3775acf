"""The choice of line-ups that settles the bots' ranking in the fewest matches."""

from __future__ import annotations

from collections.abc import Collection, Sequence

import numpy as np

from arena.stats.elo import PER_NAT
from arena.stats.ratings import Floats, Ratings, of_differences

_TURNS_PER_COURTESY = 8
"""One block in this many goes to the bot that has waited longest, however sure its rank is."""
_BLOCKS_PER_BOT = 10
"""The fewest blocks for each bot. With four, simulations hardly beat a round robin."""


def largest_block(total: int, players: int, bots: int) -> int:
    """Return the largest block size that still gives each bot several of the `total` matches."""
    return total * players // bots // _BLOCKS_PER_BOT


class Pairing:
    """A picker of the line-up whose result would most reduce the uncertainty of the ranking."""

    def __init__(self, players: int) -> None:
        self._players = players
        self._places: dict[str, int] = {}
        self._strengths: Floats = np.zeros(0)
        self._covariance: Floats = np.zeros((0, 0))
        self._turn = 0
        self._last_turn: dict[str, int] = {}

    def learn(self, ratings: Ratings) -> None:
        self._places = {name: place for place, name in enumerate(ratings.names)}
        self._strengths = ratings.elo / PER_NAT
        self._covariance = ratings.covariance / PER_NAT**2

    def choose(
        self, bots: Sequence[str], urgent: Collection[str], cheap: Collection[str]
    ) -> list[str]:
        """Pick a line-up from `bots` that has one of `urgent`, and prefers those in `cheap`."""
        self._turn += 1
        worth = self._worth([self._places[name] for name in bots])
        outside = np.array([name not in cheap for name in bots])
        waiting = [name for name in bots if name in urgent]
        if waiting or self._turn % _TURNS_PER_COURTESY == 0:
            first = bots.index(self.longest_waiting(waiting or bots))
        else:
            first = int(np.argmax(np.where(outside, 0, worth).max(axis=1)))
        chosen = [first]
        while len(chosen) < self._players:
            gains = worth[chosen].sum(axis=0) - outside * (1 + worth.sum())
            gains[chosen] = -np.inf
            chosen.append(int(np.argmax(gains)))
        lineup = [bots[i] for i in chosen]
        self._last_turn.update(dict.fromkeys(lineup, self._turn))
        return lineup

    def longest_waiting(self, bots: Sequence[str]) -> str:
        return min(bots, key=lambda name: self._last_turn.get(name, 0))

    def expect(self, lineup: Sequence[str], matches: int) -> None:
        """Shrink the covariance as if these matches were played, so the next choice differs."""
        places = [self._places[name] for name in lineup]
        chances = np.exp(self._strengths[places])
        chances /= chances.sum()
        information = matches * (np.diag(chances) - np.outer(chances, chances))
        across = self._covariance[:, places]
        damping = np.linalg.solve(np.eye(len(places)) + information @ across[places], information)
        self._covariance = self._covariance - across @ damping @ across.T

    def _worth(self, places: list[int]) -> Floats:
        """Return, for each pair, how much its match would lower the risk of any wrong order."""
        strengths = self._strengths[places]
        covariance = self._covariance[np.ix_(places, places)]
        gaps = strengths[:, None] - strengths
        variances = np.maximum(of_differences(covariance), 1e-12)
        # A pair's order is doubtful when the gap between them is small for its variance.
        doubts = np.exp(-(gaps**2) / variances / 2) / variances
        np.fill_diagonal(doubts, 0)
        doubts = np.diag(doubts.sum(axis=1)) - doubts
        closeness = 1 / (2 + 2 * np.cosh(gaps))
        worth = of_differences(covariance @ doubts @ covariance) / (1 / closeness + variances)
        return np.asarray(np.maximum(worth, 0))
