"""The geometry of the standings' bars, heat map and chart."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from arena.results.document import Estimate, TextTable
from arena.stats.ratings import centre_of
from arena.text.labels import labels_of
from arena.web.history import History
from arena.web.overview import Overview

HEAT_BOTS = 40
_CHART_LINES = 10
_MARGIN = 0.03


@dataclass(frozen=True)
class Scale:
    """The scale of one table's intervals. A value outside it is drawn at its edge."""

    low: float
    high: float

    @staticmethod
    def of(table: TextTable) -> Scale:
        cells = [cell for row in table.rows for cell in row if isinstance(cell, Estimate)]
        counted = [cell for cell in cells if cell.sets_scale] or cells
        edges = [edge for cell in counted for edge in (*cell.interval, cell.even)]
        return Scale(min(edges, default=0), max(edges, default=1))

    def place(self, value: float) -> str:
        share = min(max((value - self.low) / (self.high - self.low or 1), 0), 1)
        return f"{_MARGIN + (1 - 2 * _MARGIN) * share:.2%}"


def heat_map(overview: Overview) -> list[dict[str, Any]]:
    """Return the head-to-head grid of the best bots. A cell is None if the two never met."""
    names = [bot.name for bot in overview.in_order[:HEAT_BOTS]]
    labels = labels_of(names, 18)

    def cell(name: str, other: str) -> dict[str, Any] | None:
        if (met := overview.head_to_head.get(name, {}).get(other)) is None:
            return None
        rate = met["wins"] / met["matches"]
        lead = min(max(2 * (rate * overview.result.players - 1), -1), 1)
        return {
            "other": other,
            "percent": f"{rate * 100:.0f}",
            "title": f"{name} with {other}: won {rate:.1%} of {met['matches']:,} matches",
            "color": f"rgb({'40 130 200' if lead > 0 else '230 120 30'} / {0.6 * abs(lead):.2f})",
        }

    return [{"name": n, "label": labels[n], "cells": [cell(n, o) for o in names]} for n in names]


def history_chart(overview: Overview, history: History) -> dict[str, Any]:
    """Return the chart of what the table shows, over time: points, ratings or win rates."""
    if overview.by_points:
        values = history.points()
    else:
        provisional = {b.name for b in overview.result.bots if getattr(b, "provisional", False)}
        centre = centre_of(overview.ranked, provisional)
        values = history.ratings(centre) if overview.rated else history.win_rates()
    labels, best = labels_of(overview.arrivals, 26), overview.ranked[:_CHART_LINES]
    lines = [
        {"name": name, "label": labels[name], "pen": pen, "shown": name in best, "y": values[name]}
        for pen, name in enumerate(overview.arrivals)
        if name in values
    ]
    return {"x": history.matches, "unit": "" if overview.rated else "%", "lines": lines}
