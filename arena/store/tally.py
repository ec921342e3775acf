"""Sums of results, from which standings, intervals and ratings are computed."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from arena.referee.faults import FAULT_KINDS
from arena.store.schema import Record, Summary

Outcome = tuple[tuple[str, ...], tuple[float, ...], int]
"""A set's outcome: its bots in name order, the wins of each, and its number of matches."""
HeadToHead = dict[str, dict[str, dict[str, Any]]]
"""For each pair of bots that met, their `matches` together and the first one's `wins`."""


@dataclass(slots=True)
class Totals:
    """One bot's sums. A bot with several seats at a table counts once for each."""

    matches: int = 0
    wins: float = 0.0
    rounds: int = 0
    points: int = 0
    forfeits: int = 0
    timeout: int = 0
    illegal: int = 0
    error: int = 0
    crash: int = 0

    @property
    def faults(self) -> dict[str, int]:
        return {kind: getattr(self, kind) for kind in FAULT_KINDS}

    def add(self, other: Totals) -> None:
        self.matches += other.matches
        self.wins += other.wins
        self.rounds += other.rounds
        self.points += other.points
        self.forfeits += other.forfeits
        self.timeout += other.timeout
        self.illegal += other.illegal
        self.error += other.error
        self.crash += other.crash


class Tally:
    """The sums of some matches: each bot's totals, and how many sets had each outcome."""

    def __init__(self) -> None:
        self.matches = 0
        self.rounds = 0
        self.void_matches = 0
        """The number of logged matches that the sums leave out."""
        self.bots: defaultdict[str, Totals] = defaultdict(Totals)
        self.outcomes: Counter[Outcome] = Counter()

    def add(self, matches: Sequence[Summary | Record]) -> None:
        """Count one set."""
        for match in matches:
            self.matches += 1
            self.rounds += len(match.rounds)
            for seat, name in enumerate(match.bots):
                totals = self.bots[name]
                totals.matches += 1
                totals.wins += match.share(seat)
                totals.rounds += len(match.rounds)
                totals.points += match.scores[seat]
                totals.forfeits += seat in match.forfeits
            for fault in match.faults:
                totals = self.bots[match.bots[fault.seat]]
                setattr(totals, fault.kind, getattr(totals, fault.kind) + 1)
        self.outcomes[outcome_of_set(matches)] += 1

    def set_scores(self, name: str) -> dict[float, float]:
        """Return the number of sets in which a bot had each share of the wins."""
        scores: defaultdict[float, float] = defaultdict(float)
        for outcome, count in self.outcomes.items():
            names, _, size = outcome
            if name in names:
                scores[round(share_of(outcome, name), 9)] += count * size / len(names)
        return scores

    def head_to_head(self) -> HeadToHead:
        table: HeadToHead = {}
        for (names, wins, size), sets in self.outcomes.items():
            for place, name in enumerate(names):
                for other in sorted(set(names) - {name}):
                    met = table.setdefault(name, {}).setdefault(other, {"matches": 0, "wins": 0.0})
                    met["matches"] += sets * size
                    met["wins"] = round(met["wins"] + sets * wins[place], 6)
        return table


def outcome_of(bots: list[str], winners: list[list[str]]) -> Outcome:
    """Return a set's outcome, given each match's winners.

    Copies of a bot split their wins evenly.
    """
    wins = dict.fromkeys(bots, 0.0)
    for names in winners:
        for name in names:
            wins[name] = wins.get(name, 0.0) + 1 / len(names)
    ordered = tuple(sorted(bots))
    return ordered, tuple([round(wins[n] / bots.count(n), 12) for n in ordered]), len(winners)


def outcome_of_set(matches: Sequence[Summary | Record]) -> Outcome:
    winners = [[match.bots[seat] for seat in match.winners] for match in matches]
    return outcome_of(matches[0].bots, winners)


def share_of(outcome: Outcome, name: str) -> float:
    """Return the fraction of the set that this bot won."""
    names, wins, size = outcome
    return wins[names.index(name)] / size
