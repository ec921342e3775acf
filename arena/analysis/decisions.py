"""The decisions that bots were asked, each with the view that the bot had."""

from __future__ import annotations

import random
from collections.abc import Iterator
from dataclasses import dataclass

from arena.analysis.replaying import Replay
from arena.store.schema import Record
from uno_engine import Action, View


@dataclass(frozen=True)
class Decision:
    """One decision that a bot was asked in a logged match, with what it saw and what it chose."""

    match: int
    number: int
    """The decision's number in its match, as `arena replay` and `arena debug` count."""
    bot: str
    view: View
    """What the bot saw. Its `rng` starts afresh from the seat's seed."""
    action: Action
    """The action that was played. After a fault, it is the referee's choice."""
    called_uno: bool
    thinking_us: int
    """How long the bot says that it thought, in microseconds."""
    fault: str | None
    """The kind of fault, if the answer was one."""
    note: str
    won: float
    """The seat's share of the win: 1, 0, or a fraction for a tie."""


def decisions_in(record: Record, seed: str, bot: str | None) -> Iterator[Decision]:
    replay = Replay(record, seed)
    for step in replay.steps():
        seat = step.acted.seat
        if step.thinking_us is not None and bot in (None, record.bots[seat]):
            yield Decision(
                match=record.match,
                number=step.number,
                bot=record.bots[seat],
                view=replay.match.round.view(
                    seat, random.Random(replay.match.deals.bot_seed(seat))
                ),
                action=step.acted.action,
                called_uno=step.acted.called_uno,
                thinking_us=step.thinking_us,
                fault=step.fault.kind if step.fault else None,
                note=record.note_on(step.number),
                won=record.share(seat),
            )
