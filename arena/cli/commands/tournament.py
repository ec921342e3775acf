"""The `arena tournament` command."""

from typing import Unpack

from arena.cli.options import Bots, Json
from arena.runner.options import TournamentOptions


def tournament(
    bots: Bots = None, *, json: Json = False, **options: Unpack[TournamentOptions]
) -> None:
    """Play a balanced round robin. --matches is the total; by default each bot plays 1,000."""
    from arena.cli.playing import report, watch
    from arena.cli.terminal import note
    from arena.league import tournament_command
    from arena.league.standings import STANDINGS_FILE
    from arena.text.commands import command

    standings = watch(tournament_command.tournament, bots or [], **options)
    report(standings, json)
    note(f"The standings are also in {standings.run / STANDINGS_FILE}")
    if options.get("entries"):
        note(f"For marks and feedback: {command('report', standings.run, '--out', 'results')}")
