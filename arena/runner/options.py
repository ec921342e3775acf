"""What a run can be told. The names are the flags', and `arena COMMAND --help` explains each."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import Literal, TypedDict

from arena.runner.watcher import Watcher
from uno_engine import Rules

StrPath = str | os.PathLike[str]
Duration = str | float
"""Seconds, or as for a flag: "100ms"."""
Params = Mapping[str, Mapping[str, object]] | Sequence[str]
"""By bot and then by key, or as for `--param`."""


class GameOptions(TypedDict, total=False):
    rules: StrPath | Rules | None
    rule: Mapping[str, object] | Sequence[str] | None
    single_round: bool
    move_time: Duration | Literal["off"] | None
    time_bank: Duration | None
    seed: str | int | None
    no_duplicate: bool


class LengthOptions(TypedDict, total=False):
    matches: int | None
    duration: Duration | None


class WatcherOptions(TypedDict, total=False):
    watcher: Watcher | None


class SandboxOptions(TypedDict, total=False):
    sandbox: bool | None
    """None keeps to the folder's past, and False is `--no-sandbox`."""
    memory_limit: str | int | None
    """Mebibytes, or as for the flag: "2G"."""


class StartOptions(SandboxOptions, total=False):
    start_time: Duration | None


class LimitOptions(StartOptions, total=False):
    tables: int | None
    thinkers: int | None
    processes: int | None
    join_time: Duration | None


class WorkerOptions(WatcherOptions, total=False):
    """Where one sitting plays."""

    jobs: int | None
    cluster: str | None
    listen: str | None
    tls_cert: StrPath | None
    tls_key: StrPath | None
    insecure: bool


class NewRun(GameOptions, total=False):
    params: Params | None
    out: StrPath | None


class HostOptions(NewRun, LengthOptions, LimitOptions, WorkerOptions, total=False):
    pass


class OpponentOptions(TypedDict, total=False):
    against: Sequence[StrPath] | None
    players: int | None


class TuneOptions(NewRun, OpponentOptions, LimitOptions, WorkerOptions, total=False):
    range: Mapping[str, Sequence[bool | float]] | Sequence[str] | None
    """By parameter, its lowest and highest values. Or as for the flag."""
    matches: int | None


class CompareOptions(HostOptions, OpponentOptions, total=False):
    elo0: float
    elo1: float
    cancel_luck: bool


class EntryOptions(TypedDict, total=False):
    entries: StrPath | None
    names: StrPath | None
    players: int | None


class TournamentOptions(HostOptions, EntryOptions, total=False):
    baseline: StrPath | None
    rank_by: str | None
    rounds: int | None
    update: bool


class CheckOptions(NewRun, EntryOptions, LimitOptions, WatcherOptions, total=False):
    pass


class ResumeOptions(SandboxOptions, WorkerOptions, total=False):
    pass


class AddOptions(GameOptions, StartOptions, EntryOptions, WatcherOptions, total=False):
    params: Params | None
    latest_only: bool | None


class LadderOptions(LengthOptions, LimitOptions, WorkerOptions, total=False):
    pass


class PlayOptions(NewRun, StartOptions, WatcherOptions, total=False):
    pass
