"""The search of `arena tune`: each generation's candidates against the same deals."""

from __future__ import annotations

import json
from collections import deque

from arena.runner.lineup import LineupScheduler
from arena.runner.scheduler import SessionContext, SessionOptions
from arena.store.schema import PlayedSet
from arena.store.tally import outcome_of_set
from arena.tuning.generations import Generations, Values
from arena.worker.messages import Block

_PROOF_SHARE = 0.3
"""A guess at the proof's length, as a fraction of the search's."""


class TuneScheduler(LineupScheduler):
    """A scheduler that plays the first bot, with each candidate's values, against the others."""

    ways_to_shorten = (
        "To take less time, give fewer --matches, --single-round, a --param that makes the bot "
        "think less, or more cores with --cluster."
    )

    def __init__(self, context: SessionContext, session: SessionOptions) -> None:
        super().__init__(context, session)
        self._generations = Generations.of_log(context.index)
        self._ready = deque(self._blocks())

    def _blocks(self) -> list[Block]:
        (bot, *field), players = self.run.manifest.bots, self.run.manifest.game.players
        blocks = []
        for candidate, numbers in self._generations.unplayed().items():
            params = as_params(self._generations.candidate(candidate))
            for turn, opponent in enumerate(field):
                deals = {
                    n: d
                    for n in numbers
                    if (d := self._generations.deal_of(n)) % len(field) == turn
                }
                lineup = (bot, *[opponent] * (players - 1))
                sets = tuple((n, players) for n in deals)
                blocks += [Block(lineup, sets, deals=deals, params=params)] if sets else []
        return blocks

    def next_block(self, matches: int, remote: bool) -> Block | None:
        return self._ready.popleft() if self._ready else None

    def matches_left(self) -> int | None:
        """Return the search's matches, and a guess at those of the proof that follows it."""
        return (super().matches_left() or 0) + int((self.target or 0) * _PROOF_SHARE)

    def is_exhausted(self) -> bool:
        return self._generations.finished

    def accept(self, played: PlayedSet) -> list[PlayedSet]:
        before = self._generations.generation
        self._generations.add(played.number, outcome_of_set(played.matches))
        if self._generations.generation != before:
            self._ready.extend(self._blocks())
        return super().accept(played)

    def status(self) -> str:
        done, rate = self._generations.generation, self._generations.win_rate
        last = "" if rate is None else f", winning {rate:.1%}"
        return f"generation {done} of {self._generations.plan.generations}{last}"


def as_params(values: Values) -> dict[str, str]:
    """Return the values as the JSON strings that a bot is given."""
    return {name: json.dumps(value) for name, value in values.items()}
