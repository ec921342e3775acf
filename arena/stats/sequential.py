"""The generalised sequential probability ratio test, on logistic Elo."""

from __future__ import annotations

import math
from collections import defaultdict
from typing import Literal

from arena.stats.elo import win_rate
from arena.stats.intervals import Interval, fixed_interval
from arena.stats.likelihood import Scores, constrained_log_loss, mean, with_unseen
from arena.stats.score_range import SHARES, ScoreRange
from arena.stats.stopped_interval import ERROR_RATE, stopped_interval

BOUND = math.log((1 - ERROR_RATE) / ERROR_RATE)
Verdict = Literal["better", "not_better", "undecided"]


def log_likelihood_ratio(scores: Scores, players: int, elo0: float, elo1: float) -> float:
    """The evidence that the candidate is `elo1` above its opponents, rather than `elo0`."""
    padded = with_unseen(scores, players)
    return constrained_log_loss(padded, win_rate(elo0, players)) - constrained_log_loss(
        padded, win_rate(elo1, players)
    )


def normal_log_likelihood_ratio(scores: Scores, players: int, elo0: float, elo1: float) -> float:
    """Return `log_likelihood_ratio` for scores that are not shares, by a normal approximation.

    Allowing for their farthest possible values would cost most of what taking luck out gains.
    """
    centre, (_, variance) = mean(scores), _moments(scores)
    misfit0, misfit1 = (variance + (centre - win_rate(elo, players)) ** 2 for elo in (elo0, elo1))
    return sum(scores.values()) / 2 * math.log(misfit0 / misfit1)


def _moments(scores: Scores) -> tuple[float, float]:
    """The mean and variance. One imagined sweep each way keeps a short run's away from zero."""
    padded = dict(scores)
    for sweep in (0.0, 1.0):
        padded[sweep] = padded.get(sweep, 0.0) + 1
    centre = mean(padded)
    return centre, sum(n * (s - centre) ** 2 for s, n in padded.items()) / sum(padded.values())


class SequentialTest:
    """A sequential test, which takes the candidate's score in each set until it has a verdict.

    The sets must come in their planned order.
    """

    def __init__(self, players: int, elo0: float, elo1: float, span: ScoreRange = SHARES) -> None:
        self.span = span
        self._players = players
        self._elos = (elo0, elo1)
        self.scores: defaultdict[float, float] = defaultdict(float)
        self.sets = 0
        self.llr = 0.0
        self.verdict: Verdict = "undecided"
        self._next_look = 1

    @property
    def bound(self) -> float:
        """The ratio at which the test stops.

        It is raised while few sets differ from an even share, or near-identical bots see 6% errors.
        """
        differing = self.sets - self.scores.get(round(1 / self._players, 9), 0.0)
        return BOUND * (1 + 2 / (differing + 16))

    def add(self, score: float, weight: float = 1.0) -> None:
        self.scores[round(score, 9)] += weight
        self.sets += 1
        if self.sets >= self._next_look:
            self.look()

    def look(self) -> None:
        """Work the ratio out. That costs as much as a set, so `add` does it only every 0.5%."""
        self._next_look = self.sets + 1 + self.sets // 200
        ratio = log_likelihood_ratio if self.span is SHARES else normal_log_likelihood_ratio
        self.llr = ratio(self.scores, self._players, *self._elos)
        if abs(self.llr) >= self.bound:
            self.verdict = "better" if self.llr > 0 else "not_better"

    @property
    def hypotheses(self) -> Interval:
        """The mean scores that stand for `elo0` and `elo1`."""
        return win_rate(self._elos[0], self._players), win_rate(self._elos[1], self._players)

    def conclusion(self) -> tuple[Verdict, Interval]:
        """Return the verdict, and a 95% interval of the mean score that agrees with it.

        Before the test stops, the interval is one that holds at any time. The ratio grows only so
        fast however wide a gap is, so that interval may already have ruled a hypothesis out.
        """
        if self.verdict == "undecided":
            low, high = self.span.interval(self.scores)
            if low > self.hypotheses[0]:
                return "better", (low, high)
            return "not_better" if high < self.hypotheses[1] else "undecided", (low, high)
        sets, (_, variance) = sum(self.scores.values()), _moments(self.scores)
        low, high = stopped_interval(sets, mean(self.scores), variance, self.hypotheses)
        if self.span is SHARES:  # A few lopsided sets reach further than a normal curve does.
            least, most = fixed_interval(self.scores, self._players)
            low, high = (low, max(high, most)) if self.llr > 0 else (min(low, least), high)
        return self.verdict, (max(low, self.span.low), min(high, self.span.high))

    def sets_to_go(self) -> int:
        """About how many more sets a verdict needs, if the win rate so far is the true one.

        The ratio moves like a Brownian motion, whose mean time to leave an interval is known.
        """
        centre, variance = _moments(self.scores)
        low, high = self.hypotheses
        spread = (high - low) ** 2 / variance
        drift = (high - low) * (centre - (low + high) / 2) / variance
        bound = self.bound
        # Mirrored, so that the drift is upward and no exponential overflows.
        here, pull = math.copysign(1, drift) * self.llr, 2 * abs(drift) / spread
        if pull < 1e-3:
            return max(1, round((bound**2 - here**2) / spread))
        ends_high = math.expm1(-pull * (here + bound)) / math.expm1(-pull * 2 * bound)
        return max(1, round((bound * (2 * ends_high - 1) - here) / abs(drift)))
