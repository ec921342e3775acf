"""The flags for the options in `arena.runner.options`, and other shared parameters."""

import functools
import inspect
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated, Any, get_args, get_origin

from typer import Argument, Option

from arena.runner.options import Flag, TournamentOptions, declared

BOT_HELP = (
    "A sample's name, a .py file, a notebook, a folder, a zip, git:REV:PATH, stdio:COMMAND, "
    "cmd:COMMAND or remote:NAME. NAME=BOT names it."
)


def _option(key: str, flag: Flag) -> Any:
    return Option(
        flag.name or f"--{key.replace('_', '-')}",
        help=flag.help,
        metavar=flag.metavar,
        rich_help_panel=flag.panel,
        show_default=flag.default is not None,
    )


def _flag_type(kind: Any, flag: Flag) -> Any:
    """Return the type for typer to parse. The Python API accepts more, such as dicts."""
    if kind in (bool, bool | None, int, int | None, float, float | None):
        return kind
    if any(get_origin(each) is Sequence for each in get_args(kind)):
        return list[str] | None
    return Path | None if flag.metavar in ("DIR", "FILE") else str | None


def with_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Return the command with its `**options: Unpack[...]` expanded into one flag a key."""
    own = dict(inspect.signature(command, eval_str=True).parameters)
    if "options" not in own:
        return command
    keyword = inspect.Parameter.KEYWORD_ONLY
    flags = [
        inspect.Parameter(
            key,
            keyword,
            default=flag.default,
            annotation=Annotated[_flag_type(kind, flag), _option(key, flag)],
        )
        for key, (kind, flag) in declared(*get_args(own.pop("options").annotation)).items()
        if key != "watcher"
    ]
    arguments = [p for p in own.values() if p.kind != keyword]
    parameters = [*arguments, *flags, *(p for p in own.values() if p.kind == keyword)]
    flat = functools.wraps(command)(lambda **values: command(**values))
    flat.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    flat.__annotations__ = {p.name: p.annotation for p in parameters}
    return flat


def _shared(key: str) -> Any:
    """Return one of the shared flags, for a command that does not take them all."""
    return _option(key, declared(TournamentOptions)[key][1])


Out = Annotated[Path | None, _shared("out")]
Params = Annotated[list[str] | None, _shared("params")]
Players = Annotated[int | None, _shared("players")]
Baseline = Annotated[str | None, _shared("baseline")]
Bots = Annotated[list[str] | None, Argument(metavar="BOT", help=BOT_HELP)]
RunFolder = Annotated[
    Path, Argument(metavar="RUN", help="A run's or a ladder's folder.", show_default=False)
]
Json = Annotated[bool, Option("--json", help="Print one JSON object instead.")]
PageAddress = Annotated[
    str | None, Option(help="Default: 127.0.0.1:8000, or any free port.", metavar="HOST:PORT")
]
