"""The `arena play` command."""

from typing import Annotated, Unpack

from typer import Argument, Option

from arena.cli.options import BOT_HELP, PageAddress
from arena.errors import ArenaError, InputError
from arena.runner.options import PlayOptions


def play(
    bots: Annotated[
        list[str] | None,
        Argument(metavar="[BOT]", help=f"Default: expert. {BOT_HELP}", show_default=False),
    ] = None,
    *,
    listen: PageAddress = None,
    browser: Annotated[
        bool,
        Option(
            "--browser/--no-browser", help="Open the table in a browser, if run from a terminal."
        ),
    ] = True,
    **options: Unpack[PlayOptions],
) -> None:
    """Take a seat yourself, in the browser, against one to nine bots."""
    import contextlib
    import threading

    import typer

    from arena.cli import terminal
    from arena.cli.playing import watch
    from arena.human import commands
    from arena.human.routes import make_table
    from arena.human.seat import HumanSeat
    from arena.store.run import Run
    from arena.text.commands import command
    from arena.web.match_data import seat_labels
    from arena.web.run_cache import RunCache
    from arena.web.serving import HttpListener

    listener, seat = HttpListener(listen), HumanSeat(seat_labels)
    if not listener.private:
        raise InputError("whoever can open the table can play it, so --listen must be on loopback.")

    with contextlib.ExitStack() as cleanup:

        def open_table(run: Run) -> None:
            server = listener.server(
                make_table(seat, RunCache(run, terminal.warn, on_loopback=True))
            )
            thread = threading.Thread(target=server.run, args=([listener.socket],), daemon=True)
            thread.start()
            cleanup.callback(thread.join, 2)
            cleanup.callback(setattr, server, "should_exit", True)
            terminal.say(f"Your table is at {listener.url}  (Ctrl-C leaves it)")
            if browser and terminal.out.is_terminal:
                typer.launch(listener.url)

        result = watch(commands.play, bots or [], seat, open_table, **options)
    if result.matches:
        terminal.say("")
        terminal.show(result.document())
        terminal.say(
            f"\nNext: {command('review', result.run)}  |  {command('web', result.run)}", "quiet"
        )
    if result.failure:
        raise ArenaError(result.failure)
