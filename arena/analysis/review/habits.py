"""Where a bot loses win rate: its advantages against the reference, summed by kind of choice.

One advantage is mostly hindsight, but that cancels in the mean. A set is one observation.
"""

from __future__ import annotations

import heapq
import math
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from scipy.special import stdtrit

from arena.analysis.replaying import Replay, Step
from arena.analysis.review.judge import SITUATIONS, Mistake, Position, kind_of, situations
from arena.store.schema import Record
from uno_engine.policies import heuristic_action
from uno_engine.rollouts import SAMPLES, ValueFunction, advantage, calls_uno

_FALSE_ALARMS = 0.025
"""The chance of naming any habit for a bot that has none, over all that were looked at."""
_LEAST_COST = 0.003
_LEAST_TIMES = 10
_CANDIDATES, _ROUGH_SAMPLES = 48, 48
_CONFIRMED, _CAREFUL_SAMPLES = 4, 600
_EXAMPLES = 2
_USUAL_ROUND, _FEWEST_SAMPLES = 80, 3
"""A round with more decisions than usual gets fewer play-outs for each, which biases nothing."""
ALWAYS = ""


class Choice(NamedTuple):
    """A kind of choice: what the bot chose, and what the reference would have chosen instead."""

    chose: str
    instead_of: str
    detail: str
    """What differed, if the card was the reference's too: `color`, `target` or `uno`."""


@dataclass(frozen=True)
class Cost:
    """What some of a bot's choices cost it, with a 95% interval."""

    when: str
    times: int
    cost: float
    """The win rate that is lost."""
    interval: tuple[float, float]


@dataclass(frozen=True)
class Habit:
    """A kind of choice that clearly costs a bot wins, with its worst situation and examples."""

    choice: Choice
    total: Cost
    worst_when: Cost | None
    examples: list[Mistake]


@dataclass
class _Sums:
    times: int = 0
    by_set: defaultdict[int, float] = field(default_factory=lambda: defaultdict(float))


_Candidate = tuple[tuple[float, int, int], Position, tuple[str, str]]


