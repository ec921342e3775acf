"""Bringing a bot to one logged decision, with its notes and its `rng` as they were."""

from __future__ import annotations

import contextlib
import os
import pdb
import sys
import time
from collections.abc import Iterator

import typer
from rich.text import Text

from arena.analysis.replaying import Replay, Step
from arena.analysis.story import narrate, seat_names
from arena.bots.arguments import read_bots
from arena.cli.cards import card_text, cards_text, sentence
from arena.cli.hints import bots_of
from arena.cli.terminal import Warnings, out, say, warn
from arena.errors import InputError
from arena.store.index import read_index
from arena.store.records import Record
from arena.store.run import Run
from arena.text.units import duration
from uno_engine import View
from uno_engine.legality import legal_action
from uno_sdk import BotError, load_bot
from uno_sdk.loading import describe, read_params
from uno_sdk.local import LocalSeat
from uno_sdk.seated import Recipe

_RECENT_EVENTS = 6


def debug_decision(
    run: Run, number: int, decision: int, argument: str | None, params: list[str], use_pdb: bool
) -> None:
    record = read_index(run, Warnings()).record(number, Warnings())
    if not 1 <= decision <= len(record.thinking_us):
        raise InputError(f"match {number} has decisions 1 to {len(record.thinking_us)}.")
    replay = Replay(record, run.manifest.game.seed)
    step = next(step for step in replay.steps() if step.number == decision)
    seat = step.acted.seat
    recipe = None if argument is None else _load(run, record.bots[seat], argument, params)
    _show_view(record, step, replay.match.round.view(seat))
    if recipe is None:
        return
    replay = Replay(record, run.manifest.game.seed)
    local = _bring_up_to(replay, recipe, seat, decision)
    say()
    started = time.perf_counter()
    try:
        view = local.look()
        choice = pdb.runcall(local.bot.choose, view) if use_pdb else local.bot.choose(view)
    except (Exception, SystemExit) as error:
        say(f"Run now, it raises:\n{describe(error)}", "red")
        raise typer.Exit(1) from None
    took = "" if use_pdb else f", in {duration(time.perf_counter() - started)}"
    try:
        action = legal_action(replay.match.state, replay.match.legal_actions, str(choice))
    except ValueError as error:
        say(f"Run now, its answer is illegal: {error}", "red")
        raise typer.Exit(1) from None
    same = ", as in the log" if action == step.acted.action else ", unlike the log"
    if step.fault:  # The log has the referee's choice.
        same = ""
    out.print(Text.assemble("Run now, it chooses ", card_text(action), f"{same}{took}."))


def _load(run: Run, name: str, argument: str, params: list[str]) -> Recipe:
    (bot,) = read_bots([argument], params)
    if not bot.file:
        raise InputError(f"{argument} is not a Python bot. Leave it out to see only the view.")
    played = bots_of(run).get(name)
    texts = (played.params if played else {}) | bot.params
    if bot.python:
        warn(f"{argument} runs here in the arena's own Python, not in {bot.python}.")
    if "PYTHONHASHSEED" not in os.environ:
        # As in a match, so that a set of cards is in the same order.
        sys.stdout.flush()
        os.execve(
            sys.executable,
            [sys.executable, *sys.orig_argv[1:]],
            os.environ | {"PYTHONHASHSEED": "0"},
        )
    os.chdir(bot.folder)
    try:
        bot_class = load_bot(bot.path)
        try:
            return Recipe(bot_class, read_params(bot_class, texts))
        except BotError:  # Another bot is being tried in that seat.
            return Recipe(bot_class, read_params(bot_class, bot.params))
    except BotError as error:
        raise InputError(str(error)) from None


def _bring_up_to(replay: Replay, recipe: Recipe, seat: int, decision: int) -> LocalSeat:
    """Ask the bot all that it was asked since its last restart. The log's answers are played."""
    restarts = [r.decision for r in replay.record.restarts if r.seat == seat]
    start = max((first for first in restarts if first <= decision), default=0)
    local = LocalSeat(recipe, replay.match, seat)
    differed = False
    for step in replay.steps():
        if step.number == start:
            local = LocalSeat(recipe, replay.match, seat)
        if step.number == decision:
            break
        if step.number >= start and step.acted.seat == seat and step.thinking_us is not None:
            with _silenced(), contextlib.suppress(Exception, SystemExit):
                differed |= (
                    local.decide()[0].upper() != step.acted.action.upper() and not step.fault
                )
    if differed:
        warn("it answered earlier decisions differently, so its notes may not be as they were.")
    return local


@contextlib.contextmanager
def _silenced() -> Iterator[None]:
    """Keep earlier decisions' printing and breakpoints out of the way."""
    hook, sys.breakpointhook = sys.breakpointhook, lambda *_, **__: None
    with open(os.devnull, "w") as nowhere:  # noqa: PTH123
        try:
            with contextlib.redirect_stdout(nowhere), contextlib.redirect_stderr(nowhere):
                yield
        finally:
            sys.breakpointhook = hook


def _show_view(record: Record, step: Step, view: View) -> None:
    names = seat_names(record)
    say(
        f"Match {record.match}, decision {step.number}: {names[view.seat]} in seat {view.seat}",
        "bold",
    )
    for words in filter(None, (narrate(event, names) for event in view.events[-_RECENT_EVENTS:])):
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
    if step.fault:
        say(f"That was the referee's choice, after a fault ({step.fault.kind}):", "yellow")
        say(step.fault.reason, "yellow")
    elif step.thinking_us is None:
        say("The referee made that decision without asking.")
