"""Statistics of how each bot plays, gathered from a log in one pass and in bounded memory."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Any, cast

from arena.analysis.table_state import TableState
from arena.store import schema as log
from arena.store.schema import Record, Summary
from arena.text.reasons import cause
from arena.text.units import count
from uno_engine import Acted, Drew, Judged, RoundEnded, RoundStarted, Rules
from uno_engine.counters import add_count, plain_numbers
from uno_engine.legality import is_bluff

LISTED = 5
"""How many examples are kept of the worst losses, of faults and of sets that diverged."""
_MAX_REASONS = 50
_STEPS_PER_DOUBLING = 16
"""The resolution of the histogram of thinking times, whose buckets are 4% wide."""


@dataclass(frozen=True)
class WinRate:
    matches: int
    win_rate: float


@dataclass(frozen=True)
class ThinkingSeconds:
    median: float
    p99: float
    slowest: float


@dataclass(frozen=True)
class FaultCount:
    kind: str
    reason: str
    count: int


@dataclass(frozen=True)
class FaultExample:
    match: int
    decision: int
    kind: str
    reason: str


@dataclass(frozen=True)
class LostMatch:
    match: int
    margin: int
    forfeited: bool
    deal: str
    """The label of its deals, which the other matches of a duplicate set share."""

    def describe(self) -> str:
        return "by forfeit" if self.forfeited else f"by {count(self.margin, 'point')}"


@dataclass(frozen=True)
class BotStats:
    """One bot's statistics. The counts of its choices cover `rounds_read` of its rounds."""

    name: str
    matches: int
    rounds: int
    rounds_read: int
    win_rate: float
    by_seat: dict[str, WinRate]
    by_order: dict[str, WinRate]
    """Its win rate by place in the first round, from 1 on the dealer's left to the dealer."""
    by_opponent: dict[str, WinRate]
    points_per_round: float
    turns_per_round: float
    wilds_held_per_loss: float
    voluntary_draws: int
    kept_draws: int
    wild_fours: int
    bluffs: int
    bluffs_caught: int
    challenges: int
    challenges_won: int
    uno_missed: int
    uno_caught: int
    decisions: int
    thinking: ThinkingSeconds
    counters: dict[str, Any]
    """The totals of what the bot counted with `view.count`."""
    faults_by_reason: list[FaultCount]
    first_faults: list[FaultExample]
    worst_losses: list[LostMatch]


@dataclass(frozen=True)
class PartingSide:
    match: int
    bot: str
    action: str
    won: bool


@dataclass(frozen=True)
class Parting:
    """The first decision at which two matches on the same deals diverged."""

    set: int
    decision: int
    seat: int
    sides: list[PartingSide]


@dataclass(frozen=True)
class StatsReport:
    """The statistics of a whole run. Its fields are the keys of `arena stats --json`."""

    matches: int
    rounds: int
    bots: list[BotStats]
    duplicate_sets: int
    sets_that_differed: int
    parted: list[Parting]


@dataclass
class _BotCounts:
    """One bot's running counts, from which its `BotStats` are made."""

    counts: Counter[str] = field(default_factory=Counter)
    by_seat: defaultdict[int, list[float]] = field(default_factory=lambda: _records())
    by_order: defaultdict[int, list[float]] = field(default_factory=lambda: _records())
    by_opponent: defaultdict[str, list[float]] = field(default_factory=lambda: _records())
    thinking: Counter[int] = field(default_factory=Counter)
    slowest_us: int = 0
    counters: dict[str, float] = field(default_factory=dict)
    reasons: Counter[tuple[str, str]] = field(default_factory=Counter)
    faults: list[FaultExample] = field(default_factory=list)
    losses: list[LostMatch] = field(default_factory=list)
    """The worst losses so far, the worst first."""


def _records() -> defaultdict[Any, list[float]]:
    return defaultdict(lambda: [0, 0.0])