class Costs:
    """Adds up what one bot's choices cost it, by kind of choice and situation."""

    def __init__(self) -> None:
        self.rounds = 0
        self.matches: Counter[int] = Counter()
        """The number of matches in each set."""
        self._sums: defaultdict[tuple[Choice | None, str], _Sums] = defaultdict(_Sums)
        self._moments: defaultdict[Choice, list[_Candidate]] = defaultdict(list)

    def edge(self) -> Cost:
        """Return the cost of all of the bot's choices together."""
        return self._cost(None, ALWAYS)[0]

    def habits(self) -> list[Habit]:
        """Return the kinds of choice that clearly cost something, the costliest first."""
        if len(self.matches) < 2:
            return []
        choices = sorted(self._moments)
        # Half of the allowance is for whole habits, and half for their parts.
        sure, very_sure = (
            stdtrit(len(self.matches) - 1, 1 - _FALSE_ALARMS / 2 / max(looks, 1))
            for looks in (len(choices), len(choices) * len(SITUATIONS))
        )
        habits = []
        for choice in choices:
            whole, error = self._cost(choice, ALWAYS)
            parts = [self._cost(choice, when) for when in SITUATIONS]
            clear = [part for part, its_error in parts if _is_clear(part, its_error, very_sure)]
            if _is_clear(whole, error, sure):
                telling = [part for part in clear if _stands_out(part, whole)]
                worst = max(telling, key=lambda part: part.cost, default=None)
                habits.append(Habit(choice, whole, worst, self._examples(choice, ALWAYS)))
            elif clear:
                worst = max(clear, key=lambda part: part.cost)
                habits.append(Habit(choice, worst, None, self._examples(choice, worst.when)))
        return sorted(habits, key=lambda habit: -habit.total.cost)

    def note(self, choice: Choice, replay: Replay, step: Step, cost: float) -> None:
        when = situations(replay.match)
        for key in ((None, ALWAYS), (choice, ALWAYS), *((choice, each) for each in when)):
            self._sums[key].times += 1
            self._sums[key].by_set[replay.record.set] += cost
        # The costliest in hindsight are the candidates, whatever order the log is in.
        kept, rank = self._moments[choice], (cost, replay.record.match, step.number)
        if len(kept) < _CANDIDATES or rank > kept[0][0]:
            keep = heapq.heappush if len(kept) < _CANDIDATES else heapq.heappushpop
            keep(kept, (rank, Position.at(replay, step), when))

    def _cost(self, choice: Choice | None, when: str) -> tuple[Cost, float]:
        sums, matches, sets = self._sums[choice, when], self.matches.total(), len(self.matches)
        cost = math.fsum(sums.by_set.values()) / max(matches, 1)
        spread = sum((sums.by_set.get(s, 0.0) - cost * n) ** 2 for s, n in self.matches.items())
        error = math.sqrt(spread * sets / (sets - 1)) / matches if sets > 1 else 1.0
        margin = min(float(stdtrit(max(sets - 1, 1), 0.975)) * error, 1.0)
        interval = (round(cost - margin, 5), round(cost + margin, 5))
        return Cost(when, sums.times, round(cost, 5), interval), error

    def _examples(self, choice: Choice, when: str) -> list[Mistake]:
        in_order = sorted(self._moments[choice], reverse=True)
        kept = [(m, rank[0]) for rank, m, its in in_order if when in (ALWAYS, *its)]
        if "challenge" in choice:  # Samples deal a bluff as often as any hand, so these go by fact.
            return [m.verdict(m.reference, cost, 0.0) for m, cost in kept[:_EXAMPLES] if cost > 0]
        ranked = sorted(
            (m for m, _ in kept), key=lambda m: -m.best_of([m.reference], _ROUGH_SAMPLES)[0]
        )
        confirmed = filter(
            None, (m.confirm(m.reference, _CAREFUL_SAMPLES) for m in ranked[:_CONFIRMED])
        )
        return sorted(confirmed, key=lambda verdict: -verdict.cost)[:_EXAMPLES]


def _is_clear(found: Cost, error: float, sure: float) -> bool:
    return found.times >= _LEAST_TIMES and found.cost > max(_LEAST_COST, sure * error)


def _stands_out(part: Cost, whole: Cost) -> bool:
    """Return whether a part surely costs more each time than its habit, and much in all."""
    share = part.times / whole.times
    return part.interval[0] > 1.25 * share * whole.cost and part.cost > whole.cost / 3


def add_match(record: Record, seed: str, costs: dict[str, Costs]) -> None:
    """Add a match's choices to the costs of those of its bots that are in `costs`."""
    replay = Replay(record, seed)
    match = replay.match
    length = max(len(record.thinking_us) / len(record.rounds), _USUAL_ROUND)
    samples = max(round(SAMPLES * (_USUAL_ROUND / length) ** 1.5), _FEWEST_SAMPLES)
    for name in (name for name in record.bots if name in costs):
        costs[name].matches[record.set] += 1
        costs[name].rounds += len(record.rounds)
    for step in (step for step in replay.steps() if step.is_own_choice):
        acted, own = step.acted, costs.get(record.bots[step.acted.seat])
        reference = heuristic_action(match.state)
        if own is None or (acted.action is reference and calls_uno(match.state, acted)):
            continue
        same_card = acted.action.card is not None and acted.action.card is reference.card
        detail = "color" if acted.action.color else "target"
        detail = "uno" if not calls_uno(match.state, acted) else detail if same_card else ""
        choice = Choice(
            kind_of(acted.action), kind_of(acted.action if detail else reference), detail
        )
        worth = ValueFunction(match.rules, match.scores, acted.seat)
        own.note(choice, replay, step, -advantage(match, acted, worth, samples))
