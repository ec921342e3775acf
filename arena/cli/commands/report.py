"""The `arena report` command."""

from pathlib import Path
from typing import Annotated

from typer import Option

from arena.cli.options import Baseline, RunFolder


def report(
    folder: RunFolder,
    out: Annotated[Path, Option(help="A new folder.", metavar="DIR", show_default=False)],
    baseline: Baseline = None,
    replay: Annotated[
        list[int] | None,
        Option(help="Put this match on the site. Default: each bot's best.", metavar="MATCH"),
    ] = None,
) -> None:
    """Write a public site, marks.csv, and a private folder of feedback for each entrant."""
    import contextlib

    from arena.cli.progress import Display
    from arena.cli.terminal import show
    from arena.reporting.report import report as write

    with contextlib.closing(Display()) as display:
        written = write(folder, out, baseline=baseline, replay=replay, watcher=display)
    show(written.document())
