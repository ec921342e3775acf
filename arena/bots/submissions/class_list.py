"""The reader of rosters: CSV files of students or teams, exported or written by hand.

Both `--names` and `contest invite` use it. The user is told of every row that is left out or taken
as the headings.
"""

from __future__ import annotations

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from arena.bots.names import sanitize_name, validate_name
from arena.errors import InputError
from arena.text.files import read_text

_MAX_BYTES = 1 << 20
_MOST_IN_A_CELL = 500
"""The longest cell that is read. Unicode normalisation is quadratic on long runs of accents."""
_MOST_LISTED = 20
_ROWS_SEARCHED = 10
"""How many rows at the top of a file are searched for its headings."""
_NO_DELIMITER = "\x1e"
"""A delimiter that splits no row, since `read_text` has turned it into a line break."""

# These headings are spelt as `normalize` returns them. In each group the most reliable is first.
ALIASES = ("publicname", "public", "displayname", "alias", "nickname", "pseudonym")
TEAMS = ("teamname", "team", "teams", "botname")
GROUPS = ("groupname", "group", "groups", "gruppe", "groupe", "grupo", "groep")
PEOPLE = ("name", "fullname", "student", "studentname", "vollstandigername", "nomcomplet")
FIRST_NAMES = ("firstname", "givenname", "vorname", "prenom", "nombre", "voornaam")
LAST_NAMES = (
    *("lastname", "surname", "familyname", "nachname", "nom", "nomdefamille"),
    *("apellidos", "achternaam"),
)
ROLES = ("role", "roles")
OF_EXPORTS = (
    *("sisloginid", "sisuserid", "canvasuserid", "identifier", "idnumber", "orgdefinedid"),
    *("endoflineindicator", "githubusername", "sid", "lastaccess"),
)
"""The headings that only a system's export has. Its column of names has the real names."""
_HEADINGS = {*ALIASES, *TEAMS, *GROUPS, *PEOPLE, *FIRST_NAMES, *LAST_NAMES, *OF_EXPORTS, *ROLES}
_HEADINGS |= {"id", "username", "email", "emailaddress"}
_MARKS_OF_HEADINGS = _HEADINGS - {"sid"}
"""The words that mark a row as the headings. Sid is also a first name."""
_MARKS = re.compile(r"\(\d+\)$|\b(?:points?|pts|grade|score|total|real|bewertung)\b", re.IGNORECASE)
"""The pattern of the heading of a column of marks."""


@dataclass(frozen=True)
class Row:
    """A row of a roster, with its line in the file."""

    line: int
    cells: list[str]

    def __getitem__(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""

    @property
    def filled(self) -> int:
        """The number of its cells that are not empty."""
        return sum(map(bool, self.cells))

    def describe(self) -> str:
        """Return its line's number and the start of its text."""
        return f"line {self.line} ({', '.join(filter(None, self.cells))[:50]!r})"


def normalize(text: str) -> str:
    """Reduce a cell to its letters and digits, so that `Müller, Zoë` matches `mullerzoe`."""
    text = re.sub(r"(?<=^\d)(\d*)[.,]0+$", r"\1", text)  # A spreadsheet may save 7 as 7.0.
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold())).lstrip("0")


def listed(items: Sequence[str]) -> str:
    """Return the first few items with commas between them, and how many more there are."""
    more = f" and {len(items) - _MOST_LISTED:,} more" if len(items) > _MOST_LISTED else ""
    return ", ".join(items[:_MOST_LISTED]) + more


