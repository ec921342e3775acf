"""Sending a bot's finished answers, a few milliseconds' worth at a time."""

from __future__ import annotations

import contextlib
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator

from uno_sdk.generated import referee_pb2 as pb
from uno_sdk.wire import answers as wire_answers

_LEAST_HOLD, _MOST_HOLD, _HOLD_SHARE = 0.005, 0.02, 0.02
"""How long answers are held: the least and most seconds, and the share of the move time.

A write for each answer would cost a fast bot most of its speed. The referee's margin covers the
delay.
"""
_WRITE_PATIENCE = 1.0
_IDLE_LAPS = 10


class Outbox:
    """A queue of answers from the bot's thread, which gRPC's thread reads through `requests`."""

    def __init__(self, hello: pb.PlayRequest) -> None:
        self._hello = hello
        self.answers: deque[bytes] = deque()
        self.hold_seconds = _LEAST_HOLD
        self._others: deque[pb.PlayRequest] = deque()
        self._changed = threading.Condition()
        self._asked = 0
        self._written = 0
        self._timer_runs = False
        self._idle_laps = 0
        self._closed = False

    def send(self, request: pb.PlayRequest) -> None:
        self._others.append(request)
        self.flush()

    def ask_to_stop(self, cause: str) -> None:
        """Ask the referee to stop the run. It may refuse, so every decision must be answered."""
        text = cause.encode(errors="replace").decode()
        self.send(pb.PlayRequest(problem=pb.Problem(text=text, stops_run=True)))

    def flush(self) -> None:
        """Write the queued messages and wait, since the next decision may never release the GIL."""
        self._ask()
        self._wait_until_written()

    def set_move_time(self, seconds: float) -> None:
        self.hold_seconds = min(max(_HOLD_SHARE * seconds, _LEAST_HOLD), _MOST_HOLD)

    def begin_batch(self) -> None:
        """Make sure that the timer runs, so that answers go out even if a later decision hangs."""
        self._wait_until_written()
        with self._changed:
            self._idle_laps = 0
            if not self._timer_runs:
                self._changed.notify_all()

    def end_batch(self) -> None:
        self._ask()

    def _ask(self) -> None:
        with self._changed:
            self._asked += 1
            self._changed.notify_all()

    def _wait_until_written(self) -> None:
        if self._written < self._asked:
            with self._changed:
                self._changed.wait_for(
                    lambda: self._written >= self._asked or self._closed, _WRITE_PATIENCE
                )

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()

    def requests(self) -> Iterator[bytes]:
        """Yield the stream's messages. gRPC asks for the next only once the last is written."""
        yield self._hello.SerializeToString()
        while not self._closed:
            with self._changed:
                self._idle_laps += 1
                # The timer keeps running for a while, which is cheaper than restarting it.
                self._timer_runs = self._idle_laps < _IDLE_LAPS
                if self._written == self._asked and not self._closed:
                    self._changed.wait(2 * self.hold_seconds if self._timer_runs else None)
                asked = self._asked
            while self._others:
                yield self._others.popleft().SerializeToString()
            while self.answers:
                self._idle_laps = 0
                count = len(self.answers)
                yield from wire_answers.requests([self.answers.popleft() for _ in range(count)])
            with self._changed:
                self._written = asked
                self._changed.notify_all()


class DirectOutbox(Outbox):
    """An outbox that writes from the bot's thread, or from a timer's during a long decision."""

    def __init__(self, write: Callable[[list[bytes]], None]) -> None:
        super().__init__(pb.PlayRequest())
        self._write = write
        self._writing = threading.Lock()
        self._timer_wanted = threading.Event()
        threading.Thread(target=self._keep_time, daemon=True).start()

    def flush(self) -> None:
        self._write_all()
        self.begin_batch()

    def _write_all(self) -> None:
        with self._writing:
            messages = [
                self._others.popleft().SerializeToString() for _ in range(len(self._others))
            ]
            if count := len(self.answers):
                messages += wire_answers.requests([self.answers.popleft() for _ in range(count)])
            if messages:
                self._write(messages)

    def begin_batch(self) -> None:
        if not self._timer_wanted.is_set():
            self._timer_wanted.set()

    def end_batch(self) -> None:
        self._write_all()

    def _keep_time(self) -> None:
        """Write once after each flush. Waking more often would hide the bot's sleep."""
        while self._timer_wanted.wait():
            self._timer_wanted.clear()
            time.sleep(2 * self.hold_seconds)
            with contextlib.suppress(OSError):  # The bot's own thread will find it closed.
                self._write_all()
