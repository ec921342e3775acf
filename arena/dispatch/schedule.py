"""What the coordinator needs to know of a run: which blocks to play, and when it has had enough."""

from __future__ import annotations

from arena.store.schema import PlayedSet
from arena.worker.messages import Block, Forfeited, Order, Retired, Usage


class Scheduler:
    """Decides which blocks a run plays, counts their results, and says when the run is over."""

    def __init__(self) -> None:
        self.target: int | None = None
        """How many matches there will be in the end, if that is known."""
        self.matches = 0
        """How many matches count so far, those of earlier sessions included."""
        self.retired: list[Retired] = []
        self.closing = False
        """Begin no more sets, but finish those that have begun."""
        self._orders: list[Order] = []
        self.done = False
        """Stop at once: the open sets are not needed."""

    def next_block(self, matches: int, remote: bool) -> Block | None:
        """Return a block of about this many matches, for a worker that may serve `remote` bots."""
        raise NotImplementedError

    def is_exhausted(self) -> bool:
        """Whether no block will ever be given again."""
        raise NotImplementedError

    def accept(self, played: PlayedSet) -> list[PlayedSet]:
        """Count a finished set, and return those to log now."""
        self.matches += len(played.matches)
        return [played]

    def leftovers(self) -> list[PlayedSet]:
        """The sets still to log when play stops."""
        return []

    def on_time_up(self) -> None:
        """Hear, from now on at every beat, that the session's duration has passed."""
        self.closing = True

    def on_workers(self, count: int) -> None:
        """Hear how many workers share the run, which on a cluster may change."""

    def on_usage(self, name: str, usage: Usage) -> None:
        """Hear how long a bot has thought lately, in open matches too."""

    def on_dropped(self, sets: list[int]) -> None:
        """Hear that sets which were handed out will not be played."""

    def on_retired(self, retired: Retired) -> None:
        self.retired.append(retired)

    def on_forfeit(self, forfeit: Forfeited) -> None:
        """Hear that a seat at a person's table has forfeited."""

    def on_problem(self, name: str, text: str) -> None:
        """Hear that a bot has reported an error that belongs to no decision."""

    def on_declared(self, name: str, defaults: dict[str, str]) -> None:
        """Hear which parameters a bot takes."""

    def on_presence(self, name: str, connected: bool) -> None:
        """Hear that a remote bot has joined or left."""

    def take_orders(self) -> list[Order]:
        """Return the workers' orders other than blocks. This is called several times a second."""
        orders, self._orders = self._orders, []
        return orders

    def status(self) -> str:
        """A few words for the progress bar."""
        return ""
