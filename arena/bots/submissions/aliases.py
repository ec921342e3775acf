"""This module reads `--names`, a CSV file that says what each entrant is called in public."""

from __future__ import annotations

import csv
import io
import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path

from arena.bots.names import validate_name
from arena.errors import InputError
from arena.text.files import read_text

_MAX_BYTES = 1 << 20
_MOST_IN_A_CELL = 500
"""More is no name, and normalising a long run of accents takes time by its square."""
_HEADINGS = (
    *("publicname", "public", "displayname", "alias", "nickname", "pseudonym"),
    *("teamname", "team", "botname", "name", "fullname"),
)
"""The headings that a column of public names may have, the surest first."""
_OF_TEAMS = ("teamname", "team", "teams", "groupname", "group", *_HEADINGS)
_MOODLE_ID = re.compile(r"participant(?=\d+$)")


def _normalize_key(text: str) -> str:
    """Reduce a cell to its letters and digits, so that `Müller, Zoë` matches `mullerzoe`."""
    text = re.sub(r"(?<=^\d)(\d*)[.,]0$", r"\1", text)  # As a column of numbers may be saved.
    letters = "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))
    return _MOODLE_ID.sub("", letters).lstrip("0")


class AliasTable:
    """A table that finds an entrant's public name from any cell of their row."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._keys: dict[str, set[str]] = {}
        rows = _rows(path)
        heading, column = _heading(rows, path)
        for line, row in rows[heading + 1 :]:
            if column < len(row) and row[column] and sum(map(bool, row)) > 1:
                try:
                    name = validate_name(" ".join(row[column].split()))
                except InputError as error:
                    raise InputError(f"{path}, line {line}: {error}") from None
                for key in filter(None, map(_normalize_key, row)):
                    self._keys.setdefault(key, set()).add(name)
        if not self._keys:
            raise InputError(f"{path} has no row with both an entrant and a public name.")
        self.unused = set[str]().union(*self._keys.values())

    def find(self, keys: Iterable[str]) -> str | None:
        """Return the public name for the first of these keys that only one row has."""
        matches = [self._keys[key] for key in map(_normalize_key, keys) if key in self._keys]
        for (name,) in (names for names in matches if len(names) == 1):
            self.unused.discard(name)
            return name
        if matches:
            who = " and ".join(sorted(matches[0])[:3])
            raise InputError(f"{self._path} gives one entrant several names: {who}.")
        return None


def read_team_names(path: Path) -> list[str]:
    """Return the distinct names in the column that is headed as names, or else in the first."""
    rows = _rows(path, 1)
    cells = [[*map(_normalize_key, row)] for _, row in rows[:10]]
    headed = ((p, row.index(h)) for p, row in enumerate(cells) for h in _OF_TEAMS if h in row)
    used = [place for _, row in rows for place, cell in enumerate(row) if cell]
    heading, column = next(headed, (-1, min(used, default=0)))
    names = [" ".join(row[column].split()) for _, row in rows[heading + 1 :] if row[column:]]
    if not any(names):
        raise InputError(f"{path} has no team's name.")
    return [*dict.fromkeys(filter(None, names))]


def _rows(path: Path, least: int = 2) -> list[tuple[int, list[str]]]:
    text = re.sub(r"\Asep=.\n", "\n", read_text(path, _MAX_BYTES))

    def split_at(delimiter: str) -> list[tuple[int, list[str]]]:
        reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
        rows = ((reader.line_num, [c.strip()[:_MOST_IN_A_CELL] for c in row]) for row in reader)
        return [(line, row) for line, row in rows if sum(map(bool, row)) >= least]

    def wide_rows(rows: list[tuple[int, list[str]]]) -> int:
        return sum(len(row) > 1 for _, row in rows)

    try:
        # Names have commas, so a comma is the delimiter only if no other splits as many rows.
        return max(map(split_at, "\t;|,"), key=wide_rows)
    except csv.Error as error:
        raise InputError(f"{path} is not a CSV file: {error}.") from None


def _heading(rows: list[tuple[int, list[str]]], path: Path) -> tuple[int, int]:
    """Return the place of the row of headings, or -1, and the column of public names."""
    used = sorted({place for _, row in rows for place, cell in enumerate(row) if cell})
    for place, (_, row) in enumerate(rows[:10]):
        cells = [*map(_normalize_key, row)]
        if found := next((heading for heading in _HEADINGS if heading in cells), None):
            return place, cells.index(found)
    if len(used) > 2:
        raise InputError(f'{path} has {len(used)} columns. Head one of them "public name".')
    return -1, used[-1] if used else 1
