"""Tries: unrated play of a team's draft against a house bot. They last until the server stops."""

from __future__ import annotations

import functools
import shutil
import threading
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from arena.bots.arguments import read_bots
from arena.bots.bot_toml import BOT_TOML
from arena.bots.spec import BotSpec
from arena.child_calls import call_in_child
from arena.contest.ladder.quotas import SPARE_BYTES
from arena.contest.practice.drafts import Draft, as_upload
from arena.contest.practice.try_play import TryReport, TryRequest, play_try
from arena.contest.service import ContestService, RefusedError
from arena.contest.team_queue import TeamQueue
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
_SPARE_SECONDS = 120.0


@dataclass(eq=False)
class Try:
    """One try of a team's draft."""

    team: str
    number: int
    """Each team's tries are numbered from 1."""
    draft: Draft
    opponent: BotSpec
    report: TryReport | None = None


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
        self._lock = threading.Lock()
        self._tries: list[Try] = []
        # The other half of the cores is always the ladder's.
        self.queue = TeamQueue(self._waiting, max(1, cores // 2), spare=1, slow_seconds=10)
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
        with self._lock:
            earlier = self.of(team)
            if earlier and earlier[0].report is None:
                raise RefusedError(429, "the limit is one try at a time.")
            new = Try(team, earlier[0].number + 1 if earlier else 1, draft, house[opponent])
            self._tries = [*(each for each in self._tries if each not in earlier[KEPT - 1 :]), new]
        return new

    def of(self, team: str) -> list[Try]:
        """Return a team's tries, the newest first."""
        return [each for each in reversed(self._tries) if each.team == team]

    def _waiting(self) -> list[Try]:
        return [each for each in self._tries if each.report is None]

    def folder_of(self, played: Try) -> Path:
        return self._folder / f"{file_name(played.team)}.{played.number}"

    def play_next(self) -> None:
        """Play the next try, if there is one. Several threads may each call this."""
        with self.queue.turn() as taken:
            if taken:
                self._play(taken)

    def _play(self, taken: Try) -> None:
        report = TryReport(remark="The server could not play it. Try again later.")
        try:
            for old in self.of(taken.team)[1:]:
                shutil.rmtree(self.folder_of(old), ignore_errors=True)
            self._service.check_may_change(taken.team)
            self._folder.mkdir(exist_ok=True)
            report = self._run(self._request(taken))
        except RefusedError as error:
            report = TryReport(remark=f"It was not played: {error}")
        finally:
            taken.report = report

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

    def _run(self, request: TryRequest) -> TryReport:
        allowed = (START_TIMES + 1) * self._limits.start_time + request.contest_limits.try_seconds
        call = functools.partial(play_try, request)
        return call_in_child(call, allowed + _SPARE_SECONDS, lambda: self._watcher.stopping)
