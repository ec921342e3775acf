"""The `tournament` command, which tests the bots and then plays or updates a round robin."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Unpack, cast

from msgspec import structs

from arena.bots.arguments import names_a_bot, read_bots
from arena.bots.snapshot import with_digest
from arena.bots.spec import SAMPLES, BotSpec
from arena.checking.commands import reference_bots, smoke_test
from arena.errors import ArenaError, InputError
from arena.league import ladder_commands
from arena.league.public_names import keep_names
from arena.league.standings import (
    MOST_DUPLICATE_SEATS,
    STANDINGS_FILE,
    counted_in_league,
    league_standings,
    save_csv,
)
from arena.league.tournament import MATCHES_PER_BOT, TournamentScheduler, default_matches
from arena.results.document import Line
from arena.results.standings import Standings
from arena.runner import settings
from arena.runner.kinds import RunKind, kind_of
from arena.runner.options import AddOptions, StrPath, TournamentOptions, WorkerOptions
from arena.runner.sandboxing import with_sandbox
from arena.runner.scheduler import SessionOptions
from arena.runner.session import play, resumed_session, watcher_of
from arena.runner.speeds import save_speeds
from arena.store.roster import BASELINE, CYCLES, Roster, open_roster
from arena.store.run import MANIFEST, Run, new_run, require_empty
from arena.text.reasons import brief
from arena.transport.tokens import with_tokens
from uno_engine.spelling import did_you_mean

_MEASURES = ("rating", "points")
_LIMITS = ("tables", "thinkers", "processes", "start_time", "join_time")


async def tournament(
    bots: Sequence[StrPath] = (), **options: Unpack[TournamentOptions]
) -> Standings:
    """Play a balanced round robin. `matches` is the total; by default each bot plays 1,000."""
    by_points, out = _ranks_by_points(options), settings.read_path_option(options.get("out"))
    bots, baseline = settings.as_list(bots), options.get("baseline")
    if baseline and names_a_bot(os.fspath(baseline)) and os.fspath(baseline) not in map(str, bots):
        bots = [*bots, baseline]
    if options.get("update"):
        if out is None or not (out / MANIFEST).exists():
            raise InputError("--update needs --out, with the folder of an earlier tournament.")
        return await _update(out, bots, options)
    if by_points:
        options["single_round"] = True
    game = settings.read_game(options, options.get("players"), MOST_DUPLICATE_SEATS)
    matches, duration = settings.read_length(options)
    each = settings.read_count("--rounds", options.get("rounds"), 1, 10**9) or MATCHES_PER_BOT
    limits = with_sandbox(settings.read_limits(options), options)
    entrants = settings.read_entrants(bots, options)
    field, rejected = entrants.bots, entrants.broken
    if len(field) + len(rejected) < game.players:
        raise InputError(f"a table has {game.players} seats, so give at least that many bots.")
    baseline_name = None if baseline is None else _name_of(os.fspath(baseline), bots, field)
    _require_empty(out)
    settings.read_jobs(options)
    settings.where_to_listen(options, field)

    # Each is tried first, so that the round robin is balanced among those that can play.
    compare = any(not bot.remote and bot.argument not in SAMPLES for bot in field)
    samples = reference_bots() if compare else []
    tried = await smoke_test([*samples, *field], game, limits, watcher_of(options), compare)
    rejected |= {b.name: why for b in field if (t := tried.get(b.name)) and (why := t.failure)}
    if baseline_name in rejected:
        raise InputError(f"the baseline cannot play: {rejected[baseline_name or '']}")
    # A command runs in place, so its smoke test may have changed a file that it names.
    field = [with_digest(bot) if bot.kind == "command" else bot for bot in field]
    field, tokens = with_tokens([bot for bot in field if bot.name not in rejected])
    if len(field) < game.players:
        reasons = "".join(f"\n  {name}: {brief(why)}" for name, why in rejected.items())
        raise ArenaError(f"too few submissions work to fill a table. The broken ones:{reasons}")

    manifest = settings.new_manifest(
        "tournament",
        game,
        bots=field,
        limits=limits,
        matches=matches or (None if duration else default_matches(len(field), game.players, each)),
        duration=duration,
        rejected=rejected,
        baseline=baseline_name,
        rank_by="points" if by_points else "rating",
    )
    with new_run(out, manifest) as run:
        with open_roster(run, writing=True) as roster:
            ladder_commands.keep_records(roster, entrants, tried, rejected)
            roster.set_latest_only(options.get("entries") is not None)
        save_speeds(run, {b.name: t.usage for b in field if (t := tried.get(b.name)) and t.usage})
        keep_names(run, settings.read_path_option(options.get("names")))
        return await play_tournament(run, SessionOptions(limits, duration), options, tokens)


async def play_tournament(
    run: Run, session: SessionOptions, where: WorkerOptions, tokens: Mapping[str, str] | None = None
) -> Standings:
    """Play one session of a round robin, and save its standings as CSV."""
    result = cast(Standings, (await play(run, TournamentScheduler, session, where, tokens))[0])
    save_csv(run, result, watcher_of(where).warn)
    return result


KIND = RunKind(
    result=league_standings,
    standings=league_standings,
    resume=lambda run, options: play_tournament(run, resumed_session(run, options), options),
    counted=lambda run: counted_in_league(run, latest_version_only=True),
    accepts_ladder_commands=True,
    hides_notes=True,
)


def _ranks_by_points(options: TournamentOptions) -> bool:
    rank_by, rounds = options.get("rank_by") or "rating", options.get("rounds")
    if rank_by not in _MEASURES:
        raise InputError(f"--rank-by: {did_you_mean('measure', rank_by, _MEASURES)}")
    if rounds is not None and rank_by != "points":
        raise InputError("--rounds is for --rank-by points. Otherwise give --matches.")
    if rounds is not None and (options.get("matches") or options.get("duration")):
        raise InputError("--rounds fixes the length, so leave --matches and --duration out.")
    return rank_by == "points"


def _name_of(baseline: str, given: Sequence[StrPath], field: list[BotSpec]) -> str:
    by_argument = dict(zip(map(str, given), field, strict=False))
    names = [bot.name for bot in field]
    if baseline not in by_argument and baseline not in names:
        raise InputError(f"--baseline: {did_you_mean('bot', baseline, [*names, *SAMPLES])}")
    return by_argument[baseline].name if baseline in by_argument else baseline


def _require_empty(out: Path | None) -> None:
    try:
        require_empty(out)
    except InputError as error:
        is_ours = out and (out / STANDINGS_FILE).exists()
        advice = " For new submissions, add --update." if is_ours else ""
        raise InputError(f"{error}{advice}") from None


async def _update(folder: Path, bots: Sequence[StrPath], options: TournamentOptions) -> Standings:
    """Add the new and changed bots, and play the matches that they are missing."""
    watcher, run = watcher_of(options), ladder_commands.open_ladder(folder)
    manifest, (matches, duration) = run.manifest, settings.read_length(options)
    if kind_of(run) is not KIND:
        raise InputError(f"{folder} is not a tournament's folder. Use `arena ladder add`.")
    if options.get("rank_by") not in (None, manifest.rank_by):
        raise InputError(f"{folder} ranks by {manifest.rank_by}, which cannot change.")
    each = settings.read_count("--rounds", options.get("rounds"), 1, 10**9)
    if (matches or each) and manifest.matches is None:
        raise InputError(f"{folder} is played by --duration, and has no total to raise.")
    if matches and manifest.matches and matches < manifest.matches:
        raise InputError(f"{folder} began with --matches {manifest.matches}, which can only grow.")
    given = {key: value for key, value in options.items() if value is not None}
    read = structs.asdict(settings.read_limits(options))
    limits = structs.replace(manifest.limits, **{key: read[key] for key in _LIMITS if key in given})
    limits = with_sandbox(limits, options, run)

    additions = await ladder_commands.add(
        folder, bots, **cast(AddOptions, options | {"latest_only": True})
    )
    for added in (bot for bot in additions.bots if bot.new or bot.restored):
        watcher.on_note(Line(" ".join(added.lines)))
    with open_roster(run, writing=True) as roster:
        field = [member for member in roster.members() if member.active]
        playing = {member.entrant for member in field}
        for problem in additions.refused:
            kept = ", so the earlier one still counts" if problem.name in playing else ""
            watcher.warn(f"{problem.name}'s submission is not taken{kept}: {brief(problem.reason)}")
        if (baseline := options.get("baseline")) is not None:
            roster.set_metadata(BASELINE, {"": _entrant_called(os.fspath(baseline), roster)})
        if len(field) >= manifest.game.players and (
            each or matches not in (None, manifest.matches)
        ):
            total = matches or default_matches(len(field), manifest.game.players, each or 1)
            cycle = default_matches(len(field), manifest.game.players, 1)
            roster.set_metadata(
                CYCLES, {"": max(-(-total // cycle), roster.get_metadata(CYCLES).get("", 0))}
            )
    asked = SessionOptions(limits, duration or manifest.duration, resumed=True)
    return await play_tournament(run, asked, options)


def _entrant_called(baseline: str, roster: Roster) -> str:
    """Return the entrant that `--baseline` names in a tournament that has begun."""
    name = read_bots([baseline])[0].name if names_a_bot(baseline) else baseline
    entrants = {member.entrant for member in roster.members()}
    if name not in entrants:
        raise InputError(f"--baseline: {did_you_mean('bot', name, sorted(entrants))}")
    return name
