"""`arena submit` and `arena fetch` upload a bot to a contest, and download its matches."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from arena.cli.options import Json, Out

Url = Annotated[str, Argument(metavar="URL", help="The contest's home page.", show_default=False)]
Token = Annotated[str, Option(envvar="ARENA_TOKEN", help="Your team's.", show_default=False)]
Authority = Annotated[
    Path | None, Option("--tls-ca", help="Trust this PEM certificate.", metavar="FILE")
]


def submit(
    bot: Annotated[str, Argument(metavar="BOT", help="A file, a notebook, a folder or a zip.")],
    url: Url,
    token: Token,
    tls_ca: Authority = None,
    json: Json = False,
) -> None:
    """Upload a bot to a contest, and wait until it has been checked."""
    from arena.cli.terminal import note, print_json, say, warn
    from arena.contest.client import ContestClient

    client = ContestClient(url, token, tls_ca, warn)
    version = client.submit(bot)
    note(f"The contest has version {version['number']}, and is checking it.", "quiet")
    version = client.wait_for(version)
    accepted, name = version["state"] == "accepted", f"Version {version['number']}"
    if json:
        print_json(version)
    else:
        if accepted:
            done = f" ({version['message']})" if version["message"] else ""
            say(f"{name} is accepted{done}.")
        else:
            note(f"{name} is rejected:\n{version['message']}", "error")
        if state := version.get("team_state"):  # The server may be of an earlier release.
            say(state["text"])
        if accepted:
            say(f"Watch it at {client.url}board", "quiet")
    if not accepted:
        raise Exit(1)


def fetch(
    url: Url,
    token: Token,
    out: Out = None,
    version: Annotated[
        int | None, Option(help="Default: the one in play.", metavar="N", min=1)
    ] = None,
    challenge: Annotated[
        int | None, Option(help="The matches of this challenge.", metavar="N", min=1)
    ] = None,
    tls_ca: Authority = None,
    json: Json = False,
) -> None:
    """Bring your bot's latest matches home from a contest, to replay, review and debug."""
    from arena.cli.terminal import print_json, say, warn
    from arena.contest.client import ContestClient
    from arena.runner.kinds import kind_of
    from arena.store.index import read_index
    from arena.text.commands import command

    run = ContestClient(url, token, tls_ca, warn).fetch(out, version, challenge)
    with read_index(run, warn) as index:
        result = kind_of(run).result(index, warn)
    if json:
        print_json(result.to_dict())
    else:
        say(f"Fetched {result.describe_size()} of {run.manifest.bots[0].name} into {run.folder}")
        nexts = (command(name, run.folder) for name in ("review", "stats", "replay"))
        say(f"Next: {'  |  '.join(nexts)}", "quiet")
