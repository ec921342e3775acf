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
    """Return the evidence that the candidate is `elo1` above its opponents, not `elo0`."""
    padded = with_unseen(scores, players)
    return constrained_log_loss(padded, win_rate(elo0, players)) - constrained_log_loss(
        padded, win_rate(elo1, players)
    )


def normal_log_likelihood_ratio(scores: Scores, players: int, elo0: float, elo1: float) -> float:
    """Return `log_likelihood_ratio` for scores that are not shares, by a normal approximation.

    The exact ratio allows for the most extreme possible scores, which would waste most of the gain
    from removing luck.
    """
    centre, (_, variance) = mean(scores), _moments(scores)
    misfit0, misfit1 = (variance + (centre - win_rate(elo, players)) ** 2 for elo in (elo0, elo1))
    return sum(scores.values()) / 2 * math.log(misfit0 / misfit1)


def _moments(scores: Scores) -> tuple[float, float]:
    """Return the mean and variance, with one imaginary 0 and 1 to keep the variance above zero."""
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
        """The log-likelihood ratio at which the test stops.

        It is raised while few sets differ from an even share. Without that, nearly identical bots
        would get a wrong verdict 6% of the time.
        """
        differing = self.sets - self.scores.get(round(1 / self._players, 9), 0.0)
        return BOUND * (1 + 2 / (differing + 16))

    def add(self, score: float, weight: float = 1.0) -> None:
        self.scores[round(score, 9)] += weight
        self.sets += 1
        if self.sets >= self._next_look:
            self.look()

    def look(self) -> None:
        """Update the ratio and the verdict.

        This costs as much as playing a set, so `add` calls it only when the sets have grown by
        0.5%.
        """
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

        Before the test stops, the interval is one that is valid at any time. The ratio has a top
        speed, however large the gap between the bots is, so that interval may rule out a hypothesis
        first.
        """
        if self.verdict == "undecided":
            low, high = self.span.interval(self.scores)
            if low > self.hypotheses[0]:
                return "better", (low, high)
            return "not_better" if high < self.hypotheses[1] else "undecided", (low, high)
        sets, (_, variance) = sum(self.scores.values()), _moments(self.scores)
        low, high = stopped_interval(sets, mean(self.scores), variance, self.hypotheses)
        # With a few lopsided sets, the normal approximation is too narrow on the far side.
        if self.span is SHARES:
            least, most = fixed_interval(self.scores, self._players)
            low, high = (low, max(high, most)) if self.llr > 0 else (min(low, least), high)
        return self.verdict, (max(low, self.span.low), min(high, self.span.high))

    def sets_to_go(self) -> int:
        """Estimate how many more sets a verdict needs, if the win rate so far is the true one.

        The ratio moves like a Brownian motion, whose mean time to leave an interval is known.
        """
        centre, variance = _moments(self.scores)
        low, high = self.hypotheses
        spread = (high - low) ** 2 / variance
        drift = (high - low) * (centre - (low + high) / 2) / variance
        bound = self.bound
        # The problem is mirrored so that the drift is upward and no exponential overflows.
        here, pull = math.copysign(1, drift) * self.llr, 2 * abs(drift) / spread
        if pull < 1e-3:
            return max(1, round((bound**2 - here**2) / spread))
        ends_high = math.expm1(-pull * (here + bound)) / math.expm1(-pull * 2 * bound)
        return max(1, round((bound * (2 * ends_high - 1) - here) / abs(drift)))
