"""A bot's costly habits: what the proposed actions would have gained, by kind of choice.

The gain at a single decision is mostly hindsight, which cancels out in the mean. Each set counts as
one observation.
"""

from __future__ import annotations

import heapq
import math
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from scipy.special import stdtrit

from arena.advice.choices import ALWAYS, BLUFFING, NOT_BLUFFING, NOT_CHALLENGING, SITUATIONS, Choice
from arena.advice.tips import Tip
from arena.analysis.review.judge import Mistake, Position
from arena.results.proof import Measured

_FALSE_ALARMS = 0.025
"""The chance of reporting any habit at all for a bot that has none."""
_LEAST_COST = 0.003
_LEAST_TIMES = 10
_CANDIDATES, _CONFIRMED, _EXAMPLES = 24, 3, 2


@dataclass(frozen=True)
class Cost:
    """What some of a bot's choices cost it, with a 95% interval."""

    when: str
    times: int
    cost: float
    """The win rate that is lost."""
    interval: tuple[float, float]


@dataclass(frozen=True)
class Remedy:
    """A tip for a habit, and the win rate that the bot loses by not following it."""

    tip: Tip
    total: Cost
    measured: Measured | None = None


@dataclass(frozen=True)
class Habit:
    """A kind of choice that costs a bot wins, with its worst situation, a tip and examples."""

    choice: Choice
    total: Cost
    worst_when: Cost | None = None
    remedy: Remedy | None = None
    examples: list[Mistake] = field(default_factory=list)
    measured: Measured | None = None
    """What the bot gained when a proof overruled it."""


@dataclass
class _Sums:
    times: int = 0
    by_set: defaultdict[int, float] = field(default_factory=lambda: defaultdict(float))


_Rank = tuple[float, int, int]
_Candidate = tuple[_Rank, Position, tuple[str, str]]


def _is_a_question(choice: Choice) -> bool:
    """Return whether play-outs overrate this change, because of an effect that they leave out.

    A challenge reveals the other hand, and an opponent may learn to challenge a bot that bluffs.
    """
    return choice.chose == "challenge" or choice == NOT_BLUFFING


