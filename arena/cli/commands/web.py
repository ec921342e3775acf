"""The `arena web` command."""

from arena.cli.options import PageAddress, RunFolder


def web(folder: RunFolder, listen: PageAddress = None) -> None:
    """Serve a page with live standings, statistics and replays. It changes nothing."""
    from arena.cli.terminal import say, warn
    from arena.store.run import open_run
    from arena.web.app import make_app
    from arena.web.run_cache import RunCache
    from arena.web.serving import HttpListener

    run, listener = open_run(folder), HttpListener(listen)
    cache = RunCache(run, warn, on_loopback=listener.private)
    if not listener.private:
        warn("anyone who can reach this machine can read the page.")
    say(f"Serving {folder} at {listener.url}  (Ctrl-C stops)")
    listener.server(make_app(cache)).run([listener.socket])
