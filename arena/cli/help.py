"""Plain-text help under headings. typer's rich help is slower to import than all the rest."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from typer.core import TyperCommand, TyperGroup


def _write_sections(
    formatter: Any, rows: Sequence[tuple[Any, tuple[str, str] | None, str]]
) -> None:
    sections = defaultdict(list)
    for item, row, default in rows:
        heading = getattr(item, "rich_help_panel", None)
        if row:
            sections[heading if isinstance(heading, str) else default].append(row)
    for heading, section in sections.items():
        with formatter.section(heading):
            formatter.write_dl(section)


def _without_types(row: tuple[str, str] | None) -> tuple[str, str] | None:
    """Strip Python's types and number ranges from a row of help."""
    return row and (re.sub(r" <.*>$", "", row[0]), re.sub(r" +\[\S*x[<>]=\d+\]$", "", row[1]))


class Command(TyperCommand):
    """A command whose help lists its flags under headings."""

    def format_options(self, ctx: Any, formatter: Any) -> None:
        rows = [
            (
                param,
                _without_types(param.get_help_record(ctx)),
                f"{param.param_type_name.capitalize()}s",
            )
            for param in self.get_params(ctx)
        ]
        _write_sections(formatter, rows)


class Group(TyperGroup):
    """A group whose help lists its commands under headings."""

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        rows = [(c, (name, c.help or ""), "Commands") for name, c in self.commands.items()]
        _write_sections(formatter, rows)
