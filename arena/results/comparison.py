"""The results of one line-up: `host`'s table, and `compare`'s verdict."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

from arena.referee.faults import TIMEOUT
from arena.results.base import BotFailure, BotResult, Result
from arena.results.document import BotName, Estimate, Line, TextTable
from arena.stats.sequential import Verdict
from arena.text.commands import command
from arena.text.labels import short_hash
from arena.text.reasons import brief, describe_faults
from arena.text.units import count

_FAULTS = "Faults"


@dataclass(frozen=True, kw_only=True)
class HostResult(Result):
    """The result of `host`. Its `bots` are in the order in which they were given."""

    retired: tuple[BotFailure, ...] = ()
    """The bots whose retirement stopped the run. With any, the figures are no verdict."""

    @property
    def failure(self) -> str | None:
        return "\n".join(f"{bot.name} was retired: {bot.reason}" for bot in self.retired) or None

    @property
    def summary(self) -> str:
        if self.retired:
            names = " and ".join(bot.name for bot in self.retired)
            return f"No verdict: the run stopped with the retirement of {names}."
        return self._conclusion() if self.matches else "No match has finished."

    @property
    def matches_to_try(self) -> int | None:
        is_open = self.kind == "host" and not self.retired and not self._has_a_leader()
        return 4 * self.matches if is_open else None  # Four times the matches halves each interval.

    def document(self) -> list[Line | TextTable]:
        summary = Line(self.summary, "strong")
        return [*self._figures(), Line(), summary] if self.matches else [summary]

    def why_retired(self, bot: BotResult) -> str | None:
        return next((each.reason for each in self.retired if each.name == bot.name), None)

    def about(self, name: str) -> list[Line | TextTable]:
        why = [Line(f"Retired: {brief(p.reason)}", "error") for p in self.retired if p.name == name]
        return [*super().about(name), *why]

    def for_page(self, private: bool) -> Self:
        return dataclasses.replace(
            self, retired=tuple(bot.for_page(private) for bot in self.retired)
        )

    def _conclusion(self) -> str:
        first, second, *_ = self._by_win_rate()
        if self._has_a_leader():
            return f"{first.name} is ahead by more than luck explains."
        advice = "Play more --matches" + (", or use `arena compare`" if len(self.bots) == 2 else "")
        return f"{first.name} and {second.name} are too close to call. {advice}."

    def _has_a_leader(self) -> bool:
        first, second, *_ = self._by_win_rate()
        return first.interval[0] > second.interval[1]

    def _figures(self) -> list[Line | TextTable]:
        """Return the table, then the faults if it has no column for them, and then any commits."""
        table = self._table()
        faults = [] if _FAULTS in table.headers else self.fault_lines()
        commits = [
            f"{b.name} is from commit {short_hash(b.commit)}." for b in self.bots if b.commit
        ]
        return [table, *faults, *(Line(text, "quiet") for text in commits)]

    def _by_win_rate(self) -> list[BotResult]:
        return sorted(self.bots, key=lambda bot: -bot.win_rate)

    def _table(self) -> TextTable:
        rows: list[list[str | Line]] = [
            [
                BotName(bot.name, bot=bot.name),
                f"{bot.wins:,.2f}".rstrip("0").rstrip("."),
                f"{bot.win_rate:.1%}",
                Estimate(
                    _percentages(bot.interval, 1 / self.players),
                    value=bot.win_rate,
                    interval=bot.interval,
                    even=1 / self.players,
                ),
                f"{bot.points_per_round:.1f}",
                self.faults_of(bot),
            ]
            for bot in self._by_win_rate()
        ]
        return TextTable(
            ("Bot", "Wins", "Win rate", "95% interval", "Points/round", _FAULTS), rows, (0, 5)
        )

    def _more_for_json(self) -> dict[str, Any]:
        return {"retired": [*map(dataclasses.asdict, self.retired)]} if self.retired else {}


@dataclass(frozen=True)
class Opponent:
    """How NEW and OLD each did against one opponent, or against the whole field."""

    name: str
    sets: int
    """The number of sets that NEW and OLD each played against it."""
    new: float
    old: float
    """`new` and `old` are their win rates."""
    interval: tuple[float, float]
    """The 95% interval of the difference in win rate."""

    def describe_difference(self) -> tuple[str, str]:
        low, high = self.interval
        edges = (f"{edge * 100:+.{_digits(edge, 0)}f}" for edge in (low, high))
        return f"{(self.new - self.old) * 100:+z.1f}", " to ".join(edges)


_NO_FIELD = Opponent("", 0, 0.0, 0.0, (-1.0, 1.0))


@dataclass(frozen=True, kw_only=True)
class Comparison(HostResult):
    """The result of `compare`: a verdict, with the test's figures.

    NEW is the first of its `bots`.
    """

    verdict: Verdict
    """The test's answer: "better", "not_better" or "undecided"."""
    elo: float
    """How far NEW is above OLD, in Elo. `elo_interval` is its 95% interval."""
    elo_interval: tuple[float, float]
    elo0: float
    elo1: float
    """The two hypotheses, as gains in Elo: `elo0` means not better, and `elo1` means better."""
    llr: float
    """The log-likelihood ratio. The test ends when it leaves `bounds`."""
    bounds: tuple[float, float]
    sets: int
    set_scores: dict[str, float]
    """The number of sets in which NEW had each score."""
    matches_needed: int
    """About how many more matches a verdict needs, while it is undecided."""
    win_rate_less_luck: float | None = None
    """NEW's win rate with luck removed. With `cancel_luck`, the Elo and intervals refer to this."""
    identical: bool | None = None
    """True if the two never chose differently."""
    against: Sequence[Opponent] = ()
    """Under `--against`, the figures against each bot of the field."""
    overall: Opponent = _NO_FIELD
    """Under `--against`, the figures against the whole field."""

    @property
    def why_not_better(self) -> str | None:
        new = self.bots[0]
        # A busy machine can cause a timeout, so only the other faults are certain to be bugs.
        if bugs := describe_faults({k: n for k, n in new.faults.items() if k != TIMEOUT}):
            return f"{new.name} had faults ({bugs}). See them with: {command('stats', self.run)}"
        if self.verdict == "undecided":
            return "the run ended before it reached a verdict."
        return None if self.verdict == "better" else f"{new.name} did not pass the comparison."

    @property
    def matches_to_try(self) -> int | None:
        # `matches_needed` is only an average. A generous cap costs nothing, because the test stops
        # at its verdict.
        is_open = self.matches_needed and not self.identical
        return self.matches + round(3 * self.matches_needed + 100, -2) if is_open else None

    def document(self) -> list[Line | TextTable]:
        if not self.matches or self.identical:
            return [Line(self.summary, "strong"), *self.fault_lines()]
        figures = [] if self.retired else [Line(), Line(self._test_figures())]
        return [Line(self.summary, "strong"), Line(), *self._figures(), *figures]

    def _conclusion(self) -> str:
        new, old, *_ = self.bots
        if self.identical:
            played = count(self.matches, "match")
            return f"{new.name} and {old.name} never chose differently, in {played}."
        if self.verdict == "better":
            below = f"is not {-self.elo0:g} Elo or more below"
            claim = "is better than" if self.elo0 >= 0 else below
            return f"{new.name} {claim} {old.name}: it {self._record()}"
        if self.verdict == "not_better" and self.elo1 == 0:
            return f"{new.name} is worse than {old.name}: it {self._record()}"
        if self.verdict == "not_better":
            return (
                f"{new.name} shows no gain as large as {self._least_gain()} over {old.name}"
                f"{', and is in fact worse' if self.elo_interval[1] < 0 else ''}: "
                f"it {self._record()}"
            )
        needed = int(float(f"{self.matches_needed:.2g}"))
        return f"Undecided: {new.name} {self._record()} About {needed:,} more matches are needed."

    def _least_gain(self) -> str:
        return f"{self.elo1:g} Elo"

    def _record(self) -> str:
        new = self.bots[0]
        even = f" (an even share is {1 / self.players:.1%})" if self.players > 2 else ""
        rate = f"{new.win_rate:.1%} of matches"
        if self.win_rate_less_luck is not None:
            rate += f", or {self.win_rate_less_luck:.1%} with luck taken out"
        interval = _percentages(new.interval, 1 / self.players)
        return f"wins {rate}{even}, 95% interval {interval}, {self.elo:+z.0f} Elo."

    def _test_figures(self) -> str:
        low, high = self.elo_interval
        scores = ", ".join(f"{n:g} × {score}" for score, n in self.set_scores.items())
        return (
            f"Elo {self.elo:+z.1f} ({low:+.1f} to {high:+.1f}). "
            f"LLR {self.llr:+z.2f}, bounds ±{self.bounds[1]:.2f}, for "
            f"{self.elo1:g} against {self.elo0:g} Elo with 5% errors.\n"
            f"Sets by score: {scores or 'none'}."
        )

    def _more_for_json(self) -> dict[str, Any]:
        names = [field.name for field in dataclasses.fields(self)]
        own = {
            name: getattr(self, name)
            for name in names[names.index("verdict") : names.index("identical") + 1]
        }
        plain = {
            name: list(v) if isinstance(v, tuple) else v for name, v in own.items() if v is not None
        }
        return plain | super()._more_for_json()


