"""The pages' URLs. They are all relative, so that a site works under any path."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from urllib.parse import quote, urlencode


def query(**values: object) -> str:
    given = {key: value for key, value in values.items() if value not in (None, "")}
    return f"?{urlencode(given)}" if given else ""


@dataclass(frozen=True)
class Links:
    """The URLs of pages as `arena web` serves them."""

    depth: int = 0
    """How many folders below the root the linking page is."""
    served = True

    @property
    def root(self) -> str:
        return "../" * self.depth or "./"

    def home(self) -> str:
        return self.root

    def sections(self) -> dict[str, str]:
        """Return the header's links, by their labels."""
        return {"Standings": self.home(), "Matches": self.matches()}

    def static(self, name: str) -> str:
        return f"{self.root}static/{name}"

    def bot(self, name: str) -> str | None:
        """Return the address of a bot's page, or None if there is no such page."""
        return f"{self.root}bot{query(name=name)}"

    def matches(self, **filters: object) -> str:
        return f"{self.root}matches{query(**filters)}"

    def match(self, number: int, **place: object) -> str | None:
        return f"{self.root}matches/{number}{query(**place)}"


@dataclass(frozen=True)
class PlayLinks(Links):
    """The URLs of the pages that `arena play` serves one folder below its table."""

    def sections(self) -> dict[str, str]:
        return {"Your table": f"{self.root}../", "Matches": self.matches()}


@dataclass(frozen=True, kw_only=True)
class FileLinks(Links):
    """The URLs of the files of a static site."""

    bots: Mapping[str, str]
    """The file name of each bot's page, without its extension."""
    replays: Collection[int]
    served = False

    def home(self) -> str:
        return f"{self.root}index.html"

    def bot(self, name: str) -> str | None:
        return f"{self.root}bots/{quote(self.bots[name])}.html" if name in self.bots else None

    def matches(self, **filters: object) -> str:
        return f"{self.root}matches.html"

    def match(self, number: int, **place: object) -> str | None:
        moment = f"#/{query(**place)}".removesuffix("#/")
        return f"{self.root}matches/{number}.html{moment}" if number in self.replays else None
