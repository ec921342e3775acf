"""The output of `arena debug`: one logged decision, and what a bot chooses there now."""

from __future__ import annotations

import sys

import typer
from msgspec.structs import replace
from rich.text import Text

from arena.analysis.debug import Rerun, params_in_seat, rerun
from arena.analysis.narration import seat_names
from arena.analysis.replaying import Replay, Step
from arena.bots.arguments import read_bots
from arena.bots.spec import BotSpec
from arena.cli.cards import card_text, cards_text, sentence
from arena.cli.terminal import Warnings, out, say, warn
from arena.errors import InputError
from arena.runner.options import SandboxOptions
from arena.runner.sandboxing import with_sandbox
from arena.store.index import read_index
from arena.store.run import Run
from arena.store.schema import Record
from arena.text.controls import escape_controls
from arena.text.units import duration
from uno_engine import View
from uno_engine.legality import legal_action
from uno_engine.words.events import SeatNames, narrate

_RECENT_EVENTS = 6


def debug_decision(
    run: Run,
    number: int,
    decision: int,
    argument: str | None,
    params: list[str],
    use_pdb: bool,
    options: SandboxOptions,
) -> None:
    """Print what the seat saw and, if `argument` names a bot, what that bot chooses now."""
    record = read_index(run, Warnings()).record(number, Warnings())
    if not 1 <= decision <= len(record.thinking_us):
        raise InputError(f"match {number} has decisions 1 to {len(record.thinking_us)}.")
    replay = Replay(record, run.manifest.game.seed)
    step = next(step for step in replay.steps() if step.number == decision)
    view = replay.match.round.view(step.acted.seat)
    if argument is None:
        _show_view(record, step, view)
        return
    bot = _read_bot(run, record, record.bots[view.seat], argument, params)
    limits = with_sandbox(run.manifest.limits, options, run)
    _show_view(record, step, view)
    say()
    sys.stdout.flush()
    found = rerun(run, record, decision, bot, limits, use_pdb=use_pdb, show=_print_bot_output)
    _show_outcome(found, replay, step, use_pdb)


def _read_bot(run: Run, record: Record, name: str, argument: str, params: list[str]) -> BotSpec:
    (plain,), (bot,) = read_bots([argument]), read_bots([argument], params)
    if not bot.file:
        raise InputError(f"{argument} is not a Python bot. Leave it out to see only the view.")
    flagged = {
        key: value for key, value in bot.params.items() if any(f".{key}=" in p for p in params)
    }
    return replace(bot, params=params_in_seat(run, record, name, plain) | flagged)


def _print_bot_output(text: str) -> None:
    print(escape_controls(text), end="", flush=True)


def _show_outcome(found: Rerun, replay: Replay, step: Step, use_pdb: bool) -> None:
    if found.differed:
        warn("it answered earlier decisions differently, so its notes may not be as they were.")
    if found.raised or found.died:
        say("Run now, it " + (found.died or f"raises:\n{found.raised}"), "error")
        raise typer.Exit(1)
    try:
        action = legal_action(replay.match.state, replay.match.legal_actions, found.choice)
    except ValueError as error:
        say(f"Run now, its answer is illegal: {error}", "error")
        raise typer.Exit(1) from None
    same = ", as in the log" if action == step.acted.action else ", unlike the log"
    if step.fault:  # The log has the referee's choice.
        same = ""
    took = "" if use_pdb else f", in {duration(found.seconds)}"
    out.print(Text.assemble("Run now, it chooses ", card_text(action), f"{same}{took}."))
    if found.note:
        say(f"It notes: {found.note}")


def _show_view(record: Record, step: Step, view: View) -> None:
    names = seat_names(record.bots)
    say(
        f"Match {record.match}, decision {step.number}: {names[view.seat]} in seat {view.seat}",
        "strong",
    )
    for words in filter(
        None, (narrate(event, SeatNames(names)) for event in view.events[-_RECENT_EVENTS:])
    ):
        out.print(Text("  … ", "dim") + sentence(words))
    others = ", ".join(f"{name} {size}" for name, size in zip(names, view.hand_sizes, strict=True))
    for label, value in {
        "Phase": sentence([view.phase + (f", {view.penalty} cards" if view.penalty else "")]),
        "Top card": card_text(f"{view.top}:{view.color or '?'}" if view.top.is_wild else view.top),
        "Hand": cards_text(view.hand),
        "Cards held": sentence([f"{others}; {names[view.next_seat]} is next"]),
        "Scores": sentence([" ".join(map(str, view.scores))]),
        "Legal": cards_text(view.legal_actions),
        "In the log": card_text(step.acted.action),
    }.items():
        out.print(Text(f"{label + ':':12}") + value)
    if note := record.note_on(step.number):
        say(f"{'Its note:':12}{note}")
    if step.fault:
        say(f"That was the referee's choice, after a fault ({step.fault.kind}):", "warning")
        say(step.fault.reason, "warning")
    elif step.thinking_us is None:
        say("The referee made that decision without asking.")
