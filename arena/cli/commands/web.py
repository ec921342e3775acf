"""`arena web`"""

from typing import Annotated

from typer import Option

from arena.cli.options import RunFolder
from arena.errors import InputError

_USUAL_PORT = 8000


def web(
    folder: RunFolder,
    listen: Annotated[
        str | None,
        Option(help="Default: 127.0.0.1:8000, or any free port.", metavar="HOST:PORT"),
    ] = None,
) -> None:
    """Serve a page with live standings, statistics and replays. It changes nothing."""
    import uvicorn

    from arena.cli.terminal import say, warn
    from arena.store.run import open_run
    from arena.text.addresses import is_loopback, split_address
    from arena.transport.listening import Listen, open_port
    from arena.web.app import make_app
    from arena.web.follower import Follower

    follower = Follower(open_run(folder), warn)
    host, port = split_address(listen, "--listen") if listen else ("127.0.0.1", _USUAL_PORT)
    try:
        server = open_port(Listen(host, port))
    except InputError:
        if listen:
            raise
        server = open_port(Listen(host, 0))
    private = is_loopback(host) and ":" not in host
    if not is_loopback(host):
        warn("anyone who can reach this machine can read the page.")
    address = Listen(host, server.getsockname()[1]).target
    say(f"Serving {folder} at http://{address}/  (Ctrl-C stops)")
    app = make_app(follower, [host, "localhost"] if private else ["*"])
    uvicorn.Server(uvicorn.Config(app, log_level="error", lifespan="off")).run([server])
