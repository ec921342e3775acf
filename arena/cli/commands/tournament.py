"""`arena tournament`"""

from typing import Annotated

from typer import Argument, Option

from arena.cli.options import (
    BOT_HELP,
    Baseline,
    Entries,
    GameFlags,
    Json,
    LengthFlags,
    LimitFlags,
    Out,
    Params,
    Players,
    WorkerFlags,
    keywords,
)


def tournament(
    entries: Entries,
    game: GameFlags,
    length: LengthFlags,
    limits: LimitFlags,
    where: WorkerFlags,
    bots: Annotated[list[str] | None, Argument(metavar="BOT", help=BOT_HELP)] = None,
    baseline: Baseline = None,
    rank_by: Annotated[
        str | None,
        Option(help="Default: rating. Points are of single rounds.", metavar="rating|points"),
    ] = None,
    rounds: Annotated[
        int | None,
        Option(help="For each bot, under --rank-by points. Default: 1,000.", metavar="N"),
    ] = None,
    update: Annotated[
        bool, Option("--update", help="Take new and changed hand-ins into --out, and play on.")
    ] = False,
    players: Players = None,
    param: Params = None,
    out: Out = None,
    json: Json = False,
) -> None:
    """Play a balanced round robin. --matches is the total; by default each bot plays 1,000."""
    from arena.cli.playing import report, watch
    from arena.cli.terminal import note
    from arena.league import tournament_command
    from arena.league.standings import STANDINGS_FILE
    from arena.text.commands import command

    options = keywords(entries, game, length, limits, where, params=param, out=out)
    options |= {"players": players, "baseline": baseline, "update": update}
    standings = watch(
        tournament_command.tournament, bots or [], rank_by=rank_by, rounds=rounds, **options
    )
    report(standings, json)
    note(f"The standings are also in {standings.run / STANDINGS_FILE}")
    if entries.entries:
        note(f"For marks and feedback: {command('report', standings.run, '--out', 'report')}")
