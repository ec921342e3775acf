"""`arena tournament`"""

from typing import Annotated

from typer import Argument

from arena.cli.options import (
    BOT_HELP,
    Entries,
    GameOptions,
    Json,
    Length,
    LimitOptions,
    Out,
    Params,
    Players,
    Venue,
    keywords,
)


def tournament(
    game: GameOptions,
    length: Length,
    limits: LimitOptions,
    venue: Venue,
    bots: Annotated[list[str] | None, Argument(metavar="BOT", help=BOT_HELP)] = None,
    entries: Entries = None,
    players: Players = None,
    param: Params = None,
    out: Out = None,
    json: Json = False,
) -> None:
    """Play a balanced round robin. --matches is the total; by default each bot plays 1,000."""
    from arena.cli.playing import report, watch
    from arena.cli.terminal import note
    from arena.formats.rated import STANDINGS_FILE
    from arena.runs import tournaments

    options = keywords(game, length, limits, venue, params=param, out=out, players=players)
    standings = watch(tournaments.tournament, bots or [], entries=entries, **options)
    report(standings, json)
    note(f"The standings are also in {standings.run / STANDINGS_FILE}")
