"""run.json, which says what a run or ladder was asked to do. It is secret, as it has the seed."""

from __future__ import annotations

import functools
import math
from typing import Literal

import msgspec

from arena.bots.spec import BotSpec
from arena.referee.faults import FAULTS_TO_FORFEIT
from uno_engine import Rules

RUN_FORMAT = 1


class GameConfig(msgspec.Struct, frozen=True):
    """The settings that determine the results. A ladder can never change them."""

    rules: dict[str, bool | int | str]
    players: int
    move_time: float | None
    """The seconds for each decision, or None for no clock."""
    time_bank: float
    duplicate: bool
    seed: str
    faults: int = FAULTS_TO_FORFEIT
    """How many faults forfeit a match."""

    def engine_rules(self) -> Rules:
        return Rules(dict(self.rules))

    def has_rules(self, rules: dict[str, bool | int | str]) -> bool:
        """Return whether the rules mean the same. Older stored rules lack the newer options."""
        ours = self.rules
        return rules == ours or stored_rules(rules) == stored_rules(ours)

    @property
    def move_seconds(self) -> float:
        return math.inf if self.move_time is None else self.move_time


class Limits(msgspec.Struct, frozen=True):
    """The limits under which the bots run. `arena resume` keeps them."""

    tables: int | None = None
    thinkers: int | None = None
    processes: int = 24
    sandbox: bool = False
    memory_limit: int = 1 << 30
    start_time: float = 30.0
    join_time: float = 600.0
    """How long to wait for a remote bot's first call, or for a cluster's worker."""
    idle_time: float | None = None
    """The seconds after which an idle process is ended. With None, it ends only to make room."""
    guarded: bool = False
    """Whether bots run at low priority and slow blocks are kept from delaying others."""
    debugging: bool = False
    """Whether bots run with `uno_sdk.debugging`, as in a contest's tries and checks."""
    has_submissions: bool = False
    """Whether some of the bots were submitted by other people."""

    @property
    def trusts_bots(self) -> bool:
        """Whether a launched bot may stop the run, or declare `concurrency`."""
        return not (self.sandbox or self.has_submissions)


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
    ranges: list[ParamRange]
    population: int
    sets_each: list[int]
    """How many sets each candidate plays, by generation."""
    has_field: bool
    """Whether the opponents came from --against. Otherwise the opponent is the untuned bot."""

    @property
    def generations(self) -> int:
        return len(self.sets_each)


class Change(msgspec.Struct, frozen=True):
    """One kind of choice in which a proof overrules a bot. See `arena.advice` for the values."""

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
    """The reason why each of a tournament's broken submissions was rejected."""
    mixes_rules: bool = False
    """Whether its matches may have rules of their own."""
    shares_deals: bool = False
    """Whether a set may have the deals of another."""
    search: TuneConfig | None = None
    changes: list[Change] = []
    """The changes that a proof measures. See `Proof` for the order of its `bots`."""
    lineups: list[list[str]] = []
    """The opponents at each of a proof's tables. The tables take the deals in turn."""
    baseline: str | None = None
    """The bot that a tournament's submissions must beat."""
    rank_by: Literal["rating", "points"] = "rating"

    def admits(self, rules: dict[str, bool | int | str], players: int) -> bool:
        """Return whether a match with these rules and this many players belongs in this run."""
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
