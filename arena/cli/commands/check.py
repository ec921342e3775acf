"""`arena check`"""

from typing import Annotated

from typer import Argument, Exit

from arena.cli.options import (
    BOT_HELP,
    Entries,
    GameFlags,
    Json,
    LimitFlags,
    Out,
    Params,
    Players,
    keywords,
)


def check(
    entries: Entries,
    game: GameFlags,
    limits: LimitFlags,
    bots: Annotated[list[str] | None, Argument(metavar="BOT", help=BOT_HELP)] = None,
    players: Players = None,
    param: Params = None,
    out: Out = None,
    json: Json = False,
) -> None:
    """Take bots through every kind of decision, under every preset or just the rules given."""
    from arena.checking import commands as checking
    from arena.cli.playing import watch
    from arena.cli.terminal import print_json, show

    options = keywords(game, limits, entries, players=players, params=param, out=out)
    checks = watch(checking.check, bots or [], **options)
    print_json(checks.to_dict()) if json else show(checks.lines())
    if not checks.ok:
        raise Exit(1)
