"""A bot's program, and its two pipes."""

from __future__ import annotations

import contextlib
import os
import subprocess
import sys
from typing import NoReturn

from uno_sdk import debugging
from uno_sdk.errors import BotError
from uno_sdk.stdio import pipes
from uno_sdk.stdio.printed import Printed

LONGEST_LINE = 4096
_PATIENCE = 1.0


class Program:
    """A bot's child process. If it exits, this process exits in the same way."""

    def __init__(self, command: list[str]) -> None:
        own = {k: v for k, v in os.environ.items() if k not in ("ARENA_ADDRESS", "ARENA_TOKEN")}
        (theirs_in, self._input), (self._output, theirs_out) = os.pipe(), os.pipe()
        self._printed = Printed() if debugging.is_on() else None
        errors = self._printed.write_end if self._printed else None
        try:
            self._process = subprocess.Popen(
                command, stdin=theirs_in, stdout=theirs_out, stderr=errors, env=own
            )
        except OSError as error:
            raise BotError(f"cannot run {command[0]}: {error.strerror}.") from None
        os.close(theirs_out)
        self._unread_input = theirs_in
        self._heard = b""

    def write(self, text: str) -> None:
        data = text.encode()
        try:
            while data:
                data = data[os.write(self._input, data) :]
        except OSError:
            self._follow("closed its standard input")

    def wait_until_read(self) -> None:
        """Wait until the program has read its input. Call this once, after the first write."""
        pipes.wait_until_read(self._unread_input, self._input, self._process)
        if self._process.poll() is not None:
            self._follow("")

    def read_line(self, seconds: float | None = None) -> bytes | None:
        """Return the next line, or None if no whole line comes in that time."""
        while (end := self._heard.find(b"\n", 0, LONGEST_LINE)) < 0:
            if len(self._heard) >= LONGEST_LINE:
                end = LONGEST_LINE - 1
                break
            if seconds is not None and not pipes.has_input(self._output, max(seconds, 0)):
                return None
            if not (more := os.read(self._output, 1 << 16)):
                self._follow("closed its standard output")
            self._heard += more
        line, self._heard = self._heard[:end], self._heard[end + 1 :]
        return line

    def take_printed(self) -> str:
        """Return what the program has printed since the last call, if that is being kept."""
        return self._printed.take() if self._printed else ""

    def close(self, gently: bool) -> None:
        """Kill the program. With `gently`, first close its input and give it time to exit."""
        if gently:
            os.close(self._input)
            with contextlib.suppress(subprocess.TimeoutExpired):
                self._process.wait(_PATIENCE)
        self._process.kill()

    def _follow(self, what: str) -> NoReturn:
        try:
            status = self._process.wait(_PATIENCE / 4)
        except subprocess.TimeoutExpired:
            sys.exit(f"[arena: it {what}]")
        finally:
            self.take_printed()  # Its last output may say why it ended.
        pipes.exit_as(status)
