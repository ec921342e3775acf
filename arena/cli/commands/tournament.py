"""`arena tournament`"""

import tempfile
from pathlib import Path
from typing import Annotated

from typer import Argument

from arena.cli.commands.ladder import MOST_DUPLICATE_SEATS
from arena.cli.options import (
    BOT_HELP,
    Entries,
    GameOptions,
    Length,
    LimitOptions,
    Out,
    Params,
    Players,
    Venue,
)
from arena.errors import ArenaError, InputError


def tournament(
    game: GameOptions,
    length: Length,
    limits: LimitOptions,
    venue: Venue,
    bots: Annotated[list[str] | None, Argument(metavar="BOT", help=BOT_HELP)] = None,
    entries: Entries = None,
    players: Players = None,
    param: Params = None,
    out: Out = None,
) -> None:
    """Play a balanced round robin. --matches is the total; by default each bot plays 1,000."""
    from arena.bots.arguments import read_field
    from arena.cli import checking, ladder_sitting, settings, sitting
    from arena.formats.tournament import default_matches
    from arena.store.run import check_vacant, create_run
    from arena.text.reasons import brief
    from arena.transport.tokens import with_tokens

    fixed = settings.read_game(game, 2 if players is None else players, MOST_DUPLICATE_SEATS)
    duration, terms = settings.read_duration(length), settings.read_limits(limits)
    field, rejected = read_field(bots or [], entries, param or [])
    if len(field) + len(rejected) < fixed.players:
        raise InputError(f"a table has {fixed.players} seats, so give at least that many bots.")
    check_vacant(out)
    sitting.read_venue(venue, field)

    # A round for each first, so that the round robin is balanced among those that can play.
    launched = [bot for bot in field if not bot.remote]
    with tempfile.TemporaryDirectory() as scratch:
        trial = create_run(Path(scratch), checking.manifest_for(launched, fixed, terms))
        rejected |= checking.unplayable(trial)
    field, tokens = with_tokens([bot for bot in field if bot.name not in rejected])
    if len(field) < fixed.players:
        reasons = "".join(f"\n  {name}: {brief(why)}" for name, why in rejected.items())
        raise ArenaError(f"too few entries work to fill a table. The broken ones:{reasons}")

    manifest = settings.new_manifest(
        "tournament",
        fixed,
        bots=field,
        limits=terms,
        matches=length.matches
        or (None if duration else default_matches(len(field), fixed.players)),
        duration=duration,
        rejected=rejected,
    )
    with sitting.new_run(out, manifest) as run:
        ladder_sitting.play_tournament(run, venue, resumed=False, tokens=tokens)
