"""What `arena tune` found."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass
from typing import Any

from arena.results.comparison import Comparison, HostResult
from arena.results.document import Line, TextTable
from arena.stats.sequential import Verdict
from arena.store.manifest import ParamRange
from arena.text.commands import command, quoted
from arena.text.units import count

_TOO_EASY = 0.9


@dataclass(frozen=True, kw_only=True)
class Tuning(HostResult):
    """The result of `tune`: the values that were found, and whether they proved better.

    Its matches are those of the search, and its first bot represents all the candidates.
    """

    ranges: list[ParamRange]
    """The parameters that were searched, each with its range."""
    params: dict[str, bool | int | float]
    """The values that were found, by parameter."""
    generations: int
    last_win_rate: float | None
    """The win rate of the last generation's candidates."""
    proof: Comparison | None
    """The comparison of `params` with the starting values, on fresh deals."""

    @property
    def verdict(self) -> Verdict:
        """The verdict of the `proof`, which is "undecided" until there is one."""
        return self.proof.verdict if self.proof else "undecided"

    @property
    def why_not_better(self) -> str | None:
        return self.proof.why_not_better if self.proof else "the tuning is not finished."

    @property
    def _ended_proof(self) -> Comparison | None:
        """The `proof`, if this session played it to its verdict or to its limit on matches."""
        return self.proof if self.session and not self.interrupted else None

    def _conclusion(self) -> str:
        if self.verdict == "undecided" and not (self._ended_proof and self._ended_proof.identical):
            return "The tuning is not finished, so these values are not proven."
        if self.verdict == "better":
            return "The tuned values are better than those that it started with."
        return "The search found nothing to gain in these ranges. Keep the values that you have."

    def document(self) -> list[Line | TextTable]:
        if self.retired:
            return [Line(self.summary, "strong"), *self.fault_lines()]
        rows = [
            [r.name, *map(json.dumps, (r.low, r.high, r.start, self.params[r.name]))]
            for r in self.ranges
        ]
        parts: list[Line | TextTable] = [Line(self.summary, "strong"), Line()]
        parts.append(TextTable(("Parameter", "Lowest", "Highest", "Searched from", "Found"), rows))
        parts += self.fault_lines()
        if self.proof and self.proof.matches:
            fresh = "" if self.proof.identical else f" in {count(self.proof.matches, 'match')}"
            parts.append(Line(f"\nTested on fresh deals{fresh}:\n{self.proof.summary}"))
            parts += self.proof.fault_lines()
        if (ended := self._ended_proof) and ended.matches_to_try:
            longer = command("resume", ended.run, "--matches", ended.matches_to_try)
            parts.append(Line(f"To finish the test: {longer}"))
        if (self.last_win_rate or 0) > _TOO_EASY:
            advice = "Tune again from these values, or --against a stronger bot."
            parts.append(
                Line(f"\nBy the end it nearly always won, which hides other gains. {advice}")
            )
        if self.verdict == "better":
            parts.append(Line(f"\nAs flags:\n{self.as_flags()}\n\nIn bot.toml:\n{self.as_toml()}"))
        return parts

    def describe_size(self) -> str:
        size = super().describe_size()
        return (
            f"{size}, and {count(self.proof.matches, 'match')} in the proof" if self.proof else size
        )

    def as_flags(self) -> str:
        """Return the values that were found as `--param` flags."""
        settings = (f"{self.bots[0].name}.{key}={json.dumps(v)}" for key, v in self.params.items())
        return " ".join(f"--param {quoted(setting)}" for setting in settings)

    def as_toml(self) -> str:
        """Return the values that were found as the `[params]` table of a bot.toml."""
        keys = {
            key: key if re.fullmatch(r"[\w-]+", key, re.ASCII) else json.dumps(key)
            for key in self.params
        }
        return "\n".join(
            ["[params]", *(f"{keys[k]} = {json.dumps(v)}" for k, v in self.params.items())]
        )

    def _more_for_json(self) -> dict[str, Any]:
        found = {"params": self.params, "verdict": self.verdict, "generations": self.generations}
        return found | {"proof": self.proof and self.proof.to_dict()} | super()._more_for_json()
