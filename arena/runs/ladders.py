"""What can be done to a ladder's folder."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence
from pathlib import Path
from typing import Unpack, cast

from arena.bots.snapshot import with_digest
from arena.bots.spec import BotSpec
from arena.errors import InputError
from arena.formats.base import Terms, format_of
from arena.formats.ladder import Ladder
from arena.formats.rated import MOST_DUPLICATE_SEATS, STANDINGS_FILE, Rated, describe_loss, save_csv
from arena.results.additions import Added, Additions
from arena.results.base import Problem
from arena.results.standings import Standings
from arena.runs import confinement, settings
from arena.runs.checking import Tried, try_copies
from arena.runs.options import AddOptions, LadderOptions, LimitOptions, Place
from arena.runs.sitting import play, watcher_of
from arena.store.code_record import CodeRecord
from arena.store.index import read_index
from arena.store.manifest import Game
from arena.store.reader import Complain
from arena.store.roster import open_roster
from arena.store.run import MANIFEST, Run, check_vacant, create_run, open_run
from arena.transport.tokens import new_token, token_hash, with_tokens

_FEW_BOTS = 12
"""Up to this many, the table of who beat whom is small enough to show unasked."""


def open_ladder(folder: Path) -> Run:
    if not folder.exists():
        raise InputError(f"there is no ladder in {folder}. Start one with `arena ladder add BOT`.")
    ladder = open_run(folder)
    if not format_of(ladder).rated:
        raise InputError(f"{folder} is a run of `arena {ladder.manifest.kind}`, not a ladder.")
    return ladder


async def add(folder: Path, bots: Sequence[Place], **options: Unpack[AddOptions]) -> Additions:
    """Try a copy of each bot, and take those that work. The first add fixes the ladder's game."""
    watcher = watcher_of(options)
    specs, tokens = with_tokens(settings.read_entrants(bots, options.get("params"))[0])
    ladder = open_ladder(folder) if (folder / MANIFEST).exists() else None
    if ladder:
        game = _same_game(ladder, options)
        with open_roster(ladder, writing=False) as roster:
            new = [bot for bot in specs if not roster.find(bot)]
    else:
        check_vacant(folder)
        game, new = settings.read_game(options, options.get("players"), MOST_DUPLICATE_SEATS), specs
    limits = confinement.confine(settings.read_limits(cast(LimitOptions, options)), options, ladder)
    if ladder and limits.sandbox and _is_playing_unconfined(ladder):
        raise InputError(
            f"{folder} is being played outside the sandbox, and new bots would join in. "
            "Stop that run first, or give --no-sandbox."
        )
    tried = await try_copies(new, game, limits, watcher)
    refused = [Problem(name, trial.failure) for name, trial in tried.items() if trial.failure]
    if len(refused) == len(specs):
        return Additions(folder, None, [], refused)
    run = ladder or create_run(folder, settings.new_manifest(Ladder.kind, game))
    confinement.remember(run, limits)
    taken = [(bot, tried.get(bot.name, Tried(None, []))) for bot in specs]
    added = _enrol(run, [pair for pair in taken if not pair[1].failure], tokens, watcher.warn)
    _refresh_csv(run)
    return Additions(folder, None if ladder else game.players, added, refused)


def _is_playing_unconfined(ladder: Run) -> bool:
    return ladder.is_playing() and not Rated.earlier_limits(ladder)[-1].sandbox


def _enrol(
    run: Run, bots: list[tuple[BotSpec, Tried]], tokens: dict[str, str], complain: Complain
) -> list[Added]:
    with read_index(run, complain) as index:
        in_the_log = set(index.tally().bots)
    added = []
    with open_roster(run, writing=True) as roster:
        if lost := describe_loss(run, [*in_the_log - {m.bot.name for m in roster.members()}]):
            complain(lost)
        for bot, trial in bots:
            member, is_new = roster.add(with_digest(bot, trial.written), in_the_log)
            if is_new and bot.kind == "command":
                CodeRecord(run).note(member, trial.written)
            added.append(Added.of(bot, member.name, is_new, tokens.get(bot.name)))
    return added


def _same_game(run: Run, options: AddOptions) -> Game:
    fixed = run.manifest.game
    asked = settings.read_game(options, options.get("players", None) or fixed.players)
    rules = settings.read_rules(options, None if options.get("rules") else fixed.engine_rules())

    def differs(name: str) -> bool:
        return options.get(name) is not None and getattr(asked, name) != getattr(fixed, name)

    differences = {
        "set of rules": rules != fixed.engine_rules(),
        "table size": differs("players"),
        "move time": differs("move_time"),
        "time bank": differs("time_bank"),
        "seed": differs("seed"),
        "way of dealing": options.get("no_duplicate") and fixed.duplicate,
    }
    if what := next((what for what, differ in differences.items() if differ), None):
        raise InputError(
            f"{run.folder} was created with another {what}, which cannot change. "
            "Leave the option out, or start a new ladder with --dir."
        )
    return fixed


async def run(folder: Path, **options: Unpack[LadderOptions]) -> Standings:
    """Play the matches that will settle most, until `matches`, `duration` or an interrupt."""
    (matches, duration), limits = settings.read_length(options), settings.read_limits(options)
    ladder = open_ladder(folder)
    terms = Terms(confinement.confine(limits, options, ladder), duration, matches)
    result, _ = await play(ladder, Ladder, terms, options)
    return cast(Standings, result)


def standings(
    folder: Path, complain: Complain, anchor: str | None = None, head_to_head: bool = False
) -> Standings:
    with read_index(open_ladder(folder), complain) as index:
        result = Rated.result(index, complain, anchor)
        if head_to_head or len(result.bots) <= _FEW_BOTS:
            return dataclasses.replace(result, head_to_head=index.tally().head_to_head())
    return result


def set_retired(folder: Path, name: str, retired: bool) -> None:
    ladder = open_ladder(folder)
    with open_roster(ladder, writing=True) as roster:
        roster.set_retired(name, "retired by hand" if retired else None)
    _refresh_csv(ladder)


def replace_token(folder: Path, name: str) -> str:
    token = new_token()
    with open_roster(open_ladder(folder), writing=True) as roster:
        roster.set_token(name, token_hash(token))
    return token


def _refresh_csv(ladder: Run) -> None:
    if (ladder.folder / STANDINGS_FILE).exists():
        save_csv(ladder, standings(ladder.folder, lambda problem: None))
