"""The `arena compare` command."""

from typing import Annotated, Unpack

from typer import Argument, Option

from arena.cli.options import BOT_HELP, Json
from arena.runner.options import CompareOptions

RequireBetter = Annotated[
    bool,
    Option(
        "--require-better",
        help="For CI: exit with 1 unless NEW is better, and never raised, crashed or played "
        "illegally.",
    ),
]


def compare(
    new: Annotated[str, Argument(metavar="NEW", help=BOT_HELP, show_default=False)],
    old: Annotated[str, Argument(metavar="OLD", help="The bot to beat.", show_default=False)],
    *,
    require_better: RequireBetter = False,
    json: Json = False,
    **options: Unpack[CompareOptions],
) -> None:
    """Test whether NEW is better than OLD. Play stops at a verdict, or after --matches."""
    from arena.cli.playing import report, watch
    from arena.comparing import commands

    report(watch(commands.compare, new, old, **options), json, require_better)
