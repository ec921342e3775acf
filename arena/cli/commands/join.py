"""`arena join`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from arena.cli.options import Params
from arena.errors import InputError


def join(
    bot: Annotated[str, Argument(metavar="BOT", help="The bot to run here.", show_default=False)],
    address: Annotated[str, Argument(metavar="ADDRESS", help="HOST:PORT", show_default=False)],
    token: Annotated[str, Option(envvar="ARENA_TOKEN", help="From the host.", show_default=False)],
    tls: Annotated[bool, Option("--tls", help="Use TLS.")] = False,
    tls_ca: Annotated[
        Path | None, Option(help="Use TLS, and trust this PEM certificate.", metavar="FILE")
    ] = None,
    rejoin: Annotated[
        str, Option(help="How long to keep trying after a drop.", metavar="TIME")
    ] = "60s",
    param: Params = None,
) -> None:
    """Connect a bot on this machine to somebody's run or ladder."""
    from arena.bots.arguments import read_bots
    from arena.cli.settings import read_seconds
    from arena.cli.terminal import note
    from arena.runs.joining import Invitation, join_referee

    (spec,) = read_bots([bot], param or [])
    if spec.remote:
        raise InputError("give the bot that runs here, such as mybot.py, and not remote:NAME.")
    invitation = Invitation.at(address, token.strip(), tls, tls_ca)
    join_referee(spec, invitation, read_seconds("--rejoin", rejoin), note)
    note("The host has finished.")
