"""The `arena tune` command."""

from typing import Annotated, Unpack

from typer import Argument

from arena.cli.options import BOT_HELP, Json
from arena.runner.options import TuneOptions


def tune(
    bot: Annotated[str, Argument(metavar="BOT", help=BOT_HELP, show_default=False)],
    *,
    json: Json = False,
    **options: Unpack[TuneOptions],
) -> None:
    """Search for better values of a bot's parameters, and test them against the originals."""
    from arena.cli.playing import report, watch
    from arena.tuning import commands as tuning

    report(watch(tuning.tune, bot, **options), json)
