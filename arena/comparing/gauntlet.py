"""`arena compare --against`: NEW and OLD each play the same deals against every bot of a field."""

from __future__ import annotations

import dataclasses
from collections import Counter, defaultdict, deque

from arena.comparing.compare import CompareScheduler, comparison
from arena.comparing.extending import extend
from arena.comparing.sprt_feed import PairedSprt
from arena.results.comparison import FieldComparison, Opponent
from arena.runner.kinds import RunKind
from arena.runner.scheduler import SessionContext, SessionOptions
from arena.runner.session import resuming_with
from arena.stats.likelihood import Scores, mean
from arena.stats.score_range import ScoreRange
from arena.store.index import Index
from arena.store.reader import Warn
from arena.store.run import Run
from arena.store.tally import share_of
from arena.worker.messages import Block

_DIFFERENCES = ScoreRange(-1.0, 1.0)


class GauntletScheduler(CompareScheduler):
    """A scheduler that gives deal d to NEW as set 2d − 1 and to OLD as set 2d.

    The opponents take the deals in turn.
    """

    sprt_class = PairedSprt

    def __init__(self, context: SessionContext, session: SessionOptions) -> None:
        super().__init__(context, session)
        self._ready: deque[Block] = deque()

    def next_sets(self, matches: int) -> Block | None:
        bots, players = self.bots, self.run.manifest.game.players
        field = bots[2:]
        if not (self._ready or self.numbers.are_used_up()):
            by_lineup = defaultdict(list)
            for number, size in self.numbers.take(2 * len(field) * matches):
                by_lineup[_deal_of(number) % len(field), (number - 1) % 2].append((number, size))
            self._ready.extend(
                Block(
                    (bots[side], *[field[opponent]] * (players - 1)),
                    tuple(sets),
                    deals={number: _deal_of(number) for number, _ in sets},
                    # Each side gets its own opponent processes, so that none can remember a deal.
                    side=side,
                )
                for (opponent, side), sets in by_lineup.items()
            )
        return self._ready.popleft() if self._ready else None

    def is_exhausted(self) -> bool:
        return not self._ready and super().is_exhausted()


def _result(index: Index, warn: Warn) -> FieldComparison:
    names = [bot.name for bot in index.run.manifest.bots]
    shares: dict[int, float] = {}
    pairs: dict[str, Counter[tuple[float, float]]] = {name: Counter() for name in names[2:]}
    for number, outcome in index.outcomes():
        shares[number] = share_of(outcome, names[(number - 1) % 2])
        if number % 2 == 0 and number - 1 in shares:
            opponent = names[2 + _deal_of(number) % len(pairs)]
            pairs[opponent][shares.pop(number - 1), shares.pop(number)] += 1
    ordered, even = PairedSprt.of_log(index), 1 / index.run.manifest.game.players
    test, overall = ordered.test, _against("", sum(pairs.values(), Counter()))
    low, high = (round(edge - even, 6) for edge in test.conclusion()[1])
    against = [_against(name, met) for name, met in pairs.items()]
    if len(against) == 1:
        against = [dataclasses.replace(against[0], interval=(low, high))]
    differences: Counter[str] = Counter()
    for (new, old), sets in sorted(sum(pairs.values(), Counter()).items(), key=_lead):
        differences[f"{new - old:+z.3g}"] += sets
    return dataclasses.replace(
        comparison(FieldComparison, index, ordered, warn),
        against=against,
        overall=dataclasses.replace(overall, interval=(low, high)),
        set_differences=dict(differences),
        tested_differences=(test.hypotheses[0] - even, test.hypotheses[1] - even),
        difference_less_luck=mean(test.scores) - even
        if ordered.cancels_luck and test.sets
        else None,
    )


def _lead(counted: tuple[tuple[float, float], int]) -> float:
    (new, old), _ = counted
    return new - old


def in_whole_pairs(matches: int, players: int) -> int:
    """Return a number of matches rounded up to whole pairs of sets, since only those count."""
    return matches + -matches % (2 * players)


def _extend(run: Run, matches: int, warn: Warn) -> Run:
    return extend(run, in_whole_pairs(matches, run.manifest.game.players), warn)


KIND = RunKind(result=_result, resume=resuming_with(GauntletScheduler), extend=_extend)


def _deal_of(number: int) -> int:
    return (number + 1) // 2


def _against(name: str, pairs: Counter[tuple[float, float]]) -> Opponent:
    def scores(new: int, old: int) -> Scores:
        found: Counter[float] = Counter()
        for (ours, theirs), sets in pairs.items():
            found[new * ours + old * theirs] += sets
        return found

    new, old = (round(mean(scores(*weights)), 6) if pairs else 0.0 for weights in ((1, 0), (0, 1)))
    low, high = _DIFFERENCES.interval(scores(1, -1))
    return Opponent(name, pairs.total(), new, old, (round(low, 6), round(high, 6)))
