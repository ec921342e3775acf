"""`arena ladder`"""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from arena.cli.options import (
    BOT_HELP,
    GameOptions,
    Json,
    Length,
    LimitOptions,
    Params,
    Players,
    Venue,
)
from arena.errors import InputError

if TYPE_CHECKING:
    from arena.store.run import Run

MOST_DUPLICATE_SEATS = 2
"""Line-ups keep changing here, and a process for each seat of each bot would be mostly start-up."""
DEFAULT_FOLDER = Path("ladder")
Folder = Annotated[Path, Option("--dir", help="The ladder's folder.", metavar="DIR")]
Name = Annotated[str, Argument(metavar="NAME", help="As `show` lists it.", show_default=False)]


def add(
    bots: Annotated[list[str], Argument(metavar="BOT", help=BOT_HELP, show_default=False)],
    game: GameOptions,
    folder: Folder = DEFAULT_FOLDER,
    players: Players = None,
    param: Params = None,
) -> None:
    """Copy bots into a ladder. The first add creates it, and fixes its game for good."""
    from arena.bots.arguments import read_bots
    from arena.cli import settings
    from arena.cli.hints import command
    from arena.cli.terminal import say
    from arena.store.roster import open_roster
    from arena.store.run import MANIFEST, create_run, open_run
    from arena.transport.tokens import with_tokens

    specs, tokens = with_tokens(read_bots(bots, param or []))
    if (folder / MANIFEST).exists():
        run = open_run(folder)
        _check_same_game(run, game, players)
    else:
        fixed = settings.read_game(game, 2 if players is None else players, MOST_DUPLICATE_SEATS)
        run = create_run(folder, settings.new_manifest("ladder", fixed))
        say(f"Created the ladder in {folder}, with tables of {fixed.players}.")
    with open_roster(run, writing=True) as roster:
        for bot in specs:
            member, is_new = roster.add(bot)
            if not is_new:
                say(f"{bot.argument} is already in the ladder, as {member.name}.")
                continue
            say(f"Added {member.name}{'' if member.name == bot.name else ', a new version'}.")
            if bot.remote:
                say("Its token is shown only now. While `ladder run` listens, it joins with:")
                say("  " + command("join", "mybot.py", "HOST:PORT", "--token", tokens[bot.name]))
            elif bot.kind == "command":
                say("A command cannot be copied. If the files that it names change, it is retired.")


def _check_same_game(run: "Run", game: GameOptions, players: int | None) -> None:
    from arena.cli import settings

    fixed = run.manifest.game
    asked = settings.read_game(game, fixed.players if players is None else players)
    rules = settings.read_rules(game, None if game.rules else fixed.engine_rules())
    differences = {
        "rules": rules.as_dict() != fixed.rules,
        "table size": asked.players != fixed.players,
        "move time": game.move_time is not None and asked.move_time != fixed.move_time,
        "time bank": game.time_bank is not None and asked.time_bank != fixed.time_bank,
        "seed": game.seed is not None and asked.seed != fixed.seed,
        "way of dealing": game.no_duplicate and fixed.duplicate,
    }
    for what, differs in differences.items():
        if differs:
            raise InputError(
                f"{run.folder} was created with another {what.replace('rules', 'set of rules')}, "
                "which cannot change. Leave the option out, or start a new ladder with --dir."
            )


def run(
    length: Length, limits: LimitOptions, venue: Venue, folder: Folder = DEFAULT_FOLDER
) -> None:
    """Play the matches that will settle most, until --matches, --duration or Ctrl-C."""
    from arena.cli import ladder_sitting, settings
    from arena.store.roster import Sitting

    asked = Sitting(settings.read_limits(limits), length.matches, settings.read_duration(length))
    ladder_sitting.play_ladder(_open(folder), venue, asked)


def show(
    folder: Folder = DEFAULT_FOLDER,
    anchor: Annotated[str | None, Option(help="The bot to rate 0.", metavar="NAME")] = None,
    head_to_head: Annotated[
        bool, Option("--head-to-head", help="Show that table even for over 12 bots.")
    ] = False,
    csv: Annotated[bool, Option("--csv", help="Print CSV instead.")] = False,
    json: Json = False,
) -> None:
    """Print the ratings, with their intervals."""
    from arena import standings as figures
    from arena.cli import results
    from arena.cli.terminal import print_json, say, warn
    from arena.store.index import read_index
    from arena.text.units import count

    if csv and json:
        raise InputError("give --csv or --json, not both.")
    index = read_index(_open(folder), warn)
    standings = figures.standings(index, anchor)
    few = len(standings["bots"]) <= 12
    if (head_to_head or few) and not csv:
        standings["head_to_head"] = figures.head_to_head(index.tally())
    if json:
        print_json(standings)
    elif csv:
        results.write_csv(standings, sys.stdout)
    else:
        results.show_standings(standings)
        if standings.get("head_to_head"):
            results.show_head_to_head(standings)
        say(f"\n{count(standings['matches'], 'match')} in {folder}")


def retire(name: Name, folder: Folder = DEFAULT_FOLDER) -> None:
    """Take a bot out of play. Its results stay."""
    _set_retired(folder, name, "retired by hand")


def restore(name: Name, folder: Folder = DEFAULT_FOLDER) -> None:
    """Bring a retired bot back."""
    _set_retired(folder, name, None)


def _set_retired(folder: Path, name: str, reason: str | None) -> None:
    from arena.cli.terminal import say
    from arena.store.roster import open_roster

    with open_roster(_open(folder), writing=True) as roster:
        roster.set_retired(name, reason)
    say(f"{name} is {'retired' if reason else 'back in play'}.")


def _open(folder: Path) -> "Run":
    from arena.store.run import open_run

    if not folder.exists():
        raise InputError(f"there is no ladder in {folder}. Start one with `arena ladder add BOT`.")
    ladder = open_run(folder)
    if not ladder.manifest.rated:
        raise InputError(f"{folder} is a run of `arena {ladder.manifest.kind}`, not a ladder.")
    return ladder
