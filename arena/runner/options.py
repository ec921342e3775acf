"""The options of runs, declared once for the command line and the Python API.

Each key is a keyword of the API, and its `Flag` makes it a flag of the commands that take its
class. `arena --help` imports this module, so it avoids slow imports and quotes their types.
"""

import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Annotated, Any, Literal, NamedTuple, TypedDict, get_args

if TYPE_CHECKING:
    from arena.runner.watcher import Watcher
    from uno_engine import Rules

StrPath = str | os.PathLike[str]
Duration = str | float
"""A number of seconds, or a string such as "100ms"."""
Params = Mapping[str, Mapping[str, object]] | Sequence[str]
"""Parameters by bot and then by key, or strings as for `--param`."""

_GAME, _WORK, _BOTS, _REMOTE = "Game", "Work", "Bot processes", "Remote bots"


class Flag(NamedTuple):
    """An option's help text and its default."""

    help: str
    metavar: str | None = None
    panel: str | None = None
    """The heading that it is listed under in `--help`."""
    default: object = None
    name: str | None = None
    """Its spelling on the command line, if that is not the key with dashes."""


def declared(options: Any) -> dict[str, tuple[Any, Flag]]:
    """Return the type and the `Flag` of each key in a class of options. Switches default to off."""
    pairs = {key: get_args(annotation) for key, annotation in options.__annotations__.items()}
    return {
        key: (kind, flag._replace(default=False) if kind is bool else flag)
        for key, (kind, flag) in pairs.items()
    }


_Players = Annotated[int | None, Flag("Seats at a table, 2 to 10. Default: 2.", "N", _GAME)]


class GameOptions(TypedDict, total=False):
    """The rules, the clock and the deals."""

    rules: Annotated[
        "StrPath | Rules | None",
        Flag("A preset or a TOML file. Default: official.", "PRESET|FILE", _GAME),
    ]
    rule: Annotated[
        Mapping[str, object] | Sequence[str] | None,
        Flag("Change one rule option. See `arena rules`.", "KEY=VALUE", _GAME),
    ]
    single_round: Annotated[bool, Flag("One round decides a match.", panel=_GAME)]
    move_time: Annotated[
        Duration | Literal["off"] | None,
        Flag("Time per decision, or off. Default: 1s, or 20ms in a contest.", "TIME", _GAME),
    ]
    time_bank: Annotated[
        Duration | None,
        Flag("Extra time per seat and match. Default: 0s, except in a contest.", "TIME", _GAME),
    ]
    faults: Annotated[int | None, Flag("Faults that forfeit a match. Default: 3.", "N", _GAME)]
    seed: Annotated[
        str | int | None, Flag("Makes the deals repeatable. Default: random.", "S", _GAME)
    ]
    no_duplicate: Annotated[
        bool, Flag("Deal afresh for every match instead of swapping seats.", panel=_GAME)
    ]


class LikeOptions(TypedDict, total=False):
    like: Annotated[
        StrPath | None,
        Flag("Take the rules, table size and clock of this contest or run.", "URL|RUN", _GAME),
    ]


class LengthOptions(TypedDict, total=False):
    matches: Annotated[int | None, Flag("How many matches to play.", "N", _WORK)]
    duration: Annotated[
        Duration | None, Flag("Begin no new set after this long, such as 10m.", "TIME", _WORK)
    ]


class WatcherOptions(TypedDict, total=False):
    """The one option that has no flag, because the command line has its own watcher."""

    watcher: Annotated["Watcher | None", Flag("Receives progress, and can stop the run.")]


class SandboxOptions(TypedDict, total=False):
    sandbox: Annotated[
        bool | None,
        Flag(
            "Confine each bot. Default: on for submissions, and for a folder that was played so.",
            panel=_BOTS,
            name="--sandbox/--no-sandbox",
        ),
    ]
    memory_limit: Annotated[
        str | int | None, Flag("Memory per sandboxed bot. Default: 1G.", "SIZE", _BOTS)
    ]


class StartOptions(SandboxOptions, total=False):
    start_time: Annotated[
        Duration | None,
        Flag("Time allowed for a bot to start. Default: 30s, or 15s in a contest.", "TIME", _BOTS),
    ]


class LimitOptions(StartOptions, total=False):
    """The limits on concurrent work, and on waiting for remote bots and workers."""

    tables: Annotated[
        int | None, Flag("The most matches open at once. Default: 512 to 4096.", "N", _BOTS)
    ]
    thinkers: Annotated[
        int | None,
        Flag("Bots that may think at once. Default: one a core, or 20 in a contest.", "N", _BOTS),
    ]
    processes: Annotated[
        int | None, Flag("Bot processes that a job keeps. Default: as memory allows.", "N", _BOTS)
    ]
    join_time: Annotated[
        Duration | None,
        Flag("How long to wait for a remote bot or cluster worker. Default: 10m.", "TIME", _REMOTE),
    ]


