"""How long a decision may take, and the time by which that is judged."""

from __future__ import annotations

from typing import Final, final

TICK: Final = 0.010
"""How often the referee reads the time."""
MAX_GAP: Final = 0.025
MAX_MARGIN: Final = 0.100
MAX_ROUND_TRIP: Final = 0.500
"""The most that a remote bot's distance adds to its margin."""
SILENCE: Final = 1.0
"""How long after its deadline a bot may still answer, before it is taken to be stuck."""
MAX_GIVEN_BACK: Final = 20
"""How many move times of waiting for a processor one decision can be forgiven."""


@final
class TimeControl:
    """The seconds allowed for each decision, and each seat's reserve for a match."""

    def __init__(self, move: float, bank: float = 0.0) -> None:
        self.move: Final = move
        """Infinite with no clock."""
        self.bank: Final = bank
        self.margin: Final[float] = min(move / 2, MAX_MARGIN)


@final
class SteadyTime:
    """Time that leaves out the referee's own stalls, and any suspension of the whole arena."""

    def __init__(self, wall: float) -> None:
        self._wall = wall
        self.now = 0.0

    def read(self, wall: float) -> float:
        self.now += min(wall - self._wall, MAX_GAP)
        self._wall = wall
        return self.now
