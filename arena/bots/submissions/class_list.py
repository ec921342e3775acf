"""This module reads a roster: a CSV file of students or teams, as a system or a person saved it.

`--names` and `contest invite` both read theirs here.
"""

from __future__ import annotations

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from arena.bots.names import sanitize_name, validate_name
from arena.errors import InputError
from arena.text.files import read_text

_MAX_BYTES = 1 << 20
_MOST_IN_A_CELL = 500
"""More is no name, and normalising a long run of accents takes time by its square."""

# Headings, as `normalize` spells them. In each group the surest is first.
ALIASES = ("publicname", "public", "displayname", "alias", "nickname", "pseudonym")
TEAMS = ("teamname", "team", "teams", "botname")
GROUPS = ("groupname", "group", "groups", "gruppe", "groupe", "grupo", "groep")
PEOPLE = ("name", "fullname", "student", "studentname", "vollstandigername", "nomcomplet")
FIRST_NAMES = ("firstname", "givenname", "vorname", "prenom", "nombre", "voornaam")
LAST_NAMES = (
    *("lastname", "surname", "familyname", "nachname", "nom", "nomdefamille"),
    *("apellidos", "achternaam"),
)
OF_EXPORTS = (
    *("sisloginid", "sisuserid", "canvasuserid", "identifier", "idnumber", "orgdefinedid"),
    *("endoflineindicator", "githubusername", "sid", "lastaccess"),
)
"""Only a system's export has these, so its column of names has the students' real ones."""
_HEADINGS = {*ALIASES, *TEAMS, *GROUPS, *PEOPLE, *FIRST_NAMES, *LAST_NAMES, *OF_EXPORTS}
_HEADINGS |= {"id", "username", "email", "emailaddress"}


@dataclass(frozen=True)
class Row:
    """A row of a roster, with its line in the file."""

    line: int
    cells: list[str]

    def __getitem__(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


def normalize(text: str) -> str:
    """Reduce a cell to its letters and digits, so that `Müller, Zoë` matches `mullerzoe`."""
    text = re.sub(r"(?<=^\d)(\d*)[.,]0+$", r"\1", text)  # As a column of numbers may be saved.
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold())).lstrip("0")


class ClassList:
    """A class list is a roster's headings, if it has any, and its rows of people."""

    def __init__(self, path: Path, warn: Callable[[str], object], heading: str = "") -> None:
        """`heading` is one that the user has named, which need not be a known one."""
        self.path, self._warn = path, warn
        rows = _split(read_text(path, _MAX_BYTES, warn), path)
        known = _HEADINGS | {normalize(heading)} - {""}
        scores = [len(known.intersection(map(normalize, row.cells))) for row in rows[:10]]
        start = scores.index(max(scores)) + 1 if any(scores) else 0
        self.headings = rows[start - 1].cells if start else []
        self._normalized = [*map(normalize, self.headings)]
        self.rows = [row for row in rows[start:] if self._is_a_person(row)]
        self.used = sorted({n for row in self.rows for n, cell in enumerate(row.cells) if cell})

    @property
    def is_export(self) -> bool:
        return not set(self._normalized).isdisjoint(OF_EXPORTS)

    def column(self, headings: Iterable[str]) -> int | None:
        """Return the first column that has one of these headings."""
        return next((self._normalized.index(h) for h in headings if h in self._normalized), None)

    def is_known(self, column: int) -> bool:
        """Return whether a column has a heading whose meaning is known."""
        return not _HEADINGS.isdisjoint(self._normalized[column : column + 1])

    def describe_columns(self) -> str:
        cells = self.headings or (self.rows[0].cells if self.rows else [])
        listed = ", ".join(repr(cell[:40]) for cell in cells[:20] if cell)
        return f"Its {'headings are' if self.headings else 'first row is'} {listed or 'empty'}."

    def name_in(self, row: Row, *columns: int) -> str:
        """Return a row's name for a bot. One that a system wrote is made to fit."""
        name = " ".join(" ".join(row[column] for column in columns).split())
        if name and self.is_export and self.column(ALIASES) not in columns:
            fitted = sanitize_name(re.sub(r" ?[:/@] ?", " ", name))
            if fitted != unicodedata.normalize("NFC", name):
                self._warn(f"{self.path}, line {row.line}: {name!r} becomes {fitted!r}")
            return fitted
        try:
            return name and validate_name(name)
        except InputError as error:
            raise InputError(f"{self.path}, line {row.line}: {error}") from None

    def _is_a_person(self, row: Row) -> bool:
        """Canvas's gradebook also has rows about its columns, which have no ID, and a dummy."""
        if row.cells == self.headings or normalize(row[0]) == "pointspossible":
            return False
        if self._normalized[1:2] == ["id"] and self.is_export:
            return bool(row[1]) and normalize(row[0]) not in ("studenttest", "teststudent")
        return True


