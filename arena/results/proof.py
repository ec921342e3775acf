"""The result of a proof: what a bot gained when it was overruled in each kind of choice."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from arena.results.comparison import HostResult
from arena.results.document import Estimate, Line, TextTable
from arena.store.manifest import Change


@dataclass(frozen=True)
class Measured:
    """The win rate that one change gained, compared with the same deals played without it."""

    gain: float
    interval: tuple[float, float]

    def describe_interval(self) -> str:
        return f"{self.interval[0]:+.1%} to {self.interval[1]:+.1%}"

    def describe(self) -> str:
        low, high = self.interval
        effect = "a gain" if low > 0 else "a loss" if high < 0 else "no clear change"
        return f"{effect}, {self.gain:+z.1%} ({self.describe_interval()})"

    def to_dict(self) -> dict[str, Any]:
        return {"gain": self.gain, "interval": list(self.interval)}


@dataclass(frozen=True, kw_only=True)
class Proof(HostResult):
    """The result of the run that `review --prove` plays for one bot.

    Its `bots` are the bot as it is, the bot under each change, and then the opponents.
    """

    changes: Sequence[Change]
    measured: Sequence[Measured | None]
    """What each change gained, or None for one that has not been played yet."""

    def _conclusion(self) -> str:
        return "Each gain is in win rate, over the same deals played with no change."

    def _table(self) -> TextTable:
        rows: list[list[str | Line]] = [
            [
                f"{number}. {change.text}",
                f"{change.forecast:+z.1%}",
                f"{found.gain:+z.1%}",
                Estimate(
                    found.describe_interval(), value=found.gain, interval=found.interval, even=0
                ),
            ]
            for number, (change, found) in enumerate(
                zip(self.changes, self.measured, strict=True), 1
            )
            if found
        ]
        return (
            TextTable(("Change", "Forecast", "Measured", "95% interval"), rows)
            if rows
            else super()._table()
        )

    def _more_for_json(self) -> dict[str, Any]:
        changes = [
            {
                "text": change.text,
                "forecast": change.forecast,
                "measured": found and found.to_dict(),
            }
            for change, found in zip(self.changes, self.measured, strict=True)
        ]
        return {"changes": changes} | super()._more_for_json()
