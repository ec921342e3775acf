"""The description of a fault, and the command that reproduces it."""

from __future__ import annotations

from arena.runner.kinds import bots_of
from arena.store.run import Run
from arena.store.schema import Header, LoggedFault
from arena.text.commands import command

SHORTER_PLAY = (
    "To take less time, give fewer --matches, a --duration, --single-round, a shorter "
    "--move-time for bots that pace themselves, or more cores with --cluster."
)


def describe_fault(match: Header, fault: LoggedFault) -> str:
    place = f"{match.bots[fault.seat]}, match {match.match}, decision {fault.decision}"
    gap = "\n" if "\n" in fault.reason and fault.kind == "error" else " "
    return f"{place} ({fault.kind}):{gap}{fault.reason}"


def how_to_repeat(run: Run, name: str, match: int, decision: int) -> str:
    bot = bots_of(run).get(name)
    if bot is None or not bot.file:
        return f"See what it saw with: {command('debug', run.folder, match, decision)}"
    return f"Run it again with: {command('debug', run.folder, match, decision, bot.argument)}"
