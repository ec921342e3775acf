"""Scheduling for bots that declare `concurrency`, because they mostly wait for a service.

Such a bot has a process for each of its open matches, so each decision has its own clock, and the
bot needs no threads. These processes do not count against the cores. They are started as they are
needed, and each is given a deal from one seat only.
"""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import Set

from arena.text.units import duration
from arena.worker.bot_link import Link
from arena.worker.messages import LAST_ANSWER_SECONDS
from arena.worker.pool import Pool

TIMEOUTS_TO_STOP = 3
"""This many timeouts in a row mean that the clock is too short, or that the service hangs."""
_SUGGESTED_MOVE_TIME = 60.0


class WaitingBots:
    """The bots that declare `concurrency`, and the choice of a process for each of their seats."""

    def __init__(self, pool: Pool) -> None:
        self.concurrency: dict[str, int] = {}
        """How many matches each of these bots may have open, by its name."""
        self._pool = pool

    def take_seats(self, lane: list[Link], deal: str, rotation: int) -> list[Link] | None:
        """Return the lane with a free process for each bot that waits, or None if one has none."""
        waiting = [link for link in lane if link.bot.name in self.concurrency]
        if any(self._count_tables(link) >= self.concurrency[link.bot.name] for link in waiting):
            return None
        found = {link: self._find_free(link, deal, rotation) for link in waiting}
        free = {link: chosen for link, chosen in found.items() if chosen}
        if len(free) < len(waiting):
            return None
        for chosen in free.values():
            chosen.deals_seen[deal] = rotation
            self._pool.free_from_cores(chosen)
        return [free.get(link, link) for link in lane]

    def late_bots(self, needed: Set[Link]) -> set[str]:
        """Return the bots with more to play whose last decision was a timeout."""
        names = {link.bot.name for link in needed} & self.concurrency.keys()
        return {name for name in names if self._pool.record_of(name).timeouts_in_a_row}

    def most_timeouts_in_a_row(self) -> dict[str, int]:
        return {
            name: self._pool.record_of(name).most_timeouts_in_a_row for name in self.concurrency
        }

    async def finish_open_decisions(self, move_time: float) -> None:
        """Give these bots time to answer, so that they can cache what they have asked for."""
        # A bot that is late has further decisions queued, which would start new calls.
        on_time = self.concurrency.keys() - self.late_bots({*self._pool.links.values()})
        links = [link for link in self._pool.links.values() if link.bot.name in on_time]
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(min(move_time, LAST_ANSWER_SECONDS)):
                while any(link.ready and link.player.open_decisions() for link in links):
                    await asyncio.sleep(0.05)

    def _count_tables(self, link: Link) -> int:
        own = (each for each in self._pool.links.values() if each.bot.name == link.bot.name)
        return len({seat.table for each in own for seat in each.player.inbox.seats})

    def _find_free(self, link: Link, deal: str, rotation: int) -> Link | None:
        """Return a process that can play in `link`'s place, or else start more and return None."""
        alike = self._pool.links_like(link)
        for each in alike:
            is_idle = each.ready and not each.player.is_seated() and each.player.has_room()
            if is_idle and each.deals_seen.get(deal, rotation) == rotation:
                return each
        if all(each.ready for each in alike):
            # Doubling gets there in a few steps, and wastes little on a run of a few matches.
            missing = self.concurrency[link.bot.name] - len(alike)
            self._pool.add_extra(link, max(1, min(missing, len(alike))))
        return None


def advise_on_clock(name: str, move_time: float) -> str:
    """Return what to tell the user at the first timeout of a bot that waits."""
    longer = max(_SUGGESTED_MOVE_TIME, 2 * move_time)
    return (
        f"{name} took longer than the {duration(move_time)} allowed for a decision. "
        f"If it needs more time, start a new run with --move-time {longer:g}s."
    )
