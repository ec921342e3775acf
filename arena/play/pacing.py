"""How many tables to keep open: enough to batch, and so few that matches keep finishing."""

from __future__ import annotations

from collections.abc import Iterable

from arena.play.messages import Setup
from arena.play.slots import Slot

_EVERY_SECONDS = 0.25
_GROWING_SECONDS = 0.04
_TRANSIT_SECONDS = 0.004
"""Of each message's clock time. Or a quick bot at its last few tables would pass for a slow one."""
_FIRST = 4
_GROWTH = 4
_MOST, _MOST_ROUNDS = 512, 2048
"""Unless told. Larger batches are cheaper, but a verdict must wait for the open matches, so only
single rounds get the most."""
_LAUNCHED_LAP, _REMOTE_LAP = 0.1, 1.0
"""The seconds in which the slowest bot should get round all the tables."""


class Pace:
    def __init__(self, setup: Setup) -> None:
        self._most = setup.limits.tables or (_MOST if setup.game.rules["target"] else _MOST_ROUNDS)
        self._least = min(self._most, max(_FIRST, 2 * setup.thinkers))
        self._adjusted_at = 0.0
        self._growing = True
        self.tables = self._least

    def adjust(self, now: float, slots: Iterable[Slot]) -> None:
        """It goes by clock time for each answer. Response time would take distance for thought."""
        if now - self._adjusted_at < (_GROWING_SECONDS if self._growing else _EVERY_SECONDS):
            return
        self._adjusted_at = now
        fitting = []
        for slot in slots:
            answers, seconds = slot.player.take_pace()
            seconds -= _TRANSIT_SECONDS * slot.messages
            slot.messages = 0
            if answers:
                lap = _REMOTE_LAP if slot.bot.remote else _LAUNCHED_LAP
                fitting.append(lap * answers / max(seconds, 1e-9))
            elif slot.player.inbox.waiting or slot.player.open_decisions() or not slot.ready:
                # It may be the slowest of all, so a quick opponent must not open more tables.
                fitting += [self.tables] if slot.player.inbox.seats else []
        if fitting:
            tables = max(self._least, int(min(*fitting, _GROWTH * self.tables, self._most)))
            self._growing = tables > self.tables or (self._growing and self.tables in fitting)
            self.tables = tables
