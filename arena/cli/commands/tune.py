"""`arena tune`"""

from typing import Annotated

from typer import Argument, Option

from arena.cli.options import (
    BOT_HELP,
    Against,
    GameFlags,
    Json,
    LimitFlags,
    Out,
    Params,
    Players,
    WorkerFlags,
    keywords,
)


def tune(
    bot: Annotated[str, Argument(metavar="BOT", help=BOT_HELP, show_default=False)],
    game: GameFlags,
    limits: LimitFlags,
    where: WorkerFlags,
    ranges: Annotated[
        list[str] | None,
        Option(
            "--range",
            help="Such as depth=1:6, rate=0.0:1.0 or bold=false:true.",
            metavar="KEY=LOW:HIGH",
        ),
    ] = None,
    against: Against = None,
    matches: Annotated[
        int | None,
        Option(help="For the search. Default: 2,000, or 10,000 single rounds.", metavar="N"),
    ] = None,
    players: Players = None,
    param: Params = None,
    out: Out = None,
    json: Json = False,
) -> None:
    """Search a bot's parameters, and test what is found against the values that it began with."""
    from arena.cli.playing import report, watch
    from arena.tuning import commands as tuning

    options = keywords(game, limits, where, params=param, out=out, players=players, matches=matches)
    report(watch(tuning.tune, bot, range=ranges, against=against, **options), json)
