"""What a program prints to its standard error, divided by decision. See `uno_sdk.debugging`."""

from __future__ import annotations

import os
import sys
import threading

from uno_engine.view import MAX_NOTE
from uno_sdk.stdio import pipes

_KEPT_BYTES = 4 * MAX_NOTE + 1


class Printed:
    """A pipe for a program's standard error, which is copied to our own."""

    def __init__(self) -> None:
        self._pipe, self.write_end = os.pipe()
        self._kept, self._lock = b"", threading.Lock()
        # Without this thread, a program that filled the pipe would deadlock with us.
        threading.Thread(target=self._follow, daemon=True).start()

    def take(self) -> str:
        """Return the start of what has been printed since the last call."""
        with self._lock:
            self._read()
            kept, self._kept = self._kept, b""
        return kept.decode(errors="replace")

    def _follow(self) -> None:
        while True:  # The pipe never ends, since we hold its other end too.
            pipes.has_input(self._pipe, 60)
            with self._lock:
                self._read()

    def _read(self) -> None:
        if pipes.has_input(self._pipe, 0):
            data = os.read(self._pipe, 1 << 20)
            self._kept = (self._kept + data)[:_KEPT_BYTES]
            sys.stderr.buffer.write(data)
            sys.stderr.buffer.flush()
