"""`arena compare`"""

from typing import Annotated

from typer import Argument, Exit, Option

from arena.cli.options import (
    BOT_HELP,
    GameOptions,
    Length,
    LimitOptions,
    Out,
    Params,
    Players,
    Venue,
)
from arena.errors import InputError

MAX_ELO = 1000
RequireBetter = Annotated[
    bool, Option("--require-better", help="Exit with 1 unless the verdict is better, for CI.")
]


def compare(
    new: Annotated[str, Argument(metavar="NEW", help=BOT_HELP, show_default=False)],
    old: Annotated[str, Argument(metavar="OLD", help="The bot to beat.", show_default=False)],
    game: GameOptions,
    length: Length,
    limits: LimitOptions,
    venue: Venue,
    elo0: Annotated[float, Option(help="A gain that counts as none.", metavar="ELO")] = 0,
    elo1: Annotated[float, Option(help="The least gain worth finding.", metavar="ELO")] = 10,
    require_better: RequireBetter = False,
    players: Players = None,
    param: Params = None,
    out: Out = None,
) -> None:
    """Is NEW better than OLD? Play until a sequential test can say. --matches is a cap."""
    from arena.bots.arguments import read_bots
    from arena.cli import settings, sitting
    from arena.store.manifest import Test

    if not -MAX_ELO <= elo0 < elo1 <= MAX_ELO:
        raise InputError(f"--elo0 must be below --elo1, and both within ±{MAX_ELO}.")
    manifest = settings.new_manifest(
        "compare",
        settings.read_game(game, 2 if players is None else players),
        bots=read_bots([new, old], param or []),
        limits=settings.read_limits(limits),
        matches=length.matches,
        duration=settings.read_duration(length),
        test=Test(elo0, elo1),
    )
    if manifest.bots[1].remote and manifest.game.players > 2:
        raise InputError("a remote OLD would see several hands at one table. Use --players 2.")
    with sitting.new_run(out, manifest) as run:
        standings = sitting.play_lineup(run, venue, resumed=False)
    if require_better and standings["verdict"] != "better":
        raise Exit(1)
