"""The `arena export` command."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Option

from arena.cli.options import RunFolder


class FileFormat(StrEnum):
    PARQUET = "parquet"
    CSV = "csv"


def export(
    folder: RunFolder,
    form: Annotated[FileFormat, Option("--format", case_sensitive=False)] = FileFormat.PARQUET,
    out: Annotated[
        Path | None, Option(help="Where to write them. Default: RUN/export.", metavar="DIR")
    ] = None,
) -> None:
    """Write tables of matches, rounds and decisions, for DuckDB, pandas, R or a spreadsheet."""
    from arena.analysis.export import export_run
    from arena.cli.terminal import Warnings, reading_bar, say
    from arena.runner.kinds import counted_in
    from arena.store.run import open_run
    from arena.text.units import count

    run = open_run(folder)
    with reading_bar(run.log) as advance:
        written = export_run(
            run, counted_in(run), form, out or folder / "export", Warnings(), advance
        )
    for path, rows in written.items():
        say(f"{path}: {count(rows, 'row')}")
