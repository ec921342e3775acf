"""How long a decision may take, and the time by which that is judged."""

from __future__ import annotations

from typing import Final, final

TICK: Final = 0.010
"""How often the referee reads the time."""
MAX_GAP: Final = 0.025
MAX_UNHEARD: Final = 0.050
"""The most time that counts between two chances for the referee to hear from its bots."""
MAX_MARGIN: Final = 0.100
MAX_ROUND_TRIP: Final = 0.500
"""The most that a remote bot's distance adds to its margin."""
SILENCE: Final = 1.0
"""How long after its deadline a bot may still answer, before it is taken to be stuck."""
MAX_TRANSIT: Final = 0.005
"""The most of a decision's time that a bot is believed to have spent waiting, not thinking."""
MAX_GIVEN_BACK: Final = 20
"""How many move times of waiting for a processor can be credited to one decision."""
_LEAST_CAP_ON_WAITING: Final = 2.0
"""Seconds. A loaded machine keeps a bot waiting just as long, however tight its clock."""


@final
class TimeControl:
    """The seconds allowed for each decision, and each seat's reserve for a match."""

    def __init__(self, move: float, bank: float = 0.0) -> None:
        self.move: Final = move
        """The seconds for a decision, which are infinite with no clock."""
        self.bank: Final = bank
        self.margin: Final[float] = min(move / 2, MAX_MARGIN)


@final
class SteadyTime:
    """Time that leaves out the referee's own stalls, and any suspension of the whole arena."""

    def __init__(self, wall: float) -> None:
        self._wall = wall
        self.now = 0.0
        self._limit = MAX_UNHEARD

    def read(self, wall: float) -> float:
        self.now = min(self.now + min(wall - self._wall, MAX_GAP), self._limit)
        self._wall = wall
        return self.now

    def has_listened(self) -> None:
        """Note that messages have had a chance to come and go. Until then, short stalls add up."""
        self._limit = self.now + MAX_UNHEARD


@final
class DecisionClock:
    """The clock of one process. It runs for the oldest open decision alone."""

    def __init__(self, control: TimeControl) -> None:
        self._control = control
        self._round_trip = 0.0
        self._last_arrival = 0.0
        self._given_back = 0.0
        self._answers = 0
        self._seconds = 0.0
        self._thought_us = 0
        self._timed = self._used = (0, 0.0, 0)
        """Those three totals, when `take_timings` and `take_usage` were last called."""

    def reset(self, round_trip: float) -> None:
        self._round_trip = min(round_trip, MAX_ROUND_TRIP)
        self._given_back = 0.0

    def spent(self, sent_at: float, now: float) -> float:
        return now - max(sent_at, self._last_arrival) - self._round_trip - self._given_back

    def credit_wait(self, seconds: float) -> None:
        most = max(MAX_GIVEN_BACK * self._control.move, _LEAST_CAP_ON_WAITING)
        self._given_back = min(seconds, most)

    def stop(self, sent_at: float, now: float, thinking_us: int) -> float:
        """Return the time of the answer that has just come, and start the next decision's."""
        spent = self.spent(sent_at, now)
        self._last_arrival = now
        self._given_back = 0.0
        self._answers += 1
        self._thought_us += thinking_us
        self._seconds += max(spent, 0.0)
        return spent

    def take_timings(self) -> tuple[int, float]:
        """Return how many answers came since the last call, and their seconds on the clock.

        Small batches are mostly in transit, so the time is capped by what the bot says that it
        took.
        """
        answers, seconds, thought = self._since(self._timed)
        self._timed = (self._answers, self._seconds, self._thought_us)
        return answers, min(seconds, 2 * thought) if thought else seconds

    def take_usage(self) -> tuple[int, float]:
        """Return how many answers came since the last call, and their seconds of thinking."""
        answers, seconds, thought = self._since(self._used)
        self._used = (self._answers, self._seconds, self._thought_us)
        return answers, max(min(seconds, thought), seconds - answers * MAX_TRANSIT)

    def _since(self, totals: tuple[int, float, int]) -> tuple[int, float, float]:
        answers, seconds, thought_us = totals
        thought = (self._thought_us - thought_us) / 1e6
        return self._answers - answers, self._seconds - seconds, thought
