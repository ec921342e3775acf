"""The Elo scale: 400 points make a bot ten times as likely as another to win their table."""

from __future__ import annotations

import math

PER_NAT = 400 / math.log(10)


def win_rate(elo: float, players: int) -> float:
    """Return the win rate of a bot that is `elo` above each of its opponents."""
    return 1 / (1 + (players - 1) * 10 ** (-elo / 400))


def elo(rate: float, players: int, matches: float) -> float:
    """Return the inverse of `win_rate`.

    A rate of 0 or 1 is moved by half a match to stay finite.
    """
    least = 0.5 / (matches + 1)
    rate = min(max(rate, least), 1 - least)
    return PER_NAT * math.log(rate * (players - 1) / (1 - rate))
