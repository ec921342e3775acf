"""The table at which bots on probation are tested.

The whole referee has only one. If two such bots were each restricted to a different table, they
could wait for each other for ever.
"""

from __future__ import annotations

from typing import final

from arena.referee.player import Player
from arena.referee.table import Seat, Table
from uno_engine.match import Match
from uno_engine.schedule import Deals


@final
class Probation:
    def __init__(self, bank: float) -> None:
        self._bank = bank
        self._table: Table | None = None
        self._practice: Table | None = None
        self._practices = 0

    def update(self, on_probation: list[Player]) -> None:
        table = self._table
        if table is None and not on_probation:
            return
        inboxes = [player.inbox for player in on_probation]
        if table is None or not any([s.is_due() and s.inbox in inboxes for s in table.seats]):
            if self._practice is not None:
                self._practice.call_off()
                self._practice = None
            table = self._table = self._choose(on_probation)
        for player in on_probation:
            if table is not None:
                player.fault_record.tested_at = table

    def waits_for(self, player: Player) -> bool:
        table = self._table
        return table is not None and any([s.table is table for s in player.inbox.waiting])

    def _choose(self, on_probation: list[Player]) -> Table | None:
        """Choose a match that the bot has yet to play well in, or start a practice match.

        This is what `--tables 1` would give it. Otherwise a bot that fails late in every match
        would be retired only because many of its matches had got that far. A practice match does
        not count.
        """
        last: Seat | None = None
        for player in on_probation:
            for seat in player.inbox.seats:
                if seat.is_due():
                    if not seat.has_answered_well or player.fault_record.tested_at is None:
                        return seat.table
                    last = seat
        if last is None:
            return None
        self._practices += 1
        like = last.table
        match = Match(like.match.rules, like.match.players, Deals("practice", str(self._practices)))
        inboxes = [seat.inbox for seat in like.seats]
        self._practice = Table(match, inboxes, self._bank, like.fault_limit, [])
        for place in like.forfeits:  # That seat's player may be gone.
            self._practice.forfeit(self._practice.seats[place])
        return self._practice
