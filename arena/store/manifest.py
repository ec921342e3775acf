"""run.json: what a run or ladder was asked to do. It holds the seed, so it is secret."""

from __future__ import annotations

import functools
import math
from typing import Literal

import msgspec

from arena.bots.spec import BotSpec
from uno_engine import Rules

RUN_FORMAT = 1


class GameConfig(msgspec.Struct, frozen=True):
    """The settings that decide the results. A ladder fixes them for good."""

    rules: dict[str, bool | int | str]
    players: int
    move_time: float | None
    """Seconds, or None for no clock."""
    time_bank: float
    duplicate: bool
    seed: str

    def engine_rules(self) -> Rules:
        return Rules(dict(self.rules))

    def has_rules(self, rules: dict[str, bool | int | str]) -> bool:
        """Compare rules by their meaning: those stored before an option existed do not name it."""
        ours = self.rules
        return rules == ours or stored_rules(rules) == stored_rules(ours)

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
    join_time: float = 600.0
    """How long to wait for a remote bot's first call, or for a cluster's worker."""
    idle_time: float | None = None
    """After how long a process with nothing to play is ended. With None, only to make room."""
    guarded: bool = False
    """For a contest: bots give way to its site, and a slow block does not hold up the others."""
    debugging: bool = False
    """For a contest's tries and checks: bots run with the help of `uno_sdk.debugging`."""


class SprtConfig(msgspec.Struct, frozen=True, omit_defaults=True):
    """The two hypotheses of `arena compare`."""

    elo0: float
    elo1: float
    cancel_luck: bool = False


class ParamRange(msgspec.Struct, frozen=True):
    """One parameter to tune, with its lowest, highest and starting values, all of its own type."""

    name: str
    low: bool | int | float
    high: bool | int | float
    start: bool | int | float


class TuneConfig(msgspec.Struct, frozen=True):
    """What `arena tune` searches."""

    ranges: list[ParamRange]
    population: int
    sets_each: list[int]
    """How many sets each candidate plays, by generation."""
    has_field: bool
    """The other bots were given by --against. Otherwise there is one: the bot as it began."""

    @property
    def generations(self) -> int:
        return len(self.sets_each)


class Change(msgspec.Struct, frozen=True):
    """One kind of choice in which a proof overrules a bot. `arena.advice` knows the words."""

    chose: str
    instead_of: str
    detail: str
    when: str
    tip: tuple[str, str] | None
    """The tip that picks the other action. With None, the proposer picks it."""
    text: str
    forecast: float
    """The gain in win rate that the review expected."""


class Manifest(msgspec.Struct, frozen=True):
    """The contents of run.json: a run's kind, game, limits and bots."""

    format: int
    version: str
    """The version of the package that made the run."""
    kind: str
    """The kind of run, by which `arena.runner.kinds` finds its `RunKind`."""
    created: str
    game: GameConfig
    limits: Limits = Limits()
    bots: list[BotSpec] = []
    """The bots, in argument order. A ladder keeps them in its database instead."""
    matches: int | None = None
    duration: float | None = None
    test: SprtConfig | None = None
    rejected: dict[str, str] = {}
    """A tournament's broken entries, each with the reason."""
    mixes_rules: bool = False
    """Whether its matches may have rules of their own."""
    shares_deals: bool = False
    """Whether a set may have the deals of another."""
    search: TuneConfig | None = None
    changes: list[Change] = []
    """What a proof measures. Its `bots` are the bot as it is, one for each change, and the rest."""
    lineups: list[list[str]] = []
    """The opponents at each of a proof's tables, which take a deal in turn."""
    baseline: str | None = None
    """The bot that a tournament's entries are to beat."""
    rank_by: Literal["rating", "points"] = "rating"

    def admits(self, rules: dict[str, bool | int | str], players: int) -> bool:
        """Whether a match belongs in this run."""
        return players == self.game.players and (self.mixes_rules or self.game.has_rules(rules))


def stored_rules(options: dict[str, bool | int | str]) -> Rules | None:
    """Return the rules that stored options give, or None if this version does not know one."""
    return _rules_of(tuple(options.items()))


@functools.lru_cache(maxsize=64)
def _rules_of(options: tuple[tuple[str, bool | int | str], ...]) -> Rules | None:
    try:
        return Rules(dict(options))
    except ValueError:
        return None
