"""`arena resume`"""

from arena.cli.commands.compare import RequireBetter
from arena.cli.options import Json, RunFolder, SandboxFlags, WorkerFlags, keywords


def resume(
    folder: RunFolder,
    where: WorkerFlags,
    confinement: SandboxFlags,
    require_better: RequireBetter = False,
    json: Json = False,
) -> None:
    """Carry on with a run that was interrupted or killed. Each planned match counts once."""
    from arena.cli.playing import report, watch
    from arena.results.standings import Standings
    from arena.runner import session

    result = watch(session.resume, folder, **keywords(where, confinement))
    report(result, json, require_better and not isinstance(result, Standings))
