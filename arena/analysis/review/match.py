"""The review of one match for one seat: its chances of winning and its worst decisions."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from arena.advice.proposer import Proposer
from arena.analysis.narration import seat_names
from arena.analysis.replay_frames import forfeits_of
from arena.analysis.replaying import Replay
from arena.analysis.review.chances import chance_of_winning
from arena.analysis.review.judge import Mistake, Position, can_be_judged, playouts_of
from arena.store.run import Run
from arena.store.schema import Record
from uno_engine import Acted
from uno_engine.rollouts import calls_uno

_POINTS = 64
"""Roughly how many times the chance is estimated in a match, apart from deals and forfeits.

All seats use the same decisions, so their interpolated chances also add up to 1.
"""


@dataclass(frozen=True)
class Chance:
    """A seat's chance of winning the match, just before one decision."""

    round: int
    decision: int
    chance: float


@dataclass(frozen=True)
class PostMortem:
    name: str
    label: str
    """The seat's name at the table, with its number if the bot has several seats."""
    seat: int
    person: bool
    result: float
    """The seat's share of the win."""
    forfeited: bool
    """Whether any seat of the match forfeited."""
    chances: list[Chance]
    worst: list[Mistake]
    """Every decision that was clearly wrong, the costliest first."""


def is_person(run: Run, name: str) -> bool:
    return any(bot.person and bot.name == name for bot in run.manifest.bots)


def post_mortem(
    run: Run,
    record: Record,
    seat: int,
    advance: Callable[[float], None],
    only_round: int | None = None,
) -> PostMortem:
    """Review one seat's play. With `only_round`, stop just after the following deal."""
    replay, playouts = Replay(record, seed := run.manifest.game.seed), playouts_of(record, seed)
    match, decisions = replay.match, len(record.thinking_us)
    reviewed = record.rounds if only_round is None else [record.rounds[only_round - 1]]
    spacing = sum(isinstance(e, Acted) for events in reviewed for e in events) // _POINTS + 1
    proposer = Proposer(match, seat)
    chances: list[Chance] = []
    mistakes: list[Mistake] = []
    forfeits = dict(forfeits_of(record))
    for step in replay.steps():
        advance(step.number / decisions)
        if only_round and len(match.rounds) < only_round:
            continue
        new_round = not chances or chances[-1].round != len(match.rounds)
        is_at_forfeit = step.number in forfeits or step.number - 1 in forfeits
        if new_round or is_at_forfeit or step.number % spacing == 0:
            out = [forfeiter for at, forfeiter in forfeits.items() if at < step.number]
            now = chance_of_winning(match, seat, out)
            chances.append(Chance(len(match.rounds), step.number, round(now, 4)))
        if only_round and len(match.rounds) > only_round:
            break
        if step.acted.seat == seat and step.is_own_choice:
            chosen = step.acted.action, calls_uno(match.state, step.acted)
            judged = [
                Position.at(replay, chosen, better, playouts).judge()
                for choice, better in proposer.rank().proposals(chosen).items()
                if can_be_judged(choice)
            ]
            mistakes += filter(None, judged)
    return PostMortem(
        name=record.bots[seat],
        label=seat_names(record.bots)[seat],
        seat=seat,
        person=is_person(run, record.bots[seat]),
        result=record.share(seat),
        forfeited=bool(record.forfeits),
        chances=chances,
        worst=sorted(mistakes, key=lambda mistake: -mistake.cost),
    )
