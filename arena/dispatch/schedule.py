"""The interface through which the coordinator asks a run what to play and when to stop."""

from __future__ import annotations

from arena.store.schema import PlayedSet
from arena.worker.messages import Block, Forfeited, Order, Retired, Usage


class Scheduler:
    """The base class that picks a run's blocks, counts their results and decides when it ends."""

    def __init__(self) -> None:
        self.target: int | None = None
        """How many matches there will be in the end, if that is known."""
        self.matches = 0
        """How many matches count so far, including those of earlier sessions."""
        self.retired: list[Retired] = []
        self.closing = False
        """Whether to finish the open sets but start no more."""
        self._orders: list[Order] = []
        self.done = False
        """Whether to stop at once, without the open sets."""

    def next_block(self, matches: int, remote: bool) -> Block | None:
        """Return a block of about this many matches. It may have remote bots only if `remote`."""
        raise NotImplementedError

    def is_exhausted(self) -> bool:
        """Return whether no block will ever be given again."""
        raise NotImplementedError

    def accept(self, played: PlayedSet) -> list[PlayedSet]:
        """Count a finished set, and return those to log now."""
        self.matches += len(played.matches)
        return [played]

    def leftovers(self) -> list[PlayedSet]:
        """Return the sets that are still to be logged when play stops."""
        return []

    def on_time_up(self) -> None:
        """Handle the end of the session's duration. It is called again at every later beat."""
        self.closing = True

    def on_workers(self, count: int) -> None:
        """Record how many workers share the run. On a cluster this may change."""

    def on_usage(self, name: str, usage: Usage) -> None:
        """Record a bot's recent thinking time, including that in open matches."""

    def on_dropped(self, sets: list[int]) -> None:
        """Handle sets that were handed out but will not be played."""

    def on_retired(self, retired: Retired) -> None:
        self.retired.append(retired)

    def on_forfeit(self, forfeit: Forfeited) -> None:
        """Handle the forfeit of a seat at a table with a person."""

    def on_problem(self, name: str, text: str) -> None:
        """Handle a bot's report of an error outside any decision."""

    def on_declared(self, name: str, defaults: dict[str, str]) -> None:
        """Record which parameters a bot takes."""

    def on_concurrency(self, name: str, concurrency: int) -> None:
        """Record that a bot mostly waits, and may have this many decisions open."""

    def on_presence(self, name: str, connected: bool) -> None:
        """Handle a remote bot's joining or leaving."""

    def take_orders(self) -> list[Order]:
        """Return the workers' pending orders, other than blocks.

        It is called several times a second.
        """
        orders, self._orders = self._orders, []
        return orders

    def status(self) -> str:
        """Return a few words for the progress bar."""
        return ""
