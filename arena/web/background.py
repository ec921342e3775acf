"""Slow jobs that a page should not wait for."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Hashable

BUSY_SHARE = 0.2
"""The fraction of the time that a job may take while the run is playing and needs the cores."""
_PAUSE_SECONDS = 1.0
_WAIT_SECONDS = 0.3
"""How long a page waits for a job. It is enough for a short run's figures to appear at once."""


class Background:
    """A runner of slow jobs on threads, which repeats each only while pages keep asking."""

    def __init__(self, is_playing: Callable[[], bool]) -> None:
        self._is_playing = is_playing
        self._lock = threading.Lock()
        self._threads: dict[Hashable, threading.Thread] = {}

    def keep_running(self, key: Hashable, job: Callable[[], None]) -> None:
        done = threading.Event()

        def work() -> None:
            started = time.monotonic()
            try:
                job()
            finally:
                done.set()
            if self._is_playing():
                time.sleep(max(_PAUSE_SECONDS, (time.monotonic() - started) / BUSY_SHARE))

        with self._lock:
            if key in self._threads and self._threads[key].is_alive():
                return
            self._threads[key] = threading.Thread(target=work, daemon=True)
            self._threads[key].start()
        done.wait(_WAIT_SECONDS)
