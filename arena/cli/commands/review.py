"""The `arena review` command."""

from typing import Annotated, Unpack

from typer import Argument, Option

from arena.cli.options import Json, RunFolder
from arena.errors import InputError, StoppedError
from arena.runner.options import ProveOptions

Prove = Annotated[
    bool,
    Option(
        "--prove",
        help="Measure each habit, by running the bot with that choice overruled. The options "
        "below are for this, and --matches is for each habit.",
    ),
]


def review(
    folder: RunFolder,
    match: Annotated[int | None, Argument(metavar="MATCH", help="Review just this one.")] = None,
    bot: Annotated[str | None, Option(help="Review only this bot.", metavar="NAME")] = None,
    rounds: Annotated[
        int | None, Option(help="The rounds to sample for each bot. Default: 3,000.", metavar="N")
    ] = None,
    seed: Annotated[str | None, Option(help="The seed of that sample.", metavar="S")] = None,
    prove: Prove = False,
    *,
    json: Json = False,
    **options: Unpack[ProveOptions],
) -> None:
    """Say which habits cost a bot its wins, or how one match was won or lost."""
    import contextlib

    from arena.analysis.review import commands as reviewing
    from arena.cli.progress import Display
    from arena.cli.terminal import print_json, show

    if prove:
        if match is not None:
            raise InputError("--prove measures the habits of a whole run. Leave MATCH out.")
        return _prove(folder, bot, rounds, seed, json, options)
    for key, value in options.items():
        if value is not None and (value is not False or key == "sandbox"):
            raise InputError(f"--{key.replace('_', '-')} is for --prove. Give both.")
    with contextlib.closing(Display()) as display:
        found = (
            reviewing.review(folder, bot=bot, rounds=rounds, seed=seed, watcher=display)
            if match is None
            else reviewing.review(folder, match, bot=bot, watcher=display)
        )
    print_json(found.to_dict()) if json else show(found.document())


def _prove(
    folder: RunFolder,
    bot: str | None,
    rounds: int | None,
    seed: str | None,
    json: bool,
    options: ProveOptions,
) -> None:
    from arena.cli.playing import watch
    from arena.cli.terminal import print_json, show
    from arena.proving.commands import prove

    found = watch(prove, folder, bot=bot, rounds=rounds, seed=seed, **options)
    print_json(found.to_dict()) if json else show(found.document())
    if any(own.proof and own.proof.interrupted for own in found.bots):
        raise StoppedError("the proof was interrupted. The same command carries it on.")
