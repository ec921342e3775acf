"""The pages' addresses. All are relative, so that a site works wherever it is put."""

from __future__ import annotations

from dataclasses import dataclass
from urllib.parse import urlencode


def query(**values: object) -> str:
    given = {key: value for key, value in values.items() if value not in (None, "")}
    return f"?{urlencode(given)}" if given else ""


@dataclass(frozen=True)
class Links:
    """As `arena web` serves them."""

    depth: int = 0
    """How many folders down the page that has them is."""
    served = True

    @property
    def root(self) -> str:
        return "../" * self.depth or "./"

    def home(self) -> str:
        return self.root

    def static(self, name: str) -> str:
        return f"{self.root}static/{name}"

    def bot(self, name: str) -> str | None:
        """None where there is no such page."""
        return f"{self.root}bot{query(name=name)}"

    def matches(self, **filters: object) -> str:
        return f"{self.root}matches{query(**filters)}"

    def match(self, number: int, **place: object) -> str | None:
        return f"{self.root}matches/{number}{query(**place)}"
