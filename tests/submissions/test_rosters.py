"""The systems' own exports, as `--names` and `contest invite` read them."""

import re

import pytest
from submitting import code, marks

from arena.bots.submissions.entrant_names import Receipt
from arena.bots.submissions.team_list import read_team_names
from arena.errors import InputError

CANVAS = (
    "Student,ID,SIS Login ID,Section,Quiz (77){}\n,,,,Manual Posting\n"
    "    Points Possible,,,,10.00\n"
    '"Roe, Ann",101,aroe,S1,102{}\n"Müller, Zoë",102,zmul,S1,8.00{}\n"Student, Test",9,f3a,S1,\n'
)
MOODLE = "Vorname,Nachname,ID-Nummer{}\nAnn,Roe,502{}\nZoë,Müller,7002{}\n"
WORKSHEET = "ID,Status{}\nTeilnehmer/in501,Abgegeben{}\nTeilnehmer/in502,Abgegeben{}\n"
BLACKBOARD = (
    '"Last Name","First Name",Username,"Last Access"{}\nRoe,Ann,aroe,{}\nMüller,Zoë,zmul,{}'
)
BRIGHTSPACE = (
    "OrgDefinedId,Username,Last Name,First Name,End-of-Line Indicator{}\n"
    "#07,#aroe,Roe,Ann,#{}\n#08,#zmul,Müller,Zoë,#{}\n"
)
GRADESCOPE = "Name,SID,Email{}\nAnn Roe,07,aroe@example.org{}\nZoë Müller,08,zmul@example.org{}\n"
GROUPS = (
    "name,canvas_user_id,sections,group_name\n"
    "Ann Roe,101,S1,Team 1: Red\nBo Kim,102,S1,Team 1: Red\nCy Wu,103,S1,\nDi Ek,104,S1,Blue\n"
)
GERMAN = "Vorname,Nachname,Gruppen\nAnn,Roe,Rot\nBo,Kim,Rot\nCy,Wu,Blau\n"
IN_MOODLE = "{}_{}_assignsubmission_file_bot.py".format


@pytest.mark.parametrize(
    ("roster", "ann", "zoe"),
    [
        (CANVAS, "roeann_101_9001_bot.py", "married_102_9002_bot.py"),
        (CANVAS, "Ann Roe.py", "zmul.py"),
        (MOODLE, IN_MOODLE("Ann Roe", 501), IN_MOODLE("Zoë Müller", 502)),
        (WORKSHEET, IN_MOODLE("Teilnehmerin", 501), IN_MOODLE("Teilnehmerin", 502)),
        (BLACKBOARD, *(f"UNO_{u}_attempt_2030-03-01-10-00-00_a.py" for u in ("aroe", "zmul"))),
        (
            BRIGHTSPACE,
            *(f"{n} - Mar 1, 2030 926 PM - a.py" for n in ("8-1 - Ann Roe", "7-1 - Zoë Müller")),
        ),
        (GRADESCOPE, "aroe.py", "mullerzoe_5_9001_bot.py"),
        ("ID{}\n40100.0{}\n40200.0{}", "s40100.py", "x_40200_9001_bot.py"),
    ],
)
def test_an_export_with_a_column_of_aliases_names_each_student(read, roster, ann, zoe):
    names = roster.format(",alias", ",Fox", ",Jay").encode()
    assert marks(read({ann: code("ann"), zoe: code("zoe")}, names)) == {"Fox": "ann", "Jay": "zoe"}


@pytest.mark.parametrize("roster", [CANVAS, MOODLE, BLACKBOARD, BRIGHTSPACE, GRADESCOPE])
def test_an_exports_real_names_never_become_public_ones(read, roster):
    with pytest.raises(InputError, match=r"no column of public names.* Its headings are: 1 '"):
        read({"aroe.py": code(1)}, roster.format("", "", "").encode())


@pytest.mark.parametrize("roster", [b"id,name,alias\n7,Ann Roe,\n", b"id,email\n7,ann@x.org\n"])
def test_no_other_column_stands_in_for_missing_public_names(read, roster):
    with pytest.raises(InputError, match="public name"):
        read({"roeann_7_9001_bot.py": code(1)}, roster)


