"""Standard output and error that survive a closed pipe."""

import contextlib
import os
from collections.abc import Iterator
from typing import Any

from arena import system


class PipeSafeStream:
    """A standard stream whose reader may go away, as `head` does. The command carries on."""

    def __init__(self, stream: Any) -> None:
        self._stream = stream
        stream.reconfigure(errors="replace")

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        with self._unless_closed():
            self._stream.write(text)
        return len(text)

    def flush(self) -> None:
        with self._unless_closed():
            self._stream.flush()

    @contextlib.contextmanager
    def _unless_closed(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            if error.errno not in system.CLOSED_STREAM_ERRORS:
                raise
            os.dup2(os.open(os.devnull, os.O_WRONLY), self._stream.fileno())
