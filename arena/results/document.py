"""Lines and tables that can be shown in a terminal, a notebook or a web page."""

from __future__ import annotations

import html
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from arena.text.controls import escape_controls

Tone = Literal["plain", "strong", "quiet", "warning", "error", "name"]


@dataclass(frozen=True)
class Line:
    text: str = ""
    tone: Tone = "plain"

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True, kw_only=True)
class BotName(Line):
    """A cell that names a bot. A web page makes it a link."""

    bot: str


@dataclass(frozen=True, kw_only=True)
class Estimate(Line):
    """A cell that holds an interval. A web page also draws it."""

    value: float
    interval: tuple[float, float]
    even: float
    """The value that an average bot would have."""
    sets_scale: bool = True


@dataclass(frozen=True)
class TextTable:
    headers: Sequence[str]
    rows: Sequence[Sequence[str | Line]]
    left: Sequence[int] = (0,)
    """The indexes of the left-aligned columns. The others hold figures."""


class Printable:
    """A result that prints as text, and that a notebook shows as tables."""

    def document(self) -> list[Line | TextTable]:
        """Return the lines and tables to show, in order."""
        raise NotImplementedError

    def __str__(self) -> str:
        return escape_controls(
            "\n".join(_as_text(p) if isinstance(p, TextTable) else p.text for p in self.document())
        )

    def _repr_html_(self) -> str:
        return "".join(map(_as_html, self.document()))


def _as_text(table: TextTable) -> str:
    rows = [[*map(str, row)] for row in (table.headers, *table.rows)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    sides = ["<" if place in table.left else ">" for place in range(len(widths))]
    cells = (zip(row, sides, widths, strict=True) for row in rows)
    return "\n".join("  ".join(f"{c:{side}{w}}" for c, side, w in row).rstrip() for row in cells)


def _as_html(part: Line | TextTable) -> str:
    if isinstance(part, Line):
        weight = "bold" if part.tone == "strong" else "normal"
        style = f"white-space:pre-wrap;font-weight:{weight}"
        return f'<p style="{style}">{html.escape(part.text)}</p>' if part.text else ""

    def row(cells: Sequence[object], tag: str) -> str:
        sides = ("left" if place in part.left else "right" for place in range(len(cells)))
        pairs = zip(sides, (html.escape(str(cell)) for cell in cells), strict=True)
        return "".join(f'<{tag} style="text-align:{side}">{text}</{tag}>' for side, text in pairs)

    body = "".join(f"<tr>{row(cells, 'td')}</tr>" for cells in part.rows)
    return f"<table><thead><tr>{row(part.headers, 'th')}</tr></thead><tbody>{body}</tbody></table>"
