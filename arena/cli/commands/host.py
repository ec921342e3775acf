"""`arena host`"""

from typing import Annotated

from typer import Argument

from arena.cli.options import (
    BOT_HELP,
    GameFlags,
    Json,
    LengthFlags,
    LimitFlags,
    Out,
    Params,
    WorkerFlags,
    keywords,
)


def host(
    bots: Annotated[list[str], Argument(metavar="BOT", help=BOT_HELP, show_default=False)],
    game: GameFlags,
    length: LengthFlags,
    limits: LimitFlags,
    where: WorkerFlags,
    param: Params = None,
    out: Out = None,
    json: Json = False,
) -> None:
    """Play matches between 2 to 10 bots (100 unless told), and print the standings."""
    from arena.cli.playing import report, watch
    from arena.comparing import commands as lineups

    options = keywords(game, length, limits, where, params=param, out=out)
    report(watch(lineups.host, bots, **options), json)
