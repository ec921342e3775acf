"""Keeps a run's figures up to date for the page, while the run may still be playing."""

from __future__ import annotations

import contextlib
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

from arena.analysis.habit_words import describe_habits, describe_loss
from arena.analysis.habits import Analysis
from arena.analysis.story import describe_rules
from arena.formats.base import format_of
from arena.stats.ratings import fit_ratings
from arena.store.index import Index, read_index
from arena.store.reader import Complain, records
from arena.store.run import Run
from arena.store.tally import Outcome
from arena.text.reasons import public

_CHECKPOINTS = 30
_PAUSE_SECONDS = 1.0
_BUSY_SHARE = 0.2
"""Of the time, while the run plays: the bots need the cores more than the page does."""
_MAX_PROBLEMS = 5


class Follower:
    def __init__(self, run: Run, complain: Complain) -> None:
        self.run = run
        self.problems: list[str] = []
        self._complain = complain
        self._lock = threading.RLock()
        self._index = read_index(run, self._note)
        self._stamp = self._stamp_now()
        self._overview: tuple[float, dict[str, Any]] = (0.0, {})
        self._history: dict[str, Any] = {"matches": [], "bots": {}}
        self._analysis = Analysis()
        self._analysis_lock = threading.Lock()
        self._analysed = records(run, self._note)
        self._threads: dict[str, threading.Thread] = {}

    @contextlib.contextmanager
    def index(self) -> Iterator[Index]:
        with self._lock:
            if self._stamp != (stamp := self._stamp_now()):
                self._index.db.close()
                self._index, self._stamp = read_index(self.run, self._note), stamp
            yield self._index

    def overview(self) -> dict[str, Any]:
        self._keep_running(self._extend_history)
        with self.index() as index:
            started = time.monotonic()
            if started >= self._overview[0]:
                overview = self._summarise(index)
                self._overview = (started + (time.monotonic() - started) / _BUSY_SHARE, overview)
        live = {"playing": self.run.is_playing(), "problems": self.problems}
        return self._overview[1] | live | {"history": self._history}

    def bot(self, name: str) -> dict[str, Any]:
        """Its statistics over the matches read so far. Reading a long log takes a while."""
        self._keep_running(self._extend_analysis)
        with self._analysis_lock:
            row, read = self._analysis.report_on(name), self._analysis.matches
        if row is None:
            return {"read": read, "habits": None}
        return {
            "read": read,
            "habits": describe_habits(row),
            "faults_by_reason": row["faults_by_reason"],
            "first_faults": [f | {"reason": public(f["reason"])} for f in row["first_faults"]],
            "worst_losses": [loss | {"how": describe_loss(loss)} for loss in row["worst_losses"]],
        }

    def _summarise(self, index: Index) -> dict[str, Any]:
        result = format_of(self.run).result(index, self._note)
        figures, game = result.to_dict(), self.run.manifest.game
        for bot in figures["bots"]:
            bot["retired_for"] = public(bot.get("retired_for") or "")
        for entry in [*figures.get("broken", ()), *figures.get("retired", ())]:
            entry["reason"] = public(entry["reason"])
        return figures | {
            "run": self.run.folder.resolve().name,
            "rated": format_of(self.run).rated,
            "summary": result.summary,
            "rules": describe_rules(game.rules),
            "head_to_head": index.tally().head_to_head(),
        }

    def _stamp_now(self) -> tuple[int, bool]:
        log = self.run.log
        return log.stat().st_size if log.exists() else 0, self.run.is_playing()

    def _note(self, problem: str) -> None:
        shown = problem.replace(f"{self.run.folder}/", "")
        if shown not in self.problems and len(self.problems) < _MAX_PROBLEMS:
            self.problems.append(shown)
            self._complain(problem)

    def _keep_running(self, job: Callable[[], None]) -> None:
        """Do a slow job in the background, again and again, but only while the page asks."""

        def work() -> None:
            started = time.monotonic()
            job()
            if self.run.is_playing():
                time.sleep(max(_PAUSE_SECONDS, (time.monotonic() - started) / _BUSY_SHARE))

        with self._lock:
            thread = self._threads.get(job.__name__)
            if thread is None or not thread.is_alive():
                thread = self._threads[job.__name__] = threading.Thread(target=work, daemon=True)
                thread.start()
        thread.join(0.3)  # Enough for a short run to be there at once.

    def _extend_analysis(self) -> None:
        for record in self._analysed:
            with self._analysis_lock:
                self._analysis.add(record)

    def _extend_history(self) -> None:
        with read_index(self.run, self._note) as index:
            tally = index.tally()
            if self._history["matches"][-1:] == [tally.matches] or not tally.matches:
                return
            names = sorted(tally.bots)
            history: dict[str, Any] = {"matches": [], "bots": {name: [] for name in names}}
            outcomes: Counter[Outcome] = Counter()
            matches = 0
            for _, outcome in index.outcomes():
                outcomes[outcome] += 1
                matches += outcome[2]
                if not set(outcome[0]) <= history["bots"].keys():
                    return  # A newcomer arrived meanwhile. The next pass will have it.
                if matches * _CHECKPOINTS >= tally.matches * (len(history["matches"]) + 1):
                    played = {name for bots, _, _ in outcomes for name in bots}
                    ratings = fit_ratings(names, outcomes).relative_to(sorted(played))
                    history["matches"].append(matches)
                    for name, line in history["bots"].items():
                        line.append(round(ratings.rating(name), 1) if name in played else None)
        self._history = history
