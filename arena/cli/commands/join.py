"""The `arena join` command."""

import os
import signal
import socket
import threading
import time
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from arena.cli.options import Params
from arena.errors import InputError, StoppedError

_SECONDS_TO_END = 2.0


def join(
    bot: Annotated[str, Argument(metavar="BOT", help="The bot to run here.", show_default=False)],
    address: Annotated[str, Argument(metavar="ADDRESS", help="HOST:PORT", show_default=False)],
    token: Annotated[
        str, Option(envvar="ARENA_TOKEN", help="The host gives it out.", show_default=False)
    ],
    tls: Annotated[bool, Option("--tls", help="Use TLS.")] = False,
    tls_ca: Annotated[
        Path | None, Option(help="Use TLS, and trust this PEM certificate.", metavar="FILE")
    ] = None,
    rejoin: Annotated[
        str, Option(help="How long to retry a failed or lost connection.", metavar="TIME")
    ] = "60s",
    stay: Annotated[
        bool, Option("--stay", help="Keep reconnecting until Ctrl-C, for a ladder's later runs.")
    ] = False,
    param: Params = None,
) -> None:
    """Connect a bot on this machine to somebody's run or ladder."""
    from arena.bots.arguments import read_bots
    from arena.cli.terminal import note
    from arena.joining.endpoint import Endpoint
    from arena.joining.runner import RemoteRunner
    from arena.runner.settings import read_seconds

    _end_on_sigint()
    (spec,) = read_bots([bot], param or [])
    if spec.remote:
        raise InputError("give the bot that runs here, such as mybot.py, and not remote:NAME.")
    endpoint = Endpoint.at(address, token.strip(), tls, tls_ca)
    RemoteRunner(spec, endpoint, read_seconds("--rejoin", rejoin), note).run(stay)


def _end_on_sigint() -> None:
    """Start a thread that ends the process after SIGINT, if KeyboardInterrupt does not.

    The bot may catch the exception or be inside a long C call, or gRPC may be holding a lock.
    """
    from arena.joining.runner import end_descendants

    read_end, write_end = socket.socketpair()
    write_end.setblocking(False)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.set_wakeup_fd(write_end.detach())

    def end() -> None:
        while signal.SIGINT not in read_end.recv(64):
            pass
        time.sleep(_SECONDS_TO_END)
        end_descendants()
        os._exit(StoppedError.exit_status)

    threading.Thread(target=end, daemon=True).start()
