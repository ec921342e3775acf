"""The download final.zip: a finished final as a public run, from which anyone can verify it."""

from __future__ import annotations

import shutil
import zipfile

from msgspec.structs import replace

from arena.bots.spec import BotSpec
from arena.contest.excerpts import lines_of, write_excerpt
from arena.contest.final.round_robin import STAGES_FILE
from arena.contest.final.stored import ENDINGS, PLAN_FILE, has_ended
from arena.fs import scratch_folder
from arena.results.failures import Failure
from arena.store.roster import DISQUALIFIED, Member, open_roster
from arena.store.run import MANIFEST, Run

PUBLIC_LOG = "public.zip"


def publish(final: Run) -> bool:
    """Make the download if the final has ended, or else remove it. Return whether it has ended."""
    members = _members(final)
    while has_ended(final):
        _write_download(final, members)
        if members == (members := _members(final)):  # A team may be disqualified meanwhile.
            return True
    withdraw(final)
    return False


def withdraw(final: Run) -> None:
    (final.folder / PUBLIC_LOG).unlink(missing_ok=True)


def _members(final: Run) -> list[Member]:
    with open_roster(final, writing=False) as roster:
        return roster.members()


def _write_download(final: Run, members: list[Member]) -> None:
    """Write the log, the plan and the roster, without any bot's code, notes or error messages."""
    with scratch_folder(final.folder) as scratch:
        copy = write_excerpt(final, scratch / "final", lines_of(final, None), [], with_seed=True)
        bots = [BotSpec(bot.name, "remote", "") for bot in final.manifest.bots]
        copy.write_json(MANIFEST, replace(copy.manifest, kind=final.manifest.kind, bots=bots))
        for name in (PLAN_FILE, STAGES_FILE):
            if (final.folder / name).exists():
                shutil.copy(final.folder / name, copy.folder)
        with open_roster(final, writing=False) as own, open_roster(copy, writing=True) as roster:
            roster.set_metadata(ENDINGS, own.get_metadata(ENDINGS))
            for bot in bots:
                roster.enrol(bot)
            for member in members:
                if why := member.retired_for:
                    roster.set_retired(member.bot.name, Failure.of_retirement(why).summary)
            roster.set_metadata(DISQUALIFIED, {m.bot.name: True for m in members if m.disqualified})
        with zipfile.ZipFile(scratch / PUBLIC_LOG, "w") as packed:  # The log is compressed already.
            for file in sorted(copy.folder.glob("*.*")):
                packed.write(file, file.name)
        (scratch / PUBLIC_LOG).replace(final.folder / PUBLIC_LOG)