class PlayStats:
    """A collector of the statistics of play, one match at a time."""

    def __init__(self) -> None:
        self.matches = 0
        self.rounds = 0
        self._bots: defaultdict[str, _BotCounts] = defaultdict(_BotCounts)
        self._set: list[Record] = []
        self._duplicate_sets = 0
        self._swung_sets = 0
        self._parted: list[Parting] = []

    def add_result(self, match: Summary | Record) -> list[_BotCounts]:
        """Count a match's result and faults, but not its decisions."""
        self.matches += 1
        self.rounds += len(match.rounds)
        habits = [self._bots[name] for name in match.bots]
        dealer = cast(RoundStarted, match.first_event()).dealer
        for seat, own in enumerate(habits):
            _note_result(own, match, seat, (seat - dealer - 1) % len(habits) + 1)
        for own, counters in zip(habits, match.counters or (), strict=False):
            for name, amount in counters.items():
                add_count(own.counters, name, amount)
        for fault in match.faults:
            _note_fault(habits[fault.seat], match, fault)
        return habits

    def add(self, record: Record) -> None:
        """Count the next match of the log in full."""
        _note_play(self.add_result(record), record)
        self._set = (
            [*self._set, record] if self._set and self._set[0].set == record.set else [record]
        )
        if len(self._set) == record.set_size > 1 and self._set[0].deal == record.deal:
            self._note_duplicates(self._set)

    def _note_duplicates(self, matches: list[Record]) -> None:
        """Count a set whose matches share their deals, and note where they first differ.

        If the bots made no difference, the same seat would win every rotation.
        """
        self._duplicate_sets += 1
        first = matches[0]
        other = next((match for match in matches if match.winners != first.winners), None)
        if other is None:
            return
        self._swung_sets += 1
        pairs = enumerate(zip(first.actions(), other.actions(), strict=False), 1)
        parting = next(((n, one, two) for n, (one, two) in pairs if one != two), None)
        if parting and len(self._parted) < LISTED:
            sides = [
                PartingSide(
                    match.match,
                    match.bots[acted.seat],
                    acted.action.text + (" calling UNO" if acted.called_uno else ""),
                    acted.seat in match.winners,
                )
                for match, acted in zip((first, other), parting[1:], strict=True)
            ]
            self._parted.append(Parting(first.set, parting[0], parting[1].seat, sides))

    def report_on(self, name: str) -> BotStats | None:
        return _report(name, self._bots[name]) if name in self._bots else None

    def report(self) -> StatsReport:
        bots = [_report(name, habits) for name, habits in sorted(self._bots.items())]
        return StatsReport(
            self.matches, self.rounds, bots, self._duplicate_sets, self._swung_sets, self._parted
        )


def _note_result(habits: _BotCounts, record: Summary | Record, seat: int, place: int) -> None:
    share = record.share(seat)
    met = (habits.by_opponent[name] for name in set(record.bots) - {record.bots[seat]})
    for tally in (habits.by_seat[seat], habits.by_order[place], *met):
        tally[0] += 1
        tally[1] += share
    habits.counts["rounds"] += len(record.rounds)
    habits.counts["points"] += record.scores[seat]
    if not share:
        lead = record.scores[record.winners[0]] - record.scores[seat]
        margin = max(0, -lead if record.rules.get("scoring") == "penalty" else lead)
        if len(habits.losses) < LISTED or margin >= habits.losses[-1].margin:
            loss = LostMatch(record.match, margin, seat in record.forfeits, record.deal)
            habits.losses = _worst_of([*habits.losses, loss])


def _worst_of(losses: list[LostMatch]) -> list[LostMatch]:
    """Return the worst few losses, with at most one for each deal."""
    by_deal: dict[str, LostMatch] = {}
    for loss in sorted(losses, key=lambda loss: (-loss.margin, loss.match)):
        by_deal.setdefault(loss.deal, loss)
    return list(by_deal.values())[:LISTED]


def _note_fault(habits: _BotCounts, record: Summary | Record, fault: log.LoggedFault) -> None:
    why = cause(fault.kind, fault.reason)
    if (fault.kind, why) not in habits.reasons and len(habits.reasons) >= _MAX_REASONS:
        why = "(other)"
    habits.reasons[fault.kind, why] += 1
    if len(habits.faults) < LISTED:
        habits.faults.append(FaultExample(record.match, fault.decision, fault.kind, fault.reason))


