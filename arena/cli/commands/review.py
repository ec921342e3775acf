"""`arena review` finds the choices that cost a bot its wins."""

from typing import Annotated

from typer import Argument, Option

from arena.cli.options import Json, RunFolder


def review(
    folder: RunFolder,
    match: Annotated[int | None, Argument(metavar="MATCH", help="Review just this one.")] = None,
    bot: Annotated[str | None, Option(help="Review only this bot.", metavar="NAME")] = None,
    rounds: Annotated[
        int | None, Option(help="Sample a longer log. Default: 3,000 a bot.", metavar="N")
    ] = None,
    seed: Annotated[str | None, Option(help="Picks that sample.", metavar="S")] = None,
    json: Json = False,
) -> None:
    """Say which habits cost a bot its wins, or how one match was won or lost."""
    import contextlib

    from arena.analysis.review import commands as reviewing
    from arena.cli.progress import Display
    from arena.cli.terminal import print_json, show

    with contextlib.closing(Display()) as display:
        found = (
            reviewing.review(folder, bot=bot, rounds=rounds, seed=seed, watcher=display)
            if match is None
            else reviewing.review(folder, match, bot=bot, watcher=display)
        )
    print_json(found.to_dict()) if json else show(found.document())