class Costs:
    """The running totals of what one bot's choices cost, by kind of choice and situation or tip."""

    def __init__(self, tips: dict[Choice, list[Tip]]) -> None:
        self.tips = tips
        self.rounds = 0
        self.matches: Counter[int] = Counter()
        """The number of matches in each set."""
        self._sums: defaultdict[tuple[Choice | None, str | Tip], _Sums] = defaultdict(_Sums)
        self._candidates: defaultdict[Choice, list[_Candidate]] = defaultdict(list)

    def note(self, of_set: int, choice: Choice, parts: tuple[str | Tip, ...], cost: float) -> None:
        """Count one decision's cost under each of these situations or tips."""
        keys: list[tuple[Choice | None, str | Tip]] = [(choice, part) for part in parts]
        if ALWAYS in parts and choice != NOT_CHALLENGING and not _is_a_question(choice):
            keys.append((None, ALWAYS))
        for key in keys:
            self._sums[key].times += 1
            self._sums[key].by_set[of_set] += cost

    def would_keep(self, choice: Choice, rank: _Rank) -> bool:
        """Return whether a decision is costly enough in hindsight to be tried as an example."""
        kept = self._candidates[choice]
        return rank[0] > 0 and (len(kept) < _CANDIDATES or rank > kept[0][0])

    def keep(self, choice: Choice, candidate: _Candidate) -> None:
        kept = self._candidates[choice]
        (heapq.heappush if len(kept) < _CANDIDATES else heapq.heappushpop)(kept, candidate)

    def edge(self) -> Cost:
        """Return the total cost of all the choices that can be evaluated from a log."""
        return self._cost(None, ALWAYS)[0]

    def findings(self) -> tuple[list[Habit], list[Habit]]:
        """Return the habits that clearly cost something, the costliest first, and the questions."""
        if len(self.matches) < 2:
            return [], []
        choices = sorted({choice for choice, part in self._sums if choice and part == ALWAYS})
        # Half of the false-alarm rate goes to whole habits, and half to single situations.
        sure, very_sure = (
            stdtrit(len(self.matches) - 1, 1 - _FALSE_ALARMS / 2 / max(looks, 1))
            for looks in (len(choices), len(choices) * len(SITUATIONS))
        )
        habits, questions = [], []
        challenges = sum(self._sums[c, ALWAYS].times for c in choices if c.chose == "challenge")
        for choice in choices:
            whole, error = self._cost(choice, ALWAYS)
            parts = [self._cost(choice, when) for when in SITUATIONS]
            clear = [part for part, its_error in parts if _is_clear(part, its_error, very_sure)]
            if _is_a_question(choice):  # A question makes no claim, so it needs less evidence.
                hope = whole.cost + (-error if choice == NOT_BLUFFING else error)
                is_open = whole.times >= _LEAST_TIMES and hope > _LEAST_COST
                questions += [Habit(choice, whole)] if is_open else []
            elif _is_clear(whole, error, sure):
                telling = [part for part in clear if _stands_out(part, whole)]
                worst = max(telling, key=lambda part: part.cost, default=None)
                habits.append(self._habit(choice, whole, worst))
            elif clear:
                habits.append(self._habit(choice, max(clear, key=lambda part: part.cost), None))
            elif choice == NOT_CHALLENGING and whole.times >= max(_LEAST_TIMES, challenges):
                # Seeing the other hand may be worth more than the play-outs show.
                questions.append(Habit(choice, whole))
        if any(habit.choice == BLUFFING for habit in habits):
            # A bot that bluffs may later bluff with a Wild Draw Four that it is told to keep.
            # Play-outs never do that, so they cannot judge the advice.
            keeping = [h for h in habits if h.choice.chose == "W4" and not h.choice.detail]
            questions += [Habit(habit.choice, habit.total) for habit in keeping]
            habits = [habit for habit in habits if habit not in keeping]
        habits.sort(key=lambda habit: -habit.total.cost)
        return habits, questions

    def _habit(self, choice: Choice, total: Cost, worst: Cost | None) -> Habit:
        remedies = [Remedy(tip, self._cost(choice, tip)[0]) for tip in self.tips.get(choice, ())]
        gaining = [r for r in remedies if r.total.interval[0] > 0 and r.total.times >= _LEAST_TIMES]
        remedy = max(gaining, key=lambda r: r.total.cost, default=None)
        return Habit(choice, total, worst, remedy, self._examples(choice, total.when))

    def _cost(self, choice: Choice | None, part: str | Tip) -> tuple[Cost, float]:
        sums, matches, sets = self._sums[choice, part], self.matches.total(), len(self.matches)
        cost = math.fsum(sums.by_set.values()) / max(matches, 1)
        spread = sum((sums.by_set.get(s, 0.0) - cost * n) ** 2 for s, n in self.matches.items())
        error = math.sqrt(spread * sets / (sets - 1)) / matches if sets > 1 else 1.0
        margin = min(float(stdtrit(max(sets - 1, 1), 0.975)) * error, 1.0)
        interval = (round(cost - margin, 5), round(cost + margin, 5))
        when = part if isinstance(part, str) else ALWAYS
        return Cost(when, sums.times, round(cost, 5), interval), error

    def _examples(self, choice: Choice, when: str) -> list[Mistake]:
        found: list[Mistake] = []
        for _, position, its in sorted(self._candidates[choice], reverse=True):
            if len(found) < _CONFIRMED and when in (ALWAYS, *its):
                found += filter(None, [position.judge()])
        return sorted(found, key=lambda mistake: -mistake.cost)[:_EXAMPLES]


def _is_clear(found: Cost, error: float, sure: float) -> bool:
    return found.times >= _LEAST_TIMES and found.cost > max(_LEAST_COST, sure * error)


def _stands_out(part: Cost, whole: Cost) -> bool:
    """Return whether a situation costs clearly more than average, and is much of the habit."""
    share = part.times / whole.times
    return part.interval[0] > 1.25 * share * whole.cost and part.cost > whole.cost / 3
