"""The `arena` command."""

import os
import sys
from typing import Annotated, Any

import typer

from arena import __version__
from arena.cli import (
    check,
    compare,
    debug,
    export,
    host,
    join,
    ladder,
    new,
    replay,
    resume,
    rules,
    stats,
    tournament,
    verify,
    web,
)
from arena.cli.options import with_groups
from arena.errors import ArenaError

_COMMANDS: dict[str, list[Any]] = {
    "Write a bot": [new.new, check.check, rules.rules],
    "Play": [host.host, compare.compare, tournament.tournament, resume.resume, join.join],
    "Understand a result": [
        *(stats.stats, replay.replay, debug.debug),
        *(web.web, export.export, verify.verify),
    ],
}

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
for _panel, _commands in _COMMANDS.items():
    for _action in _commands:
        app.command(rich_help_panel=_panel)(with_groups(_action))

_ladder = typer.Typer(no_args_is_help=True, help="Keep a standing league in a folder.")
for _command in (ladder.add, ladder.run, ladder.show, ladder.retire, ladder.restore):
    _ladder.command()(with_groups(_command))
app.add_typer(_ladder, name="ladder", rich_help_panel="Play")


def _print_version(asked: bool) -> None:
    if asked:
        from uno_engine import COMPILED

        print(f"uno-arena {__version__} ({'compiled' if COMPILED else 'interpreted'} engine)")
        raise typer.Exit


@app.callback()
def _arena(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """An arena for UNO bots. Start with `arena new mybot`, then `arena host mybot.py greedy`."""


def main() -> None:
    # Our matrices are small, and BLAS's idle threads would spin on the bots' cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="replace")  # type: ignore[union-attr]
    try:
        app(prog_name="arena")
    except (ArenaError, OSError) as error:
        from arena.cli.terminal import note

        if isinstance(error, OSError):
            error = ArenaError(
                ": ".join(filter(None, [error.filename, error.strerror or str(error)]))
            )
        note(f"Error: {error}", "red")
        sys.exit(error.exit_status)
