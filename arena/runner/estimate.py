"""The estimate of how long a run's remaining matches will take, from its bots' speeds."""

from __future__ import annotations

import statistics
from collections.abc import Collection, Mapping

from arena.runner.speeds import BotSpeeds

_USUAL_OVERHEAD = 30e-6
"""The arena's own seconds per decision, which is assumed until it has been measured."""
_MOST_OVERHEAD = 1e-3
"""The most overhead per decision. Any more is counted as cores that wait for slow bots."""
_SECONDS_TO_MEASURE = 1.0


class TimeEstimator:
    """An estimator of the seconds needed for the seats that each bot has yet to play.

    The rate of finished matches is not used, because the quick ones finish first. The estimate is
    the bots' thinking time, spread over the cores, plus an overhead for each decision.
    """

    def __init__(
        self, speeds: BotSpeeds, lanes: int, processes: int, remote: Collection[str]
    ) -> None:
        self.thinkers = self.workers = self.cores = 1
        self.lanes, self.processes = lanes, processes
        """The processes for each seat of a line-up, and the most that each worker may keep."""
        self.concurrency: dict[str, int] = {}
        """For each bot that mostly waits, how many decisions it may have open."""
        self._speeds, self._remote = speeds, remote
        self._first: tuple[float, int, dict[str, float]] | None = None
        """The time, the decisions so far and each bot's thinking, when play was first seen."""
        self._overhead: float | None = None
        self._stretch = 1.0
        """How much longer the thinking takes than if it kept all the cores busy."""

    @property
    def has_measured(self) -> bool:
        return self._overhead is not None

    def measure(self, now: float) -> None:
        """Measure the overhead per decision from the play so far."""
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
        """Return the shortest time for this thinking, at one decision at a time per process."""
        elsewhere = {*self._remote, *self.concurrency}
        here = [seconds for name, seconds in thinking.items() if name not in elsewhere]
        waiting = sum(thinking.get(name, 0.0) / most for name, most in self.concurrency.items())
        away = [seconds for name, seconds in thinking.items() if name in self._remote]
        processes = self.lanes * self.workers
        return max(sum(here) / self.thinkers, max(here, default=0.0) / processes, waiting, *away)
