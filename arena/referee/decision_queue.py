"""The queue of one process's decisions, which are first waiting, then open, then answered.

Open decisions have consecutive ids, and are answered in order.
"""

from __future__ import annotations

from typing import final

from arena.referee.table import Inbox, Seat


@final
class Batch:
    """One batch for a player. Its decisions' ids count up from `first_id`."""

    def __init__(self, first_id: int) -> None:
        self.first_id = first_id
        self.starts: list[Seat] = []
        self.decisions: list[Seat] = []
        self.ends: list[Seat] = []


@final
class DecisionQueue:
    """The decisions that were sent to one player and await its answers, the oldest first."""

    def __init__(self, inbox: Inbox) -> None:
        self._inbox = inbox
        self.next_id = 1
        self._sent: list[Seat] = []
        self._answered = 0
        """How many at the front of `_sent` have been answered."""
        self._handles = 0

    def count_open(self) -> int:
        return len(self._sent) - self._answered

    def open_seats(self) -> list[Seat]:
        return self._sent[self._answered :]

    def due_id(self) -> int:
        return self.next_id - self.count_open()

    def take_oldest(self) -> Seat:
        self._answered += 1
        return self._sent[self._answered - 1]

    def send(self, decisions: list[Seat], now: float) -> Batch:
        """Open these decisions, and return them in a batch with any match starts and ends."""
        batch = Batch(self.next_id)
        for seat in decisions:
            self._announce(seat, batch)
            seat.sent_at = now
        batch.decisions = decisions
        self._sent = self.open_seats() + decisions
        self._answered = 0
        self.next_id += len(decisions)
        batch.ends = self._inbox.ended
        self._inbox.ended = []
        for seat in batch.ends:
            seat.forgot = False  # A finished table must not record a restart.
            self._announce(seat, batch)
        return batch

    def forget(self) -> list[Seat]:
        """Reset the queue for a new connection, and return the decisions that were open."""
        unanswered = self.open_seats()
        self._sent = []
        self._answered = self._handles = 0
        self.next_id = 1
        for seat in [*self._inbox.seats, *self._inbox.ended]:
            seat.forgot = seat.forgot or seat.handle != 0
            seat.handle = 0
        return unanswered

    def _announce(self, seat: Seat, batch: Batch) -> None:
        if seat.handle == 0:
            self._handles += 1
            seat.announce(self._handles)
            batch.starts.append(seat)
