"""The `arena submit` and `arena fetch` commands."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from arena.cli.options import Json, Out

Url = Annotated[str, Argument(metavar="URL", help="The contest's address.", show_default=False)]
Token = Annotated[str, Option(envvar="ARENA_TOKEN", help="Your team's token.", show_default=False)]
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
    """Submit a bot to a contest, and wait until it has been checked."""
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
        say(version["team_state"]["text"])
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
        int | None, Option(help="Fetch this challenge instead.", metavar="N", min=1)
    ] = None,
    tls_ca: Authority = None,
    json: Json = False,
) -> None:
    """Download your bot's latest matches from a contest, to replay, review and debug them."""
    from arena.cli.terminal import print_json, say, warn
    from arena.contest.client import ContestClient, number_in_address
    from arena.runner.kinds import kind_of
    from arena.store.index import read_index
    from arena.text.commands import command

    if not (version or challenge):
        version = number_in_address(url, "versions")
        challenge = number_in_address(url, "challenges")
    run = ContestClient(url, token, tls_ca, warn).fetch(out, version, challenge)
    with read_index(run, warn) as index:
        result = kind_of(run).result(index, warn)
    if json:
        print_json(result.to_dict())
    else:
        whose = run.manifest.bots[0].name + (f" in challenge {challenge}" if challenge else "")
        say(f"Fetched {result.describe_size()} of {whose} into {run.folder}")
        nexts = (command(name, run.folder) for name in ("review", "stats", "replay"))
        say(f"Next: {'  |  '.join(nexts)}", "quiet")
