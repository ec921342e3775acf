"""The recording of bots' choices, which shows the organiser which bots may be copies."""

from __future__ import annotations

from collections.abc import Sequence

from msgspec.structs import replace

from arena.bots.spec import BotSpec
from arena.checking.commands import reference_bots, smoke_test
from arena.contest.service import ContestService
from arena.runner.watcher import Watcher
from arena.store.manifest import Limits
from arena.store.roster import CHOICES

_AT_ONCE = 20


async def record_choices(
    service: ContestService, bots: Sequence[BotSpec], limits: Limits, watcher: Watcher
) -> bool:
    """Record the choices of a batch of bots that have none. Return whether there were any."""
    with service.roster() as roster:
        known = roster.get_metadata(CHOICES)
    if not (new := [bot for bot in bots if bot.name not in known][:_AT_ONCE]):
        return False
    if references := [bot for bot in reference_bots() if bot.name not in known]:
        # These play only once, at normal priority, or `search` takes minutes on a busy machine.
        new, limits = references, replace(limits, guarded=False)
    game, limits = service.run.manifest.game, replace(limits, thinkers=None, tables=None)
    tried = await smoke_test(new, game, limits, watcher, compare=True)
    with service.roster() as roster:
        roster.set_metadata(CHOICES, {name: each.choices or [] for name, each in tried.items()})
    return True


async def follow_submissions(service: ContestService, limits: Limits, watcher: Watcher) -> None:
    """Record the active submissions' choices, unless others are waiting to be checked."""
    if not (service.db.waiting_versions() or service.db.frozen):
        teams = service.db.teams()
        playing = [m.bot for m in service.members() if m.active and m.entrant in teams]
        await record_choices(service, [bot for bot in playing if not bot.remote], limits, watcher)
