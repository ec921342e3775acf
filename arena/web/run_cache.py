"""The cache of a run's figures for its pages, which follows the run as it plays."""

from __future__ import annotations

import contextlib
import hashlib
import threading
import time
from collections.abc import Iterator

from arena.analysis.play_stats import PlayStats
from arena.analysis.play_stats_text import PageStats, habits_for_page
from arena.analysis.review.commands import review
from arena.analysis.review.text import Review
from arena.errors import ArenaError
from arena.league.public_names import has_public_names
from arena.proving.stored import latest_proof
from arena.results.base import Result
from arena.runner.kinds import counted_in, hides_notes
from arena.store.index import Index, read_index
from arena.store.reader import Warn
from arena.store.run import Run, open_run
from arena.store.schema import read_record
from arena.web.background import BUSY_SHARE, Background
from arena.web.history import History
from arena.web.overview import Overview

_MAX_PROBLEMS = 5
_GROWTH_TO_REVIEW = 2
"""The factor by which a bot's matches must grow, during play, before it is reviewed again."""


class RunCache:
    """One run's index, overview, statistics and reviews, kept fresh for its pages."""

    def __init__(self, run: Run, warn: Warn, on_loopback: bool) -> None:
        self.run = run
        self.private = on_loopback and not has_public_names(run)
        """Whether pages may show the causes of faults, which can reveal a student's identity."""
        self.shows_notes = on_loopback and not hides_notes(run)
        self._on_loopback = on_loopback
        self.problems: list[str] = []
        made = f"{run.folder.resolve()!a} {run.manifest.created}"
        self.identity = hashlib.sha256(made.encode()).hexdigest()[:16]
        """A hash by which a page notices that its URL now serves another run. It omits the seed."""
        self._warn = warn
        self._lock = threading.RLock()
        self._index = read_index(run, self.note)
        self._stamp = self._stamp_now()
        self._overview = Overview.of(self._index, self.note, self.private)
        self._overview_due = 0.0
        self._counted_matches = counted_in(run)
        self._history = History()
        self._analysis = PlayStats()
        self._analysis_lock = threading.Lock()
        self._analysed = self._counted_matches.read(run, read_record, self.note)
        self._reviews: dict[str, tuple[int, Review | str]] = {}
        self._reviewing = threading.Lock()
        self._background = Background(run.is_playing)

    def current(self) -> RunCache:
        """Return this cache, or a new one if the run or the matches that count have changed."""
        run = open_run(self.run.folder)
        is_same = run == self.run and counted_in(run) == self._counted_matches
        return self if is_same else RunCache(run, self._warn, self._on_loopback)

    @contextlib.contextmanager
    def index(self) -> Iterator[Index]:
        with self._lock:
            if self._stamp != (stamp := self._stamp_now()):
                self._index.db.close()
                self._index, self._stamp = read_index(self.run, self.note), stamp
            yield self._index

    def overview(self) -> Overview:
        with self.index() as index:
            started = time.monotonic()
            if started >= self._overview_due or not self.run.is_playing():
                self._overview = Overview.of(index, self.note, self.private)
                self._overview_due = started + (time.monotonic() - started) / BUSY_SHARE
            return self._overview

    def history(self) -> History:
        self._background.keep_running("history", self._extend_history)
        return self._history

    def habits(self, name: str) -> tuple[PageStats | None, int]:
        """Return a bot's statistics so far, and how many of the log's matches have been read."""
        self._background.keep_running("habits", self._extend_analysis)
        with self._analysis_lock:
            row, read = self._analysis.report_on(name), self._analysis.matches
        return habits_for_page(row, self.private) if row else None, read

    def review(self, name: str, matches: int) -> Review | str | None:
        """Return a bot's review, the reason why it failed, or None if it is not ready yet."""

        def work() -> None:
            with self._reviewing:
                try:
                    self._reviews[name] = matches, review(self.run.folder, bot=name)
                except ArenaError as error:
                    self._reviews[name] = matches, self.without_path(str(error))

        covered, _ = self._reviews.get(name, (0, None))
        if matches > covered * (_GROWTH_TO_REVIEW if self.run.is_playing() else 1):
            self._background.keep_running(("review", name), work)
        return self._reviews.get(name, (0, None))[1]

    def proof(self, name: str) -> Result | None:
        """Return the latest finished proof of a bot's habits, if it has one."""
        proof = latest_proof(self.run, name)
        return proof and proof.for_page(self.private)

    def note(self, problem: str) -> None:
        shown = self.without_path(problem)
        if shown not in self.problems and len(self.problems) < _MAX_PROBLEMS:
            self.problems.append(shown)
            self._warn(problem)

    def without_path(self, message: str) -> str:
        folder = self.run.folder
        return message.replace(str(folder), folder.name) if len(folder.parts) > 1 else message

    def _stamp_now(self) -> tuple[int, bool]:
        log = self.run.log
        return log.stat().st_size if log.exists() else 0, self.run.is_playing()

    def _extend_analysis(self) -> None:
        for record in self._analysed:
            with self._analysis_lock:
                self._analysis.add(record)

    def _extend_history(self) -> None:
        with read_index(self.run, self.note) as index:
            if self._history.matches[-1:] != [self._counted_matches.logged_tally(index).matches]:
                self._history = History.of(index)
