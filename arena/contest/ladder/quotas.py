"""The quotas that stop any one bot from filling a contest's disk."""

from __future__ import annotations

import datetime
import shutil
from collections import Counter

import msgspec

from arena.contest.excerpts import redacted
from arena.store.run import Run
from arena.store.schema import PlayedSet, Record, read_record, read_summary

SPARE_BYTES = 16 << 20
"""The free disk space below which play pauses, to leave room for submissions."""
NOTE_BYTES = 4 << 20
_GROWTH_FILE = "growth.json"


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
    """The limit on a version's notes and counters, which can be many times a match's size."""

    def __init__(self) -> None:
        self._used: Counter[str] = Counter()

    def within(self, played: PlayedSet) -> PlayedSet:
        for place, line in enumerate(played.lines):
            has_notes = b',"notes":[' in line
            if not has_notes and b',"counters":[' not in line:
                continue
            record = read_record(line) if has_notes else read_summary(line)
            actions = record.actions() if isinstance(record, Record) else []
            for note in record.notes or ():
                self._used[record.bots[actions[note.decision - 1].seat]] += len(note.text.encode())
            for name, counters in zip(record.bots, record.counters or (), strict=False):
                self._used[name] += len(msgspec.json.encode(counters))
            own = [name for name in record.bots if self._used[name] <= NOTE_BYTES]
            if len(own) < len(record.bots):
                played.lines[place] = redacted(line, own, faults_too=False)
        return played
