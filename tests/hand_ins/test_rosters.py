"""The systems' own exports, as `--names` and `contest invite` read them."""

import pytest
from handing_in import code, marks

from arena.bots.submissions.class_list import read_team_names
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
    with pytest.raises(InputError, match=r"no column of public names.* Its headings are '"):
        read({"aroe.py": code(1)}, roster.format("", "", "").encode())


@pytest.mark.parametrize("roster", [b"id,name,alias\n7,Ann Roe,\n", b"id,email\n7,ann@x.org\n"])
def test_no_other_column_stands_in_for_missing_public_names(read, roster):
    with pytest.raises(InputError, match="public name"):
        read({"roeann_7_9001_bot.py": code(1)}, roster)


def test_a_number_in_another_students_row_names_nobody(read):
    files = {IN_MOODLE("Ann Roe", 501): code("ann"), IN_MOODLE("Cy Wu", 502): code("cy")}
    found = marks(read(files, MOODLE.format(",alias", ",Fox", ",Jay").encode()))
    assert found.pop("Fox") == "ann" and next(iter(found)).startswith("entrant-")


@pytest.fixture
def teams(tmp_path):
    def teams(text, column=None, encoding="utf-8"):
        (path := tmp_path / "roster.csv").write_text(text, encoding)
        return read_team_names(path, column, teams.warnings.append)

    teams.warnings = []
    return teams


@pytest.mark.parametrize("roster", [MOODLE, BLACKBOARD, BRIGHTSPACE, GRADESCOPE])
def test_each_student_of_a_gradebook_is_a_team(teams, roster):
    assert (teams(roster.format("", "", "")), teams.warnings) == (["Ann Roe", "Zoë Müller"], [])


def test_canvass_own_rows_are_no_teams_and_a_column_can_be_chosen(teams):
    roster = CANVAS.format("", "", "")
    assert teams(roster) == ["Roe, Ann", "Müller, Zoë"]
    assert teams(roster, "sis login id") == teams(roster, "3") == ["aroe", "zmul"]
    assert teams("Mannschaft,Raum\nRot,1\n", "Mannschaft") == ["Rot"] and not teams.warnings


def test_invite_takes_a_column(arena):
    arena.write("class.csv", CANVAS.format("", "", ""))
    arena("contest", "init")
    made = arena.json("contest", "invite", "class.csv", "--column", "SIS Login ID")
    assert list(made["tokens"]) == ["aroe", "zmul"]


def test_groups_are_teams_and_whoever_has_none_is_pointed_out(teams):
    assert teams(GROUPS) == ["Team 1 Red", "Blue"]
    assert "no team is made for line 4" in teams.warnings[-1]


@pytest.mark.parametrize(
    ("text", "column", "said"),
    [
        ("Mannschaft,Raum\nRot,1\n", None, "Give --column.*'Mannschaft', 'Raum'"),
        ("team,room\nRed,1\n", "nick", "no names in a column 'nick'.*'team', 'room'"),
        ("name,email\nAnn Roe,a@x\nAnn Roe,b@x\n", None, "lines 2 and 3.*--column"),
        ("PK\3\4\0\0\0\0\0\0", None, "not plain text"),
    ],
)
def test_a_roster_that_is_unclear_is_refused_with_the_way_out(teams, text, column, said):
    with pytest.raises(InputError, match=said):
        teams(text, column)


@pytest.mark.parametrize(
    ("names", "encoding"), [(["Ольга", "Иван"], "cp1251"), (["Łukasz", "Dvořák"], "cp1250")]
)
def test_a_code_page_is_guessed_and_named(teams, names, encoding):
    assert teams("\n".join(["team", *names]), None, encoding) == names
    assert f"read as {encoding}, which is a guess" in teams.warnings[0]
