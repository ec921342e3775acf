"""The reader of `--names`, a roster that gives each entrant's public name."""

from __future__ import annotations

import itertools
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from arena.bots.submissions.class_list import (
    ALIASES,
    FIRST_NAMES,
    GROUPS,
    LAST_NAMES,
    TEAMS,
    ClassList,
    Row,
    listed,
    normalize,
)
from arena.errors import InputError

_LABELLED_NUMBER = re.compile(r"\D++(\d++)")
"""Moodle's identifier in any language, such as `Participant 501` or `Teilnehmer/in501`."""
_NAME_COLUMNS = 8
"""How many columns are searched for first and last names side by side, under any headings."""
_Index = defaultdict[str, set[str]]


@dataclass(frozen=True)
class Keys:
    """The names and numbers by which a roster may identify one entrant."""

    file: str
    """The file by which an error message refers to the entrant."""
    names: Sequence[str]
    numbers: Sequence[str] = ()


class AliasTable:
    """A lookup of an entrant's public name by the other cells of their row."""

    def __init__(
        self, path: Path, say: Callable[[str], object] = lambda text: None, in_use: bool = False
    ) -> None:
        """Read the file. If a run already has it `in_use`, ambiguous columns are tolerated."""
        self._path, roster = path, ClassList(path, say)
        column = _alias_column(roster)
        self._column = roster.label(column)
        if not in_use:
            roster.refuse_split_cells()
            _refuse_rival_columns(roster, column)
        roster.leave_out(lambda row: not row[column], "no public name")
        roster.leave_out(lambda row: row.filled < 2, "a public name, but not whose it is")
        # Columns of marks are skipped, so that a mark of 100 is not taken for student number 100.
        unread = {column, *filter(roster.has_marks, roster.used)}
        self._cells, self._respelt, self._aliases = _Index(set), _Index(set), _Index(set)
        first, last = roster.column(FIRST_NAMES), roster.column(LAST_NAMES)
        for row in roster.rows:
            name = roster.name_in(row, column)
            cells = [cell for n, cell in enumerate(row.cells) if n not in unread]
            _add(self._cells, cells, name)
            _add(self._respelt, _respellings(cells, row, first, last), name)
            _add(self._aliases, [row[column]], name)
        if not self._aliases and not self._cells:
            raise InputError(f"{path} has no row with both an entrant and a public name.")
        roster.say_used("the public names", [column])
        self.unused = set[str]().union(*self._cells.values(), *self._aliases.values())

    def find_all(self, entrants: Sequence[Keys]) -> list[str | None]:
        """Return each entrant's public name. Raises InputError where the roster is ambiguous."""
        by_name = [self._matches(keys.names, (self._cells, self._respelt)) for keys in entrants]
        claimed = {name for names in by_name if len(names) == 1 for name in names}
        found: dict[str, Keys] = {}
        result: list[str | None] = []
        for keys, named in zip(entrants, by_name, strict=True):
            numbered = self._matches(keys.numbers, (self._cells, self._respelt))
            # A system's own number for one student may be the school's number for another.
            names = named & numbered or named or numbered - claimed
            names = names or self._matches(keys.names, (self._aliases,)) - claimed
            if len(names) > 1:
                raise InputError(
                    f"{self._path} gives {keys.file} several names: "
                    f"{' and '.join(sorted(names)[:3])}. Put that file's name in its row."
                )
            if (name := next(iter(names), None)) and found.setdefault(name, keys) is not keys:
                raise InputError(
                    f"--names gives both {found[name].file} and {keys.file} the name {name}, in "
                    f"column {self._column}. If they are a team, keep only one of the two "
                    "submissions. If not, give each a row with its number and its own public name."
                )
            result.append(name)
            for key in keys.names if name else ():  # Each member of a group may have a row.
                own = self._matches([key], (self._cells, self._respelt))
                self.unused -= own if len(own) == 1 else set()
        self.unused -= found.keys()
        return result

    @staticmethod
    def _matches(keys: Iterable[str], indexes: Sequence[_Index]) -> set[str]:
        """Return the names for the first unambiguous key, or else the first key that matches."""
        found = [index[key] for index in indexes for key in map(normalize, keys) if key in index]
        return next((names for names in found if len(names) == 1), found[0] if found else set())


def _add(index: _Index, cells: Iterable[str], name: str) -> None:
    for key in filter(None, map(normalize, cells)):
        index[key].add(name)


def _respellings(cells: list[str], row: Row, first: int | None, last: int | None) -> Iterator[str]:
    """Yield other spellings of a row that a download may use, such as `roeann` for Ann Roe."""
    pairs = [*itertools.pairwise(cells[:_NAME_COLUMNS])]
    if first is not None and last is not None:
        pairs.append((row[first], row[last]))
    for one, other in pairs:
        if one[:1].isalpha() and other[:1].isalpha():
            yield from (one + other, other + one)
    for cell in cells:
        if "@" in cell:
            yield cell.partition("@")[0]
        elif found := _LABELLED_NUMBER.fullmatch(cell):
            yield found[1]
        elif len(words := cell.replace(",", " ").split()) <= 6:
            yield from ("".join(words[n:] + words[:n]) for n in range(1, len(words)))


def _alias_column(roster: ClassList) -> int:
    """Return the column of public names. In an export, `name` is the real name, so never that."""
    has_real_names = roster.is_export or roster.column(FIRST_NAMES) is not None
    own = () if has_real_names else ("name", "fullname")
    if (column := roster.column([*ALIASES, *TEAMS, *own, *GROUPS])) is not None:
        return column
    if len(roster.used) > 2 or has_real_names or any(map(roster.is_known, roster.used[1:])):
        raise InputError(
            f'{roster.path} has no column of public names. Head one of them "public name", '
            f"or add one. {roster.describe_columns()}"
        )
    return roster.used[-1] if roster.used else 1


def _refuse_rival_columns(roster: ClassList, column: int) -> None:
    """Raise InputError if another column is just as likely to hold the public names."""
    if column in roster.filled_columns(ALIASES):
        rivals = roster.filled_columns(ALIASES)
    else:
        rivals = roster.filled_columns((*TEAMS, *GROUPS))
        # `name` may be the real name, beside a public one whose heading is not known.
        if column not in rivals and len(roster.used) > 2:
            rivals += [n for n in roster.used if not (roster.is_known(n) or roster.has_marks(n))]
    if others := [roster.label(n) for n in rivals if n != column]:
        raise InputError(
            f"{roster.path}: the public names could be in column {roster.label(column)} or "
            f'{listed(others)}. Head only the right one "public name".'
        )
