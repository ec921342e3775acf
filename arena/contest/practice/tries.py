"""Tries: unrated play of a team's draft against a house bot. They last until the server stops."""

from __future__ import annotations

import contextlib
import itertools
import pickle
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from subprocess import PIPE

from msgspec.structs import replace

from arena.bots.arguments import read_bots
from arena.bots.bot_toml import BOT_TOML
from arena.bots.spec import BotSpec
from arena.contest.ladder.quotas import SPARE_BYTES
from arena.contest.practice import try_play
from arena.contest.practice.drafts import Draft, as_upload
from arena.contest.practice.try_play import TryReport, TryRequest
from arena.contest.service import ContestService, RefusedError
from arena.launch.building import START_TIMES
from arena.runner.watcher import Watcher
from arena.store.manifest import Limits
from arena.store.roster import HOUSE
from arena.store.run import file_name
from arena.transport.tokens import new_token
from uno_engine.spelling import did_you_mean

DRAFT = "@draft"
"""After a team's name, its draft's name in a try's log."""
KEPT = 5
"""How many of each team's tries are listed. Only the last has its matches."""
TRY_SEED = "the deals of every try"
"""No secret, since tries count for nothing. On the same deals, a change in code shows sooner."""
_BASELINE = "random"
_SLOW_SECONDS, _SPARE_SECONDS, _POLL_SECONDS = 10.0, 120.0, 0.2


@dataclass(eq=False)
class Try:
    """One try of a team's draft."""

    team: str
    number: int
    """Each team's tries are numbered from 1."""
    draft: Draft
    opponent: BotSpec
    began: float | None = None
    report: TryReport | None = None


class TryQueue:
    """Hands out tries to any thread, in the order asked. A team has one, so teams take turns."""

    def __init__(self, cores: int, clock: Callable[[], float] = time.monotonic) -> None:
        self._at_once = max(1, cores // 2)  # The other half is always the ladder's.
        self.most_at_once = self._at_once + 1
        """One slow try is not counted among those at once, since its bot may only be asleep."""
        self._clock, self._lock = clock, threading.Lock()
        self._unfinished: list[Try] = []
        self._by_team: dict[str, list[Try]] = {}

    def add(self, team: str, draft: Draft, opponent: BotSpec) -> Try:
        with self._lock:
            earlier = self._by_team.get(team, [])
            if earlier and earlier[-1].report is None:
                raise RefusedError(429, "the limit is one try at a time.")
            new = Try(team, earlier[-1].number + 1 if earlier else 1, draft, opponent)
            self._by_team[team] = [*earlier, new][-KEPT:]
            self._unfinished.append(new)
            return new

    def of(self, team: str) -> list[Try]:
        """Return a team's tries, the newest first."""
        with self._lock:
            return self._by_team.get(team, [])[::-1]

    def ahead_of(self, own: Try) -> int:
        with self._lock:
            return len([*itertools.takewhile(lambda each: each is not own, self._unfinished)])

    def take(self) -> Try | None:
        """Return the try that has waited longest, if there is room to play it."""
        with self._lock:
            now = self._clock()
            ages = [now - each.began for each in self._unfinished if each.began is not None]
            quick = sum(age < _SLOW_SECONDS for age in ages)
            if quick >= self._at_once or len(ages) >= self.most_at_once:
                return None
            first = next((each for each in self._unfinished if each.began is None), None)
            if first:
                first.began = now
            return first

    def finish(self, done: Try, report: TryReport) -> None:
        with self._lock:
            done.report = report
            self._unfinished.remove(done)


def opponents(service: ContestService) -> dict[str, BotSpec]:
    """Return the house bots in play by name, and `random`, which is a beginner's first aim."""
    with service.roster() as roster:
        house = roster.get_metadata(HOUSE)
    found = {m.entrant: m.bot for m in service.members() if m.active and m.entrant in house}
    found.setdefault(_BASELINE, read_bots([_BASELINE])[0])
    return {name: replace(bot, name=name) for name, bot in found.items()}


class Tries:
    """Takes a contest's tries, and plays each in a process of its own."""

    def __init__(
        self, service: ContestService, limits: Limits, cores: int, watcher: Watcher
    ) -> None:
        self.queue = TryQueue(cores)
        self._service, self._watcher = service, watcher
        self._limits = replace(limits, thinkers=None, tables=None)
        self._folder = service.run.folder / "tries"
        shutil.rmtree(self._folder, ignore_errors=True)

    def ask(self, team: str, draft: Draft, opponent: str) -> Try:
        """Queue a try, or raise RefusedError."""
        self._service.check_may_change(team)
        if opponent not in (house := opponents(self._service)):
            raise RefusedError(404, did_you_mean("house bot", opponent[:60], house))
        if shutil.disk_usage(self._service.run.folder).free < SPARE_BYTES:
            raise RefusedError(507, "the server's disk is nearly full. Try again later.")
        return self.queue.add(team, draft, house[opponent])

    def folder_of(self, played: Try) -> Path:
        return self._folder / f"{file_name(played.team)}.{played.number}"

    def play_next(self) -> None:
        """Play the next try, if there is one. Several threads may each call this."""
        if (taken := self.queue.take()) is None:
            return
        report = TryReport(remark="The server could not play it. Try again later.")
        try:
            for old in self.queue.of(taken.team)[1:]:
                shutil.rmtree(self.folder_of(old), ignore_errors=True)
            self._service.check_may_change(taken.team)
            self._folder.mkdir(exist_ok=True)
            report = self._run(self._request(taken)) or report
        except RefusedError as error:
            report = TryReport(remark=f"It was not played: {error}")
        finally:
            self.queue.finish(taken, report)

    def _request(self, taken: Try) -> TryRequest:
        files = taken.draft.files()
        if BOT_TOML in files:  # The try's build is deleted, so no other bot may share it.
            files[BOT_TOML] += f"# {new_token()}\n".encode()
        return TryRequest(
            self.folder_of(taken),
            taken.team + DRAFT,
            *as_upload(files),
            taken.opponent,
            replace(self._service.run.manifest.game, seed=TRY_SEED),
            self._limits,
            self._service.settings().limits,
        )

    def _run(self, request: TryRequest) -> TryReport | None:
        """Return the program's report, or None if it failed or the server is stopping."""
        allowed = (START_TIMES + 1) * self._limits.start_time + request.contest_limits.try_seconds
        end = time.monotonic() + allowed + _SPARE_SECONDS
        command = [sys.executable, "-P", "-m", try_play.__name__]
        with tempfile.TemporaryFile() as given:
            pickle.dump(request, given)
            given.seek(0)
            child = subprocess.Popen(
                command, stdin=given, stdout=PIPE, stderr=PIPE, start_new_session=True
            )
        with child:
            while not self._watcher.stopping and time.monotonic() < end:
                with contextlib.suppress(subprocess.TimeoutExpired):
                    answer, errors = child.communicate(timeout=_POLL_SECONDS)
                    if child.returncode:
                        self._watcher.warn(f"a try failed: {errors.decode(errors='replace')}")
                        return None
                    report: TryReport = pickle.loads(answer)
                    return report
            child.kill()
        return None
