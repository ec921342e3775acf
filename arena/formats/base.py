"""What a command wants played. The commands differ only in their plans."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from arena.store.records import PlayedSet
from arena.worker.messages import Block, Order, Retired


class Plan:
    def __init__(self) -> None:
        self.target: int | None = None
        """How many matches there will be in the end, if that is known."""
        self.matches = 0
        """How many count so far, those of earlier sittings included."""
        self.retired: list[Retired] = []
        self.closing = False
        """Begin no more sets, but finish those that have begun."""
        self.done = False
        """Stop at once: the open sets are not needed."""

    def next_block(self, matches: int, remote: bool) -> Block | None:
        """About this many matches for a worker, which may or may not serve `remote` bots."""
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

    def on_dropped(self, sets: list[int]) -> None:
        """Sets that were handed out will not be played."""

    def on_retired(self, retired: Retired) -> None:
        self.retired.append(retired)

    def on_presence(self, name: str, connected: bool) -> None:
        """A remote bot has joined or left."""

    def take_orders(self) -> list[Order]:
        """Anything but blocks that the workers must be told. Asked for several times a second."""
        return []

    def status(self) -> str:
        """A few words for the progress bar."""
        return ""


class LoggedSets:
    """The numbers of the sets that earlier sittings logged, in room that grows only with gaps."""

    def __init__(self, ascending: Iterable[int]) -> None:
        self._highest = 0
        self._gaps: set[int] = set()
        for number in ascending:
            self._gaps.update(range(self._highest + 1, number))
            self._highest = number

    def __contains__(self, number: int) -> bool:
        return number <= self._highest and number not in self._gaps

    def missing(self) -> Iterator[int]:
        """Every other number, in order, without end."""
        yield from sorted(self._gaps)
        number = self._highest
        while True:
            number += 1
            yield number


def set_size(number: int, players: int, target: int | None) -> int:
    """A set has a match for each rotation, but the last may be short, and later ones empty."""
    return players if target is None else max(0, min(players, target - (number - 1) * players))
