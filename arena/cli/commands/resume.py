"""`arena resume`"""

from typer import Exit

from arena.cli.commands.compare import RequireBetter
from arena.cli.options import RunFolder, Venue
from arena.errors import InputError


def resume(folder: RunFolder, venue: Venue, require_better: RequireBetter = False) -> None:
    """Carry on with a run that was interrupted or killed. Each planned match counts once."""
    from arena.bots.snapshot import with_digest
    from arena.cli import ladder_sitting, sitting
    from arena.launch.sandbox import check_sandbox
    from arena.store.run import open_run

    run = open_run(folder)
    manifest = run.manifest
    if manifest.kind == "check":
        raise InputError(f"{folder} is a check, which cannot be resumed. Run it again.")
    if manifest.limits.sandbox:
        check_sandbox()
    if manifest.kind == "ladder":
        ladder_sitting.play_ladder(run, venue, None)
    elif manifest.kind == "tournament":
        ladder_sitting.play_tournament(run, venue, resumed=True)
    else:
        for bot in manifest.bots:
            if with_digest(bot).digest != bot.digest:
                raise InputError(
                    f"the code of {bot.name} ({bot.argument}) has changed since {folder} began, "
                    "so its results cannot be mixed. Restore the code, or start a new run."
                )
        standings = sitting.play_lineup(run, venue, resumed=True)
        if require_better and standings.get("verdict") != "better":
            raise Exit(1)
