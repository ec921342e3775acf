"""The detection of files that a bot writes, as opposed to those that it is made of."""

from __future__ import annotations

from pathlib import Path

from arena.bots.snapshot import files_of, is_program, name_within
from arena.bots.spec import BotSpec


class WrittenFiles:
    """A tracker of the bot's data files that change. Create it before the bot starts."""

    def __init__(self, bot: BotSpec) -> None:
        self._folder = bot.folder
        self._stamps = {file: _stamp(file) for file in files_of(bot) if not is_program(file)}

    def take_written(self) -> list[str]:
        """Return the names of the files that have changed or gone since the last call."""
        written = [file for file, stamp in self._stamps.items() if _stamp(file) != stamp]
        for file in written:
            del self._stamps[file]
        return [name_within(self._folder, file) for file in written]


def _stamp(file: Path) -> tuple[int, int] | None:
    try:
        found = file.stat()
    except OSError:
        return None
    return found.st_mtime_ns, found.st_size
