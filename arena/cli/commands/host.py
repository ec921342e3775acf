"""`arena host`"""

from typing import Annotated

from typer import Argument

from arena.cli.options import BOT_HELP, GameOptions, Length, LimitOptions, Out, Params, Venue

DEFAULT_MATCHES = 100


def host(
    bots: Annotated[list[str], Argument(metavar="BOT", help=BOT_HELP, show_default=False)],
    game: GameOptions,
    length: Length,
    limits: LimitOptions,
    venue: Venue,
    param: Params = None,
    out: Out = None,
) -> None:
    """Play matches between 2 to 10 bots (100 unless told), and print the standings."""
    from arena.bots.arguments import read_bots
    from arena.cli import settings, sitting

    duration = settings.read_duration(length)
    manifest = settings.new_manifest(
        "host",
        settings.read_game(game, len(bots)),
        bots=read_bots(bots, param or []),
        limits=settings.read_limits(limits),
        matches=length.matches or (None if duration else DEFAULT_MATCHES),
        duration=duration,
    )
    with sitting.new_run(out, manifest) as run:
        sitting.play_lineup(run, venue, resumed=False)
