"""The teams that `contest invite` makes from a roster."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from pathlib import Path

from arena.bots.submissions.class_list import (
    ALIASES,
    FIRST_NAMES,
    GROUPS,
    LAST_NAMES,
    PEOPLE,
    ROLES,
    TEAMS,
    ClassList,
    Row,
    listed,
    normalize,
)
from arena.errors import InputError
from arena.text.units import count

_NUMBER = re.compile("[0-9]{1,4}")
_TOTALS = re.compile(r"(?i)(grand |sub)?(totals?|summe|gesamt|average)[\d\W]*")
_STUDENT_ROLE = re.compile("student|learner", re.IGNORECASE)


def read_team_names(
    path: Path, asked: Sequence[str] = (), say: Callable[[str], object] = lambda text: None
) -> list[str]:
    """Return the teams in a roster, and tell `say` how it was read.

    `asked` has the headings or numbers of the columns that are joined to make a team's name.
    """
    roster = ClassList(path, say, [each for each in asked if not _NUMBER.fullmatch(each)])
    roster.refuse_split_cells()
    _leave_out_staff(roster)
    columns = [_column_called(roster, each) for each in asked] or _sure_columns(roster)
    roster.leave_out(lambda row: not any(row[n] for n in columns), "no name for a team")
    roster.leave_out(lambda row: _is_totals(roster, row), "a row of totals")
    of_people = bool({*columns} & {*roster.filled_columns((*PEOPLE, *FIRST_NAMES, *LAST_NAMES))})
    teams = dict[str, Row]()
    for row in roster.rows:
        first = teams.setdefault(name := roster.name_in(row, *columns), row)
        # Teammates share a team's name, but two students with one name must stay separate.
        if of_people and first.cells != row.cells:
            why = f"{name!r} is on lines {first.line} and {row.line}, which differ."
            raise _unsure(roster, why)
    if not teams:
        raise InputError(f"{path} has no team's name.")
    if of_people or len(roster.used) == 1:
        firsts = {row.line for row in teams.values()}
        roster.leave_out(lambda row: row.line not in firsts, "the same name as an earlier line")
    known = [*filter(roster.is_known, roster.used)]
    sparse = [r for r in teams.values() if 0 < 2 * sum(bool(r[n]) for n in known) <= len(known)]
    if sparse and len(known) > 2:  # Such a row may be a footer.
        lines = listed([row.describe() for row in sparse])
        say(f"{path}: made a team from {lines}, although half or more of the row is empty")
    roster.say_used(f"{count(len(teams), 'team')} in {count(len(roster.rows), 'row')}", columns)
    return list(teams)


def _leave_out_staff(roster: ClassList) -> None:
    """Keep only the students, if a column of roles says who they are."""
    if (column := roster.column(ROLES)) is None:
        return
    roles = dict.fromkeys(row[column] for row in roster.rows if row[column])
    others = {role: repr(role[:40]) for role in roles if not _STUDENT_ROLE.search(role)}
    if len(others) < len(roles):
        why = f"not a student, but {listed([*others.values()])}"
        roster.leave_out(lambda row: row[column] in others, why)


def _is_totals(roster: ClassList, row: Row) -> bool:
    """Return whether a row near the end of a table has only a word like `Total`, and numbers."""
    words = [cell for cell in row.cells if any(map(str.isalpha, cell))]
    is_footer = len(roster.used) > 1 and row in roster.rows[-3:]
    return is_footer and len(words) == 1 and bool(_TOTALS.fullmatch(words[0]))


def _column_called(roster: ClassList, asked: str) -> int:
    column = int(asked) - 1 if _NUMBER.fullmatch(asked) else roster.column([normalize(asked)])
    if column is None or column not in roster.used:
        raise InputError(
            f"{roster.path} has no names in a column {asked!r}. {roster.describe_columns()}"
        )
    return column


def _sure_columns(roster: ClassList) -> list[int]:
    """Return the column of team names, or of first and last names. Raises if ambiguous."""
    if len(roster.used) <= 1:
        if row := roster.doubtful:
            word = row[roster.used[0]]
            raise InputError(
                f"{roster.path}, line {row.line}: {word!r} could be a heading or a team. Give "
                f"--column {word!r} for a heading, or --column {roster.used[0] + 1} for a team."
            )
        return roster.used or [0]
    if len(teams := roster.filled_columns((*TEAMS, *GROUPS, *ALIASES))) > 1:
        raise _unsure(roster, f"It could be column {' or '.join(map(roster.label, teams))}.")
    if teams:
        return teams
    first, last = roster.column(FIRST_NAMES), roster.column([*LAST_NAMES, "name"])
    people = roster.filled_columns(PEOPLE) if first is None or last is None else [first, last]
    if not people or (len(people) > 1 and people != [first, last]):
        raise _unsure(roster, "The headings do not settle it.")
    for column in roster.used:
        cells = [row[column] for row in roster.rows]
        values = [repr(cell[:40]) for cell in dict.fromkeys(cells) if cell]
        is_shared = len(set(cells)) > 1 and len(values) < sum(map(bool, cells))
        if is_shared and not (roster.is_known(column) or roster.has_marks(column)):
            why = f"Column {roster.label(column)} could have groups: {listed(values)}."
            raise _unsure(roster, why)
    return people


def _unsure(roster: ClassList, why: str) -> InputError:
    return InputError(
        f"{roster.path}: which column has the teams' names? {why}\n{roster.describe_columns()}\n"
        "Give --column with a heading or a number. Give it twice to join two columns, such as "
        "first and last names."
    )