class ClassList:
    """A roster's headings, if it has any, and its rows of people."""

    def __init__(self, path: Path, say: Callable[[str], object], asked: Iterable[str] = ()) -> None:
        """Read the file. `asked` has the headings that the user named, which may be unusual."""
        self.path, self._say = path, say
        text = re.sub(r"\Asep=.\n", "\n", read_text(path, _MAX_BYTES, say))
        # Names can contain commas, so the comma loses any tie with another delimiter.
        rows = max((_split(text, delimiter, path) for delimiter in "\t;|,"), key=_wide_rows)
        top, is_sure = _heading_row(rows, {*map(normalize, asked)} - {""})
        self.doubtful = None if is_sure else top
        """A row that may be the headings, but is kept as data because similar rows precede it."""
        self._top = top = top if is_sure else None
        if top and len(top.cells) == 1:  # There is one column, so `Roe, Ann` is one name.
            rows = _split(text, _NO_DELIMITER, path)
        self.headings = top.cells if top else []
        self._normalized = [*map(normalize, self.headings)]
        self.rows = [row for row in rows if not top or row.line != top.line]
        self.leave_out(lambda row: bool(top and row.line < top.line), "above the headings")
        self.leave_out(lambda row: row.cells == self.headings, "the headings again")
        self.leave_out(self._is_canvas_own, "added by Canvas, and not a student")
        self.used = sorted({n for row in self.rows for n, cell in enumerate(row.cells) if cell})

    @property
    def is_export(self) -> bool:
        return not set(self._normalized).isdisjoint(OF_EXPORTS)

    def column(self, headings: Iterable[str]) -> int | None:
        """Return the first column that has one of these headings."""
        return next((self._normalized.index(h) for h in headings if h in self._normalized), None)

    def filled_columns(self, headings: Sequence[str]) -> list[int]:
        """Return every column that has one of these headings and is not empty."""
        return [n for n, name in enumerate(self._normalized) if name in headings and n in self.used]

    def is_known(self, column: int) -> bool:
        """Return whether a column has a heading whose meaning is known."""
        return not _HEADINGS.isdisjoint(self._normalized[column : column + 1])

    def has_marks(self, column: int) -> bool:
        """Return whether a column's heading is like that of a gradebook's marks."""
        return any(map(_MARKS.search, self.headings[column : column + 1]))

    def label(self, column: int) -> str:
        """Return a column's number and any heading, as in `2 ('Team')`."""
        heading = "".join(self.headings[column : column + 1])[:40]
        return f"{column + 1} ({heading!r})" if heading else str(column + 1)

    def describe_columns(self) -> str:
        """Return a sentence that lists the columns, by their headings or else their first cells."""
        cells = self.headings or (self.rows[0].cells if self.rows else [])
        columns = listed([f"{n} {cell[:40]!r}" for n, cell in enumerate(cells, 1) if cell])
        return f"Its {'headings are' if self.headings else 'first row is'}: {columns or 'empty'}."

    def leave_out(self, is_unwanted: Callable[[Row], bool], why: str) -> None:
        """Drop some rows, and say which and why."""
        gone = {row.line: row for row in self.rows if is_unwanted(row)}
        self.rows = [row for row in self.rows if row.line not in gone]
        if lines := [row.describe() for row in gone.values()]:
            self._say(f"{self.path}: left out {listed(lines)}: {why}")

    def say_used(self, what: str, columns: Sequence[int]) -> None:
        """Say which columns `what` was taken from, and which line was taken as the headings."""
        source = f"column{'s' * (len(columns) > 1)} {' and '.join(map(self.label, columns))}"
        top = f"line {self._top.line}" if self._top else "no line"
        self._say(f"{self.path}: took {what} from {source}, and {top} as the headings")

    def refuse_split_cells(self) -> None:
        """Raise InputError for a row with more cells than headings, whose columns have shifted."""
        for row in self.rows if self.headings else ():
            if any(row.cells[len(self.headings) :]):
                raise InputError(
                    f"{self.path}, line {row.line}, has more cells than there are headings. Put a "
                    f'name that has a comma in quotes, as in "Roe, Ann". {self.describe_columns()}'
                )

    def name_in(self, row: Row, *columns: int) -> str:
        """Return a valid bot name from a row. An exported name is repaired rather than refused."""
        name = " ".join(" ".join(row[column] for column in columns).split())
        if name and self.is_export and self.column(ALIASES) not in columns:
            fitted = sanitize_name(re.sub(r" ?[:/@] ?", " ", name))
            if fitted != unicodedata.normalize("NFC", name):
                self._say(f"{self.path}, line {row.line}: {name!r} becomes {fitted!r}")
            return fitted
        try:
            return name and validate_name(name)
        except InputError as error:
            raise InputError(f"{self.path}, line {row.line}: {error}") from None

    def _is_canvas_own(self, row: Row) -> bool:
        """Return whether a row is Canvas's "Points Possible" row or its test student."""
        first = normalize(row[0])
        if self._normalized[1:2] == ["id"] and self.is_export:
            return not row[1] or first in ("studenttest", "teststudent")
        return first == "pointspossible"


def _heading_row(rows: list[Row], asked: set[str]) -> tuple[Row | None, bool]:
    """Return the row that looks most like the headings, and whether that is certain.

    A team could be called `Alias`, so a single known word is enough only if the rows above it look
    like a title: each has fewer cells, or a blank line sets them apart.
    """

    def score(row: Row) -> int:
        words = {*map(normalize, row.cells)}
        return len(words & _MARKS_OF_HEADINGS) + 2 * len(words & asked)

    top = max(rows[:_ROWS_SEARCHED], key=score, default=None)
    if top is None or not score(top):
        return None, False
    above = rows[: rows.index(top)]
    is_title = all(row.filled < top.filled for row in above) or above[-1].line < top.line - 1
    return top, is_title or score(top) > 1


def _split(text: str, delimiter: str, path: Path) -> list[Row]:
    """Return the rows that are not empty."""
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    rows = (Row(reader.line_num, [c.strip()[:_MOST_IN_A_CELL] for c in row]) for row in reader)
    try:
        return [row for row in rows if row.filled]
    except csv.Error as error:
        raise InputError(f"{path} is not a CSV file: {error}.") from None


def _wide_rows(rows: list[Row]) -> int:
    return sum(len(row.cells) > 1 for row in rows)
