"""The `arena resume` command."""

from typing import Unpack

from arena.cli.commands.compare import RequireBetter
from arena.cli.options import Json, RunFolder
from arena.runner.options import ResumeOptions


def resume(
    folder: RunFolder,
    *,
    require_better: RequireBetter = False,
    json: Json = False,
    **options: Unpack[ResumeOptions],
) -> None:
    """Carry on with a run that stopped early, or extend a finished one with --matches."""
    from arena.cli.playing import report, watch
    from arena.results.standings import Standings
    from arena.runner import session

    result = watch(session.resume, folder, **options)
    report(result, json, require_better and not isinstance(result, Standings))
