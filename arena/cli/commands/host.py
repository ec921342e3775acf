"""The `arena host` command."""

from typing import Annotated, Unpack

from typer import Argument

from arena.cli.options import BOT_HELP, Json
from arena.runner.options import HostOptions


def host(
    bots: Annotated[list[str], Argument(metavar="BOT", help=BOT_HELP, show_default=False)],
    *,
    json: Json = False,
    **options: Unpack[HostOptions],
) -> None:
    """Play matches between 2 to 10 bots (100 matches by default), and print the standings."""
    from arena.cli.playing import report, watch
    from arena.comparing import commands

    report(watch(commands.host, bots, **options), json)
