"""The file for what a bot prints, which all of its processes share."""

from __future__ import annotations

import contextlib
import os
import time
from collections.abc import Callable
from pathlib import Path

CANNOT_RUN = 127
"""The exit status for a program that cannot be run. Shells use the same one."""
MAX_OUTPUT_BYTES = 4 << 20
TAIL_BYTES = 128 << 10
"""How much of the output's end is kept. It fits a whole Java stack trace, with its first line."""
_LONGEST_HELD = 4000
_CAPPED = b"\n[arena: this file has reached its limit of 4 MiB; further output is dropped]\n"


class Output:
    """A writer that appends what a bot prints to its output file, up to a size limit."""

    def __init__(
        self, path: Path, lock: Callable[[Path], contextlib.AbstractContextManager[object]]
    ) -> None:
        """Set up the writer. `lock` must exclude the file's other writers."""
        self.tail = b""
        self._lock = lock
        self._path = path
        self._full_until = 0.0
        """When to check a full file again, since a contest rotates large files."""
        self._open_line = b""

    def write_lines(self, data: bytes) -> None:
        """Write only whole lines, so that output from two processes is not mixed in one line."""
        data = self._open_line + data
        whole = data.rfind(b"\n") + 1 if len(data) < _LONGEST_HELD else len(data)
        self._open_line = data[whole:]
        self.write(data[:whole])

    def finish(self, data: bytes) -> None:
        data = self._open_line + data
        self.write(data if data.endswith(b"\n") or not data else data + b"\n")

    def write(self, data: bytes) -> None:
        self.tail = (self.tail + data[-TAIL_BYTES:])[-TAIL_BYTES:]
        if not data or time.monotonic() < self._full_until:
            return
        with contextlib.suppress(OSError), self._lock(self._path), self._path.open("ab") as file:
            room = MAX_OUTPUT_BYTES - os.fstat(file.fileno()).st_size
            if is_full := len(data) > room:
                self._full_until = time.monotonic() + 1
            if room >= 0:
                file.write(data[:room] + _CAPPED if is_full else data)


def as_text(printed: bytes) -> str:
    return printed.decode(errors="replace").replace("\r\n", "\n").strip()
