"""A match in progress, with the faults and forfeits that the game's rules do not cover.

Until a table is `over`, exactly one of its seats is waiting on its player for a decision.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Final, final

from arena.referee.faults import Fault
from uno_engine.actions import Action, passive
from uno_engine.counters import add_count
from uno_engine.legality import legal_action
from uno_engine.match import EventCursor, Match

MAX_NOTES: Final = 100_000
"""The most characters of notes that are kept for one seat in one match."""


@final
class Inbox:
    """One player's seats, and the decisions and match ends that are to be sent to it."""

    def __init__(self) -> None:
        self.seats: dict[Seat, None] = {}
        """Its seats at open tables, in the order in which it took them."""
        self.waiting: list[Seat] = []
        """The seats whose decisions have not been sent yet."""
        self.ended: list[Seat] = []
        """The seats whose match ends have not been sent yet."""


@final
class Seat:
    """One player's place at a table, with its time bank, its faults and the events it was told."""

    def __init__(self, table: Table, index: int, inbox: Inbox, bank: float) -> None:
        self.table = table
        self.index = index
        self.inbox = inbox
        self.bank = bank
        self.cursor = EventCursor(table.match, index)
        self.faults = 0
        self.forfeited = False
        self.handle = 0
        """The table's number on the player's connection, or 0 before it has been announced."""
        self.forgot = False
        """Whether the bot was restarted after it had been told of this table."""
        self.sent_at = 0.0
        self.has_answered_well = False
        self.params = b""
        """A `MatchStart` with only the parameters that are for this match alone."""
        self._noted = 0

    def is_due(self) -> bool:
        """Return whether the table still wants this seat's answer."""
        return not self.table.over and not self.forfeited

    def keep_note(self, note: str) -> None:
        """Keep a bot's note on the open decision."""
        self._noted += len(note)
        if self._noted <= MAX_NOTES:
            self.table.notes.append((self.table.match.decisions + 1, note))

    def keep_counts(self, counts: list[tuple[str, float]]) -> None:
        """Add one decision's counts to this seat's totals for the match."""
        totals = self.table.counters.setdefault(self.index, {})
        for name, amount in counts:
            add_count(totals, name, amount)

    def announce(self, handle: int) -> None:
        self.handle = handle
        if self.forgot:
            self.forgot = False
            self.cursor.rewind()
            self.table.restarts.append((self.index, self.table.match.decisions + 1))


@final
class Table:
    """One match in progress, with its seats and all that the log will need of it."""

    def __init__(
        self, match: Match, inboxes: list[Inbox], bank: float, fault_limit: int, done: list[Table]
    ) -> None:
        self.match = match
        self.fault_limit = fault_limit
        """How many faults forfeit a seat."""
        self.seats = [Seat(self, index, inbox, bank) for index, inbox in enumerate(inboxes)]
        self.over = False
        self.called_off = False
        """Whether the match was ended early, and has no result."""
        self.winners: list[int] = []
        self.forfeits: list[int] = []
        self.faults: list[tuple[int, int, Fault]] = []
        """Each fault, with its seat and its decision, counted from 1."""
        self.restarts: list[tuple[int, int]] = []
        """Each restart's seat, and the first decision that the new process made for it."""
        self.notes: list[tuple[int, str]] = []
        self.counters: dict[int, dict[str, float]] = {}
        """The totals of each seat that has counted anything."""
        self.thinking_us: list[int | None] = []
        """The thinking time that the bot reported for each decision, or None if none was asked."""
        self.total_thinking_us = 0
        self.overrulers: dict[int, Callable[[Action, bool], Action | None]] = {}
        """For each seat that a proof overrules, the function that may replace its answer."""
        self._done = done
        for seat in self.seats:
            seat.inbox.seats[seat] = None
        self._advance()

    def play(self, action: Action | str, call_uno: bool, thinking_us: int) -> None:
        """Answer the open decision. An illegal action raises ValueError and changes nothing."""
        if self.overrulers and self.match.seat in self.overrulers:
            action, call_uno = self._overrule(action, call_uno)
        self.match.apply(action, call_uno)
        self.total_thinking_us += thinking_us
        self.thinking_us.append(thinking_us)
        self._advance()

    def charge(self, fault: Fault, thinking_us: int) -> None:
        """Count a fault against the open decision, and answer it with the passive action."""
        seat = self.seats[self.match.seat]
        self.faults.append((seat.index, self.match.decisions + 1, fault))
        self.match.apply(passive(self.match.legal_actions))
        self.thinking_us.append(thinking_us)
        seat.faults += 1
        if seat.faults >= self.fault_limit:
            self._mark_forfeit(seat)
        self._advance()

    def forfeit(self, seat: Seat) -> None:
        """Forfeit a retired bot's seat, even if another seat's decision is open."""
        if seat.is_due():
            self._mark_forfeit(seat)
            if self.match.players == 2 or self.match.seat == seat.index:
                self._advance()

    def call_off(self) -> None:
        if not self.over:
            self.called_off = True
            self._close()

    def _overrule(self, answer: Action | str, call_uno: bool) -> tuple[Action, bool]:
        """Return the answer to play. If it is not the bot's, the decision's note says so."""
        match = self.match
        chosen = legal_action(match.state, match.legal_actions, answer)
        other = self.overrulers[match.seat](chosen, call_uno)
        if other is None:
            return chosen, call_uno
        note = (
            "Overruled: it did not call UNO."
            if other is chosen
            else f"Overruled: it chose {chosen}."
        )
        if self.notes and self.notes[-1][0] == match.decisions + 1:
            note += "\n" + self.notes.pop()[1]
        self.notes.append((match.decisions + 1, note))
        return other, True

    def _mark_forfeit(self, seat: Seat) -> None:
        seat.forfeited = True
        self.forfeits.append(seat.index)

    def _advance(self) -> None:
        """Make the forced decisions, until a bot must be asked or the match ends."""
        match = self.match
        while not match.over and not (self.forfeits and len(self.seats) == 2):
            seat = self.seats[match.seat]
            if len(match.legal_actions) > 1 and not seat.forfeited:
                seat.inbox.waiting.append(seat)
                return
            match.apply(match.legal_actions[0])
            self.thinking_us.append(None)
        self._close()

    def _close(self) -> None:
        self.over = True
        self.winners = self.match.winners(self.forfeits)
        for seat in self.seats:
            del seat.inbox.seats[seat]
            seat.inbox.ended.append(seat)
        self._done.append(self)
