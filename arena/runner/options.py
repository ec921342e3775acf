"""What a run can be told. The names are the flags', and `arena COMMAND --help` explains each."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import Literal, TypedDict

from arena.runner.watcher import Watcher
from uno_engine import Rules

Place = str | os.PathLike[str]
Time = str | float
"""Seconds, or as for a flag: "100ms"."""
Params = Mapping[str, Mapping[str, object]] | Sequence[str]
"""By bot and then by key, or as for `--param`."""


class GameOptions(TypedDict, total=False):
    rules: Place | Rules | None
    rule: Mapping[str, object] | Sequence[str] | None
    single_round: bool
    move_time: Time | Literal["off"] | None
    time_bank: Time | None
    seed: str | int | None
    no_duplicate: bool


class Length(TypedDict, total=False):
    matches: int | None
    duration: Time | None


class Watched(TypedDict, total=False):
    watcher: Watcher | None


class Confinement(TypedDict, total=False):
    sandbox: bool | None
    """None keeps to the folder's past, and False is `--no-sandbox`."""
    memory_limit: str | int | None
    """Mebibytes, or as for the flag: "2G"."""


class StartOptions(Confinement, total=False):
    start_time: Time | None


class LimitOptions(StartOptions, total=False):
    tables: int | None
    thinkers: int | None
    processes: int | None
    join_time: Time | None


class Venue(Watched, total=False):
    """Where one sitting plays."""

    jobs: int | None
    cluster: str | None
    listen: str | None
    tls_cert: Place | None
    tls_key: Place | None
    insecure: bool


class NewRun(GameOptions, total=False):
    params: Params | None
    out: Place | None


class HostOptions(NewRun, Length, LimitOptions, Venue, total=False):
    pass


class Opposed(TypedDict, total=False):
    against: Sequence[Place] | None
    players: int | None


class TuneOptions(NewRun, Opposed, LimitOptions, Venue, total=False):
    range: Mapping[str, Sequence[bool | float]] | Sequence[str] | None
    """By parameter, its lowest and highest values. Or as for the flag."""
    matches: int | None


class CompareOptions(HostOptions, Opposed, total=False):
    elo0: float
    elo1: float
    cancel_luck: bool


class Field(TypedDict, total=False):
    entries: Place | None
    names: Place | None
    players: int | None


class TournamentOptions(HostOptions, Field, total=False):
    baseline: Place | None
    rank_by: str | None
    rounds: int | None
    update: bool


class CheckOptions(NewRun, Field, LimitOptions, Watched, total=False):
    pass


class ResumeOptions(Confinement, Venue, total=False):
    pass


class AddOptions(GameOptions, StartOptions, Field, Watched, total=False):
    params: Params | None
    latest_only: bool | None


class LadderOptions(Length, LimitOptions, Venue, total=False):
    pass


class PlayOptions(NewRun, StartOptions, Watched, total=False):
    pass
