"""The `arena new` command."""

from typing import Annotated

from typer import Argument, Option


def new(
    name: Annotated[str, Argument(metavar="NAME", help="Such as mybot.", show_default=False)],
    language: Annotated[
        str, Option(help="python, cpp, java or javascript.", metavar="LANGUAGE")
    ] = "python",
) -> None:
    """Write a small working bot to start from: NAME.py, or a folder for another language."""
    from arena.bots.starters import write_starter
    from arena.cli.terminal import say
    from arena.text.commands import command

    path = write_starter(name, language)
    say(f"Wrote {path}. See how it does with:\n  {command('host', path, 'greedy')}")
