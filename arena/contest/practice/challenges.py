"""Challenges: unrated matches that a team asks for. The server plays one at a time."""

from __future__ import annotations

import shutil
import time

from msgspec.structs import replace

from arena.comparing.compare import CompareScheduler
from arena.contest.db import Challenge
from arena.contest.service import ContestService
from arena.contest.team_queue import TeamQueue
from arena.errors import InputError
from arena.runner import settings
from arena.runner.scheduler import SessionOptions
from arena.runner.session import play
from arena.runner.speeds import BotSpeeds, read_speeds
from arena.runner.watcher import Progress, Watcher
from arena.store.manifest import Limits, SprtConfig
from arena.store.run import create_run
from arena.transport.tokens import new_token

SECONDS = 30.0
"""The time after which no new set begins. After twice this, the open sets are dropped."""
_TABLES = 16
KEPT = 5
"""How many of each team's challenges are kept."""


class _DeadlineWatcher(Watcher):
    """A watcher that stops a challenge when its time is up, or when the server stops."""

    def __init__(self, above: Watcher) -> None:
        self._above, self._end = above, time.monotonic() + 2 * SECONDS

    def on_progress(self, progress: Progress) -> None:
        self.stopping = self._above.stopping or time.monotonic() > self._end

    def on_note(self, note: object) -> None:
        """Ignore the note, since the organiser does not need to hear about challenges."""


async def play_next_challenge(
    queue: TeamQueue[Challenge], service: ContestService, limits: Limits, watcher: Watcher
) -> None:
    """Play the next challenge, if there is one, and delete its team's oldest."""
    with queue.turn() as challenge:
        if challenge is None:
            return
        await _play(service, challenge, limits, watcher)
        for old in service.db.challenges(challenge.team)[:-KEPT]:
            shutil.rmtree(service.folder_of(old), ignore_errors=True)
            service.db.delete_challenge(old)


async def _play(
    service: ContestService, challenge: Challenge, limits: Limits, watcher: Watcher
) -> None:
    bots = {member.bot.name: member.bot for member in service.members()}
    game = service.run.manifest.game
    each = BotSpeeds(game, read_speeds(service.run)).per_match([challenge.bot, challenge.rival])
    # Concurrent matches finish together, so slow bots get fewer, or none would finish in time.
    tables = max(game.players, min(_TABLES, int(SECONDS / max(each, 1e-6))))
    manifest = settings.new_manifest(
        "compare",
        replace(game, seed=new_token()),
        bots=[bots[challenge.bot], bots[challenge.rival]],
        limits=replace(limits, thinkers=None, tables=tables),
        matches=service.settings().limits.challenge_matches,
        test=SprtConfig(0, 10),
    )
    shutil.rmtree(service.folder_of(challenge), ignore_errors=True)
    run = create_run(service.folder_of(challenge), manifest)
    asked = SessionOptions(manifest.limits, SECONDS)
    try:
        result, _ = await play(
            run, CompareScheduler, asked, {"jobs": 1, "watcher": _DeadlineWatcher(watcher)}
        )
    except InputError:  # The message is not shown, since it may reveal the rival's code.
        service.db.set_challenge_state(challenge, "failed", "One of the two could not start.")
    else:
        if not watcher.stopping:
            service.db.set_challenge_state(challenge, "played", result.summary)
    shutil.rmtree(run.output, ignore_errors=True)