class JobOptions(TypedDict, total=False):
    """The worker processes that play: on this machine, or on a cluster."""

    jobs: Annotated[int | None, Flag("Worker processes. Default: one for two cores.", "N", _WORK)]
    cluster: Annotated[str | None, Flag("Play on this Dask scheduler's workers.", "ADDRESS", _WORK)]


class WorkerOptions(JobOptions, WatcherOptions, total=False):
    """Where one session plays and listens. `resume` may choose differently."""

    listen: Annotated[str | None, Flag("Where remote bots connect.", "HOST:PORT", _REMOTE)]
    tls_cert: Annotated[StrPath | None, Flag("A PEM certificate chain.", "FILE", _REMOTE)]
    tls_key: Annotated[StrPath | None, Flag("Its PEM private key.", "FILE", _REMOTE)]
    insecure: Annotated[bool, Flag("Listen beyond loopback without TLS.", panel=_REMOTE)]


class ParamOptions(TypedDict, total=False):
    params: Annotated[
        Params | None, Flag("Set a bot's parameter.", "NAME.KEY=VALUE", _GAME, name="--param")
    ]


class FolderOptions(TypedDict, total=False):
    out: Annotated[
        StrPath | None, Flag("The run's folder. Default: the next under runs/.", "DIR", _WORK)
    ]


class NewRun(GameOptions, ParamOptions, FolderOptions, total=False):
    """The options that every new run takes."""


class OpponentOptions(TypedDict, total=False):
    """The bots that a candidate is measured against."""

    against: Annotated[
        Sequence[StrPath] | None, Flag("Play against this bot. Can be repeated.", "BOT")
    ]
    players: _Players


class SubmissionOptions(TypedDict, total=False):
    """A class's submissions, and the size of their tables."""

    entries: Annotated[
        StrPath | None, Flag("A folder or zip of submissions. They run in the sandbox.", "DIR")
    ]
    names: Annotated[StrPath | None, Flag("A CSV with each entrant's public name.", "FILE")]
    players: _Players


class LadderOptions(LengthOptions, LimitOptions, WorkerOptions, total=False):
    """The options of `ladder run`."""


class SeriesOptions(GameOptions, ParamOptions, LadderOptions, FolderOptions, total=False):
    """The options that `host`, `compare` and `tournament` share."""


class HostOptions(LikeOptions, SeriesOptions, total=False):
    """The options of `host`."""


class CompareOptions(HostOptions, OpponentOptions, total=False):
    elo0: Annotated[float, Flag("The gain that means not better.", "ELO", default=0)]
    elo1: Annotated[float, Flag("The gain that means better.", "ELO", default=10)]
    cancel_luck: Annotated[bool, Flag("Remove luck from scores. This saves time with slow bots.")]


class ProveOptions(LengthOptions, LimitOptions, WorkerOptions, total=False):
    """The options of `review --prove`."""

    against: Annotated[
        Sequence[StrPath] | None,
        Flag("Play this bot instead of the logged opponents. Can be repeated.", "BOT", _WORK),
    ]
    code: Annotated[
        StrPath | None, Flag("The reviewed bot's code, if the run lacks it.", "BOT", _WORK)
    ]
    out: Annotated[
        StrPath | None, Flag("The proof's folder. Default: under RUN/proofs/.", "DIR", _WORK)
    ]


class TuneOptions(LikeOptions, NewRun, LimitOptions, WorkerOptions, OpponentOptions, total=False):
    range: Annotated[
        Mapping[str, Sequence[bool | float]] | Sequence[str] | None,
        Flag("What to search, such as depth=1:6, rate=0.0:1.0 or bold=false:true.", "KEY=LOW:HIGH"),
    ]
    matches: Annotated[
        int | None,
        Flag(
            "Matches in the search, not counting the test that follows it. "
            "Default: 2,000, or 10,000 single rounds.",
            "N",
        ),
    ]


class TournamentOptions(SubmissionOptions, SeriesOptions, total=False):
    baseline: Annotated[StrPath | None, Flag("Say whether each bot clearly beats this one.", "BOT")]
    rank_by: Annotated[
        str | None,
        Flag("Rank by rating (the default), or by points in single rounds.", "rating|points"),
    ]
    rounds: Annotated[
        int | None, Flag("Rounds per bot, with --rank-by points. Default: 1,000.", "N")
    ]
    update: Annotated[bool, Flag("Take new and changed submissions into --out, and play on.")]


class CheckOptions(
    SubmissionOptions, LikeOptions, NewRun, LimitOptions, WatcherOptions, total=False
):
    """The options of `check`."""


class ResumeOptions(WorkerOptions, SandboxOptions, total=False):
    matches: Annotated[
        int | None, Flag("Extend a `host` or a `compare` to this many in all.", "N", _WORK)
    ]


class AddOptions(
    SubmissionOptions, GameOptions, ParamOptions, StartOptions, WatcherOptions, total=False
):
    latest_only: Annotated[
        bool | None,
        Flag(
            "From now on, whether a new version retires the others of its name.",
            name="--latest-only/--all-versions",
        ),
    ]


class PlayOptions(LikeOptions, NewRun, StartOptions, WatcherOptions, total=False):
    """The options of `play`."""
