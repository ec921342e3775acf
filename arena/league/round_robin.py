"""The line-ups of a balanced round robin."""

from __future__ import annotations

import itertools
import math
from collections import Counter

_MOST_LINEUPS = 2000


def pairings(bots: int, players: int, most: int = _MOST_LINEUPS) -> list[tuple[int, ...]]:
    """Return one cycle of line-ups, in which all bots play equally often.

    Any prefix of the cycle is nearly balanced too. It has every possible line-up, unless there are
    more than `most`. In that case it has enough for all pairs to meet about equally often.
    """
    if players == 2:
        return _circle(bots)
    if math.comb(bots, players) <= most:
        return _evenly(list(itertools.combinations(range(bots), players)))
    return _greedy(bots, players)


def _circle(bots: int) -> list[tuple[int, ...]]:
    ring = list(range(bots + bots % 2))
    pairs: list[tuple[int, ...]] = []
    for _ in range(len(ring) - 1):
        facing = zip(ring[: len(ring) // 2], reversed(ring), strict=False)
        pairs += [(min(pair), max(pair)) for pair in facing if bots not in pair]
        ring.insert(1, ring.pop())
    return pairs


def _evenly(waiting: list[tuple[int, ...]]) -> list[tuple[int, ...]]:
    played = [0] * (max(map(max, waiting)) + 1)
    ordered = []
    while waiting:
        lineup = min(waiting, key=lambda lineup: sum(map(played.__getitem__, lineup)))
        waiting.remove(lineup)
        ordered.append(lineup)
        for bot in lineup:
            played[bot] += 1
    return ordered


def _greedy(bots: int, players: int) -> list[tuple[int, ...]]:
    each = players * math.ceil(3 * (bots - 1) / (players - 1) / players)
    played = [0] * bots
    met: list[Counter[int]] = [Counter() for _ in range(bots)]
    ordered = []
    for _ in range(bots * each // players):
        lineup: list[int] = []
        while len(lineup) < players:
            ranks = [(played[b], sum(met[b][other] for other in lineup), b) for b in range(bots)]
            lineup.append(min(rank for rank in ranks if rank[2] not in lineup)[2])
        for bot in lineup:
            played[bot] += 1
            met[bot].update(lineup)
        ordered.append(tuple(sorted(lineup)))
    return ordered
