"""One match as it went for a seat: its chances, its luck, and its worst decisions."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from arena.analysis.replaying import Replay
from arena.analysis.review.judge import Answer, Mistake, Position
from arena.store.schema import Record
from sample_bots.master import Master
from uno_engine.rollouts import ValueFunction, advantage, chance, sampling_seed

_POINTS = 48
"""About how often the chance is worked out, besides at each deal."""
_CHANCE_SAMPLES = 200
_ADVANTAGE_SAMPLES = 96
_ROUGH_SAMPLES, _CAREFUL_SAMPLES = 40, 1200
_CONFIRMED, _SHOWN = 10, 3


@dataclass(frozen=True)
class Chance:
    """A seat's chance of winning the match, just before one decision."""

    round: int
    decision: int
    chance: float


@dataclass(frozen=True)
class PostMortem:
    """How one match went for a seat.

    Its `result` is an even share, plus `own_play`, `others_play` and `luck`.
    """

    name: str
    seat: int
    result: float
    forfeited: bool
    """Whether any seat forfeited. What the rest does not explain is then not luck alone."""
    own_play: float
    others_play: float
    luck: float
    chances: list[Chance]
    worst: list[Mistake]


def post_mortem(
    record: Record, seed: str, seat: int, advance: Callable[[float], None]
) -> PostMortem:
    replay = Replay(record, seed)
    match, decisions = replay.match, len(record.thinking_us)
    chances: list[Chance] = []
    suspects: list[tuple[tuple[float, Answer], Position]] = []
    played = {True: 0.0, False: 0.0}
    for step in replay.steps():
        advance(step.number / decisions)
        worth, is_own = ValueFunction(match.rules, match.scores, seat), step.acted.seat == seat
        new_round = not chances or chances[-1].round != len(match.rounds)
        if new_round or step.number % (decisions // _POINTS + 1) == 0:
            now = chance(match.state, worth, sampling_seed(match), _CHANCE_SAMPLES)
            chances.append(Chance(len(match.rounds), step.number, round(now, 4)))
        played[is_own] += advantage(match, step.acted, worth, _ADVANTAGE_SAMPLES)
        # Samples deal a bluff as often as any hand, so they cannot judge a challenge.
        if is_own and step.is_own_choice and "challenge" not in match.legal_actions:
            moment = Position.at(replay, step)
            # The heuristic's play-outs misjudge a stronger bot's choices, so `master` has a veto.
            if moment.chosen == (Master().choose(moment.view), True):
                continue
            others = [(a, True) for a in match.legal_actions if (a, True) != moment.chosen]
            suspects.append((moment.best_of(others, _ROUGH_SAMPLES), moment))
    suspects.sort(key=lambda suspect: -suspect[0][0])
    verdicts = (m.confirm(other, _CAREFUL_SAMPLES) for (_, other), m in suspects[:_CONFIRMED])
    luck = record.share(seat) - 1 / len(record.bots) - sum(played.values())
    return PostMortem(
        name=record.bots[seat],
        seat=seat,
        result=record.share(seat),
        forfeited=bool(record.forfeits),
        own_play=round(played[True], 4),
        others_play=round(played[False], 4),
        luck=round(luck, 4),
        chances=chances,
        worst=sorted(filter(None, verdicts), key=lambda verdict: -verdict.cost)[:_SHOWN],
    )
