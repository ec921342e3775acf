"""run.json: what a run or ladder was asked to do. It holds the seed, so it is secret."""

from __future__ import annotations

import math
from typing import Literal

import msgspec

from arena.bots.spec import BotSpec
from uno_engine import Rules

RUN_FORMAT = 1


class Game(msgspec.Struct, frozen=True):
    """What decides the results. A ladder fixes it for good."""

    rules: dict[str, bool | int | str]
    players: int
    move_time: float | None
    """Seconds, or None for no clock."""
    time_bank: float
    duplicate: bool
    seed: str

    def engine_rules(self) -> Rules:
        return Rules(dict(self.rules))

    @property
    def move_seconds(self) -> float:
        return math.inf if self.move_time is None else self.move_time


class Limits(msgspec.Struct, frozen=True):
    """How the bots are run. `arena resume` keeps to them."""

    tables: int | None = None
    thinkers: int | None = None
    processes: int = 24
    sandbox: bool = False
    memory_limit: int = 1 << 30
    start_time: float = 30.0


class Test(msgspec.Struct, frozen=True):
    """The two hypotheses of `arena compare`."""

    elo0: float
    elo1: float


class Manifest(msgspec.Struct, frozen=True):
    format: int
    version: str
    """Of the package that made it."""
    kind: Literal["host", "compare", "tournament", "ladder", "check"]
    created: str
    game: Game
    limits: Limits = Limits()
    bots: list[BotSpec] = []
    """In argument order. A ladder keeps its bots in its database instead."""
    matches: int | None = None
    duration: float | None = None
    test: Test | None = None
    rejected: dict[str, str] = {}
    """A tournament's broken entries, each with the reason."""

    def admits(self, rules: dict[str, bool | int | str], players: int) -> bool:
        """Whether a match belongs in this run. Only a check mixes rules."""
        return players == self.game.players and (rules == self.game.rules or self.kind == "check")

    @property
    def rated(self) -> bool:
        return self.kind in ("ladder", "tournament")
