"""The upkeep of a running contest: its house bots, and the rotation of bots' output."""

from __future__ import annotations

from pathlib import Path

from msgspec.structs import replace

from arena.contest.config import SETTINGS_FILE, house_bots
from arena.contest.service import ContestService
from arena.errors import InputError
from arena.store.roster import HOUSE, REPLACED
from arena.store.run import Run, path_for

ROTATE_BYTES = 1 << 20
_VERSIONS_WITH_OUTPUT = 3


def sync_house_bots(service: ContestService) -> None:
    """Update the roster's house bots to match the settings. Raises InputError."""
    wanted = {bot.name: bot for bot in house_bots(service.run, service.settings())}
    if clash := wanted.keys() & service.db.teams():
        raise InputError(f"{SETTINGS_FILE}: a team is called {min(clash)}. Use NAME=BOT.")
    with service.roster() as roster:
        gone = roster.get_metadata(HOUSE).keys() - wanted.keys()
        roster.set_metadata(HOUSE, {name: bot.argument for name, bot in wanted.items()})
        members = roster.members()
        for member in (member for member in members if member.entrant in gone):
            roster.set_retired(member.bot.name, REPLACED)
        for name, bot in wanted.items():
            earlier = sum(member.entrant == name for member in members)
            own = f"{name}@{earlier + 1}" if earlier else name
            roster.add_version(replace(bot, name=own), name)


def output_files(run: Run, bot: str) -> tuple[Path, Path]:
    """Return a bot's two files of output: the older, and the one being written."""
    return path_for(bot, run.output, ".log.1"), run.output_of(bot)


def rotate_output(service: ContestService) -> None:
    sizes = {file.name: file.stat().st_size for file in service.run.output.glob("*.log*")}
    later: dict[str, int] = {}
    for member in reversed(service.members()):
        later[member.entrant] = later.get(member.entrant, 0) + 1
        older, current = output_files(service.run, member.bot.name)
        if current.name not in sizes and older.name not in sizes:
            continue
        if member.replaced and later[member.entrant] > _VERSIONS_WITH_OUTPUT:
            older.unlink(missing_ok=True)
            current.unlink(missing_ok=True)
        elif sizes.get(current.name, 0) > ROTATE_BYTES:
            current.replace(older)
