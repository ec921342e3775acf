"""The time limit of a decision, and the time that each process has used."""

from __future__ import annotations

from typing import Final, final

MIN_MARGIN: Final = 0.010
"""The smallest margin. It covers the time for which the SDK holds answers to batch them."""
MAX_MARGIN: Final = 0.100
MAX_ROUND_TRIP: Final = 0.500
"""The most network delay that is allowed for, for a remote bot."""
SILENCE: Final = 1.0
"""How long after its deadline a bot may still answer before it is considered stuck."""
_WARM_UP: Final = (
    ". This was its first decision. If a first call compiles or loads something, as with numba, "
    "make that call at the top of the file, where it is off the clock"
)


@final
class TimeControl:
    """The seconds allowed for each decision, and each seat's reserve for a match."""

    def __init__(self, move: float, bank: float = 0.0) -> None:
        self.move: Final = move
        """The seconds for a decision, which are infinite with no clock."""
        self.bank: Final = bank
        self.margin: Final[float] = min(max(move / 2, MIN_MARGIN), MAX_MARGIN)


def describe_overrun(what: str, allowed: float, is_first: bool) -> str:
    """Return the reason for a timeout, with a hint if it was the bot's first decision."""
    return f"{what} of the {allowed:.3f} s allowed{_WARM_UP if is_first else ''}"


@final
class DecisionClock:
    """The clock of one process, which runs only for its oldest open decision."""

    def __init__(self) -> None:
        self.spent = 0.0
        """The seconds that the oldest open decision is known to have taken."""
        self.turn = 1
        """A number that changes whenever the clock restarts."""
        self._round_trip = 0.0
        self._last_arrival = 0.0
        self._answers = 0
        self._wall = 0.0
        self._thought = 0.0
        self._timed = self._used = (0, 0.0, 0.0)
        """The three totals above, as of the last calls of `take_timings` and `take_usage`."""

    def reset(self, round_trip: float) -> None:
        self._round_trip = min(round_trip, MAX_ROUND_TRIP)
        self.spent = 0.0
        self.turn += 1

    def note_time(self, seconds: float) -> None:
        self.spent = max(0.0, seconds - self._round_trip)

    def stop(self, sent_at: float, now: float, thinking_us: int) -> float:
        """Return the time of the answer that has just arrived, and start on the next decision."""
        spent, self.spent = self.spent, 0.0
        self.turn += 1
        self._answers += 1
        self._wall += max(now - max(sent_at, self._last_arrival) - self._round_trip, 0.0)
        self._thought += max(thinking_us / 1e6, spent)
        self._last_arrival = now
        return spent

    def take_timings(self) -> tuple[int, float]:
        """Return the number of answers since the last call, and the wall time that they took.

        A small batch spends most of its time in transit, so the result is capped at twice the
        thinking time that the bot reports.
        """
        answers, wall, thought = self._since(self._timed)
        self._timed = (self._answers, self._wall, self._thought)
        return answers, min(wall, 2 * thought) if thought else wall

    def take_usage(self) -> tuple[int, float]:
        """Return how many answers came since the last call, and their seconds of thinking."""
        answers, wall, thought = self._since(self._used)
        self._used = (self._answers, self._wall, self._thought)
        return answers, min(wall, thought)

    def _since(self, totals: tuple[int, float, float]) -> tuple[int, float, float]:
        return self._answers - totals[0], self._wall - totals[1], self._thought - totals[2]
