"""The `arena contest` commands."""

import os
import signal
import sys
from pathlib import Path
from typing import Annotated, Unpack

from typer import Argument, Exit, Option, confirm

from arena.cli.commands import ladder
from arena.cli.options import Baseline, Json, Players
from arena.errors import InputError, StoppedError
from arena.packages import NOT_FOR_ENTRANTS, require
from arena.runner.options import GameOptions, JobOptions, LimitOptions

DEFAULT_FOLDER = Path("contest")
_ROSTER_SUFFIXES = (".csv", ".tsv", ".txt", ".xls", ".xlsx")
Folder = Annotated[Path, Option("--dir", help="The contest's folder.", metavar="DIR")]
Team = Annotated[str, Argument(metavar="TEAM", show_default=False)]


class ServerOptions(JobOptions, LimitOptions):
    """The options that `serve` and `final` share."""


def init(
    *, folder: Folder = DEFAULT_FOLDER, players: Players = None, **options: Unpack[GameOptions]
) -> None:
    """Make a contest's folder, fix its game, and write its contest.toml.

    Without --move-time, the clock is 20ms, with a bank of 1s, or 500ms for single rounds.
    """
    from arena.cli.terminal import say
    from arena.contest.config import SETTINGS_FILE
    from arena.contest.ladder.forecast import describe_cost
    from arena.contest.service import create_contest
    from arena.launch.machine import available_cores
    from arena.text.commands import command

    run = create_contest(folder, options, players)
    flags = [] if folder == DEFAULT_FOLDER else ["--dir", folder]
    say(f"Made the contest in {folder}. Edit {folder / SETTINGS_FILE}, and then:")
    say(
        f"  {command('contest', 'invite', 'TEAM', *flags)}\n  {command('contest', 'serve', *flags)}"
    )
    say(describe_cost(run.manifest.game, len(available_cores())))


def invite(
    teams: Annotated[
        list[str] | None, Argument(metavar="TEAM", help="A name, or a .csv file of them.")
    ] = None,
    csv: Annotated[
        Path | None, Option("--csv", "--names", help="A file of teams' names.", metavar="FILE")
    ] = None,
    column: Annotated[
        list[str] | None,
        Option(
            help="The heading or number of the file's column. Repeat it to join two.",
            metavar="NAME",
        ),
    ] = None,
    folder: Folder = DEFAULT_FOLDER,
    json: Json = False,
) -> None:
    """Create teams and print their tokens, which cannot be shown again."""
    from arena.bots.submissions.team_list import read_team_names
    from arena.cli import terminal
    from arena.contest.service import open_service

    def read(file: Path) -> list[str]:
        return read_team_names(file, column or (), lambda text: terminal.note(f"{text}."))

    files = [team for team in teams or [] if team.lower().endswith(_ROSTER_SUFFIXES)]
    if column and not (csv or files):
        raise InputError("--column chooses a column of a file, so give a .csv file too.")
    names = read(csv) if csv else []
    for team in teams or []:
        names += read(Path(team)) if team in files else [team]
    if not names:
        raise InputError("give some teams' names, or a CSV file of them.")
    with open_service(folder, terminal.warn) as service:
        known = service.db.teams().keys() & names
        tokens = service.invite(names)
    if known:
        terminal.warn(
            f"these are teams already, and keep their tokens: {', '.join(sorted(known))}. "
            "`arena contest token` replaces one."
        )
    if json:
        terminal.print_json({"tokens": tokens})
    elif tokens:
        for name, token in tokens.items():
            terminal.say(f"{token}  {name}")
        terminal.note("Give each team its token. They are shown only now.", "quiet")


