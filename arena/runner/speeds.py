"""Each bot's thinking time, from which estimates and schedulers work out the cost of play."""

from __future__ import annotations

import contextlib
import functools
import math
import threading
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping

from arena.errors import ArenaError
from arena.store.manifest import GameConfig
from arena.store.run import Run
from arena.store.schema import PlayedSet
from arena.worker.messages import Usage
from uno_engine.match import Match
from uno_engine.policies import heuristic_action
from uno_engine.schedule import Deals

_SPEEDS_FILE = "speeds.json"
_SAVING = threading.Lock()
"""A lock for saving, since a contest's checks and its ladder save from different threads."""
_REMEMBERED_DECISIONS, _REMEMBERED_SECONDS = 1000, 10.0
"""How much of a bot's recent play sets its speed, so that a slowdown is noticed soon."""
_SIMULATED_STEPS, _STEPS_PER_LAPSE = 8000, 7
"""The simulation's length, and how often it errs to make matches as long as `greedy`'s."""
_WEIGHT_OF_SIMULATION = 20
"""The weight of the simulated match length, in matches that a bot has really played."""


def read_speeds(run: Run) -> dict[str, Usage]:
    """Return each bot's stored speed, or nothing if the file is missing or damaged."""
    with contextlib.suppress(ArenaError):
        return run.read_json(_SPEEDS_FILE, dict[str, Usage]) or {}
    return {}


def save_speeds(run: Run, speeds: Mapping[str, Usage], forget: Collection[str] = ()) -> None:
    """Add these bots' speeds to the file. Errors are ignored, as the log reports a full disk."""
    with _SAVING, contextlib.suppress(ArenaError):
        known = read_speeds(run) | dict(speeds)
        run.write_json(_SPEEDS_FILE, {name: known[name] for name in known if name not in forget})


def decisions_per_seat(game: GameConfig) -> float:
    """Estimate how often a seat is asked in a match, from the heuristic's play."""
    rules, asked, steps, matches = game.engine_rules(), 0, 0, 0.0
    while steps < _SIMULATED_STEPS:
        match = Match(rules, game.players, Deals("length", str(steps)))
        while not match.over and steps < 2 * _SIMULATED_STEPS:
            legal = match.legal_actions
            asked += len(legal) > 1
            is_careless = steps % _STEPS_PER_LAPSE == 0
            match.apply(legal[steps % len(legal)] if is_careless else heuristic_action(match.state))
            steps += 1
        matches += 1 if match.over else (max(match.scores) + 1) / (rules.target + 1)
    return asked / game.players / matches


class BotSpeeds:
    """Each bot's thinking time, from its trial, from earlier sessions and from open matches."""

    def __init__(self, game: GameConfig, known: Mapping[str, Usage]) -> None:
        self.latest = dict(known)
        """Each bot's usage over its latest decisions."""
        self.decisions: Counter[str] = Counter()
        """Each bot's number of decisions in this session."""
        self.seconds: defaultdict[str, float] = defaultdict(float)
        """Each bot's thinking time in this session."""
        self._game = game
        self._seats: Counter[str] = Counter()
        self._finished: defaultdict[str, float] = defaultdict(float)
        """Each bot's number of decisions in the matches that `_seats` counts."""

    def add_usage(self, name: str, usage: Usage) -> None:
        self.decisions[name] += round(usage.decisions)
        self.seconds[name] += usage.seconds
        old = self.latest.get(name, Usage(0, 0))
        kept = min(1.0, _REMEMBERED_DECISIONS / max(old.decisions, 1))
        kept *= math.exp(-usage.seconds / _REMEMBERED_SECONDS)
        self.latest[name] = Usage(*(new + kept * was for new, was in zip(usage, old, strict=True)))

    def add_set(self, played: PlayedSet) -> None:
        bots = played.matches[0].bots
        for name in bots:
            self._seats[name] += len(played.matches)
            self._finished[name] += played.decisions / len(bots)

    def is_known(self, name: str) -> bool:
        return name in self.latest or name in self._seats

    def per_decision(self, name: str) -> float:
        """Return a bot's seconds for a decision, or 0 if it has made none."""
        usage = self.latest.get(name)
        return usage.seconds / usage.decisions if usage and usage.decisions else 0.0

    def share_awake(self, name: str) -> float:
        """Return the fraction of a bot's time for which it needs a local core, at least 0.01."""
        usage = self.latest.get(name)
        return max(1 - usage.asleep / usage.seconds, 0.01) if usage and usage.seconds else 1.0

    def decisions_per_match(self, name: str) -> float:
        simulated = _WEIGHT_OF_SIMULATION * self._simulated
        return (simulated + self._finished[name]) / (_WEIGHT_OF_SIMULATION + self._seats[name])

    def per_match(self, names: Iterable[str]) -> float:
        """Return the seconds for which these bots together think in one match."""
        return sum(self.per_decision(name) * self.decisions_per_match(name) for name in names)

    def decisions_left(self, name: str, seats: float) -> float:
        """Return the decisions that remain in a bot's unfinished matches, including open ones."""
        whole = seats * self.decisions_per_match(name)
        made = max(0.0, self.decisions[name] - self._finished[name])
        return max(whole - made, whole / 10)

    @functools.cached_property
    def _simulated(self) -> float:
        return decisions_per_seat(self._game)
