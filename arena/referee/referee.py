"""The referee's interface: bytes and the time go in, and bytes and finished tables come out."""

from __future__ import annotations

from typing import Final, final

from google.protobuf.message import DecodeError

from arena.referee.answers import is_unknown, read_answers
from arena.referee.batches import BatchWriter
from arena.referee.clock import TimeControl
from arena.referee.decision_queue import Batch
from arena.referee.faults import CRASH, FAULTS_TO_FORFEIT, Fault
from arena.referee.player import PLAYING, SPARE_MESSAGES, Player
from arena.referee.probation import Probation
from arena.referee.table import Table
from uno_engine.match import Match
from uno_sdk.generated import referee_pb2 as pb

Messages = list[tuple[Player, bytes]]

_WAITS_TO_DOUBLE: Final = 8
"""How often a player is passed over for a core before its priority doubles."""


@final
class Cores:
    """The cores that some launched players share. At most `count` of them think at once."""

    def __init__(self, count: int) -> None:
        self.count = count
        self.players: list[Player] = []
        self._passed_over: dict[Player, int] = {}

    def serve(self, queue: list[Player]) -> Player:
        """Pop the player with the most decisions waiting, unless another has waited too long."""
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
    """The referee of many tables at once, which decides whom to ask and judges the answers."""

    def __init__(self, control: TimeControl, fault_limit: int = FAULTS_TO_FORFEIT) -> None:
        self.control = control
        self._fault_limit = fault_limit
        self._cores: list[Cores] = []
        self._remote: list[Player] = []
        self._players: list[Player] = []
        self._done: list[Table] = []
        self._probation = Probation(control.bank)
        self._writer = BatchWriter(control.move)

    def add(self, player: Player, cores: Cores | None) -> None:
        """Add a player that thinks on `cores`. With None, it needs no core here."""
        self._players.append(player)
        if cores is None:
            self._remote.append(player)
            return
        if cores not in self._cores:
            self._cores.append(cores)
        cores.players.append(player)

    def remove(self, player: Player) -> None:
        for players in [self._players, self._remote, *[cores.players for cores in self._cores]]:
            if player in players:
                players.remove(player)

    def open_table(
        self, match: Match, players: list[Player], params: list[bytes] | None = None
    ) -> Table:
        """Start a match, with a player for each seat, and perhaps a `Seat.params` for each."""
        inboxes = [player.inbox for player in players]
        table = Table(match, inboxes, self.control.bank, self._fault_limit, self._done)
        for seat, own in enumerate(params or []):
            table.seats[seat].params = own
        return table

    def call_off_tables_of(self, player: Player) -> None:
        for seat in list(player.inbox.seats):
            seat.table.call_off()

    def receive(self, player: Player, message: bytes, now: float) -> pb.Problem | None:
        """Judge a `PlayRequest`. If it is a `Problem`, return that."""
        try:
            request = pb.PlayRequest.FromString(message)
        except DecodeError:
            player.dismiss(Fault(CRASH, "it sent bytes that are no PlayRequest"))
            return None
        count: int = len(request.answers.answers)
        if count > 2 * player.open_decisions() + SPARE_MESSAGES:
            player.note_strays(count + player.due_id())  # There are too many to be worth parsing.
        elif count == 0 and is_unknown(request):
            player.note_unknown(now)
        else:
            player.receive(read_answers(request), now)
        return request.problem if count == 0 and request.HasField("problem") else None

    def take_finished(self) -> list[Table]:
        """Return the tables that have closed since the last call.

        A retired bot's open tables are called off or forfeited first.
        """
        for player in self._players:
            if player.fault_record.retired_for is None:
                continue
            if player.fault_record.may_return:
                for seat in list(player.inbox.seats):
                    seat.table.forfeit(seat)
            else:
                self.call_off_tables_of(player)
        finished = self._done.copy()
        self._done.clear()
        for table in finished:
            table.seats = []  # This breaks a reference cycle, so the memory is freed at once.
        return finished

    def take_messages(self, now: float) -> Messages:
        """Return `PlayResponse`s with the decisions that can be asked. Send them at once."""
        return self._encode(self.take_batches(now))

    def take_last_messages(self) -> Messages:
        """Return messages with the match ends that have not been sent."""
        playing = [player for player in self._players if player.state == PLAYING]
        return self._encode([(player, player.take_batch(0.0, False)) for player in playing])

    def take_ends_that_make_room(self) -> Messages:
        full = [p for p in self._players if p.max_tables and p.inbox.ended and p.state == PLAYING]
        return self._encode([(player, player.take_batch(0.0, False)) for player in full])

    def review_probation(self) -> None:
        self._probation.update([player for player in self._players if _on_probation(player)])

    def take_batches(self, now: float) -> list[tuple[Player, Batch]]:
        """Return the decisions that can be sent now. Waiting for a core is off the clock."""
        self.review_probation()
        batches = [(p, p.take_batch(now)) for p in self._remote if _may_be_asked(p)]
        for cores in self._cores:
            free = cores.count - len([p for p in cores.players if _thinking(p)])
            queue = [p for p in cores.players if not _thinking(p) and self._is_next(p)]
            while free > 0 and queue:
                player = cores.serve(queue)
                batches.append((player, player.take_batch(now)))
                free -= 1 if _thinking(player) else 0
        return batches

    def tick(self, now: float) -> Messages:
        """Return messages with the match ends that were not sent along with a decision."""
        batches = []
        for player in self._players:
            if player.state == PLAYING and player.inbox.ended and not player.has_decisions():
                batches.append((player, player.take_batch(now, False)))
        return self._encode(batches)

    def _is_next(self, player: Player) -> bool:
        """Return whether to ask a player now.

        A player in lockstep does not wait for tables that another's probation is holding up.
        """
        if not _may_be_asked(player):
            return False
        return not player.is_out_of_step() or self._probation.waits_for(player)

    def _encode(self, batches: list[tuple[Player, Batch]]) -> Messages:
        return [(player, m) for player, batch in batches for m in self._writer.write(batch)]


def _on_probation(player: Player) -> bool:
    return player.fault_record.on_probation and player.fault_record.retired_for is None


def _thinking(player: Player) -> bool:
    return player.open_decisions() > 0 and player.fault_record.retired_for is None


def _may_be_asked(player: Player) -> bool:
    return player.has_decisions() and player.fault_record.retired_for is None
