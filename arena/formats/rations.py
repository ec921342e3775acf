"""How a contest shares out its disk and its time, so that no bot can take it all."""

from __future__ import annotations

import datetime
import shutil
from collections import Counter
from collections.abc import Sequence

import msgspec

from arena.store.excerpt import redacted
from arena.store.records import PlayedSet, read_record
from arena.store.run import Run

SPARE_BYTES = 16 << 20
"""With less free than this, play waits, which leaves the room to uploads."""
NOTE_BYTES = 4 << 20
_GROWTH_FILE = "growth.json"
_BLOCK_SECONDS = 2.0
_SLOW_SECONDS = 0.5
"""Of thinking in a match."""
_WORTH_READING_US, _RESTART_US = 50_000, 1_000_000
_FADING = 0.8


class _Morning(msgspec.Struct):
    day: str
    log_bytes: int


class LogRation:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._morning = run.read_note(_GROWTH_FILE, _Morning)

    def spent_today(self) -> float:
        """The MiB by which the log has grown. Infinite if the disk is nearly full."""
        if shutil.disk_usage(self._run.folder).free < SPARE_BYTES:
            return float("inf")
        size, today = self._run.log.stat().st_size, str(datetime.datetime.now(datetime.UTC).date())
        if self._morning is None or self._morning.day != today:
            self._morning = _Morning(today, size)
            self._run.write_note(_GROWTH_FILE, self._morning)
        return (size - self._morning.log_bytes) / 2**20


class NoteRation:
    """Notes may be many times a match's size, so a version's are kept only up to `NOTE_BYTES`."""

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


class Paces:
    """Blocks are short, so that a new version never waits long behind a slow one."""

    def __init__(self) -> None:
        self._seconds: dict[str, float] = {}
        """By version, the most that a recent match of its took."""

    def note_set(self, played: PlayedSet) -> None:
        bots, each = played.matches[0].bots, played.thinking_us / len(played.matches)
        spent = Counter(dict.fromkeys(bots, int(each)))
        if each > _WORTH_READING_US:
            record, spent = read_record(played.lines[0]), Counter(dict.fromkeys(bots, 0))
            for acted, micros in zip(record.actions(), record.thinking_us, strict=True):
                spent[record.bots[acted.seat]] += micros or 0
        for match in played.matches:  # These cost a wait and a restart, and report no time.
            for fault in (f for f in match.faults if f.kind in ("timeout", "crash")):
                spent[match.bots[fault.seat]] += _RESTART_US
        for name, micros in spent.items():
            self._seconds[name] = max(micros / 1e6, _FADING * self._seconds.get(name, 0.0))

    def is_quick(self, name: str) -> bool:
        """False until it is known."""
        return self._seconds.get(name, _BLOCK_SECONDS) < _SLOW_SECONDS

    def most_matches(self, lineup: Sequence[str]) -> int:
        seconds = sum(self._seconds.get(name, _BLOCK_SECONDS) for name in lineup)
        return int(_BLOCK_SECONDS / max(seconds, 1e-6))
