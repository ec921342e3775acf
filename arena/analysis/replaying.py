"""The replay of a logged match through the engine."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from arena.errors import ArenaError
from arena.store.schema import LoggedFault, Record
from arena.text.units import count
from uno_engine import Acted
from uno_engine.actions import passive
from uno_engine.match import Match
from uno_engine.schedule import Deals


class MismatchError(ArenaError):
    """The error for a log that contradicts the rules or the seed."""


@dataclass(slots=True)
class Step:
    """A logged decision, just before its answer is applied."""

    number: int
    acted: Acted
    thinking_us: int | None
    """The bot's thinking time, or None if the referee decided without asking."""
    fault: LoggedFault | None

    @property
    def is_own_choice(self) -> bool:
        """Whether the bot was asked and answered without a fault."""
        return self.thinking_us is not None and not self.fault


class Replay:
    """A step-by-step replay of a logged match. At each step, `match` is at that decision."""

    def __init__(self, record: Record, seed: str) -> None:
        self.record = record
        try:
            key = None if seed else record.deal_key
            label = record.deal
            deals = Deals.of_key(bytes.fromhex(key), label) if key else Deals(seed, label)
            self.match = Match(record.engine_rules(), len(record.bots), deals)
        except ValueError as error:
            raise self._mismatch(str(error)) from None

    def steps(self) -> Iterator[Step]:
        record = self.record
        faults = {fault.decision: fault for fault in record.faults}
        for number, acted in enumerate(record.actions(), 1):
            if self.match.over or acted.seat != self.match.seat:
                raise self._mismatch(f"decision {number} is not seat {acted.seat}'s to make")
            yield Step(number, acted, record.thinking_us[number - 1], faults.get(number))
            try:
                self.match.apply(acted.action, acted.called_uno)
            except ValueError as error:
                raise self._mismatch(f"decision {number}: {error}") from None

    def verify(self, fault_limit: int) -> None:
        """Raise MismatchError at the first point where the record and the engine disagree."""
        record, match = self.record, self.match
        faults = [0] * len(record.bots)
        for step in self.steps():
            seat, legal = step.acted.seat, match.legal_actions
            if step.fault:
                faults[seat] += 1
                if step.fault.seat != seat or step.acted.action != passive(legal):
                    raise self._mismatch(f"decision {step.number} is not what its fault leads to")
            elif step.thinking_us is None and len(legal) > 1 and seat not in record.forfeits:
                raise self._mismatch(f"decision {step.number} was a choice, but was not asked")
        self._compare_rounds()
        if sum(faults) != len(record.faults):
            raise self._mismatch("a fault is on a decision that was never made")
        if any(n >= fault_limit and s not in record.forfeits for s, n in enumerate(faults)):
            raise self._mismatch(f"a seat has {count(fault_limit, 'fault')} but no forfeit")
        if not match.over and not (record.forfeits and len(record.bots) == 2):
            raise self._mismatch("it stops before the match is over")
        for what, logged, played in (
            ("scores", record.scores, list(match.scores)),
            ("winners", record.winners, match.winners(record.forfeits)),
        ):
            if logged != played:
                raise self._mismatch(f"the {what} are logged as {logged}, but are {played}")

    def _compare_rounds(self) -> None:
        played = self.match.rounds
        for number, (ours, theirs) in enumerate(zip(played, self.record.rounds, strict=False), 1):
            for event, logged in zip([*ours, None], [*theirs, None], strict=False):
                if event is not logged and event != logged:
                    raise self._mismatch(
                        f"round {number} is logged with {logged}, where the engine has {event}"
                    )
        if len(played) != len(self.record.rounds):
            raise self._mismatch(f"it has {len(self.record.rounds)} rounds, not {len(played)}")

    def _mismatch(self, what: str) -> MismatchError:
        return MismatchError(f"match {self.record.match}: {what}")