def serve(
    *,
    folder: Folder = DEFAULT_FOLDER,
    listen: Annotated[
        str | None, Option(help="The site's address. Default: 127.0.0.1:8000.", metavar="HOST:PORT")
    ] = None,
    join_listen: Annotated[
        str | None,
        Option(help="Where remote bots connect. Default: the next port.", metavar="HOST:PORT"),
    ] = None,
    tls_cert: Annotated[
        Path | None, Option(help="A PEM certificate chain.", metavar="FILE")
    ] = None,
    tls_key: Annotated[Path | None, Option(help="Its PEM private key.", metavar="FILE")] = None,
    behind_proxy: Annotated[
        bool, Option("--behind-proxy", help="A reverse proxy provides the TLS.")
    ] = False,
    proxy: Annotated[
        list[str] | None,
        Option(help="Trust a proxy on another machine. It can be repeated.", metavar="ADDRESS"),
    ] = None,
    **options: Unpack[ServerOptions],
) -> None:
    """Run the site and the ladder, until Ctrl-C. Bots always run in the sandbox."""
    require("a contest's server", *NOT_FOR_ENTRANTS)
    from arena.cli.progress import LogWatcher
    from arena.contest.web import app

    # A shorter switch interval keeps the site responsive while other threads hold the GIL.
    sys.setswitchinterval(0.001)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    app.serve(
        folder,
        join_listen,
        behind_proxy,
        proxy or [],
        listen=listen,
        tls_cert=tls_cert,
        tls_key=tls_key,
        watcher=LogWatcher(),
        **options,
    )


def show(
    folder: Folder = DEFAULT_FOLDER,
    baseline: Baseline = None,
    csv: Annotated[bool, Option("--csv", help="Print CSV instead.")] = False,
    json: Json = False,
) -> None:
    """Print the leaderboard, with a row for each team."""
    from arena.contest.service import open_contest

    ladder.show(open_contest(folder).folder, baseline=baseline, csv=csv, json=json)


def token(team: Team, folder: Folder = DEFAULT_FOLDER) -> None:
    """Give a team a new token. The old one stops working, and its browsers are signed out."""
    from arena.cli.terminal import say, warn
    from arena.contest.service import open_service

    with open_service(folder, warn) as service:
        say(f"{service.replace_token(team)}  {team}")


def disqualify(
    team: Team,
    folder: Folder = DEFAULT_FOLDER,
    undo: Annotated[bool, Option("--undo", help="Undo the disqualification.")] = False,
) -> None:
    """Take a team out of play, and remove its matches from everyone's ratings."""
    from arena.cli.terminal import say, warn
    from arena.contest.final.command import must_play_on
    from arena.contest.service import open_service
    from arena.text.commands import command

    with open_service(folder, warn) as service:
        team = service.disqualify(team, undo)
    say(f"{team} is {'no longer disqualified' if undo else 'disqualified. --undo brings it back'}.")
    if must_play_on(service.run):
        flags = [] if folder == DEFAULT_FOLDER else ["--dir", folder]
        say(
            f"The final now needs more matches. Play on with: {command('contest', 'final', *flags)}"
        )


def final(
    *,
    folder: Folder = DEFAULT_FOLDER,
    top: Annotated[
        int | None,
        Option(help="Take only the best N teams, and any provisional ones.", metavar="N"),
    ] = None,
    matches: Annotated[
        int | None, Option(help="The most matches. Default: 12,000 plus 1,200 a team.", metavar="N")
    ] = None,
    duration: Annotated[
        str | None, Option(help="Shorten the stages to fit this. Default: 2h.", metavar="TIME")
    ] = None,
    now: Annotated[
        bool, Option("--now", help="Close the contest at once, without asking.")
    ] = False,
    json: Json = False,
    **options: Unpack[ServerOptions],
) -> None:
    """Close the contest and play its final, in which each stage eliminates some teams."""
    from arena.cli import terminal
    from arena.cli.playing import watch
    from arena.contest.final.command import final as play_final
    from arena.contest.service import open_service

    if not now and os.isatty(0):
        with open_service(folder, lambda _: None) as service:  # The final itself gives any warning.
            if not (service.settings().closes or service.is_closed):
                question = "The contest has no closing time. Close it now, permanently?"
                confirm(question, abort=True, err=True)
    result = watch(play_final, folder, top, now, matches=matches, duration=duration, **options)
    if json:
        terminal.print_json(result.to_dict())
    else:
        terminal.show(result.document())
        terminal.say(f"\n{result.describe_size()}. The logs are in {result.run}")
    if result.interrupted:
        terminal.note("Interrupted. The same command carries on.", "warning")
        raise Exit(StoppedError.exit_status)
