"""The messages between the coordinator and a worker. All of them can be pickled."""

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

LAST_ANSWER_SECONDS = 20.0
"""How long a run that stops waits for the answers that its waiting bots are already paying for."""


@dataclass(frozen=True)
class Setup:
    """The settings that apply to all of a worker's blocks."""

    game: GameConfig
    limits: Limits
    output: Path
    """The folder for what the bots print."""
    cores: tuple[int, ...]
    thinkers: int
    """How many of its launched bots may think at once."""
    listen: Listen | None = None
    plays_waiting_bots: bool = True
    """Whether this is the one worker that plays the bots which declare `concurrency`."""


@dataclass(frozen=True)
class Block:
    """The unit of work: some sets of one line-up."""

    lineup: tuple[BotSpec, ...]
    sets: tuple[tuple[int, int], ...]
    """Each set's number, and its number of matches."""
    rules: dict[str, bool | int | str] | None = None
    """The rules to use instead of the run's."""
    salt: str = ""
    """A salt for fresh deals, for sets whose start a remote bot may have seen."""
    luck_of: str = ""
    """The bot whose luck in each match is to be worked out."""
    deals: dict[int, int] = field(default_factory=dict)
    """For each set that borrows its deals and seatings, the number that it borrows them from."""
    params: dict[str, str] = field(default_factory=dict)
    """Parameters that override those of the line-up's first bot."""
    change: Change | None = None
    """The kind of choice in which the first bot of the line-up is overruled."""
    side: int = 0
    """A group number. Different groups share no process, so they can safely share deals."""
    numbered_by_set: bool = False
    """Whether each set is one match that takes the set's number, which leaves no gaps."""
    lockstep: bool = False
    """Whether the tables open together, and the first bot is asked at all of them at once.

    The order of that bot's decisions then does not depend on timing. This is for trials. A bot that
    proves slow, times out or crashes is withdrawn, since it could do so at every table.
    """

    def again(self, sets: list[tuple[int, int]]) -> Block:
        """Return a block that replays these sets, with fresh deals if it has a remote bot."""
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
    """An order to finish the sets that have begun, and to drop the others."""


@dataclass(frozen=True)
class AllowRemote:
    """An order to accept a remote bot with this token, which replaces any earlier one."""

    bot: BotSpec
    may_return: bool = False
    """Whether the bot may come and go, as in a ladder, or must join within `join_time`."""


@dataclass(frozen=True)
class Reinstate:
    """An order to give a retired bot another chance."""

    name: str


@dataclass(frozen=True)
class Withdraw:
    """An order to drop a bot's sets and end its processes, until a `Reinstate`."""

    name: str


Order = Block | Drain | AllowRemote | Reinstate | Withdraw


@dataclass(frozen=True)
class WorkRequest:
    """A worker's request for one block of about this many matches."""

    matches: int
    stands_for: int = 1
    """How many blocks the worker plays at once."""


class Usage(NamedTuple):
    """Some decisions of one bot, and the seconds for which it thought about them."""

    decisions: float
    seconds: float
    asleep: float = 0.0
    """The part of those seconds in which it used none of this machine's CPU time."""


@dataclass(frozen=True)
class Thinking:
    """A report of each bot process's usage since the last one, including open matches."""

    usage: list[tuple[str, Usage]]


@dataclass(frozen=True)
class Listening:
    """A report of the address at which remote bots can connect."""

    listen: Listen


@dataclass(frozen=True)
class Notice:
    """A warning for the run's watcher."""

    text: str


@dataclass(frozen=True)
class Dropped:
    """A report of sets that will have no result, because of a retirement or a `Drain`."""

    sets: list[int]


@dataclass(frozen=True)
class ConcurrencyDeclared:
    """A report that a bot mostly waits, and may have this many decisions open."""

    name: str
    concurrency: int


@dataclass(frozen=True)
class Returned:
    """The sets of a block that is handed back unplayed, because it has a bot that waits."""

    sets: list[int]


@dataclass(frozen=True)
class Retired:
    """A report that a bot has been retired, and why."""

    name: str
    reason: str
    unloadable: bool = False
    """Whether its file or parameters are wrong, so it never played."""


@dataclass(frozen=True)
class Forfeited:
    """A report that a seat at a person's table has forfeited, while the match goes on."""

    seat: int
    decision: int
    """The decision at which it happened, counting only those that the person saw."""
    faults: dict[str, int]
    """Its faults in this match, by kind."""


@dataclass(frozen=True)
class Presence:
    """A report that a remote bot has joined or left."""

    name: str
    connected: bool


@dataclass(frozen=True)
class ParamsDeclared:
    """The parameters that a bot says it takes, each with its default as JSON."""

    name: str
    defaults: dict[str, str]


@dataclass(frozen=True)
class HookError:
    """A report of an error in a bot that belongs to no decision."""

    name: str
    text: str


@dataclass(frozen=True)
class Failed:
    """A report that the worker cannot continue. Its open sets do not count."""

    error: BaseException


Notification = (
    Listening | Notice | Retired | Presence | ParamsDeclared | ConcurrencyDeclared | HookError
)
WorkerReport = (
    WorkRequest | PlayedSet | Thinking | Dropped | Returned | Forfeited | Notification | Failed
)
Send = Callable[[WorkerReport], None]


def sets_closed_by(report: WorkerReport) -> list[int]:
    if isinstance(report, PlayedSet):
        return [report.number]
    return report.sets if isinstance(report, Dropped | Returned) else []


class Worker(Protocol):
    """A player of blocks, in this process, in a child process or on a cluster."""

    serves_remote_bots: bool

    async def start(self, tell: Send) -> None: ...

    def order(self, order: Order) -> None: ...

    async def stop(self, gently: bool) -> None:
        """End every bot process. If `gently`, each has a moment to finish its hooks."""
