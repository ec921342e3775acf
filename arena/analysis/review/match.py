"""One match as it went for a seat: its chances and its worst decisions."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from arena.advice.proposer import Proposer
from arena.analysis.replaying import Replay
from arena.analysis.review.judge import Mistake, Position, can_be_judged, playouts_of
from arena.store.run import Run
from arena.store.schema import Record
from uno_engine.rollouts import ValueFunction, calls_uno, chance, sampling_seed

_POINTS = 48
"""About how often the chance is worked out, besides at each deal."""
_CHANCE_SAMPLES = 200


@dataclass(frozen=True)
class Chance:
    """A seat's chance of winning the match, just before one decision."""

    round: int
    decision: int
    chance: float


@dataclass(frozen=True)
class PostMortem:
    """How one match went for a seat."""

    name: str
    seat: int
    person: bool
    """Whether a person sat there."""
    result: float
    """The seat's share of the win."""
    forfeited: bool
    """Whether any seat forfeited."""
    chances: list[Chance]
    worst: list[Mistake]
    """Every decision that was clearly wrong, the costliest first."""


def is_person(run: Run, name: str) -> bool:
    return any(bot.person and bot.name == name for bot in run.manifest.bots)


def post_mortem(
    run: Run, record: Record, seat: int, advance: Callable[[float], None]
) -> PostMortem:
    replay, playouts = Replay(record, seed := run.manifest.game.seed), playouts_of(record, seed)
    match, decisions = replay.match, len(record.thinking_us)
    proposer = Proposer(match, seat)
    chances: list[Chance] = []
    mistakes: list[Mistake | None] = []
    for step in replay.steps():
        advance(step.number / decisions)
        new_round = not chances or chances[-1].round != len(match.rounds)
        if new_round or step.number % (decisions // _POINTS + 1) == 0:
            worth = ValueFunction(match.rules, match.scores, seat)
            now = chance(match.state, worth, sampling_seed(match), _CHANCE_SAMPLES)
            chances.append(Chance(len(match.rounds), step.number, round(now, 4)))
        if step.acted.seat == seat and step.is_own_choice:
            chosen = step.acted.action, calls_uno(match.state, step.acted)
            mistakes += [
                Position.at(replay, chosen, better, playouts).judge()
                for choice, better in proposer.rank().proposals(chosen).items()
                if can_be_judged(choice)
            ]
    return PostMortem(
        name=record.bots[seat],
        seat=seat,
        person=is_person(run, record.bots[seat]),
        result=record.share(seat),
        forfeited=bool(record.forfeits),
        chances=chances,
        worst=sorted(filter(None, mistakes), key=lambda mistake: -mistake.cost),
    )
