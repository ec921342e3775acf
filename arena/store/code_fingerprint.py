"""code.json, which has the file hashes of bots that play from their own, editable folders."""

from __future__ import annotations

import time
from pathlib import Path

import msgspec

from arena.bots.snapshot import files_of, hashes_of, is_program, name_within, with_digest
from arena.bots.spec import BotSpec
from arena.bots.written_files import WrittenFiles
from arena.store.run import MANIFEST, Run
from arena.text.files import escape_surrogates

_FILE = "code.json"
_LOOKING_SHARE = 0.01
"""The fraction of the time that may be spent scanning for files that the bots write."""


class _Files(msgspec.Struct):
    hashes: dict[str, str]
    written: list[str] = []
    """The files that changed while the bot played, which are taken to be its output."""


class CodeFingerprint:
    """The hashes of the bots' files, which show when a bot was edited after it first played."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._watched: dict[str, WrittenFiles] = {}
        self._yet_to_play: set[str] = set()
        self._look_due = 0.0

    def changed_files(self, bot: BotSpec) -> list[str]:
        """Return the files that changed since the bot first played.

        A new file counts only if it is a program.
        """
        if bot.is_steady_sample:
            return []
        known = self._read().get(bot.name)
        if known is None:
            return self._changed_by_date(bot)
        now = _hashes(bot)
        new = [name for name in now if is_program(Path(bot.folder, name))]
        names = dict.fromkeys([*known.hashes, *new])
        return [n for n in names if n not in known.written and now.get(n) != known.hashes.get(n)]

    def written_by(self, bot: BotSpec) -> list[str]:
        known = self._read().get(bot.name)
        return known.written if known else []

    def record(self, bot: BotSpec, written: list[str]) -> None:
        files = _Files(_hashes(bot), [*map(escape_surrogates, written)])
        self._run.write_json(_FILE, self._read() | {bot.name: files})

    def watch(self, bot: BotSpec) -> None:
        """Start tracking what a bot writes. Call this after checking its code, before it plays."""
        if bot.name not in self._read():
            self.record(bot, [])
        self._watched[bot.name] = WrittenFiles(bot)
        self._yet_to_play.add(bot.name)

    def scan_if_first_result(self, bots: list[str]) -> None:
        """Scan the bots' files before their first result is logged.

        Most bots write as they start, and a kill may come before the next scan.
        """
        if not self._yet_to_play.isdisjoint(bots):
            self._yet_to_play.difference_update(bots)
            self.scan()

    def scan_if_due(self) -> None:
        if (started := time.monotonic()) >= self._look_due:
            self.scan()
            self._look_due = started + (time.monotonic() - started) / _LOOKING_SHARE

    def scan(self) -> None:
        for name, output in self._watched.items():
            if written := output.take_written():
                record = self._read()
                if files := record.get(name):
                    files.written = sorted({*files.written, *map(escape_surrogates, written)})
                    self._run.write_json(_FILE, record)

    def _read(self) -> dict[str, _Files]:
        return self._run.read_json(_FILE, dict[str, _Files]) or {}

    def _changed_by_date(self, bot: BotSpec) -> list[str]:
        """Return the files that are newer than the run, for a bot that has only a stored digest."""
        if with_digest(bot).digest == bot.digest:
            return []
        began = (self._run.folder / MANIFEST).stat().st_mtime
        newer = {name_within(bot.folder, f): f for f in files_of(bot) if f.stat().st_mtime > began}
        output = [name for name, file in newer.items() if not is_program(file)]
        if output and with_digest(bot, leaving_out=output).digest == bot.digest:
            return []
        return list(newer) or [bot.file or "one of its files"]


def _hashes(bot: BotSpec) -> dict[str, str]:
    return {escape_surrogates(name): hashed for name, hashed in hashes_of(bot)}


def describe_change(bot: BotSpec, files: list[str]) -> str:
    more = f" and {len(files) - 3:,} more" if len(files) > 3 else ""
    return f"the code of {bot.name} ({bot.argument}) has changed, in {', '.join(files[:3])}{more}"
