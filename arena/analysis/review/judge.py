"""The judgement of single decisions, using only what the seat knew.

A judgement depends only on its own match, so the review of a run and the review of that match agree
on it.
"""

from __future__ import annotations

import statistics
from dataclasses import dataclass

from arena.advice.choices import NOT_BLUFFING, NOT_CHALLENGING, Answer, Choice
from arena.analysis.replaying import Replay
from arena.analysis.review.playouts import Playouts
from arena.analysis.review.reactions import Reactions
from arena.stats.intervals import Z95
from arena.store.schema import Record
from uno_engine import Action, View
from uno_engine.rollouts import ValueFunction, sampling_seed

_STAGES = ((24, 0.0), (96, 1.0), (500, 2.5))
"""For each stage, the number of fresh samples and the lead, in standard errors, needed to pass."""
_APART = 1 << 40


@dataclass(frozen=True)
class Mistake:
    """What one decision cost, judged by what the seat knew."""

    match: int
    decision: int
    position: str
    chose: str
    better: str
    cost: float
    """How much of the chance of winning the match was lost."""
    error: float
    """Half the width of its 95% interval."""
    chance: float
    """The chance of winning after the choice, estimated from what the seat knew."""
    hand: list[str]
    top: str
    """The top card. A wild has the colour that was named, as in `W:G`."""
    other_hand_sizes: list[int]
    seat: int
    bots: list[str]
    """The match's bots, by seat."""
    phase: str
    penalty: int
    """How many cards the seat would have had to draw for a penalty."""


def can_be_judged(choice: Choice) -> bool:
    """Return whether a single choice of this kind can be judged in isolation.

    Challenges cannot, because sampled hands ignore how often the opponent really bluffs. Nor can a
    bluff that was not made, because the log does not show whether it would have been challenged.
    """
    return choice not in (NOT_BLUFFING, NOT_CHALLENGING) and choice.chose != "challenge"


def playouts_of(record: Record, seed: str) -> Playouts:
    """Return play-outs in which the seats react as they did in this one match."""
    replay, reactions = Replay(record, seed), Reactions()
    for step in replay.steps():
        reactions.note(record.bots, replay.match.state, step)
    return reactions.playouts(record.bots)


@dataclass(frozen=True)
class Position:
    """A decision and the action that is proposed for it, kept to be judged later."""

    match: int
    bots: list[str]
    decision: int
    view: View
    chosen: Answer
    better: Action
    seed: int
    playouts: Playouts

    @staticmethod
    def at(replay: Replay, chosen: Answer, better: Action, playouts: Playouts) -> Position:
        match = replay.match
        view, number = match.round.view(match.seat), match.decisions + 1
        record, seed = replay.record, sampling_seed(match)
        return Position(record.match, record.bots, number, view, chosen, better, seed, playouts)

    def judge(self) -> Mistake | None:
        """Return the mistake, if the proposed action is clearly better."""
        view, start = self.view, self.seed + _APART
        value = ValueFunction(view.rules, view.scores, view.seat)
        for samples, lead in _STAGES:
            own, gains = [], []
            for seed in range(start, start := start + samples):
                state, stock = (
                    view.sample_round(seed)._state,
                    range(seed + _APART, seed + _APART + 1),
                )
                (mine,) = self.playouts.worths(state, self.chosen, value, stock)
                (other,) = self.playouts.worths(state, (self.better, True), value, stock)
                own.append(mine)
                gains.append(other - mine)
            cost = statistics.fmean(gains)
            error = (statistics.fmean([(gain - cost) ** 2 for gain in gains]) / samples) ** 0.5
            if cost <= lead * error:
                return None
        return self._mistake(cost, Z95 * error, statistics.fmean(own))

    def _mistake(self, cost: float, error: float, chance: float) -> Mistake:
        view, (action, called_uno) = self.view, self.chosen
        top = f"{view.top}:{view.color or '?'}" if view.top.is_wild else view.top.text
        hand = [card.text for card in view.hand]
        sizes = [n for seat, n in enumerate(view.hand_sizes) if seat != view.seat]
        return Mistake(
            match=self.match,
            decision=self.decision,
            position=f"{' '.join(hand)} on {top}, against {', '.join(map(str, sizes))}",
            chose=action.text if called_uno else f"{action} with no UNO",
            better=self.better.text,
            cost=round(cost, 5),
            error=round(error, 5),
            chance=round(chance, 5),
            hand=hand,
            top=top,
            other_hand_sizes=sizes,
            seat=view.seat,
            bots=self.bots,
            phase=str(view.phase),
            penalty=view.penalty,
        )
