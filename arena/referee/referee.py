"""All the tables and players of one worker, and whose turn it is to think."""

from __future__ import annotations

from typing import Final, final

from arena.referee.clock import TimeControl
from arena.referee.player import Batch, Player
from arena.referee.table import Table
from uno_engine.match import Match

_WAITS_TO_DOUBLE: Final = 8
"""A batch's claim to a core doubles each time that it has been passed over this often."""


@final
class Cores:
    """Processors that some launched players share. No more of them think at once than fit."""

    def __init__(self, count: int) -> None:
        self.count = count
        self.players: list[Player] = []
        self._passed_over: dict[Player, int] = {}

    def serve(self, queue: list[Player]) -> Player:
        """Take from `queue` the largest batch, which costs least, unless one has waited long."""
        waits = [self._passed_over.get(player, 0) for player in queue]
        claims = [
            (len(player.inbox.waiting) + 1) << waits[place] // _WAITS_TO_DOUBLE
            for place, player in enumerate(queue)
        ]
        self._passed_over = {player: waits[i] + 1 for i, player in enumerate(queue)}
        chosen = queue.pop(claims.index(max(claims)))
        del self._passed_over[chosen]
        return chosen


@final
class Referee:
    def __init__(self, control: TimeControl) -> None:
        self.control = control
        self._cores: list[Cores] = []
        self._remote: list[Player] = []
        self._done: list[Table] = []

    def add(self, player: Player, cores: Cores | None) -> None:
        """Admit a player that thinks on `cores`, or with None on a machine of its own."""
        if cores is None:
            self._remote.append(player)
            return
        if cores not in self._cores:
            self._cores.append(cores)
        cores.players.append(player)

    def remove(self, player: Player) -> None:
        for players in [self._remote, *[cores.players for cores in self._cores]]:
            if player in players:
                players.remove(player)

    def players(self) -> list[Player]:
        return self._remote + [player for cores in self._cores for player in cores.players]

    def open_table(self, match: Match, players: list[Player]) -> Table:
        """Start a match, with a player for each seat."""
        return Table(match, [player.inbox for player in players], self.control.bank, self._done)

    def take_finished(self) -> list[Table]:
        """The tables that have closed since the last call, those of retired bots included."""
        for player in self.players():
            if player.conduct.retired_for is not None:
                for seat in list(player.inbox.seats):
                    seat.table.forfeit(seat)
        finished = self._done.copy()
        self._done.clear()
        return finished

    def take_batches(self, now: float) -> list[tuple[Player, Batch]]:
        """The decisions that can be sent now. Waiting for a core is off the clock."""
        batches = [(p, p.take_batch(now)) for p in self._remote if _may_be_asked(p)]
        for cores in self._cores:
            free = cores.count - len([p for p in cores.players if _thinking(p)])
            queue = [p for p in cores.players if not _thinking(p) and _may_be_asked(p)]
            while free > 0 and queue:
                player = cores.serve(queue)
                batches.append((player, player.take_batch(now)))
                free -= 1 if _thinking(player) else 0
        return batches

    def tick(self, now: float) -> list[tuple[Player, Batch]]:
        """Judge deadlines, and return the match ends that no decision has come to carry."""
        batches = []
        for player in self.players():
            player.check_silence(now)
            if player.connected and player.inbox.ended and not player.has_decisions():
                batches.append((player, player.take_batch(now, False)))
        return batches


def _thinking(player: Player) -> bool:
    return player.open_decisions() > 0 and player.conduct.retired_for is None


def _may_be_asked(player: Player) -> bool:
    return player.has_decisions() and player.conduct.retired_for is None
