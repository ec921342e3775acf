"""Which cards are dealt and who sits where: all of it follows from the run's seed.

A *set* plays once for each rotation of the seats. Sets and matches count from 1. Each secret
is a hash of the seed and a label, so none can be worked out from another.
"""

from __future__ import annotations

import hashlib
from typing import Final, final

from uno_engine.randomness import SecretStream

MAX_DUPLICATE_SEATS: Final = 4
"""Duplicate play needs seats × seats bot processes, and gains little at a larger table."""


@final
class Deals:
    """The secrets of one match. Matches with the same seed and label have the same deals."""

    def __init__(self, seed: str, label: str) -> None:
        self.label: Final = label
        self._key = hashlib.sha256(f"{label}\n{seed}".encode(errors="surrogateescape")).digest()

    def cut(self) -> SecretStream:
        return SecretStream(self._key + b"cut")

    def shuffle(self, round_number: int) -> SecretStream:
        return SecretStream(self._key + f"round {round_number}".encode())

    def appraisal_seed(self) -> int:
        """For the play-outs by which the match is judged afterwards."""
        return int.from_bytes(hashlib.sha256(self._key + b"appraisal").digest()[:7], "big")

    def bot_seed(self, seat: int) -> int:
        """The seed of a seat's `View.rng`. Its 48 bits fit a JavaScript number."""
        digest = hashlib.sha256(self._key + f"seat {seat}".encode()).digest()
        return int.from_bytes(digest[:6], "big")


def deal_label(set_number: int, rotation: int, duplicate: bool) -> str:
    """The label of a match's deals: shared by a duplicate set, and otherwise its own."""
    return str(set_number) if duplicate else f"{set_number}.{rotation}"


def match_number(set_number: int, rotation: int, players: int) -> int:
    return (set_number - 1) * players + rotation + 1


def seatings(seed: str, set_number: int, players: int) -> list[list[int]]:
    """For each rotation of a set, the line-up position that sits in each seat.

    The order is shuffled for each set, since it matters who follows whom.
    """
    rng = Deals(seed, f"seating {set_number}").cut()
    waiting = list(range(players))
    order = [waiting.pop(rng.below(len(waiting))) for _ in range(players)]
    return [order[rotation:] + order[:rotation] for rotation in range(players)]
