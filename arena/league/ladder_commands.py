"""The `arena ladder` commands, which add to, run, show and change a ladder's folder."""

from __future__ import annotations

import dataclasses
import itertools
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Unpack, cast

from msgspec.structs import replace

from arena.bots.arguments import Entrants
from arena.bots.snapshot import with_digest
from arena.bots.spec import BotSpec
from arena.bots.submissions.entrant_names import Receipt
from arena.checking.commands import SmokeResult, reference_bots, smoke_test
from arena.errors import InputError
from arena.league.ladder import LadderScheduler
from arena.league.public_names import has_public_names, keep_names, kept_names
from arena.league.standings import (
    MOST_DUPLICATE_SEATS,
    STANDINGS_FILE,
    counted_in_league,
    describe_loss,
    league_standings,
    not_a_league,
    read_standings,
    save_csv,
)
from arena.results.additions import Added, Additions
from arena.results.base import BotFailure
from arena.results.standings import Standings
from arena.runner import sandboxing, settings
from arena.runner.kinds import RunKind, counted_in, kind_of
from arena.runner.options import (
    AddOptions,
    LadderOptions,
    LimitOptions,
    ResumeOptions,
    StrPath,
    WorkerOptions,
)
from arena.runner.scheduler import SessionOptions
from arena.runner.session import play, watcher_of
from arena.runner.speeds import save_speeds
from arena.store.code_fingerprint import CodeFingerprint
from arena.store.index import read_index
from arena.store.manifest import GameConfig
from arena.store.reader import Warn
from arena.store.roster import (
    CHOICES,
    DISQUALIFIED,
    RECEIPTS,
    RETIRED_BY_HAND,
    VERSION_RECEIPTS,
    Roster,
    open_roster,
)
from arena.store.run import MANIFEST, Run, create_run, open_run, require_empty
from arena.transport.tokens import new_token, token_hash, with_tokens
from arena.worker.messages import Usage
from uno_engine.spelling import did_you_mean

_FEW_BOTS = 12
"""The most bots for which the head-to-head table is shown by default."""


def open_ladder(folder: Path) -> Run:
    if not folder.exists():
        raise InputError(f"there is no ladder in {folder}. Start one with `arena ladder add BOT`.")
    ladder = open_run(folder)
    if kind_of(ladder).standings is None:
        raise not_a_league(ladder)
    return ladder


def _open_to_change(folder: Path) -> Run:
    ladder = open_ladder(folder)
    if not kind_of(ladder).accepts_ladder_commands:
        raise InputError(f"{folder} belongs to a contest, which only `arena contest` may change.")
    return ladder


def _read_entrants(ladder: Run | None, bots: Sequence[StrPath], options: AddOptions) -> Entrants:
    """Read the bots to add. Returning entrants keep the names that the ladder has for them."""
    if ladder is None or not options.get("entries"):
        return settings.read_entrants(bots, options)
    with open_roster(ladder, writing=False) as roster:
        earlier = roster.get_metadata(RECEIPTS)
    has_own_names = any(receipt.student for receipt in earlier.values())
    if options.get("names") and has_own_names and not has_public_names(ladder):
        raise InputError(
            f"{ladder.folder} was begun without --names, so its log has the entrants' own names. "
            "For public ones, start again in another folder."
        )
    names = options.get("names") or kept_names(ladder)
    return settings.read_entrants(bots, {**options, "names": names}, earlier)


