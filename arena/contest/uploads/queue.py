"""The order in which a contest's uploads are checked, and how many are checked at once."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable

from arena.contest.db import ContestDb, Version

_AT_ONCE, _SLOW_SECONDS = 3, 5.0
MOST_CHECKS = 2 * _AT_ONCE
"""A slow check is not counted among those at once, since its bot may only be asleep."""


class UploadQueue:
    """Hands out waiting uploads to any thread. Teams take turns, with one check at a time each."""

    def __init__(self, db: ContestDb, clock: Callable[[], float] = time.monotonic) -> None:
        self._db, self._clock = db, clock
        self._lock = threading.Lock()
        self._began: dict[str, float] = {}
        """For each team that is being checked, when that began."""
        self._teams: list[str] = []

    def take(self) -> Version | None:
        """Return the oldest upload of the first team in the queue, if there is room to check it."""
        with self._lock:
            now = self._clock()
            if sum(now - began < _SLOW_SECONDS for began in self._began.values()) >= _AT_ONCE:
                return None
            waiting = self._refresh()
            if not self._teams:
                return None
            team = self._teams.pop(0)
            self._began[team] = now
            return waiting[team]

    def release(self, version: Version) -> None:
        """End a team's turn. An upload that has no verdict will be handed out again."""
        with self._lock:
            try:
                self._refresh()  # Teams that came during its check go before its next upload.
            finally:
                del self._began[version.team]

    def _refresh(self) -> dict[str, Version]:
        """Put new teams at the back of the queue, and return each team's oldest upload."""
        waiting: dict[str, Version] = {}
        for version in self._db.waiting_versions():
            if version.team not in self._began:
                waiting.setdefault(version.team, version)
        self._teams = [team for team in dict.fromkeys([*self._teams, *waiting]) if team in waiting]
        return waiting
