"""How a contest shares out its disk and its time, so that no bot can take it all."""

from __future__ import annotations

import datetime
import shutil
from collections import Counter
from collections.abc import Callable, Sequence

import msgspec

from arena.contest.excerpts import redacted
from arena.store.run import Run
from arena.store.schema import PlayedSet, read_record
from arena.worker.messages import Block

SPARE_BYTES = 16 << 20
"""With less free than this, play waits, which leaves the room to uploads."""
NOTE_BYTES = 4 << 20
_GROWTH_FILE = "growth.json"
_BLOCK_SECONDS, _HELD_UP_SECONDS = 2.0, 5.0
_SLOW_SECONDS = 0.1
"""A bot that thinks this long in a match is slow."""
_WORTH_READING_US, _RESTART_US = 20_000, 3_000_000


class _DayStart(msgspec.Struct):
    day: str
    log_bytes: int


class LogQuota:
    """The daily limit on the growth of a contest's log."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._day_start = run.read_json(_GROWTH_FILE, _DayStart)

    def begin_day_if_new(self) -> None:
        """Record the log's size at the start of a day. Only the process that plays calls this."""
        if not (self._day_start and self._day_start.day == _today()) and not self._is_disk_full():
            self._day_start = _DayStart(_today(), self._run.log.stat().st_size)
            self._run.write_json(_GROWTH_FILE, self._day_start)

    def spent_today(self) -> float:
        """Return the MiB by which the log has grown today."""
        if not (self._day_start and self._day_start.day == _today() and self._run.log.exists()):
            return 0.0
        return (self._run.log.stat().st_size - self._day_start.log_bytes) / 2**20

    def why_paused(self, mib_per_day: int) -> str | None:
        if self._is_disk_full():
            return "the server's disk is nearly full"
        if self.spent_today() >= mib_per_day:
            return "the log has reached its daily limit, which starts afresh at 00:00 UTC"
        return None

    def _is_disk_full(self) -> bool:
        return shutil.disk_usage(self._run.folder).free < SPARE_BYTES


def _today() -> str:
    return str(datetime.datetime.now(datetime.UTC).date())


class NoteQuota:
    """Drops a version's notes past `NOTE_BYTES`, since they can be many times a match's size."""

    def __init__(self) -> None:
        self._used: Counter[str] = Counter()

    def within(self, played: PlayedSet) -> PlayedSet:
        for place, line in enumerate(played.lines):
            if b',"notes":[' not in line:
                continue
            record = read_record(line)
            actions = record.actions()
            for note in record.notes or ():
                self._used[record.bots[actions[note.decision - 1].seat]] += len(note.text.encode())
            own = [name for name in record.bots if self._used[name] <= NOTE_BYTES]
            if len(own) < len(record.bots):
                played.lines[place] = redacted(line, own, faults_too=False)
        return played


class BotSpeeds:
    """Tracks each version's speed and open blocks, so that none waits behind a slow one."""

    def __init__(self, clock: Callable[[], float]) -> None:
        self._clock = clock
        self._matches: Counter[str] = Counter()
        self._micros: Counter[str] = Counter()
        self._blocks: dict[str, list[tuple[float, set[int]]]] = {}
        """By version: when each of its blocks was given, and that block's open sets."""

    def add_block(self, block: Block) -> None:
        given = (self._clock(), {number for number, _ in block.sets})
        for bot in block.lineup:
            self._blocks.setdefault(bot.name, []).append(given)

    def close(self, number: int, lineup: Sequence[str]) -> None:
        for name in lineup:
            for _, sets in self._blocks[name]:
                sets.discard(number)
            self._blocks[name] = [block for block in self._blocks[name] if block[1]]

    def add_set(self, played: PlayedSet) -> None:
        bots, size = played.matches[0].bots, len(played.matches)
        self._matches.update(dict.fromkeys(bots, size))
        if played.thinking_us < size * _WORTH_READING_US:
            self._micros.update(dict.fromkeys(bots, played.thinking_us // len(bots)))
        else:
            record = read_record(played.lines[0])
            for acted, micros in zip(record.actions(), record.thinking_us, strict=True):
                self._micros[record.bots[acted.seat]] += size * (micros or 0)
        for match in played.matches:  # These cost a wait and a restart, and report no time.
            for fault in (f for f in match.faults if f.kind in ("timeout", "crash")):
                self._micros[match.bots[fault.seat]] += _RESTART_US

    def is_free(self, name: str) -> bool:
        """Return whether a version has no block, or has one held up and is not known to be slow."""
        blocks = self._blocks.get(name, [])
        is_held_up = len(blocks) == 1 and self._clock() > blocks[0][0] + _HELD_UP_SECONDS
        return not blocks or (is_held_up and (self._is_quick(name) or not self._matches[name]))

    def quickest(self, names: Sequence[str], needed: int) -> list[str]:
        """Return the quick, idle versions if there are enough, or else the quick, or else all."""
        quick = [name for name in names if self._is_quick(name)]
        idle = [name for name in quick if not self._blocks.get(name)]
        return next((some for some in (idle, quick) if len(some) >= needed), list(names))

    def most_matches(self, lineup: Sequence[str]) -> int:
        return int(_BLOCK_SECONDS / max(sum(map(self._seconds, lineup)), 1e-6))

    def _is_quick(self, name: str) -> bool:
        return self._seconds(name) < _SLOW_SECONDS

    def _seconds(self, name: str) -> float:
        matches = self._matches[name]
        return self._micros[name] / 1e6 / matches if matches else _BLOCK_SECONDS
