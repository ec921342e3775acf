"""The options that several commands share, in groups."""

import dataclasses
import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

BOT_HELP = (
    "A sample's name, a .py file, a notebook, a folder, a zip, git:REV:PATH, stdio:COMMAND, "
    "cmd:COMMAND or remote:NAME. NAME=BOT names it."
)


def _option(panel: str, text: str, *flags: str, **settings: Any) -> Any:
    return Option(*flags, help=text, rich_help_panel=panel, show_default=False, **settings)


_game = functools.partial(_option, "Game")
_work = functools.partial(_option, "Work")
_bots = functools.partial(_option, "Bot processes")
_remote = functools.partial(_option, "Remote bots")

RunFolder = Annotated[
    Path, Argument(metavar="RUN", help="A run's or a ladder's folder.", show_default=False)
]
Out = Annotated[
    Path | None, _work("The run's folder. Default: the next under runs/.", metavar="DIR")
]
Json = Annotated[bool, Option("--json", help="Print one JSON object instead.")]
Params = Annotated[
    list[str] | None, _game("Set a bot's parameter.", "--param", metavar="NAME.KEY=VALUE")
]
Against = Annotated[
    list[str] | None, Option(help="Play against this bot. Repeat it for a field.", metavar="BOT")
]
PageAddress = Annotated[
    str | None, Option(help="Default: 127.0.0.1:8000, or any free port.", metavar="HOST:PORT")
]
Players = Annotated[int | None, _game("Seats at a table, 2 to 10. Default: 2.", metavar="N")]
Baseline = Annotated[
    str | None, Option(help="Say whether each bot clearly beats this one.", metavar="BOT")
]


@dataclasses.dataclass
class Entries:
    entries: Annotated[
        Path | None,
        Option(help="A folder or zip of hand-ins. They run in the sandbox.", metavar="DIR"),
    ] = None
    names: Annotated[
        Path | None, Option(help="A CSV with each entrant's public name.", metavar="FILE")
    ] = None


@dataclasses.dataclass
class GameFlags:
    rules: Annotated[
        str | None, _game("A preset or a TOML file. Default: official.", metavar="PRESET|FILE")
    ] = None
    rule: Annotated[
        list[str] | None, _game("Change one option. See `arena rules`.", metavar="KEY=VALUE")
    ] = None
    single_round: Annotated[bool, _game("One round decides a match.", "--single-round")] = False
    move_time: Annotated[
        str | None, _game("For each decision, or off. Default: 1s.", metavar="TIME")
    ] = None
    time_bank: Annotated[
        str | None, _game("Each seat's reserve for a match. Default: 0s.", metavar="TIME")
    ] = None
    seed: Annotated[
        str | None, _game("Repeats the deals. Default: 128 random bits.", metavar="S")
    ] = None
    no_duplicate: Annotated[
        bool, _game("Fresh deals for every match, not one for each seating.", "--no-duplicate")
    ] = False


@dataclasses.dataclass
class LengthFlags:
    matches: Annotated[int | None, _work("How many matches to play.", metavar="N")] = None
    duration: Annotated[
        str | None, _work("Begin no new set after this long, such as 10m.", metavar="TIME")
    ] = None


@dataclasses.dataclass
class SandboxFlags:
    sandbox: Annotated[
        bool | None,
        _bots(
            "Confine each bot. Default: on for hand-ins, and for a folder that was played so.",
            "--sandbox/--no-sandbox",
        ),
    ] = None
    memory_limit: Annotated[
        str | None, _bots("For each sandboxed bot. Default: 1G.", metavar="SIZE")
    ] = None


@dataclasses.dataclass
class StartFlags(SandboxFlags):
    start_time: Annotated[
        str | None, _bots("For a bot to start and say hello. Default: 30s.", metavar="TIME")
    ] = None


@dataclasses.dataclass
class LimitFlags(StartFlags):
    tables: Annotated[
        int | None, _bots("The most matches open at once. Default: 512 to 4096.", metavar="N")
    ] = None
    thinkers: Annotated[
        int | None, _bots("Bots that may think at once. Default: the cores.", metavar="N")
    ] = None
    processes: Annotated[
        int | None, _bots("Bot processes that a job keeps alive. Default: by memory.", metavar="N")
    ] = None
    join_time: Annotated[
        str | None,
        _remote("For a remote bot, or a cluster's worker, to come. Default: 10m.", metavar="TIME"),
    ] = None


@dataclasses.dataclass
class Workers:
    jobs: Annotated[
        int | None, _work("Worker processes. Default: one for two cores.", metavar="N")
    ] = None
    cluster: Annotated[
        str | None, _work("Play on this Dask scheduler's workers.", metavar="ADDRESS")
    ] = None


@dataclasses.dataclass
class WorkerFlags(Workers):
    """Where this sitting plays. `arena resume` may choose afresh."""

    listen: Annotated[str | None, _remote("Where remote bots call.", metavar="HOST:PORT")] = None
    tls_cert: Annotated[Path | None, _remote("A PEM certificate chain.", metavar="FILE")] = None
    tls_key: Annotated[Path | None, _remote("Its PEM private key.", metavar="FILE")] = None
    insecure: Annotated[bool, _remote("Listen beyond loopback without TLS.", "--insecure")] = False


def keywords(*groups: Any, **more: Any) -> Any:
    """The flags of these groups, as the keywords that `arena.runs` takes."""
    return {name: value for group in groups for name, value in vars(group).items()} | more


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Show typer each dataclass parameter of a command as that class's fields."""
    parameters = inspect.signature(command, eval_str=True).parameters
    groups: dict[str, Any] = {
        name: p.annotation
        for name, p in parameters.items()
        if dataclasses.is_dataclass(p.annotation)
    }

    @functools.wraps(command)
    def flat(**values: Any) -> None:
        for name, group in groups.items():
            values[name] = group(**{f.name: values.pop(f.name) for f in dataclasses.fields(group)})
        command(**values)

    spread = [
        field.replace(kind=inspect.Parameter.KEYWORD_ONLY)
        for name, parameter in parameters.items()
        for field in (
            inspect.signature(groups[name]).parameters.values() if name in groups else [parameter]
        )
    ]
    flat.__signature__ = inspect.Signature(spread)  # type: ignore[attr-defined]
    flat.__annotations__ = {field.name: field.annotation for field in spread}
    return flat
