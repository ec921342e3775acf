"""The commands that the arena suggests, and faults in words."""

from __future__ import annotations

import shlex

from arena.bots.spec import BotSpec
from arena.store.records import Header, LoggedFault
from arena.store.roster import open_roster
from arena.store.run import Run


def command(*words: object) -> str:
    return shlex.join(["arena", *map(str, words)])


def describe_fault(match: Header, fault: LoggedFault) -> str:
    place = f"{match.bots[fault.seat]}, match {match.match}, decision {fault.decision}"
    gap = "\n" if "\n" in fault.reason and fault.kind == "error" else " "
    return f"{place} ({fault.kind}):{gap}{fault.reason}"


def bots_of(run: Run) -> dict[str, BotSpec]:
    """By name. A ladder's are its own copies."""
    if not run.manifest.rated:
        return {bot.name: bot for bot in run.manifest.bots}
    with open_roster(run, writing=False) as roster:
        return {member.bot.name: member.bot for member in roster.members()}


def how_to_repeat(run: Run, name: str, match: int, decision: int) -> str:
    bot = bots_of(run).get(name)
    if bot is None or not bot.file:
        return f"See what it saw with: {command('debug', run.folder, match, decision)}"
    again = command("debug", run.folder, match, decision, bot.argument)
    return f"Run it again{', OUTSIDE the sandbox,' if _is_sandboxed(run) else ''} with: {again}"


def _is_sandboxed(run: Run) -> bool:
    if run.manifest.limits.sandbox or not run.manifest.rated:
        return run.manifest.limits.sandbox
    with open_roster(run, writing=False) as roster:
        return bool(roster.sitting and roster.sitting.limits.sandbox)
