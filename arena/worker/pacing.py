"""How many tables to keep open: enough to batch, but few enough that matches keep finishing."""

from __future__ import annotations

from collections.abc import Iterable

from arena.worker.bot_link import Link
from arena.worker.messages import Setup

_EVERY_SECONDS = 0.25
_GROWING_SECONDS = 0.04
_REMEMBERED_ANSWERS = 200
_FIRST = 4
_GROWTH = 4
_LAUNCHED_LAP, _REMOTE_LAP = 0.1, 1.0
"""The length of a lap: the seconds in which the slowest bot should answer at every table."""
_BATCHING_LAP_SHARE, _LONGEST_BATCHING_LAP = 0.1, 6.0
"""A bot that answers in batches gains from more tables, so its lap is a share of its move time."""
_USUAL, _SHORT, _DISTANT = (512, 1024), (768, 1024), (2048, 4096)
"""The default limit for up to four seated processes, and the most that it grows to with more.

More tables would not fit in a core's cache, and a verdict must wait for the open ones. Single
rounds are short, so they get more tables, which keeps the cores busy or fills a remote bot's round
trip.
"""
_CROWD, _MOST_FOR_A_CROWD = 16, 4096
"""The processes beyond which single rounds get more tables, to keep batches large, and the cap."""


class TableLimit:
    """The limit on a worker's open tables, which follows the speed of its slowest bot."""

    def __init__(self, setup: Setup) -> None:
        told = setup.limits.tables
        single_rounds = not setup.game.rules["target"]
        if single_rounds and setup.listen:
            default = _DISTANT
        elif single_rounds and not setup.limits.guarded:
            default = _SHORT
        else:
            default = _USUAL
        self._limits = (told, told) if told else default
        share = min(_BATCHING_LAP_SHARE * setup.game.move_seconds, _LONGEST_BATCHING_LAP)
        self._batching_lap = share if setup.limits.trusts_bots else 0.0
        self._grows_for_a_crowd = single_rounds and not told
        least = self._limits[0] if setup.limits.guarded else max(_FIRST, 2 * setup.thinkers)
        self._least = min(self._limits[0], least)
        self._speeds: dict[Link, tuple[float, float]] = {}
        """Each link's latest answers, and their seconds on the clock."""
        self._adjusted_at = 0.0
        self._growing = True
        self.tables = self._least

    def adjust(self, now: float, links: Iterable[Link]) -> None:
        """Set the limit from the time that answers took on the bots' clocks.

        The response time would not do, since it includes a remote bot's network delay.
        """
        if now - self._adjusted_at < (_GROWING_SECONDS if self._growing else _EVERY_SECONDS):
            return
        self._adjusted_at = now
        self._speeds = {link: self._latest(link) for link in links}
        fitting = [self._fitting(link) for link in self._speeds if link.player.is_seated()]
        if fitting:
            usual, highest = self._limits
            grown = highest * len(fitting) // 8
            if self._grows_for_a_crowd and len(fitting) > _CROWD:
                highest = _MOST_FOR_A_CROWD
            limit = min(max(usual, grown), highest)
            tables = max(self._least, int(min(*fitting, _GROWTH * self.tables, limit)))
            self._growing = tables > self.tables or (self._growing and self.tables in fitting)
            self.tables = tables

    def _latest(self, link: Link) -> tuple[float, float]:
        answers, seconds = link.player.take_timings()
        earlier, earlier_seconds = self._speeds.get(link, (0.0, 0.0))
        kept = min(1.0, _REMEMBERED_ANSWERS / max(earlier, 1.0))
        return answers + kept * earlier, seconds + kept * earlier_seconds

    def _fitting(self, link: Link) -> float:
        answers, seconds = self._speeds[link]
        if not answers:  # This bot may be the slowest, so no more tables open until it answers.
            return self.tables
        lap = _REMOTE_LAP if link.bot.remote else _LAUNCHED_LAP
        if link.connection and link.connection.ready.answers_in_batches:
            lap = max(lap, self._batching_lap)
        return lap * answers / max(seconds, 1e-9)