async def add(folder: Path, bots: Sequence[StrPath], **options: Unpack[AddOptions]) -> Additions:
    """Smoke-test each bot, and add those that work. The first add fixes the ladder's game."""
    watcher = watcher_of(options)
    ladder = _open_to_change(folder) if (folder / MANIFEST).exists() else None
    field = _read_entrants(ladder, bots, options)
    specs, tokens = with_tokens(field.bots)
    if ladder:
        game = _same_game(ladder, options)
        with open_roster(ladder, writing=False) as roster:
            new = [bot for bot in specs if not roster.find(bot)]
            known = roster.get_metadata(CHOICES)
    else:
        require_empty(folder)
        game = settings.read_game(options, options.get("players"), MOST_DUPLICATE_SEATS)
        new, known = specs, {}
    limits = sandboxing.with_sandbox(
        settings.read_limits(cast(LimitOptions, options)), options, ladder
    )
    if ladder and limits.sandbox and _is_playing_unsandboxed(ladder):
        raise InputError(
            f"{folder} is being played outside the sandbox, and new bots would join in. "
            "Stop that run first, or give --no-sandbox."
        )
    compare = bool(new and (known or options.get("entries")))
    samples = [bot for bot in reference_bots() if compare and bot.name not in known]
    tried = await smoke_test([*samples, *new], game, limits, watcher, compare)
    failures = field.broken | {
        b.name: why for b in new if (t := tried.get(b.name)) and (why := t.failure)
    }
    refused = [*itertools.starmap(BotFailure, failures.items())]
    taken = [bot for bot in specs if bot.name not in failures]
    if not (taken or ladder):
        return Additions(folder, None, [], refused)
    run = ladder or create_run(folder, settings.new_manifest("ladder", game))
    sandboxing.save_sandbox_setting(run, limits)
    in_the_log = _names_in_the_log(run, watcher.warn)
    with open_roster(run, writing=True) as roster:
        if (latest_only := options.get("latest_only")) is not None:
            roster.set_latest_only(latest_only)
        added, by_version = [], roster.receipts_by_version()
        speeds: dict[str, Usage] = {}
        for bot in taken:
            smoke = tried.pop(bot.name, SmokeResult(None, []))
            is_named = not field.is_submission(bot.name)
            added.append(
                _enrol(run, roster, bot, smoke, in_the_log, tokens.get(bot.name), is_named)
            )
            speeds |= {added[-1].name: smoke.usage} if smoke.usage else {}
        save_speeds(run, speeds)
        keep_records(roster, field, tried, failures)
        _keep_version_receipts(roster, by_version, zip(taken, added, strict=True))
    keep_names(run, settings.read_path_option(options.get("names")))
    refresh_csv(run)
    return Additions(folder, None if ladder else game.players, added, refused)


def keep_records(
    roster: Roster, field: Entrants, tried: Mapping[str, SmokeResult], failures: Mapping[str, str]
) -> None:
    """Store the receipts of submissions, and the choices that bots made in their smoke tests."""
    earlier, receipts = roster.get_metadata(RECEIPTS), {}
    for name in {*field.receipts, *(bot.name for bot in field.bots)}:
        receipt = field.receipts.get(name, Receipt())
        if field.is_submission(name) or name not in failures or name in earlier:
            if not field.is_submission(name) and name in earlier:
                receipt = replace(earlier[name], done=receipt.done, files=[])
            receipts[name] = replace(receipt, problem=failures.get(name, ""))
    roster.set_metadata(RECEIPTS, dict(sorted(receipts.items())))
    roster.set_metadata(
        CHOICES, {n: t.choices for n, t in tried.items() if t.choices and not t.failure}
    )


def _keep_version_receipts(
    roster: Roster, earlier: Mapping[str, Receipt], taken: Iterable[tuple[BotSpec, Added]]
) -> None:
    """Store the receipt of each version's own submission, which a later one does not replace."""
    latest, receipts = roster.get_metadata(RECEIPTS), dict(earlier)
    for bot, version in taken:
        # Code that was on time stays on time if it is submitted again after the deadline.
        if not (latest[bot.name].late and version.name in earlier):
            receipts[version.name] = latest[bot.name]
    roster.set_metadata(VERSION_RECEIPTS, receipts)


def _is_playing_unsandboxed(ladder: Run) -> bool:
    with open_roster(ladder, writing=False) as roster:
        asked = roster.last_session or ladder.manifest
    return ladder.is_playing() and not asked.limits.sandbox


def _names_in_the_log(run: Run, warn: Warn) -> set[str]:
    with read_index(run, warn) as index, open_roster(run, writing=False) as roster:
        names = set(index.tally().bots)
        if lost := describe_loss(run, [*names - {m.bot.name for m in roster.members()}]):
            warn(lost)
    return names


def _enrol(
    run: Run,
    roster: Roster,
    bot: BotSpec,
    smoke: SmokeResult,
    in_the_log: set[str],
    token: str | None,
    is_named: bool,
) -> Added:
    """Add a bot to the roster. An unchanged bot that was retired comes back only if `is_named`."""
    bot = with_digest(bot, smoke.written)
    if (known := roster.find(bot)) and (known.replaced or (known.retired_for and is_named)):
        roster.set_retired(known.bot.name, None)
        return Added(known.bot.name, False, None, (f"{known.bot.name} is back in play.",), True)
    member, is_new = roster.add(bot, in_the_log)
    if is_new and bot.kind == "command":
        CodeFingerprint(run).record(member, smoke.written)
    if is_new and smoke.choices:
        roster.set_metadata(CHOICES, {member.name: smoke.choices})
    return Added.of(bot, member.name, is_new, token)