def test_a_number_in_another_students_row_names_nobody(read):
    files = {IN_MOODLE("Ann Roe", 501): code("ann"), IN_MOODLE("Cy Wu", 502): code("cy")}
    found = marks(read(files, MOODLE.format(",alias", ",Fox", ",Jay").encode()))
    assert found.pop("Fox") == "ann" and next(iter(found)).startswith("entrant-")


@pytest.mark.parametrize(
    "roster", ["id,name,Spitzname", "id,name,group", "id,team,group", "id,alias,nickname"]
)
def test_public_names_that_could_be_in_either_column_are_refused_unless_in_use(read, roster):
    files, names = {"roeann_7_9001_bot.py": code(1)}, f"{roster}\n7,Fox,Jay\n".encode()
    with pytest.raises(InputError, match=r"could be in column 2 .* or 3 .*public name"):
        read(files, names)
    assert list(read(files, names, earlier={"Owl": Receipt("bo", "8")}).receipts) == ["Fox"]


def test_the_column_of_public_names_and_each_row_without_one_are_said(read):
    notes = read({"ann.py": code(1)}, b"Year 9\nlogin,alias\nann,Fox\nbo,\n,Jay\n").notes
    assert [note.partition("names.csv: ")[2] for note in notes[:-1]] == [
        "left out line 1 ('Year 9'): above the headings",
        "left out line 4 ('bo'): no public name",
        "left out line 5 ('Jay'): a public name, but not whose it is",
        "took the public names from column 2 ('alias'), and line 2 as the headings",
    ]


@pytest.fixture
def teams(tmp_path):
    def teams(text, *columns, encoding="utf-8"):
        (path := tmp_path / "roster.csv").write_text(text, encoding)
        said = []
        names = read_team_names(path, columns, said.append)
        teams.said = [note.removeprefix(f"{path}: ") for note in said]
        return names

    return teams


@pytest.mark.parametrize("roster", [MOODLE, BLACKBOARD, BRIGHTSPACE, GRADESCOPE])
def test_each_student_of_a_gradebook_is_a_team(teams, roster):
    assert teams(roster.format("", "", "")) == ["Ann Roe", "Zoë Müller"]
    (said,) = teams.said
    assert said.startswith("took 2 teams in 2 rows from column") and "line 1 as the head" in said


def test_canvass_own_rows_are_no_teams_and_a_column_can_be_chosen(teams):
    roster = CANVAS.format("", "", "")
    assert teams(roster) == ["Roe, Ann", "Müller, Zoë"]
    assert re.findall(r"line (\d)", teams.said[0]) == ["2", "3", "6"]
    assert teams(roster, "sis login id") == teams(roster, "3") == ["aroe", "zmul"]
    assert teams("Mannschaft,Raum\nRot,1\n", "Mannschaft") == ["Rot"]


def test_invite_joins_columns_and_says_what_it_read(arena):
    arena.write("class.csv", GERMAN)
    arena("contest", "init")
    columns = ("--column", "Vorname", "--column", "2")
    made = arena("contest", "invite", "class.csv", *columns, "--json")
    assert list(made.json["tokens"]) == ["Ann Roe", "Bo Kim", "Cy Wu"]
    assert "from columns 1 ('Vorname') and 2 ('Nachname')" in made.stderr


def test_groups_are_teams_and_whoever_has_none_is_pointed_out(teams):
    assert teams(GROUPS) == ["Team 1 Red", "Blue"]
    assert "left out line 4 ('Cy Wu, 103, S1'): no name for a team" in teams.said
    assert teams(GERMAN, "Gruppen") == ["Rot", "Blau"]
    assert teams.said[0].startswith("took 2 teams in 3 rows from column 3 ('Gruppen')")


@pytest.mark.parametrize("names", [["Ann", "Sid", "Uma"], ["Sid", "Ann"]])
def test_a_student_called_sid_is_no_heading(teams, names):
    assert teams("\n".join(names)) == teams("".join(f"{n},7\n" for n in names), "1") == names
    assert teams.said[0].endswith("and no line as the headings")


