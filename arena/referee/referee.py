"""All the tables and players of one worker, and whose turn it is to think."""

from __future__ import annotations

from typing import final

from arena.referee.clock import TimeControl
from arena.referee.player import Batch, Player
from arena.referee.table import Table
from uno_engine.match import Match


@final
class Cores:
    """Processors that some launched players share. No more of them think at once than fit."""

    def __init__(self, count: int) -> None:
        self.count = count
        self.players: list[Player] = []
        """In the order in which they will next be served."""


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
            for player in cores.players.copy():
                if free > 0 and not _thinking(player) and _may_be_asked(player):
                    batches.append((player, player.take_batch(now)))
                    if _thinking(player):
                        free -= 1
                        cores.players.remove(player)
                        cores.players.append(player)
        return batches

    def tick(self, now: float) -> list[tuple[Player, Batch]]:
        """Judge deadlines, and return the match ends that no decision has come to carry."""
        batches = []
        for player in self.players():
            player.check_silence(now)
            if player.connected and player.inbox.ended and not player.has_questions():
                batches.append((player, player.take_batch(now, False)))
        return batches


def _thinking(player: Player) -> bool:
    return player.open_decisions() > 0 and player.conduct.retired_for is None


def _may_be_asked(player: Player) -> bool:
    return player.has_questions() and player.conduct.retired_for is None