@dataclass(frozen=True, kw_only=True)
class FieldComparison(Comparison):
    """The result of `compare` with `against`. Its `bots` are NEW, OLD and then the field.

    Its Elo is the difference in win rate, converted at the scale that applies near an even share.
    """

    set_differences: Mapping[str, int] = dataclasses.field(default_factory=dict)
    """How many deals had each value of NEW's score minus OLD's."""
    tested_differences: tuple[float, float] = (0.0, 0.0)
    """The differences in win rate that `elo0` and `elo1` stand for."""
    difference_less_luck: float | None = None
    """The difference with luck removed. With `cancel_luck`, the overall interval refers to this."""

    def _record(self) -> str:
        difference, interval = self.overall.describe_difference()
        old = f"{self.bots[1].name}'s {self.overall.old:.1%}"
        record = f"wins {self.overall.new:.1%} against the field, to {old}"
        if self.difference_less_luck is not None:
            difference += f" points, or with luck taken out {self.difference_less_luck * 100:+z.1f}"
        return f"{record}: {difference} points, 95% interval {interval}."

    def _least_gain(self) -> str:
        return f"{self.tested_differences[1] * 100:.1f} points"

    def _test_figures(self) -> str:
        (new, old, *_), (none, least) = self.bots, self.tested_differences
        differences = ", ".join(f"{n} × {lead}" for lead, n in self.set_differences.items())
        return (
            f"The test is of {new.name}'s score less {old.name}'s, on the same deals. "
            f"LLR {self.llr:+z.2f}, bounds ±{self.bounds[1]:.2f}, for "
            f"{least * 100:+.1f} against {none * 100:+z.1f} points with 5% errors.\n"
            f"Pairs of sets by difference: {differences or 'none'}."
        )

    def _table(self) -> TextTable:
        rows = [
            (
                BotName(o.name, bot=o.name),
                f"{o.sets * self.players:,}",
                f"{o.new:.1%}",
                f"{o.old:.1%}",
                (described := o.describe_difference())[0],
                Estimate(described[1], value=o.new - o.old, interval=o.interval, even=0),
            )
            for o in self.against
        ]
        new, old, *_ = (bot.name for bot in self.bots)
        return TextTable(("Against", "Matches each", new, old, "Difference", "95% interval"), rows)

    def _more_for_json(self) -> dict[str, Any]:
        rows = [vars(o) | {"interval": list(o.interval)} for o in (self.overall, *self.against)]
        return super()._more_for_json() | {
            "overall": rows[0],
            "against": rows[1:],
            "set_differences": dict(self.set_differences),
        }


class CheckRunResult(HostResult):
    """The result of a check's run, in which each bot met a sparring partner and no other."""

    def _conclusion(self) -> str:
        return "These matches were a check, and say nothing of which bot is better."


class ExcerptResult(HostResult):
    """The result of some matches that were fetched from a contest."""

    def _conclusion(self) -> str:
        return "These matches are from a contest, whose site has the ranks."


class HumanResult(HostResult):
    """The result of a run in which a person played, for as long as they liked."""

    def _conclusion(self) -> str:
        return "A few matches are mostly luck. Their reviews say more about how each side played."


def _digits(edge: float, even: float) -> int:
    """Return how many decimals a percentage needs to show which side of `even` it is on."""
    return next((n for n in (1, 2, 3) if f"{edge:z.{n}%}" != f"{even:.{n}%}"), 1)


def _percentages(interval: tuple[float, float], even: float) -> str:
    low, high = (f"{edge * 100:.{_digits(edge, even)}f}" for edge in interval)
    return f"{low}–{high}%"
