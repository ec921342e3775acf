"""A team's own matches: to take home, or to be reviewed here. Run, this makes that review."""

from __future__ import annotations

import os
import pickle
import subprocess
import sys
import threading
from collections import OrderedDict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from arena.analysis.habit_words import habits_in_public
from arena.analysis.habits import Analysis
from arena.analysis.review import Review
from arena.bots.scratch import scratch_folder
from arena.runs.reviewing import review
from arena.store.excerpt import latest_sets, lines_of, write_excerpt
from arena.store.index import read_index
from arena.store.reader import records
from arena.store.run import Run, open_run

FETCHED_ROUNDS, STUDIED_ROUNDS = 3000, 1000
_KEPT_STUDIES = 200
_STUDY_SECONDS = 120


def excerpt_of(run: Run, bot: str, rounds: int, folder: Path) -> Run:
    """Its latest matches, and those with its latest faults."""
    with read_index(run, lambda problem: None) as index:
        sets = latest_sets(index, bot, rounds)
    return write_excerpt(run, folder, lines_of(run, sets), [bot])


@dataclass(frozen=True)
class Study:
    stats: dict[str, Any] | None
    review: Review | str
    """Or why there is none."""


class Studies:
    """They are made one at a time, in a process of their own. A team has one in the queue."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._lock = threading.Lock()
        self._wanted: dict[str, tuple[str, int]] = {}
        self._made: OrderedDict[str, tuple[int, Study]] = OrderedDict()

    def of(self, team: str, bot: str, matches: int) -> Study | None:
        """It is made again once the bot has played half as much again."""
        with self._lock:
            covered, study = self._made.get(bot, (0, None))
            if matches > 1.5 * covered:
                self._wanted.setdefault(team, (bot, matches))
        return study

    def make_next(self) -> None:
        with self._lock:
            team, (bot, matches) = next(iter(self._wanted.items()), ("", ("", 0)))
        if not team:
            return
        command = [sys.executable, "-P", "-m", __name__, str(self._run.folder), bot]
        try:
            made = subprocess.run(command, capture_output=True, timeout=_STUDY_SECONDS, check=True)
            study = pickle.loads(made.stdout)
        except subprocess.SubprocessError:
            study = Study(
                None, "The server could not make it. Use `arena fetch`, and review there."
            )
        with self._lock:
            del self._wanted[team]
            self._made[bot] = matches, study
            if len(self._made) > _KEPT_STUDIES:
                self._made.popitem(last=False)


def study(run: Run, bot: str) -> Study:
    with scratch_folder() as scratch:
        excerpt, analysis = excerpt_of(run, bot, STUDIED_ROUNDS, scratch / "run"), Analysis()
        for record in records(excerpt, lambda problem: None):
            analysis.add(record)
        row = analysis.report_on(bot)
        stats = row and habits_in_public(row) | {"first_faults": row["first_faults"]}
        return Study(stats, review(excerpt.folder, bot=bot))


if __name__ == "__main__":
    from arena.contest import own_matches  # So that `Study` is the class that the server knows.

    os.nice(10)
    pickle.dump(own_matches.study(open_run(Path(sys.argv[1])), sys.argv[2]), sys.stdout.buffer)
