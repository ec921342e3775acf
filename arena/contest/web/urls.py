"""The URLs of a contest's pages."""

from __future__ import annotations

import shlex
from dataclasses import dataclass, replace

from arena.contest.web.wheel import project, wheel_name
from arena.text.commands import command
from arena.transport.site_client import WHEELS_PATH, install_words
from arena.web.urls import Links, query


def wheel_path() -> str:
    return f"{WHEELS_PATH}{wheel_name()}"


@dataclass(frozen=True)
class ContestLinks(Links):
    """The links on a contest's pages. `matches_in` differs for challenges, tries and the final."""

    matches_in: str = "matches"

    def sections(self) -> dict[str, str]:
        paths = {"Board": "board", "Matches": "matches", "Final": "final", "Team": "team"}
        return {"Docs": self.docs()} | {label: self.root + path for label, path in paths.items()}

    def match(self, number: int, **place: object) -> str | None:
        return f"{self.root}{self.matches_in}/{number}{query(**place)}"

    def in_final(self) -> ContestLinks:
        return replace(self, matches_in="final/matches")

    def stage(self, number: int, **part: object) -> str:
        """Return the address of a stage of the final, or of a `team`'s results in it."""
        return f"{self.root}final/stages/{number}{query(**part)}"

    def docs(self, page: str = "") -> str:
        """Return the address of a page of the manual, such as `game`, `guide` or `sdk`."""
        return f"{self.root}docs/{page}"


@dataclass(frozen=True)
class SiteAddresses:
    """The absolute addresses that an entrant passes to commands, as this visitor sees them."""

    url: str
    """The home page's URL, with a trailing slash."""
    join: str
    """The address to which remote bots connect, as HOST:PORT."""

    @property
    def oldest_python(self) -> str:
        return str(project()["requires-python"]).removeprefix(">=")

    @property
    def install_command(self) -> str:
        return shlex.join(install_words(self.url, wheel_path()))

    @property
    def join_command(self) -> str:
        tls = ["--tls"] if self.url.startswith("https:") else []
        return command("join", "mybot.py", self.join, "--stay", *tls, "--token", "your-token")
