"""The `arena` command."""

import os
import sys
from typing import Annotated, Any

import typer

from arena import __version__
from arena.cli.commands import (
    check,
    compare,
    contest,
    debug,
    export,
    host,
    join,
    ladder,
    new,
    play,
    replay,
    report,
    resume,
    review,
    rules,
    stats,
    submit,
    tournament,
    tune,
    verify,
    web,
)
from arena.cli.help import Command, Group
from arena.cli.options import with_groups
from arena.cli.streams import Tolerant
from arena.errors import ArenaError, check_platform, describe_os_error
from arena.launch.environment import FOR_GRPC, thread_limits

_COMMANDS: dict[str, list[Any]] = {
    "Write a bot": [new.new, check.check, tune.tune, rules.rules],
    "Play": [
        host.host,
        compare.compare,
        tournament.tournament,
        resume.resume,
        join.join,
        play.play,
    ],
    "Contests": [submit.submit, submit.fetch],
    "Understand a result": [
        *(review.review, stats.stats, replay.replay, debug.debug),
        *(web.web, report.report, export.export, verify.verify),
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


def _add_group(name: str, panel: str, text: str, *actions: Any) -> None:
    group = typer.Typer(help=text, **_STYLE)
    for action in actions:
        group.command(cls=Command)(with_groups(action))
    app.add_typer(group, name=name, rich_help_panel=panel)


_add_group(
    *("ladder", "Play", "Keep a standing league in a folder."),
    *(ladder.add, ladder.run, ladder.show),
    *(ladder.retire, ladder.disqualify, ladder.restore, ladder.token),
)
_add_group(
    *("contest", "Contests", "Run a contest, with a site to which teams upload."),
    *(contest.init, contest.invite, contest.serve, contest.show),
    *(contest.token, contest.disqualify, contest.final),
)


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
    # Before NumPy and gRPC are imported. Our matrices are small, and gRPC would only repeat us.
    os.environ.update(
        {"GRPC_VERBOSITY": "NONE", **os.environ, **thread_limits(os.environ), **FOR_GRPC}
    )
    sys.stdout, sys.stderr = Tolerant(sys.stdout), Tolerant(sys.stderr)
    try:
        check_platform()
        app(prog_name="arena")
    except (ArenaError, OSError) as error:
        from arena.cli.terminal import note

        failure = error if isinstance(error, ArenaError) else ArenaError(describe_os_error(error))
        note(f"Error: {failure}", "error")
        sys.exit(failure.exit_status)
