"""Tries: unrated play of a team's draft against a house bot."""

from __future__ import annotations

import functools
import shutil
from pathlib import Path

from msgspec.structs import replace

from arena.bots.arguments import read_bots
from arena.bots.spec import BotSpec
from arena.child_calls import call_in_child
from arena.contest.ladder.quotas import SPARE_BYTES
from arena.contest.practice.history import CodeHistory, Saved
from arena.contest.practice.try_play import TryRequest, play_try
from arena.contest.practice.try_report import TryReport
from arena.contest.service import ContestService, RefusedError
from arena.contest.team_queue import TeamQueue
from arena.errors import ArenaError, StoppedError
from arena.launch.building import START_TIMES
from arena.runner.watcher import Watcher
from arena.store.manifest import Limits
from arena.store.roster import HOUSE
from arena.store.run import file_name
from uno_engine.spelling import did_you_mean

DRAFT = "@draft"
"""The suffix that marks a team's draft in a try's log, as in `ann@draft`."""
KEPT_REPLAYS = 5
"""How many of each team's latest tries keep their matches."""
TRY_SEED = "the deals of every try"
"""The seed of every try. Tries are unrated, and fixed deals make changes easier to compare."""
_BASELINE = "random"
_SPARE_SECONDS = 120.0


def opponents(service: ContestService) -> dict[str, BotSpec]:
    """Return the active house bots by name, and `random` as a first target for beginners."""
    with service.roster() as roster:
        house = roster.get_metadata(HOUSE)
    found = {m.entrant: m.bot for m in service.members() if m.active and m.entrant in house}
    found.setdefault(_BASELINE, read_bots([_BASELINE])[0])
    return {name: replace(bot, name=name) for name, bot in found.items()}


class Tries:
    """A contest's tries, each of which is played in a child process.

    The queue is stored in the teams' history, so a try that a restart interrupts is played again.
    """

    def __init__(
        self, service: ContestService, limits: Limits, cores: int, watcher: Watcher
    ) -> None:
        self.history = CodeHistory(service)
        at_once = max(1, cores // 2)  # Half of the cores are kept for the ladder.
        self.queue = TeamQueue(self.history.waiting_tries, at_once, spare=1, slow_seconds=10)
        self._service, self._watcher = service, watcher
        # Someone is waiting for a try, so its bots do not run at the ladder's low priority.
        self._limits = replace(limits, thinkers=None, tables=None, debugging=True, guarded=False)
        self._folder = service.run.folder / "tries"

    def ask(self, saved: Saved, opponent: str) -> Saved:
        """Queue a try of a saved draft, or raise RefusedError."""
        self._service.check_may_change(saved.team)
        self._opponent(opponent)
        if shutil.disk_usage(self._service.run.folder).free < SPARE_BYTES:
            raise RefusedError(507, "the server's disk is nearly full. Try again later.")
        return self.history.make_try(saved, opponent)

    def _opponent(self, name: str) -> BotSpec:
        if name not in (house := opponents(self._service)):
            raise RefusedError(404, did_you_mean("house bot", name[:60], house))
        return house[name]

    def folder_of(self, team: str, number: int | None) -> Path:
        """Return the folder of a try's matches, which is deleted once the try is old."""
        return self._folder / f"{file_name(team)}.{number}"

    def play_next(self) -> None:
        """Play the next try, if there is one. Several threads may each call this."""
        with self.queue.turn() as taken:
            if taken is None:
                return
            try:
                report = self._play(taken)
            except StoppedError:
                raise
            except RefusedError as error:
                report = TryReport(remark=f"It was not played: {error}")
            except (ArenaError, OSError) as error:
                self._watcher.warn(f"a try failed: {error}")
                report = TryReport(remark="The server could not play it. Try again later.")
            self.history.finish_try(taken, report)

    def _play(self, taken: Saved) -> TryReport:
        self._service.check_may_change(taken.team)
        self._folder.mkdir(exist_ok=True)
        number = taken.number or 0
        kept = {self.folder_of(taken.team, number - age) for age in range(1, KEPT_REPLAYS)}
        for old in {*self._folder.iterdir()} - kept:
            if old.name.rpartition(".")[0] == file_name(taken.team):
                shutil.rmtree(old, ignore_errors=True)
        request = TryRequest(
            self.folder_of(taken.team, number),
            taken.team + DRAFT,
            self.history.code(taken),
            self._opponent(taken.opponent),
            replace(self._service.run.manifest.game, seed=TRY_SEED),
            self._limits,
            self._service.settings().limits,
        )
        allowed = (START_TIMES + 1) * self._limits.start_time + request.contest_limits.try_seconds
        call = functools.partial(play_try, request)
        return call_in_child(call, allowed + _SPARE_SECONDS, lambda: self._watcher.stopping)
