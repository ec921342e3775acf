"""The checking of bots, for `arena check` and before a tournament, ladder or contest."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Unpack

from msgspec.structs import replace

from arena.bots.samples import OFFLINE_SAMPLES
from arena.bots.snapshot import take_snapshot
from arena.bots.spec import SAMPLES, BotSpec
from arena.bots.starters import PYTHON_STARTER
from arena.bots.submissions.causes import explain, file_stamps, warnings_about
from arena.bots.written_files import WrittenFiles
from arena.checking.known_choices import read_choices, save_choices
from arena.checking.scheduler import CheckScheduler, CheckState, rounds_per_match
from arena.errors import ArenaError, InputError, StoppedError
from arena.fs import scratch_folder
from arena.results.check import CheckedBot, Checks
from arena.results.standings import SAMPLE
from arena.runner import settings
from arena.runner.hints import how_to_repeat
from arena.runner.like import with_like
from arena.runner.options import CheckOptions, StrPath
from arena.runner.sandboxing import with_sandbox
from arena.runner.scheduler import SessionOptions
from arena.runner.session import play, watcher_of
from arena.runner.watcher import Watcher
from arena.store.manifest import GameConfig, Limits, Manifest
from arena.store.run import Run, create_run, discard, new_run
from arena.worker.messages import Usage
from uno_engine import Rules
from uno_engine.options import PRESETS, nearest_preset

_SEED = "check"


@dataclass(frozen=True)
class SmokeResult:
    """The result of one bot's smoke test."""

    failure: str | None
    """The reason why the bot could not start or gave no legal answer, if it failed."""
    written: list[str]
    """The files in its own folder that the bot changed."""
    usage: Usage | None = None
    """Its thinking time."""
    choices: list[str] | None = None


async def check(bots: Sequence[StrPath] = (), **options: Unpack[CheckOptions]) -> Checks:
    """Take bots through every kind of decision, under every preset or just the rules given."""
    options = with_like(options)
    game, out = settings.read_game(options, options.get("players")), options.get("out")
    entrants = settings.read_entrants(bots, options)
    field, unreadable = entrants.bots, entrants.broken
    if any(bot.remote for bot in field):
        raise InputError("a remote bot is checked on its own machine: `arena check mybot.py`.")
    chosen = options.get("rules") or options.get("rule")
    variants = [game.engine_rules()] if chosen else [Rules.preset(name) for name in PRESETS]
    limits = with_sandbox(settings.read_limits(options), options)
    seed = _SEED if options.get("seed") is None else game.seed
    own = [bot for bot in field if bot.argument not in SAMPLES and bot.kind != "command"]
    before = [file_stamps(bot) for bot in own]
    with new_run(settings.read_path_option(out), check_manifest(field, game, limits, seed)) as run:
        states = await run_check(run, variants, watcher_of(options))
    for bot, stamps in zip(own, before, strict=True):
        for warning in warnings_about(bot, stamps):
            watcher_of(options).warn(warning)
    by_name = {bot.name: bot for bot in field}
    rows = [_checked_bot(run, by_name[name], state) for name, state in states.items()]
    if out is None and not any(state.fault for state in states.values()):
        discard(run)  # It is kept only for `arena debug`.
    return Checks(rows + [CheckedBot(name, False, why) for name, why in unreadable.items()])


async def smoke_test(
    bots: Sequence[BotSpec],
    game: GameConfig,
    limits: Limits,
    watcher: Watcher,
    compare: bool = False,
) -> dict[str, SmokeResult]:
    """Play a round with a snapshot of each local bot, and return the results by name.

    With `compare`, all play the same few rounds, so that their choices can be compared. The
    reference bots' choices come from a cache.
    """
    references = reference_bots() if compare else []
    cached = read_choices(game) if any(bot in references for bot in bots) else {}
    known = {
        bot.name: SmokeResult(None, [], choices=cached[bot.name])
        for bot in bots
        if bot in references and bot.name in cached
    }
    launched = [bot for bot in bots if not bot.remote and bot.name not in known]
    if not launched:
        return known
    with scratch_folder() as scratch:
        copies = [take_snapshot(bot, scratch / f"bot{n}") for n, bot in enumerate(launched)]
        outputs = [WrittenFiles(copy) for copy in copies]
        manifest = replace(check_manifest(copies, game, limits), shares_deals=compare)
        states = await run_check(create_run(scratch / "run", manifest), [], watcher)
        sound = {n: s.choices for n, s in states.items() if not (s.fault or s.retired)}
        if compare and all(bot in launched and bot.name in sound for bot in references):
            save_choices(game, {bot.name: sound[bot.name] for bot in references})
        return known | {
            copy.name: SmokeResult(
                _failure(copy, state := states[copy.name]),
                output.take_written(),
                state.usage,
                state.choices if compare and copy.argument not in SAMPLES else None,
            )
            for copy, output in zip(copies, outputs, strict=True)
        }


