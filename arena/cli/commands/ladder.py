"""The `arena ladder` commands."""

import sys
from pathlib import Path
from typing import Annotated, Unpack

from typer import Argument, Option

from arena.cli.options import Baseline, Bots, Json
from arena.errors import InputError
from arena.runner.options import AddOptions, LadderOptions

DEFAULT_FOLDER = Path("ladder")
Folder = Annotated[Path, Option("--dir", help="The ladder's folder.", metavar="DIR")]
Name = Annotated[str, Argument(metavar="NAME", help="As `show` lists it.", show_default=False)]


def add(
    bots: Bots = None, *, folder: Folder = DEFAULT_FOLDER, **options: Unpack[AddOptions]
) -> None:
    """Test bots and copy them into a ladder. The first add creates it and fixes its game."""
    from arena.cli.playing import watch
    from arena.cli.terminal import show
    from arena.league import ladder_commands

    additions = watch(ladder_commands.add, folder, bots or [], **options)
    show(additions.document())
    if additions.failure:
        raise InputError(additions.failure)


def run(
    *, folder: Folder = DEFAULT_FOLDER, json: Json = False, **options: Unpack[LadderOptions]
) -> None:
    """Play the most informative matches, until --matches, --duration or Ctrl-C."""
    from arena.cli.playing import report, watch
    from arena.league import ladder_commands

    report(watch(ladder_commands.run, folder, **options), json)


def show(
    folder: Folder = DEFAULT_FOLDER,
    anchor: Annotated[str | None, Option(help="The bot to rate 0.", metavar="NAME")] = None,
    baseline: Baseline = None,
    head_to_head: Annotated[
        bool, Option("--head-to-head", help="Show who beat whom, even for over 12 bots.")
    ] = False,
    csv: Annotated[bool, Option("--csv", help="Print CSV instead.")] = False,
    json: Json = False,
) -> None:
    """Print the ratings, with their intervals."""
    from arena.cli import terminal
    from arena.league import ladder_commands
    from arena.text.units import count

    if csv and json:
        raise InputError("give --csv or --json, not both.")
    standings = ladder_commands.standings(folder, terminal.warn, anchor, head_to_head, baseline)
    if json:
        terminal.print_json(standings.to_dict())
    elif csv:
        sys.stdout.write(standings.to_csv())
    else:
        terminal.show(standings.document())
        terminal.say(f"\n{count(standings.matches, 'match')} in {folder}")


def retire(name: Name, folder: Folder = DEFAULT_FOLDER) -> None:
    """Take a bot out of play. Its results stay."""
    _change("retire", folder, name, "is retired.")


def disqualify(
    name: Name,
    folder: Folder = DEFAULT_FOLDER,
    undo: Annotated[bool, Option("--undo", help="The same as `restore`.")] = False,
) -> None:
    """Take a bot's matches out of everyone's figures. They stay in the log."""
    if undo:
        return restore(name, folder)
    _change("disqualify", folder, name, "is disqualified. `arena ladder restore` undoes that.")


def restore(name: Name, folder: Folder = DEFAULT_FOLDER) -> None:
    """Bring a retired or disqualified bot back."""
    _change("restore", folder, name, "is back in play.")


def token(name: Name, folder: Folder = DEFAULT_FOLDER) -> None:
    """Give a remote bot a new token. Its old one stops working."""
    from arena.cli.terminal import say
    from arena.league import ladder_commands
    from arena.results.additions import describe_token

    say(f"{name} has a new token. {describe_token(ladder_commands.replace_token(folder, name))}")


def _change(action: str, folder: Path, name: str, outcome: str) -> None:
    from arena.cli.terminal import say
    from arena.league import ladder_commands

    getattr(ladder_commands, action)(folder, name)
    say(f"{name} {outcome}")
