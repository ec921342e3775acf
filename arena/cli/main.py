"""The `arena` command."""

import gc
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
from arena.cli.options import with_flags
from arena.cli.streams import PipeSafeStream
from arena.errors import ArenaError, describe_os_error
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
_GROUPS: dict[str, tuple[str, str, list[Any]]] = {
    "ladder": (
        "Play",
        "Keep a standing league in a folder.",
        [
            *(ladder.add, ladder.run, ladder.show),
            *(ladder.retire, ladder.disqualify, ladder.restore, ladder.token),
        ],
    ),
    "contest": (
        "Contests",
        "Run a contest, with a site to which teams submit bots.",
        [
            *(contest.init, contest.invite, contest.serve, contest.show),
            *(contest.token, contest.disqualify, contest.final),
        ],
    ),
}
_OBJECTS_PER_SEARCH = 100_000
"""The garbage collector's threshold, raised because imports make many long-lived objects."""

_STYLE: dict[str, Any] = {
    "cls": Group,
    "no_args_is_help": True,
    "rich_markup_mode": None,
    "context_settings": {"max_content_width": 100},
}


def _print_version(asked: bool) -> None:
    if asked:
        from uno_engine import COMPILED

        print(f"uno-arena {__version__} ({'compiled' if COMPILED else 'interpreted'} engine)")
        raise typer.Exit


def _arena(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """An arena for UNO bots. Start with `arena new mybot`, then `arena host mybot.py greedy`."""


def make_app(asked: str = "") -> typer.Typer:
    """Return the app. typer is slow to build commands, so `asked` limits it to that one."""
    names = [*(action.__name__ for each in _COMMANDS.values() for action in each), *_GROUPS]
    wanted = [asked] if asked in names else names
    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, **_STYLE)
    app.callback()(_arena)
    for panel, actions in _COMMANDS.items():
        for action in (action for action in actions if action.__name__ in wanted):
            app.command(cls=Command, rich_help_panel=panel)(with_flags(action))
    for name, (panel, text, actions) in _GROUPS.items():
        if name in wanted:
            group = typer.Typer(help=text, **_STYLE)
            for action in actions:
                group.command(cls=Command)(with_flags(action))
            app.add_typer(group, name=name, rich_help_panel=panel)
    return app


def main() -> None:
    """Run the command in `sys.argv`, and turn an `ArenaError` into a message and a status."""
    gc.set_threshold(_OBJECTS_PER_SEARCH)
    # These must be set before NumPy and gRPC are imported. Our matrices are too small for threads,
    # and gRPC's log would only repeat our own errors.
    os.environ.update(
        {"GRPC_VERBOSITY": "NONE", **os.environ, **thread_limits(os.environ), **FOR_GRPC}
    )
    sys.stdout, sys.stderr = PipeSafeStream(sys.stdout), PipeSafeStream(sys.stderr)
    try:
        make_app(*sys.argv[1:2])(prog_name="arena")
    except (ArenaError, OSError) as error:
        from arena.cli.terminal import note

        failure = error if isinstance(error, ArenaError) else ArenaError(describe_os_error(error))
        note(f"Error: {failure}", "error")
        sys.exit(failure.exit_status)
    finally:
        gc.freeze()  # This skips a last, slow garbage collection at exit.