def _split(text: str, path: Path) -> list[Row]:
    """Return the rows that are not empty."""
    text = re.sub(r"\Asep=.\n", "\n", text)

    def split_at(delimiter: str) -> list[Row]:
        reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
        rows = (Row(reader.line_num, [c.strip()[:_MOST_IN_A_CELL] for c in row]) for row in reader)
        return [row for row in rows if any(row.cells)]

    def wide_rows(rows: list[Row]) -> int:
        return sum(len(row.cells) > 1 for row in rows)

    try:
        # Names have commas, so a comma is the delimiter only if no other splits as many rows.
        return max(map(split_at, "\t;|,"), key=wide_rows)
    except csv.Error as error:
        raise InputError(f"{path} is not a CSV file: {error}.") from None


def read_team_names(
    path: Path, column: str | None = None, warn: Callable[[str], object] = lambda text: None
) -> list[str]:
    """Return the teams in a roster. `column` is a heading, or a column's number from 1."""
    is_number = bool(column and re.fullmatch("[0-9]{1,4}", column))
    roster = ClassList(path, warn, "" if is_number else column or "")
    columns = _team_columns(roster, column, is_number)
    # Team mates each have a row, but two students of one name must not become one team.
    of_people = columns[0] in (roster.column(PEOPLE), roster.column(FIRST_NAMES))
    teams, empty = dict[str, Row](), []
    for row in roster.rows:
        if not (name := roster.name_in(row, *columns)):
            empty.append(str(row.line))
        elif (first := teams.setdefault(name, row)).cells != row.cells and of_people and not column:
            raise InputError(
                f"{path} has {name!r} on lines {first.line} and {row.line}. Choose a column that "
                f"tells them apart with --column. {roster.describe_columns()}"
            )
    if not teams:
        raise InputError(f"{path} has no team's name.")
    if empty:
        more = f" and {len(empty) - 20:,} more" if len(empty) > 20 else ""
        warn(f"{path}: no team is made for line {', '.join(empty[:20])}{more}, whose name is empty")
    return list(teams)


def _team_columns(roster: ClassList, asked: str | None, is_number: bool) -> list[int]:
    """Return the column of teams' names, or the two of first and last names."""
    if asked:
        column = int(asked) - 1 if is_number else roster.column([normalize(asked)])
        if column not in roster.used or column is None:
            raise InputError(
                f"{roster.path} has no names in a column {asked!r}. {roster.describe_columns()}"
            )
        return [column]
    for heading in (*TEAMS, *GROUPS, *ALIASES):
        # A gradebook has a column of groups even if the course has none.
        if (column := roster.column([heading])) is not None and column in roster.used:
            return [column]
    first, last = roster.column(FIRST_NAMES), roster.column([*LAST_NAMES, "name"])
    if first is not None and last is not None:
        return [first, last]
    if (column := roster.column(PEOPLE)) is not None:
        return [column]
    if len(roster.used) > 1:
        raise InputError(
            f"{roster.path}: which column has the teams' names? Give --column with its heading or "
            f"its number. {roster.describe_columns()}"
        )
    return roster.used or [0]
