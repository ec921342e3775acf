"""How long a run's remaining matches will take, from its bots' speeds."""

from __future__ import annotations

import statistics
from collections.abc import Collection, Mapping

from arena.runner.speeds import BotSpeeds

_USUAL_OVERHEAD = 30e-6
"""The arena's own seconds for each decision, until play has shown them."""
_MOST_OVERHEAD = 1e-3
"""Beside slow bots, time beyond this for each decision is that of cores which wait for them."""
_SECONDS_TO_MEASURE = 1.0


class TimeEstimator:
    """Turns the seats that each bot has yet to fill into seconds.

    Matches that finish first are the quick ones, so their rate is never used. The time is the
    bots' thinking, as far as that can be done side by side, plus what each decision costs besides.
    """

    def __init__(
        self, speeds: BotSpeeds, lanes: int, processes: int, remote: Collection[str]
    ) -> None:
        self.thinkers = self.workers = self.cores = 1
        self.lanes, self.processes = lanes, processes
        """How many processes each seat of a line-up has, and how many each worker may keep."""
        self._speeds, self._remote = speeds, remote
        self._first: tuple[float, int, dict[str, float]] | None = None
        """The time, the decisions and the thinking by bot, when play was first seen."""
        self._overhead: float | None = None
        self._stretch = 1.0
        """How much longer the thinking takes than if it kept all the cores busy."""

    @property
    def has_measured(self) -> bool:
        return self._overhead is not None

    def measure(self, now: float) -> None:
        """Learn what a decision costs beyond thought, from the play so far."""
        decisions, seconds = self._speeds.decisions.total(), self._speeds.seconds
        if self._first is None:
            self._first = (now, decisions, dict(seconds)) if decisions else None
        elif (elapsed := now - self._first[0]) >= _SECONDS_TO_MEASURE:
            _, earlier, thought = self._first
            if decisions > earlier:
                since = {name: total - thought.get(name, 0.0) for name, total in seconds.items()}
                thinking, made = self._side_by_side(since), decisions - earlier
                spare = max(0.0, elapsed - thinking)
                waiting = min(max(0.0, spare - _MOST_OVERHEAD * made), thinking)
                self._stretch = 1 + waiting / thinking if waiting else 1.0
                self._overhead = (spare - waiting) / made

    def seconds_for(self, seats: Mapping[str, float], begun: bool = True) -> float:
        """Return the time for these seats. If `begun`, they include those of the open matches."""
        speeds = self._speeds
        decisions = {
            name: speeds.decisions_left(name, n) if begun else n * speeds.decisions_per_match(name)
            for name, n in seats.items()
        }
        known = {name: speeds.per_decision(name) for name in seats if speeds.is_known(name)}
        usual = statistics.median(known.values()) if known else 0.0
        thinking = {name: n * known.get(name, usual) for name, n in decisions.items()}
        overhead = _USUAL_OVERHEAD if self._overhead is None else self._overhead
        return self._stretch * self._side_by_side(thinking) + overhead * sum(decisions.values())

    def slowest(self, seats: Mapping[str, float]) -> list[str]:
        """Return the bots that have at least half as much thinking left as the one with most."""
        costs = {name: n * self._speeds.per_match([name]) for name, n in seats.items()}
        ranked = sorted(costs, key=costs.__getitem__, reverse=True)
        return [name for name in ranked if costs[name] > costs[ranked[0]] / 2]

    def _side_by_side(self, thinking: Mapping[str, float]) -> float:
        """Return the least time for this thinking. A process thinks of one decision at a time."""
        here = [seconds for name, seconds in thinking.items() if name not in self._remote]
        away = [seconds for name, seconds in thinking.items() if name in self._remote]
        processes = self.lanes * self.workers
        return max(sum(here) / self.thinkers, max(here, default=0.0) / processes, *away)