def _note_play(habits: list[_BotCounts], record: Record) -> None:
    rules = record.engine_rules()
    thinking = iter(record.thinking_us)
    faulted = {fault.decision for fault in record.faults}
    decision = 0
    for events in record.rounds:
        board = TableState(len(habits))
        turns = 0
        for event in events:
            if isinstance(event, Acted):
                decision += 1
                turns += event.phase == "turn"
                own, micros = habits[event.seat], next(thinking, None)
                if micros is not None:
                    own.thinking[int(math.log2(micros + 1) * _STEPS_PER_DOUBLING)] += 1
                    own.slowest_us = max(own.slowest_us, micros)
                    if decision not in faulted:
                        _note_choice(own.counts, event, board, rules)
                if event.action.card == "W4" and board.top and board.color:
                    own.counts["wild_fours"] += 1
                    hand = board.hands[event.seat]
                    own.counts["bluffs"] += is_bluff(rules, hand, board.top, board.color)
            elif isinstance(event, Judged):
                habits[event.challenger].counts["challenges"] += 1
                habits[event.challenger].counts["challenges_won"] += event.guilty
                habits[event.seat].counts["bluffs_caught"] += event.guilty
            elif isinstance(event, Drew) and event.reason == "uno":
                habits[event.seat].counts["uno_caught"] += 1
            elif isinstance(event, RoundEnded):
                for own, left in zip(habits, event.hands, strict=False):
                    own.counts["rounds_ended_holding"] += bool(left)
                    own.counts["wilds_held"] += sum(card.is_wild for card in left)
            board.apply(event)
        for own in habits:
            own.counts["turns"] += turns
            own.counts["rounds_read"] += 1


def _note_choice(counts: Counter[str], event: Acted, board: TableState, rules: Rules) -> None:
    if event.action == "draw":  # It was asked, so it could have played.
        counts["voluntary_draws"] += 1
    elif event.action == "pass" and event.phase == "drawn":
        counts["kept_draws"] += 1
    elif event.action.card and len(board.hands[event.seat]) == 2:
        counts["uno_missed"] += not event.called_uno and rules.uno_penalty != 0


def _report(name: str, habits: _BotCounts) -> BotStats:
    counts = habits.counts
    rounds = max(counts["rounds"], 1)
    matches = sum(tally[0] for tally in habits.by_seat.values())
    slowest = habits.slowest_us / 1e6
    median, p99 = (min(_quantile(habits.thinking, share), slowest) for share in (0.5, 0.99))

    def rates(tallies: dict[Any, list[float]]) -> dict[str, WinRate]:
        return {str(k): WinRate(int(n), won / n) for k, (n, won) in sorted(tallies.items())}

    return BotStats(
        name=name,
        matches=int(matches),
        rounds=counts["rounds"],
        rounds_read=counts["rounds_read"],
        win_rate=sum(tally[1] for tally in habits.by_seat.values()) / matches,
        by_seat=rates(habits.by_seat),
        by_order=rates(habits.by_order),
        by_opponent=rates(habits.by_opponent),
        points_per_round=counts["points"] / rounds,
        turns_per_round=counts["turns"] / max(counts["rounds_read"], 1),
        wilds_held_per_loss=counts["wilds_held"] / max(counts["rounds_ended_holding"], 1),
        voluntary_draws=counts["voluntary_draws"],
        kept_draws=counts["kept_draws"],
        wild_fours=counts["wild_fours"],
        bluffs=counts["bluffs"],
        bluffs_caught=counts["bluffs_caught"],
        challenges=counts["challenges"],
        challenges_won=counts["challenges_won"],
        uno_missed=counts["uno_missed"],
        uno_caught=counts["uno_caught"],
        decisions=habits.thinking.total(),
        thinking=ThinkingSeconds(median, p99, slowest),
        counters=plain_numbers(habits.counters),
        faults_by_reason=[FaultCount(*key, n) for key, n in habits.reasons.most_common()],
        first_faults=habits.faults,
        worst_losses=habits.losses,
    )


def _quantile(steps: Counter[int], share: float) -> float:
    """Return a quantile of the thinking times, in seconds."""
    left = share * steps.total()
    for step in sorted(steps):
        left -= steps[step]
        if left <= 0:
            return max(0.0, 2 ** ((step + 0.5) / _STEPS_PER_DOUBLING) - 1) / 1e6
    return 0.0