def reference_bots() -> list[BotSpec]:
    """Return the samples and the starter, to detect copies. Run them first: `search` is slow."""
    files = {**OFFLINE_SAMPLES, "starter": PYTHON_STARTER}
    return [BotSpec(SAMPLE + n, "script", "", str(f.parent), f.name) for n, f in files.items()]


def _failure(copy: BotSpec, state: CheckState) -> str | None:
    reason = state.retired
    if reason is None and state.fault and not state.good_answers:
        fault = state.fault[1]
        reason = f"it gave no good answer ({fault.kind}): {fault.reason}"
    reason = reason and explain(reason, copy)
    return reason and (reason if copy.kind == "command" else reason.replace(f"{copy.folder}/", ""))


def check_manifest(
    bots: Sequence[BotSpec], game: GameConfig, limits: Limits, seed: str = _SEED
) -> Manifest:
    """Return a check's manifest. It has its own seed, so that bots see none of a run's deals."""
    game = replace(game, seed=seed, duplicate=False)
    return settings.new_manifest("check", game, bots=list(bots), limits=limits, mixes_rules=True)


async def run_check(
    run: Run, variants: Sequence[Rules], watcher: Watcher, enough_thinking_us: float = math.inf
) -> dict[str, CheckState]:
    """Play a check on one worker, and return each bot's state. Raises StoppedError."""
    result, scheduler = await play(
        run,
        lambda context, session: CheckScheduler(context, session, variants, enough_thinking_us),
        SessionOptions(run.manifest.limits),
        {"jobs": 1, "watcher": watcher},
    )
    if result.interrupted:
        raise StoppedError("stopped while the bots were being tried.")
    if scheduler.retired:
        raise ArenaError(f"the arena's own sparring bot failed: {scheduler.retired[0].reason}")
    return scheduler.states


def _checked_bot(run: Run, bot: BotSpec, state: CheckState) -> CheckedBot:
    name = bot.name
    if state.fault:
        record, fault = state.fault
        preset, _ = nearest_preset(record.rules)
        where = f"under {preset} rules, match {record.match}, decision {fault.decision}"
        repeat = how_to_repeat(run, name, record.match, fault.decision)
        reason = explain(fault.reason, bot)
        return CheckedBot(name, False, f"{fault.kind} {where}: {reason}", repeat)
    if state.retired:
        return CheckedBot(name, False, explain(state.retired, bot))
    if state.problem:
        return CheckedBot(name, False, f"raised at the end of a match: {state.problem}")
    per_round = state.thinking_us / 1e6 / max(state.rounds, 1)
    return CheckedBot(
        name,
        True,
        decisions=state.decisions,
        phases=sorted(state.phases),
        slowest_move=state.slowest_us / 1e6,
        seconds_per_100_matches=round(100 * per_round * rounds_per_match(run.manifest.game), 3),
    )


async def declared_by(
    bot: BotSpec, game: GameConfig, limits: Limits, watcher: Watcher
) -> dict[str, str]:
    """Return the defaults of a bot's parameters, as JSON. Raises InputError if it cannot play."""
    with scratch_folder() as scratch:
        run = create_run(scratch / "run", check_manifest([bot], game, limits))
        (state,) = (await run_check(run, [], watcher)).values()
    if state.retired:
        raise InputError(f"{bot.name}: {state.retired}")
    return state.defaults
