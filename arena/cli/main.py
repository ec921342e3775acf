"""The `arena` command."""

import os
import sys
from typing import Annotated, Any

import typer

from arena import __version__
from arena.cli.commands import (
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
from arena.cli.help import Command, Group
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

_STYLE: dict[str, Any] = {
    "cls": Group,
    "no_args_is_help": True,
    "rich_markup_mode": None,
    "context_settings": {"max_content_width": 100},
}

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, **_STYLE)
for _panel, _commands in _COMMANDS.items():
    for _action in _commands:
        app.command(cls=Command, rich_help_panel=_panel)(with_groups(_action))

_ladder = typer.Typer(help="Keep a standing league in a folder.", **_STYLE)
for _command in (ladder.add, ladder.run, ladder.show, ladder.retire, ladder.restore):
    _ladder.command(cls=Command)(with_groups(_command))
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
