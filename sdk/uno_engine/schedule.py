"""The deals and the seating, which are derived from the run's seed.

A *set* has one match for each rotation of the seats. Sets and matches count from 1. Each secret is
a hash of the seed and a label, so none can be worked out from another.
"""

from __future__ import annotations

import hashlib
from typing import Final, final

from uno_engine.dealing import cut_for_dealer
from uno_engine.randomness import Randomness, SecretStream, seeded

MAX_DUPLICATE_SEATS: Final = 4
"""The largest table for duplicate play, which needs seats² processes and gains little beyond."""


class Deals:
    """One match's shuffles and seeds, which depend only on the run's seed and a label."""

    def __init__(self, seed: str, label: str) -> None:
        self.label = label
        self._key = hashlib.sha256(f"{label}\n{seed}".encode(errors="surrogateescape")).digest()

    @property
    def key(self) -> bytes:
        """A key that reveals this match's deals, but not the run's seed or any other deals."""
        return self._key

    @staticmethod
    def of_key(key: bytes, label: str) -> Deals:
        deals = Deals("", label)
        deals._key = key
        return deals

    def __reduce__(self) -> tuple[object, ...]:
        return Deals, ("", self.label), {"_key": self._key}

    def cut(self) -> SecretStream:
        return SecretStream(self._key + b"cut")

    def first_dealer(self, players: int) -> int:
        return cut_for_dealer(players, self.cut())

    def shuffle(self, round_number: int) -> Randomness:
        return SecretStream(self._key + f"round {round_number}".encode())

    def appraisal_seed(self) -> int:
        """Return the seed of the play-outs by which the match is judged afterwards."""
        return int.from_bytes(hashlib.sha256(self._key + b"appraisal").digest()[:7], "big")

    def bot_seed(self, seat: int) -> int:
        """Return the seed of a seat's `View.rng`. Its 48 bits fit a JavaScript number."""
        digest = hashlib.sha256(self._key + f"seat {seat}".encode()).digest()
        return int.from_bytes(digest[:6], "big")


@final
class QuickDeals(Deals):
    """Deals that are faster but predictable, and so are only for training."""

    def __init__(self, seed: int) -> None:
        self.label, self._key, self._seed = "", b"", seed

    def __reduce__(self) -> tuple[object, ...]:
        return QuickDeals, (self._seed,)

    def first_dealer(self, players: int) -> int:
        return self._seed % players

    def shuffle(self, round_number: int) -> Randomness:
        return seeded(self._seed + round_number, 1)

    def bot_seed(self, seat: int) -> int:
        return self._seed + seat


def deal_label(set_number: int, rotation: int, duplicate: bool) -> str:
    """Return the label of a match's deals. All matches of a duplicate set share one."""
    return str(set_number) if duplicate else f"{set_number}.{rotation}"


def match_number(set_number: int, rotation: int, players: int) -> int:
    return (set_number - 1) * players + rotation + 1


def seatings(seed: str, set_number: int, players: int) -> list[list[int]]:
    """Return, for each rotation of a set, the line-up position that sits in each seat.

    The order is shuffled for each set, since it matters who follows whom.
    """
    rng = Deals(seed, f"seating {set_number}").cut()
    waiting = list(range(players))
    order = [waiting.pop(rng.below(len(waiting))) for _ in range(players)]
    return [order[rotation:] + order[:rotation] for rotation in range(players)]
