"""The `arena verify` command."""

from arena.cli.options import RunFolder
from arena.errors import ArenaError


def verify(folder: RunFolder) -> None:
    """Play the logs through the engine again, and name the first line that disagrees.

    For a contest's final, also retrace its race and print the places.
    """
    from arena.analysis.verify import verify_run
    from arena.cli.terminal import Warnings, reading_bar, say, show
    from arena.league.standings import read_standings
    from arena.store.index import read_index
    from arena.store.run import open_run
    from arena.text.units import count

    run = open_run(folder)
    warnings = Warnings()
    with reading_bar(run.log) as advance:
        tally = verify_run(run, warnings, advance)
    checked = f"{count(tally.matches, 'match')} ({count(tally.rounds, 'round')})"
    if warnings.count:
        raise ArenaError(f"the run is damaged. The {checked} that can be read agree.")
    say(f"The engine agrees with all {checked} in {folder}.")
    if run.manifest.kind == "final":
        with read_index(run, warnings) as index:
            show(read_standings(index, warnings).for_page(private=False).document())
