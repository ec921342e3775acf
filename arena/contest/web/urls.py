"""The addresses of a contest's pages."""

from __future__ import annotations

from dataclasses import dataclass

from arena.web.urls import Links, query


@dataclass(frozen=True)
class ContestLinks(Links):
    """Links with the contest's own sections. A challenge has its matches in another place."""

    matches_in: str = "matches"

    def sections(self) -> dict[str, str]:
        paths = {"Board": "board", "Matches": "matches", "Final": "final", "Team": "team"}
        return {label: self.root + path for label, path in paths.items()}

    def match(self, number: int, **place: object) -> str | None:
        return f"{self.root}{self.matches_in}/{number}{query(**place)}"
