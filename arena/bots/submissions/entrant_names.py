"""The naming of entrants, who keep their names when they submit again to the same run."""

from __future__ import annotations

import secrets
import unicodedata
from collections.abc import Mapping, Sequence

import msgspec

from arena.bots.names import deduplicate, sanitize_name
from arena.bots.submissions.entry_point import COPY_NUMBER


class Receipt(msgspec.Struct, omit_defaults=True):
    """The private record of what an entrant submitted, and of what happened to it."""

    student: str = ""
    number: str = ""
    """The entrant's ID in the system that the download came from."""
    late: bool = False
    files: list[str] = []
    done: list[str] = []
    problem: str = ""
    """Why the latest submission does not play."""

    @property
    def identity(self) -> tuple[str, str]:
        """The key that identifies the entrant from one download to the next."""
        copy = COPY_NUMBER.fullmatch(self.student)
        return (self.number, "") if self.number else ("", copy[1] if copy else self.student)


def any_is_public(earlier: Mapping[str, Receipt]) -> bool:
    """Return whether any of a run's entrants has a public name instead of their own."""
    return any(_is_public(name, receipt) for name, receipt in earlier.items())


def _is_public(name: str, receipt: Receipt) -> bool:
    return not name.startswith(receipt.student)


def named_entrants(earlier: Mapping[str, Receipt]) -> dict[str, Receipt]:
    """Return the entrants who have a name, leaving out unreadable files listed by file name."""
    return {
        name: old
        for name, old in earlier.items()
        if old.student and (name == old.student or name not in old.files)
    }


def remembered_names(
    receipts: Sequence[Receipt], aliases: Sequence[str | None], earlier: Mapping[str, Receipt]
) -> list[str | None]:
    """Return the name that the run already has for each submission's entrant, or None."""
    free = named_entrants(earlier)
    found: list[str | None] = [None] * len(receipts)
    for rule in range(4):
        for place, (new, alias) in enumerate(zip(receipts, aliases, strict=True)):
            if found[place] is None:
                fitting = [n for n, old in free.items() if _is_same(rule, old, new, n == alias)]
                if fitting:
                    found[place] = name = max(fitting, key=lambda n: _is_public(n, free[n]))
                    del free[name]
    return found


def _is_same(rule: int, old: Receipt, new: Receipt, has_its_alias: bool) -> bool:
    """Return whether two receipts have the same entrant, by a rule from 0 (surest) to 3."""
    shares_a_file = not set(old.files).isdisjoint(new.files)
    if rule == 0:  # ann.py and a folder ann have the same identity, so their files decide.
        return old.identity == new.identity and shares_a_file
    if rule == 1:
        return old.identity == new.identity
    if rule == 2:  # Canvas gives a group the ID of any one of its members.
        members = set(old.number.split("+")) - {""}  # Gradescope's groups can gain a member.
        same_group = has_its_alias and old.student == new.student
        return same_group or not members.isdisjoint(new.number.split("+"))
    # Release 0.1 knew fewer systems, and read the names in a Mac's zip as code page 437.
    spellings = (unicodedata.normalize(form, new.student) for form in ("NFC", "NFD"))
    misread = {sanitize_name(name.encode().decode("cp437")) for name in spellings} - {new.student}
    return not old.number and (shares_a_file or old.student in misread)


def new_name(wanted: str | None, taken: Sequence[str]) -> str:
    """Return a name that is not taken. If `wanted` is None, the name is anonymous.

    An anonymous name is random, since a classmate could repeat any calculation from the real name.
    """
    while wanted is None:
        drawn = f"entrant-{secrets.token_hex(2)}"
        wanted = None if drawn in taken else drawn
    return deduplicate([*dict.fromkeys(taken), wanted])[-1]
