"""What passes between the coordinator and a worker, wherever that lives. All of it pickles."""

from __future__ import annotations

import secrets
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple, Protocol

from arena.bots.spec import BotSpec
from arena.store.manifest import Change, GameConfig, Limits
from arena.store.schema import PlayedSet
from arena.transport.listening import Listen


@dataclass(frozen=True)
class Setup:
    """What holds for all of a worker's blocks."""

    game: GameConfig
    limits: Limits
    output: Path
    """The folder for what the bots print."""
    cores: tuple[int, ...]
    thinkers: int
    """How many of its launched bots may think at once."""
    listen: Listen | None = None


@dataclass(frozen=True)
class Block:
    """Some sets of one line-up: the unit of work."""

    lineup: tuple[BotSpec, ...]
    sets: tuple[tuple[int, int], ...]
    """Each set's number, and its number of matches."""
    rules: dict[str, bool | int | str] | None = None
    """Rules in place of the run's."""
    salt: str = ""
    """Makes the deals fresh for sets that a remote bot may have seen begin."""
    luck_of: str = ""
    """The bot whose luck in each match is to be worked out."""
    deals: dict[int, int] = field(default_factory=dict)
    """For a set that has the deals and seatings of another number, that number."""
    params: dict[str, str] = field(default_factory=dict)
    """Parameters for the first bot of the line-up, over its own."""
    change: Change | None = None
    """The kind of choice in which the first bot of the line-up is overruled."""
    side: int = 0
    """Blocks of different sides share no process, and so can share deals."""
    numbered_by_set: bool = False
    """Whether each set is one match that takes the set's number, which leaves no gaps."""
    lockstep: bool = False
    """Whether the tables open together, and the first bot is asked at all at once. The order of
    that bot's decisions then owes nothing to timing. It is for trials: a bot that proves slow,
    or times out or crashes, is withdrawn, since it could do so at every table."""
    sudden_death: bool = False
    """Whether the first bot of the line-up forfeits a match at its first fault."""

    def again(self, sets: list[tuple[int, int]]) -> Block:
        """Return a block that replays these sets. A remote bot never meets a deal twice."""
        salt = secrets.token_hex(4) if self.has_remote else self.salt
        return replace(self, sets=tuple(sets), salt=salt)

    @property
    def matches(self) -> int:
        return sum(size for _, size in self.sets)

    @property
    def has_remote(self) -> bool:
        return any(bot.remote for bot in self.lineup)


@dataclass(frozen=True)
class Drain:
    """Finish the sets that have begun, and drop the others."""


@dataclass(frozen=True)
class AllowRemote:
    """Let a remote bot call, with this token in place of any earlier one."""

    bot: BotSpec
    may_return: bool = False
    """Whether the bot comes and goes freely, as in a ladder, or has `join_time` to call."""


@dataclass(frozen=True)
class Reinstate:
    """Give a retired bot another chance."""

    name: str


@dataclass(frozen=True)
class Withdraw:
    """Drop this bot's sets and end its processes, as if it were retired, until a `Reinstate`."""

    name: str


Order = Block | Drain | AllowRemote | Reinstate | Withdraw


@dataclass(frozen=True)
class WorkRequest:
    """The worker wants one block, of about this many matches."""

    matches: int
    stands_for: int = 1
    """How many blocks it plays side by side."""


class Usage(NamedTuple):
    """Some decisions of one bot, and the seconds for which it thought about them."""

    decisions: float
    seconds: float
    asleep: float = 0.0
    """The part of those seconds in which it used none of this machine's CPU time."""


@dataclass(frozen=True)
class Thinking:
    """What each bot process has used since the last such report, in open matches too."""

    usage: list[tuple[str, Usage]]


@dataclass(frozen=True)
class Listening:
    """Remote bots can call here."""

    listen: Listen


@dataclass(frozen=True)
class Notice:
    """Something that whoever watches the run should be told."""

    text: str


@dataclass(frozen=True)
class Dropped:
    """These sets will have no result: a bot is retired, or the worker is draining."""

    sets: list[int]


@dataclass(frozen=True)
class Retired:
    """A bot has been retired, for this reason."""

    name: str
    reason: str
    unloadable: bool = False
    """Whether its file or parameters are wrong, so it never played."""


@dataclass(frozen=True)
class Forfeited:
    """A seat at a person's table has forfeited, in a match that goes on."""

    seat: int
    decision: int
    """When, counting only the decisions that the person saw."""
    faults: dict[str, int]
    """Its faults in this match, by kind."""


@dataclass(frozen=True)
class Presence:
    """A remote bot has joined or left."""

    name: str
    connected: bool


@dataclass(frozen=True)
class ParamsDeclared:
    """The parameters that a bot says it takes, each with its default as JSON."""

    name: str
    defaults: dict[str, str]


@dataclass(frozen=True)
class HookError:
    """A bot reported an error that belongs to no decision."""

    name: str
    text: str


@dataclass(frozen=True)
class Failed:
    """The worker cannot go on. Its open sets are not rated."""

    error: BaseException


Notification = Listening | Notice | Retired | Presence | ParamsDeclared | HookError
WorkerReport = WorkRequest | PlayedSet | Thinking | Dropped | Forfeited | Notification | Failed
Send = Callable[[WorkerReport], None]


def sets_closed_by(report: WorkerReport) -> list[int]:
    if isinstance(report, PlayedSet):
        return [report.number]
    return report.sets if isinstance(report, Dropped) else []


class Worker(Protocol):
    """Plays the blocks that it is given, in this process, in a child or on a cluster."""

    serves_remote_bots: bool

    async def start(self, tell: Send) -> None: ...

    def order(self, order: Order) -> None: ...

    async def stop(self, gently: bool) -> None:
        """End every bot process. If `gently`, each has a moment to finish its hooks."""
