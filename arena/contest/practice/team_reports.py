"""A team's own matches, to fetch or review."""

from __future__ import annotations

import functools
import itertools
import os
import threading
from collections import Counter, OrderedDict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from arena.analysis.play_stats import PlayStats
from arena.analysis.play_stats_text import PageStats, habits_for_page
from arena.analysis.review.commands import review
from arena.analysis.review.text import Review
from arena.child_calls import call_in_child
from arena.contest.excerpts import lines_of, write_excerpt
from arena.contest.team_queue import TeamQueue
from arena.errors import ArenaError
from arena.fs import scratch_folder
from arena.runner.kinds import counted_in
from arena.runner.watcher import Watcher
from arena.store.index import Index, join_names, read_index, split_names
from arena.store.reader import records
from arena.store.run import Run, open_run

FETCHED_ROUNDS, REPORTED_ROUNDS = 3000, 1000
_KEPT_REPORTS = 200
_MOST_FAULTY_MATCHES, _MOST_VOID_FAULTS = 20, 5
_REPORT_SECONDS = 120


@dataclass(frozen=True)
class MatchCount:
    counted: int = 0
    void: int = 0


def match_counts(index: Index) -> dict[str, MatchCount]:
    """Return each version's counted and void matches, as the leaderboard counts them."""
    counted, kept, void = counted_in(index.run), Counter[str](), Counter[str]()
    for (lineup, _, size), sets in index.tally().outcomes.items():
        for bot in lineup:
            (kept if counted.with_bot(bot).counts(lineup) else void)[bot] += sets * size
    return {bot: MatchCount(kept[bot], void[bot]) for bot in {*kept, *void}}


def _latest(
    index: Index, bot: str, void: bool = False, faulty: bool = False
) -> Iterator[tuple[int, int, int]]:
    """Yield the set, frame and rounds of each counted match, or each void one, newest first."""
    counted = counted_in(index.run).with_bot(bot)
    test = "number IN (SELECT number FROM troubles WHERE bot = ?)" if faulty else "instr(bots, ?)"
    query = f"SELECT bots, set_number, frame, rounds FROM matches WHERE {test} ORDER BY number DESC"
    for bots, number, frame, rounds in index.db.execute(
        query, (bot if faulty else join_names([bot]),)
    ):
        if counted.counts(split_names(bots)) != void:
            yield number, frame, rounds


def excerpt_of(run: Run, bot: str, rounds: int, folder: Path) -> Run:
    """Write an excerpt with a version's latest counted matches and its latest faulty ones."""
    with read_index(run, lambda problem: None) as index:
        faulty = itertools.islice(_latest(index, bot, faulty=True), _MOST_FAULTY_MATCHES)
        sets = {number: frame for number, frame, _ in faulty}
        for number, frame, played in _latest(index, bot):
            sets[number], rounds = frame, rounds - played
            if rounds <= 0:
                break
    return write_excerpt(run, folder, lines_of(run, sets), [bot])


class VoidFault(NamedTuple):
    match: int
    decision: int
    reason: str


def _void_faults(run: Run, bot: str) -> list[VoidFault]:
    """Return the version's latest faults in void matches, which still reveal its bugs."""
    with read_index(run, lambda problem: None) as index:
        faulty = itertools.islice(_latest(index, bot, void=True, faulty=True), _MOST_VOID_FAULTS)
        sets = {number: frame for number, frame, _ in faulty}
    faults = [
        VoidFault(match.match, fault.decision, fault.reason)
        for _, match in lines_of(run, sets)
        for fault in match.faults
        if match.bots[fault.seat] == bot
    ]
    return faults[-_MOST_VOID_FAULTS:]


@dataclass(frozen=True)
class VersionReport:
    """What a version's page shows of its play."""

    review: Review | str | None = None
    """The review, or why it could not be made."""
    stats: PageStats | None = None
    matches: int = 0
    """How many matches the review and the statistics cover."""
    void_faults: Sequence[VoidFault] = ()


class _Wanted(NamedTuple):
    team: str
    bot: str
    matches: MatchCount


class VersionReports:
    """The reports that teams' pages ask for. Each is made in a child process."""

    def __init__(self, run: Run, watcher: Watcher) -> None:
        self._run, self._watcher = run, watcher
        self._lock = threading.Lock()
        self._wanted: dict[str, _Wanted] = {}
        self._queue = TeamQueue(lambda: self._wanted.copy().values())
        self._made: OrderedDict[str, tuple[MatchCount, VersionReport]] = OrderedDict()

    def of(self, team: str, bot: str, matches: MatchCount) -> VersionReport | None:
        """Return the report if it is ready. 50% more matches, or new void ones, queue another."""
        with self._lock:
            covered, report = self._made.get(bot, (MatchCount(), None))
            is_stale = matches.void != covered.void or matches.counted < covered.counted
            if is_stale or matches.counted > 1.5 * covered.counted:
                self._wanted.setdefault(team, _Wanted(team, bot, matches))
        return None if is_stale else report

    def make_next(self) -> None:
        with self._queue.turn() as wanted:
            if wanted is None:
                return
            call = functools.partial(_make_report, self._run.folder, wanted.bot)
            try:
                report = call_in_child(call, _REPORT_SECONDS, lambda: self._watcher.stopping)
            except (ArenaError, OSError):
                report = VersionReport(
                    "The server could not make it. Use `arena fetch`, and review there."
                )
            with self._lock:
                del self._wanted[wanted.team]
                self._made[wanted.bot] = wanted.matches, report
                if len(self._made) > _KEPT_REPORTS:
                    self._made.popitem(last=False)


def _make_report(folder: Path, bot: str) -> VersionReport:
    os.nice(10)
    run = open_run(folder)
    with scratch_folder() as scratch:
        excerpt, play_stats = excerpt_of(run, bot, REPORTED_ROUNDS, scratch / "run"), PlayStats()
        for record in records(excerpt, lambda problem: None):
            play_stats.add(record)
        void_faults = _void_faults(run, bot)
        if (row := play_stats.report_on(bot)) is None:
            return VersionReport(void_faults=void_faults)
        stats = replace(habits_for_page(row, private=True), first_faults=row.first_faults)
        return VersionReport(review(excerpt.folder, bot=bot), stats, row.matches, void_faults)
