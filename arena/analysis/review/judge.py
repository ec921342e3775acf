"""Kinds of choice, the situations in which they are made, and single decisions judged fairly."""

from __future__ import annotations

import statistics
from dataclasses import dataclass

from arena.analysis.replaying import Replay, Step
from uno_engine import Action, View
from uno_engine.match import Match
from uno_engine.policies import heuristic_action
from uno_engine.rollouts import calls_uno, sampling_seed, worths_as_seen

Answer = tuple[Action, bool]
"""An action, with whether UNO is called."""
SITUATIONS = (
    "an opponent has 2 cards or fewer",
    "every opponent has 3 cards or more",
    "holding 3 cards or fewer",
    "holding 4 to 7 cards",
    "holding 8 cards or more",
)
_FRESH = 1 << 50
_SURE = 2.5
"""Standard errors, on samples that played no part in picking the decision."""


def kind_of(action: Action) -> str:
    if action.card is None:
        return action.kind
    return (
        action.card.rank if action.card.is_wild else "number" if action.card.is_number else "action"
    )


def situations(match: Match) -> tuple[str, str]:
    sizes = [hand.size for hand in match.state.hands]
    own = sizes.pop(match.seat)
    return SITUATIONS[min(sizes) > 2], SITUATIONS[2 + (own > 3) + (own > 7)]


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


@dataclass(frozen=True)
class Position:
    """A decision, kept to be judged later."""

    match: int
    decision: int
    view: View
    chosen: Answer
    reference: Answer
    seed: int

    @staticmethod
    def at(replay: Replay, step: Step) -> Position:
        match = replay.match
        chosen = (step.acted.action, calls_uno(match.state, step.acted))
        view, reference = match.round.view(match.seat), (heuristic_action(match.state), True)
        return Position(
            replay.record.match, step.number, view, chosen, reference, sampling_seed(match)
        )

    def best_of(self, others: list[Answer], samples: int) -> tuple[float, Answer]:
        """Return the best alternative with a rough cost, which serves for ranking only.

        The largest of many noisy estimates is mostly noise.
        """
        own, *theirs = map(
            sum, worths_as_seen(self.view, [self.chosen, *others], self.seed, samples)
        )
        return (max(theirs) - own) / samples, others[theirs.index(max(theirs))]

    def confirm(self, other: Answer, samples: int) -> Mistake | None:
        own, theirs = worths_as_seen(self.view, [self.chosen, other], self.seed + _FRESH, samples)
        gains = [one - mine for one, mine in zip(theirs, own, strict=True)]
        cost = statistics.fmean(gains)
        error = (statistics.fmean([(gain - cost) ** 2 for gain in gains]) / samples) ** 0.5
        return self.verdict(other, cost, 1.96 * error) if cost > _SURE * error else None

    def verdict(self, other: Answer, cost: float, error: float) -> Mistake:
        view = self.view
        top = f"{view.top}:{view.color or '?'}" if view.top.is_wild else view.top
        sizes = ", ".join(str(n) for seat, n in enumerate(view.hand_sizes) if seat != view.seat)
        position = f"{' '.join(map(str, view.hand))} on {top}, against {sizes}"
        chose, better = (f"{a}{'' if uno else ' with no UNO'}" for a, uno in (self.chosen, other))
        return Mistake(
            self.match, self.decision, position, chose, better, round(cost, 5), round(error, 5)
        )