def test_a_word_that_could_be_a_heading_or_a_team_is_settled_by_column(teams):
    assert teams("Red\nAlias\nBlue", "1") == ["Red", "Alias", "Blue"]
    assert teams("Year 9\nname\nAnn", "name") == teams("Year 9\n\nname\nAnn") == ["Ann"]
    assert teams.said[0] == "left out line 1 ('Year 9'): above the headings"


def test_a_list_with_one_heading_keeps_commas_in_names_and_says_which_line_repeats(teams):
    assert teams('name\nRoe, Ann\n"Kim, Bo"\nCy\nRoe, Ann') == ["Roe, Ann", "Kim, Bo", "Cy"]
    assert teams.said[0] == "left out line 5 ('Roe, Ann'): the same name as an earlier line"


def test_a_row_that_may_be_a_footer_is_pointed_out(teams):
    assert teams("name,id,email\nAnn,7,a@x\nBo,8,\nPage 1\n") == ["Ann", "Bo", "Page 1"]
    assert teams.said[0].startswith("made a team from line 4 ('Page 1'), although")


@pytest.mark.parametrize("footer", ["Total", "TOTAL:,7", "Grand total,7.0", "Total: 2", "Summe,7"])
def test_a_row_of_totals_is_left_out_with_a_note(teams, footer):
    assert teams(f"team,size\nRed,3\nTotal Recall,4\n{footer}\n") == ["Red", "Total Recall"]
    assert teams.said[0].startswith("left out line 4") and "a row of totals" in teams.said[0]


def test_a_team_may_be_called_total(teams):
    assert teams("team,name\nRed,Ann\nTotal,Bo\n") == teams("Red\nTotal\n") == ["Red", "Total"]


def test_staff_get_no_team_but_roles_within_a_team_leave_nobody_out(teams):
    assert teams("name,role\nAnn,Student\nRuth,Instructor\nBo,\n") == ["Ann", "Bo"]
    assert teams.said[0] == "left out line 3 ('Ruth, Instructor'): not a student, but 'Instructor'"
    assert teams("team,role\nRed,Captain\nBlue,Coder\n") == ["Red", "Blue"]


@pytest.mark.parametrize(
    ("text", "columns", "said"),
    [
        ("Mannschaft,Raum\nRot,1\n", [], "1 'Mannschaft', 2 'Raum'.*Give --column"),
        (GERMAN, [], "'Gruppen'.* could have groups: 'Rot', 'Blau'.*Give --column"),
        ("team,group\nRed,Monday\n", [], "'team'.*'group'.*Give --column"),
        ("Red\nAlias\nBlue", [], "line 2: 'Alias' could be a heading or a team"),
        ("Roe, Ann\nKim, Bo", [], "first row is: 1 'Roe', 2 'Ann'"),
        ("name,email\nRoe, Ann,a@x\n", [], "line 2, has more cells.*in quotes"),
        ("team,room\nRed,1\n", ["nick"], "no names in a column 'nick'.*'team', 2 'room'"),
        ("name,email\nAnn Roe,a@x\nAnn Roe,b@x\n", [], "lines 2 and 3.*--column"),
        ("name,email\nAnn Roe,a@x\nAnn Roe,b@x\n", ["name"], "lines 2 and 3.*--column"),
        ("PK\3\4\0\0\0\0\0\0", [], "not plain text"),
    ],
)
def test_a_roster_that_is_unclear_is_refused_with_the_way_out(teams, text, columns, said):
    with pytest.raises(InputError, match=f"(?s){said}"):
        teams(text, *columns)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("names", [["Ángel Núñez", "Ana Castaño"], ["Søren"], ["João", "Œdipe"]])
def test_a_roster_is_unicode_or_else_said_to_be_windows_1252(teams, names, encoding):
    assert teams("\n".join(["team", *names]), encoding=encoding) == names
    is_told = "Windows-1252" in teams.said[0] and "CSV UTF-8" in teams.said[0]
    assert is_told == (encoding == "cp1252")
