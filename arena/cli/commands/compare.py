"""`arena compare`"""

from typing import Annotated

from typer import Argument, Option

from arena.cli.options import (
    BOT_HELP,
    Against,
    GameFlags,
    Json,
    LengthFlags,
    LimitFlags,
    Out,
    Params,
    Players,
    WorkerFlags,
    keywords,
)

RequireBetter = Annotated[
    bool, Option("--require-better", help="Exit with 1 unless the verdict is better, for CI.")
]


def compare(
    new: Annotated[str, Argument(metavar="NEW", help=BOT_HELP, show_default=False)],
    old: Annotated[str, Argument(metavar="OLD", help="The bot to beat.", show_default=False)],
    game: GameFlags,
    length: LengthFlags,
    limits: LimitFlags,
    where: WorkerFlags,
    elo0: Annotated[float, Option(help="A gain that counts as none.", metavar="ELO")] = 0,
    elo1: Annotated[float, Option(help="The least gain worth finding.", metavar="ELO")] = 10,
    against: Against = None,
    cancel_luck: Annotated[
        bool, Option("--cancel-luck", help="Take luck out of each score. It pays for slow bots.")
    ] = False,
    require_better: RequireBetter = False,
    players: Players = None,
    param: Params = None,
    out: Out = None,
    json: Json = False,
) -> None:
    """Is NEW better than OLD? Play until a sequential test can say. --matches is a cap."""
    from arena.cli.playing import report, watch
    from arena.comparing import commands as lineups

    options = keywords(game, length, limits, where, params=param, out=out, players=players)
    options |= {"elo0": elo0, "elo1": elo1, "cancel_luck": cancel_luck, "against": against}
    report(watch(lineups.compare, new, old, **options), json, require_better)
