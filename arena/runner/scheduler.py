"""The base scheduler of a stored run, and what a session provides to it."""

from __future__ import annotations

import contextlib
import functools
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from msgspec.structs import replace

from arena.dispatch.schedule import Scheduler
from arena.runner.estimate import TimeEstimator
from arena.runner.speeds import BotSpeeds, read_speeds
from arena.store.index import Index
from arena.store.manifest import Limits
from arena.store.reader import Warn
from arena.store.schema import PlayedSet
from arena.worker.messages import Usage


@dataclass(frozen=True)
class SessionOptions:
    limits: Limits
    duration: float | None = None
    matches: int | None = None
    """How many matches to play, in a run whose manifest does not say."""
    resumed: bool = False


@dataclass(frozen=True)
class SessionContext:
    """The resources that a session gives to its scheduler."""

    index: Index
    warn: Warn
    cleanup: contextlib.ExitStack = field(default_factory=contextlib.ExitStack)
    """The stack that the session closes when it ends."""
    clock: Callable[[], float] = time.monotonic
    suggest: Callable[[str], None] = lambda advice: None
    thinkers: int = 1
    """How many launched bots may think at once on this machine."""
    has_cluster: bool = False
    cores: int = 2
    processes: int = Limits().processes

    @functools.cached_property
    def speeds(self) -> BotSpeeds:
        return BotSpeeds(self.index.run.manifest.game, read_speeds(self.index.run))


class RunScheduler(Scheduler):
    """A scheduler for one session of a run that is stored in a folder."""

    reports_faults = True
    """Whether faults are reported to the watcher as they happen."""
    reports_retirements = False
    """Whether retirements are reported too, because the run continues without the bot."""
    repeats_deals = True
    """Whether a set repeats its deals in each rotation, if the run's game allows that."""
    ways_to_shorten = ""
    """Advice for a run of over an hour. A run that has no advice does not announce its length."""

    def __init__(self, context: SessionContext) -> None:
        super().__init__()
        self.run = context.index.run
        self.tokens: dict[str, str] = {}
        """The tokens that this session made for remote bots, by name."""
        game, self._context = self.run.manifest.game, context
        self.game = game = replace(game, duplicate=game.duplicate and self.repeats_deals)
        self.speeds = context.speeds
        remote = {bot.name for bot in self.run.manifest.bots if bot.remote}
        lanes = game.players if game.duplicate else 1
        self.estimator = TimeEstimator(self.speeds, lanes, context.processes, remote)
        self.on_workers(1)

    def accept(self, played: PlayedSet) -> list[PlayedSet]:
        self.speeds.add_set(played)
        return super().accept(played)

    def on_workers(self, count: int) -> None:
        self.estimator.workers = count
        self.estimator.thinkers = max(count, self._context.thinkers)
        self.estimator.cores = max(count, self._context.cores)

    def on_concurrency(self, name: str, concurrency: int) -> None:
        self.estimator.concurrency[name] = concurrency

    def on_usage(self, name: str, usage: Usage) -> None:
        self.speeds.add_usage(name, usage)

    def matches_left(self) -> int | None:
        """Return how many matches the command has yet to finish, if that is known."""
        return None if self.target is None else max(0, self.target - self.matches)

    def seats_left(self) -> Mapping[str, float] | None:
        """Return how many seats each bot has in the remaining matches, for the time estimate.

        By default, each bot is assumed to keep the share of play that it has had so far.
        """
        left, made = self.matches_left(), self.speeds.decisions
        if left is None or not (total := made.total()):
            return None
        seats = left * self.run.manifest.game.players
        return {name: seats * decisions / total for name, decisions in made.items()}

    def seats_owed(self) -> Mapping[str, float]:
        """Return how many of each bot's seats will be played even after the time is up."""
        return {}

    def finish(self) -> None:
        """Do any final work, after play has stopped and everything is logged."""
