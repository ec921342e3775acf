"""`tournament`"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Unpack, cast

from arena.bots.snapshot import with_digest
from arena.errors import ArenaError, InputError
from arena.formats.base import Terms
from arena.formats.rated import MOST_DUPLICATE_SEATS
from arena.formats.tournament import Tournament, default_matches
from arena.results.standings import Standings
from arena.runs import settings
from arena.runs.checking import try_copies
from arena.runs.confinement import confine
from arena.runs.options import Place, TournamentOptions
from arena.runs.sitting import play, watcher_of
from arena.store.run import check_vacant, new_run
from arena.text.reasons import brief
from arena.transport.tokens import with_tokens


async def tournament(bots: Sequence[Place] = (), **options: Unpack[TournamentOptions]) -> Standings:
    """Play a balanced round robin. `matches` is the total; by default each bot plays 1,000."""
    game = settings.read_game(options, options.get("players"), MOST_DUPLICATE_SEATS)
    (matches, duration), out = (
        settings.read_length(options),
        settings.read_place(options.get("out")),
    )
    limits = confine(settings.read_limits(options), options)
    field, rejected = settings.read_entrants(bots, options.get("params"), options.get("entries"))
    if len(field) + len(rejected) < game.players:
        raise InputError(f"a table has {game.players} seats, so give at least that many bots.")
    check_vacant(out)
    settings.read_jobs(options)
    settings.where_to_listen(options, field)

    # A round for each first, so that the round robin is balanced among those that can play.
    tried = await try_copies(field, game, limits, watcher_of(options))
    rejected |= {name: trial.failure for name, trial in tried.items() if trial.failure}
    # A command is tried where it is, and may have written to a file that it names.
    field = [with_digest(bot) if bot.kind == "command" else bot for bot in field]
    field, tokens = with_tokens([bot for bot in field if bot.name not in rejected])
    if len(field) < game.players:
        reasons = "".join(f"\n  {name}: {brief(why)}" for name, why in rejected.items())
        raise ArenaError(f"too few entries work to fill a table. The broken ones:{reasons}")

    manifest = settings.new_manifest(
        Tournament.kind,
        game,
        bots=field,
        limits=limits,
        matches=matches or (None if duration else default_matches(len(field), game.players)),
        duration=duration,
        rejected=rejected,
    )
    with new_run(out, manifest) as run:
        result, _ = await play(run, Tournament, Terms(limits, duration), options, tokens)
    return cast(Standings, result)
