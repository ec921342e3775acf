"""This module names entrants. A run that has entered someone once keeps their name."""

from __future__ import annotations

import secrets
from collections.abc import Mapping, Sequence

import msgspec

from arena.bots.names import deduplicate
from arena.bots.submissions.entry_point import COPY_NUMBER


class Receipt(msgspec.Struct, omit_defaults=True):
    """A receipt is the private record of what an entrant submitted, and what became of it."""

    student: str = ""
    number: str = ""
    """Canvas's or Moodle's."""
    late: bool = False
    files: list[str] = []
    done: list[str] = []
    problem: str = ""
    """Why the latest hand-in does not play."""

    @property
    def identity(self) -> tuple[str, str]:
        """What stays the same from one download to the next."""
        copy = COPY_NUMBER.fullmatch(self.student)
        return (self.number, "") if self.number else ("", copy[1] if copy else self.student)


def any_is_public(earlier: Mapping[str, Receipt]) -> bool:
    """Return whether any of a folder's entrants goes by a name that is not their own."""
    return any(_is_public(name, receipt) for name, receipt in earlier.items())


def _is_public(name: str, receipt: Receipt) -> bool:
    return not name.startswith(receipt.student)


def remembered_names(
    receipts: Sequence[Receipt], earlier: Mapping[str, Receipt]
) -> list[str | None]:
    """Return, for each of these hand-ins, the name that the folder has for its entrant."""
    # A lone file that was broken went by the file's name, which is not the entrant's.
    free = {name: old for name, old in earlier.items() if old.student and name not in old.files}
    found: list[str | None] = [None] * len(receipts)
    for needs_same_file in (True, False):  # ann.py and a folder ann have one identity.
        for place, new in enumerate(receipts):
            fitting = [
                name
                for name, old in free.items()
                if old.identity == new.identity
                and not (needs_same_file and set(old.files).isdisjoint(new.files))
            ]
            if fitting and found[place] is None:
                found[place] = name = max(fitting, key=lambda name: _is_public(name, free[name]))
                del free[name]
    return found


def new_name(wanted: str | None, taken: Sequence[str]) -> str:
    """Return a name that is not taken. With none wanted, it is one that says nothing of its bearer.

    That is drawn at random: one worked out from the real name could be worked out by a classmate.
    """
    while wanted is None:
        drawn = f"entrant-{secrets.token_hex(2)}"
        wanted = None if drawn in taken else drawn
    return deduplicate([*dict.fromkeys(taken), wanted])[-1]
