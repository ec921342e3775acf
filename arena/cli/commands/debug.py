"""The `arena debug` command."""

from typing import Annotated, Unpack

from typer import Argument, Option

from arena.cli.options import Params, RunFolder
from arena.runner.options import SandboxOptions


def debug(
    folder: RunFolder,
    match: Annotated[int, Argument(metavar="MATCH", show_default=False)],
    decision: Annotated[int, Argument(metavar="DECISION", help="Its number in `replay`.")],
    bot: Annotated[
        str | None,
        Argument(metavar="BOT", help="A Python bot to run. Default: only show the view."),
    ] = None,
    *,
    pdb: Annotated[bool, Option("--pdb", help="Stop in the debugger, inside choose.")] = False,
    param: Params = None,
    **options: Unpack[SandboxOptions],
) -> None:
    """Show what a seat saw at one decision, and run a bot on it as it was then."""
    from arena.cli.debugging import debug_decision
    from arena.store.run import open_run

    debug_decision(open_run(folder), match, decision, bot, param or [], pdb, options)