def _same_game(run: Run, options: AddOptions) -> GameConfig:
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
        "limit on faults": differs("faults"),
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
    """Play the most informative matches, until `matches`, `duration` or an interrupt."""
    (matches, duration), limits = settings.read_length(options), settings.read_limits(options)
    ladder = _open_to_change(folder)
    asked = SessionOptions(sandboxing.with_sandbox(limits, options, ladder), duration, matches)
    return await _play(ladder, asked, options)


async def _resume(ladder: Run, options: ResumeOptions) -> Standings:
    with open_roster(ladder, writing=False) as roster:
        if (last := roster.last_session) is None:
            raise InputError(f"{ladder.folder} has never been run. Use `arena ladder run`.")
    limits = sandboxing.with_sandbox(last.limits, options, ladder)
    return await _play(ladder, SessionOptions(limits, last.duration, resumed=True), options)


async def _play(ladder: Run, session: SessionOptions, where: WorkerOptions) -> Standings:
    result = cast(Standings, (await play(ladder, LadderScheduler, session, where))[0])
    if (ladder.folder / STANDINGS_FILE).exists():
        save_csv(ladder, result, watcher_of(where).warn)
    return result


KIND = RunKind(
    result=league_standings,
    standings=league_standings,
    resume=_resume,
    counted=lambda run: counted_in_league(run, latest_version_only=False),
    accepts_ladder_commands=True,
)


def standings(
    folder: Path,
    warn: Warn,
    anchor: str | None = None,
    head_to_head: bool = False,
    baseline: str | None = None,
) -> Standings:
    """Return a ladder's table, with the head-to-head results if asked for or if bots are few."""
    ladder = open_ladder(folder)
    with read_index(ladder, warn) as index:
        result = read_standings(index, warn, anchor, baseline)
        if head_to_head or len(result.bots) <= _FEW_BOTS:
            meetings = counted_in(ladder).tally(index).head_to_head()
            return dataclasses.replace(result, head_to_head=meetings)
    return result


def retire(folder: Path, name: str) -> None:
    """Take a bot out of play. Its results stay."""
    ladder = _open_to_change(folder)
    name = counted_in(ladder).logged_as(name)
    with open_roster(ladder, writing=True) as roster:
        roster.set_retired(name, RETIRED_BY_HAND)
    refresh_csv(ladder)


def restore(folder: Path, name: str) -> None:
    """Undo a disqualification, or else a retirement."""
    ladder = open_ladder(folder)
    version = counted_in(ladder).logged_as(name)
    with open_roster(ladder, writing=True) as roster:
        barred = roster.get_metadata(DISQUALIFIED)
        names = {name, *(m.entrant for m in roster.members() if m.bot.name == version)}
        if lifted := names.intersection(barred):
            roster.set_metadata(DISQUALIFIED, dict.fromkeys(lifted))
        elif kind_of(ladder).accepts_ladder_commands:
            roster.set_retired(version, None)
        else:
            raise InputError(f"{name} is not disqualified.")
    refresh_csv(ladder)


def disqualify(folder: Path, name: str, without_bots: Collection[str] = ()) -> None:
    """Void one version's matches, or those of all an entrant's versions, present and future."""
    ladder = open_ladder(folder)
    with open_roster(ladder, writing=True) as roster:
        names = sorted({n for m in roster.members() for n in (m.entrant, m.bot.name)})
        names += without_bots
        if name not in names:
            raise InputError(did_you_mean("bot", name, names))
        roster.set_metadata(DISQUALIFIED, {name: True})
    refresh_csv(ladder)


def replace_token(folder: Path, name: str) -> str:
    """Give a remote bot a new token, and return it."""
    token = new_token()
    with open_roster(_open_to_change(folder), writing=True) as roster:
        roster.set_token(name, token_hash(token))
    return token


def refresh_csv(ladder: Run) -> None:
    if (ladder.folder / STANDINGS_FILE).exists():
        save_csv(ladder, standings(ladder.folder, lambda problem: None))
