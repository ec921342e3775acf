"""Each system's download, in the forms that it really has. Nothing here is played."""

import os
from pathlib import Path

import pytest
from driver import zipped
from submitting import code, marks, notebook

from arena.bots.submissions.entrant_names import Receipt
from arena.errors import InputError

MINE = {"bot.py": code("right"), "helper.py": "", "sparring.py": code("wrong")}


def flat(start, files=MINE):
    return {start.format(9001 + n) + name: text for n, (name, text) in enumerate(files.items())}


def receipt(name, *files, comment="None."):
    listed = "".join(f"\tOriginal filename: {own}\n\tFilename: {kept}\n\n" for own, kept in files)
    return f"Name: {name}\nAssignment: UNO\n\nComments:\n{comment}\n\nFiles:\n{listed}"


def metadata(**folders):
    person = "  - :name: {}\n    :sid: '{}'\n    :email: {}@example.org\n"
    return "".join(
        f"{folder}:\n  :submitters:\n"
        + "".join(person.format(name, sid, name[:3].lower()) for name, sid in people)
        + "  :created_at: 2030-03-01 10:00:00.000000000 Z\n  :score: 0.0\n"
        for folder, people in folders.items()
    )


OLD = {"bot.py": code("wrong"), "old.py": ""}
FOLDER = "1-2 - Ann Roe - Mar 1, 2030 926 PM"
ATTEMPT = "UNO 1_a_roe_attempt_2030-03-0{}-10-00-00"
FORMS = [
    ("Canvas", flat("roeann_101_{}_"), "roeann", "101"),
    ("Canvas", flat("müllerzoë_LATE_7_{}_"), "müllerzoë", "7"),
    ("Canvas", flat("anon_aB3dE_{}_"), "anon_aB3dE", "aB3dE"),
    ("Canvas", flat("LATE_anon_12345_{}_"), "anon_12345", "12345"),
    ("Canvas", flat("roe-diaz_ann101_question_77001_{}_"), "roe-diaz_ann", "101"),
    ("Canvas", flat("team_red_104_{}_"), "team_red", "104"),
    ("Canvas", flat("team_1_104_{}_"), "team_1", "104"),
    ("Moodle", flat("Ann Roe_501_assignsubmission_file_"), "Ann Roe", "501"),
    ("Moodle", flat("Ann Roe_501_assignsubmission_file/"), "Ann Roe", "501"),
    ("Moodle", flat("Participant_501_assignsubmission_file_/"), "Participant 501", "501"),
    ("Moodle", flat("Standardgruppe_assignsubmission_file/"), "Standardgruppe", ""),
    (
        "Blackboard",
        flat(ATTEMPT.format(1) + "_", OLD)
        | flat(ATTEMPT.format(2) + "_")
        | {f"{ATTEMPT.format(day)}.txt": receipt("Ann Roe (a_roe)") for day in (1, 2)},
        "Ann Roe",
        "a_roe",
    ),
    ("Blackboard", flat("UNO_aroe_poging_2030-03-01-10-00-00_"), "aroe", "aroe"),
    *(
        (
            "Brightspace",
            flat(f"11-22 - {who[0]} - {old}{gap}", OLD)
            | flat(f"11-22 - {who[-1]} - {new}{gap}")
            | {"index.html": ""},
            who[0].partition(" - ")[0],
            "11",
        )
        for who, old, new, gap in [
            (["Ann Roe"], "Mar 9, 2030 926 PM", "Mar 10, 2030 1205 AM", "/"),
            (["Ann Roe-Diaz"], "Mar 9, 2030 1205 PM", "Mar 9, 2030 101 PM", " - "),
            (["Ann Roe"], "30 maart 2030 2359", "1 april 2030 0001", "/"),
            (["Ann Roe"], "2030-03-30 2359", "2030-04-01 0001", " - "),
            (["Red - Bo Kim", "Red - Al Wu"], "Dec 1, 2029 926 PM", "Jan 2, 2030 926 AM", "/"),
        ]
    ),
    (
        "Gradescope",
        flat("assignment_7_export/submission_31/")
        | {
            "assignment_7_export/submission_metadata.yml": metadata(
                submission_31=[("Bo Kim", "08"), ("Ann Roe", "07")]
            )
        },
        "Ann Roe & Bo Kim",
        "07+08",
    ),
]


@pytest.mark.parametrize(("system", "files", "student", "number"), FORMS)
def test_files_submitted_together_are_one_submission(read, system, files, student, number):
    field = read(files)
    assert (marks(field), field.broken) == ({student: "right"}, {})
    assert {file.name for file in Path(field.bots[0].folder).iterdir()} == MINE.keys()
    own = field.receipts[student]
    assert (own.student, own.number, own.late) == (student, number, "LATE" in str(files))
    assert field.notes[0].endswith(f"has 1 entrant from {system}")


def test_names_that_only_look_like_canvas_stay_apart(read):
    field = read({"hw_1_2030_ann.py": code("ann"), "hw_1_2030_bo.py": code("bo")})
    assert marks(field) == {"hw_1_2030_ann": "ann", "hw_1_2030_bo": "bo"}


def test_canvas_numbers_are_taken_off_code_and_data_keeps_its_own(read):
    files = {"bot-3.py": code("right"), "w-1.npy": "1", "w-2.npy": "2", "q-1.json": "q"}
    folder = Path(read(flat("ann_101_{}_", files)).bots[0].folder)
    found = {file.name: file.read_text() for file in folder.iterdir()}
    assert found.pop("bot.py") == code("right")
    assert found == {"w-1.npy": "1", "w-2.npy": "2", "q-1.json": "q", "q.json": "q"}


def test_a_numbered_file_replaces_another_only_if_it_is_of_a_later_download(read, tmp_path):
    field = read(flat("ann_101_{}_", {"bot.py": code("old"), "bot-1.py": code("new")}))
    assert "bot.py and bot-1.py" in field.broken["ann"]
    os.utime(tmp_path / "in/ann_101_9001_bot.py", (1e9, 1e9))
    assert marks(read({})) == {"ann": "new"}


def test_two_bots_submitted_together_are_listed_and_data_beside_a_zip_is_kept(read):
    two = flat("ann_101_{}_", {"mine.ipynb": notebook(code(1)), "sparring.py": code(2)})
    field = read(two | flat("bo_102_{}_", {"a.zip": zipped({"x/bot.py": code(3)}), "w.npy": "w"}))
    assert "several bots" in field.broken["ann"]
    assert Path(field.bots[0].folder, "w.npy").read_text() == "w"


def test_a_blackboard_receipt_restores_a_name_and_its_comments_take_nobodys_file(read):
    ann, bo = (f"UNO_{user}_attempt_2030-03-01-10-00-00" for user in ("ann", "bo"))
    theft = "\tOriginal filename: bot.py\n\tFilename: x7f3.py"
    files = {
        f"{ann}.txt": receipt("Ann Roe (ann)", comment=theft),
        f"{bo}.txt": receipt("Bo Kim (bo)", ("bót.py", "x7f3.py")),
        "x7f3.py": code("bo"),
    }
    field = read(files)
    assert (marks(field), field.bots[0].file) == ({"Bo Kim": "bo"}, "bót.py")
    assert field.broken == {"Ann Roe": "its latest attempt has no files."}


@pytest.mark.parametrize("name", ["Mark Smith", "Jan de Mei", "April Roe-Diaz", "Team 2030 June"])
def test_a_name_before_a_brightspace_date_is_no_part_of_the_date(read, name):
    attempts = {"28 March, 2030 1159 PM": code("wrong"), "2 April, 2030 926 AM": code("right")}
    field = read({f"1-2 - N0107 - {name}- {day} - bot.py": bot for day, bot in attempts.items()})
    assert marks(field) == {"N0107": "right"}
    assert field.receipts["N0107"].done == ["took the latest of 2 attempts, 2 April, 2030 926 AM"]


def test_brightspace_attempts_whose_order_is_unclear_are_listed(read):
    field = read({f"1-2 - Ann - {day} 1000/bot.py": code(1) for day in ("1-2-2030", "2-1-2030")})
    assert "dates of its attempts cannot be read" in field.broken["Ann"]


@pytest.mark.parametrize(
    "form", ["1-2 - Ann - Mar 1, 2030 9{} AM/", "UNO_Ann_attempt_2030-03-01-09-{}-00_"]
)
def test_files_that_only_an_earlier_attempt_has_are_named(read, form):
    old, new = form.format(10), form.format(15)
    field = read({f"{old}bot.py": code(1), f"{old}util.py": "", f"{new}util.py": ""})
    assert "only an earlier attempt has (bot.py)" in field.receipts["Ann"].done[1]


def test_damaged_gradescope_metadata_is_refused_by_name(read):
    with pytest.raises(InputError, match=r"submission_metadata\.yml: it cannot be read"):
        read({"submission_metadata.yml": "a: [", "submission_1/bot.py": code(1)})


def test_a_folder_over_the_limits_costs_only_its_own_submission(read, tmp_path):
    files = flat("Ann_1_assignsubmission_file/") | flat("Bo_2_assignsubmission_file/")
    read(files)
    os.truncate(tmp_path / "in/Ann_1_assignsubmission_file/helper.py", 2 << 30)
    field = read({})
    assert marks(field) == {"Bo": "right"} and "limit" in field.broken["Ann"]


def test_a_gradescope_resubmission_keeps_its_entrant_though_a_partner_joins(read):
    def export(folder, *people):
        listed = metadata(**{folder: people})
        return {f"{folder}/submission_metadata.yml": listed, f"{folder}/{folder}/a.py": code(1)}

    names = b"SID,alias\n07,Fox\n08,Jay\n"
    first = read(export("submission_1", ("Ann Roe", "07")), names, "in/submission_1")
    pair = export("submission_2", ("Ann Wu", "07"), ("Al Ek", "08"))
    later = read(pair, names, "in/submission_2", first.receipts)
    assert (first.unused_names, later.unused_names, list(later.receipts)) == (["Jay"], [], ["Fox"])


@pytest.mark.parametrize(
    ("file", "stored"),
    [
        (
            "anon_aB3dE_9001_bot.py",
            Receipt("anon_aB3dE_9001_bot", files=["anon_aB3dE_9001_bot.py"]),
        ),
        ("Participant_5_assignsubmission_file_a.py", Receipt("Participant", "5", files=["x"])),
        (f"{FOLDER}/a.py", Receipt(FOLDER, files=[FOLDER])),
        ("Zoë.py", Receipt("Zoe╠ê", files=["Zoe╠ê.py"])),
    ],
)
def test_an_entrant_that_the_first_release_read_otherwise_keeps_their_name(read, file, stored):
    for name in (stored.student, "Fox"):
        assert list(read({file: code(1)}, earlier={name: stored}).receipts) == [name]


def test_a_canvas_group_keeps_its_name_under_another_members_number(read):
    names = b"name,canvas_user_id,group_name\nAnn Roe,101,Red\nBo Kim,102,Red\n"
    first = read({"a/red_101_9001_bot.py": code(1)}, names, "in/a")
    later = read({"b/red_102_9002_bot.py": code(2)}, names, "in/b", first.receipts)
    assert list(first.receipts) == list(later.receipts) == ["Red"]


CLASSMATES = [
    {"Bo/bot.py": code("bo")},
    {"Bo/uno.py": code("bo")},
    {"Bo/deeper/bot.py": code("bo")},
    {"Bo/bot.ipynb": notebook(code("bo"))},
    {"Bo/work.zip": zipped({"bot.py": code("bo")})},
    {"Bo.py": code("bo")},
]


@pytest.mark.parametrize("classmate", CLASSMATES)
def test_a_class_in_an_unknown_layout_is_never_one_entrant(read, classmate):
    work = flat("Sheet 1/Submitted/", {"Ann/bot.py": code("ann")} | classmate)
    with pytest.raises(InputError, match=r"(?s)layout of .*Give --entries.*Ann/bot\.py, Bo"):
        read({"all.zip": zipped(work | {"Sheet 1/list.xlsx": ""})}, entries="in/all.zip")
    assert list(read(work, entries="in/Sheet 1/Submitted").receipts) == ["Ann", "Bo"]


def test_a_section_among_the_submissions_is_listed_and_a_known_students_bot_py_counts(read):
    section = {"ann/bot.py": code("ann"), "bo/uno.py": code("bo")}
    twice = flat("Di_4_assignsubmission_file/", {"x/bot.py": code(1), "y/bot.py": code(2)})
    known = flat("Cy_3_assignsubmission_file/", section) | twice
    field = read(known | {"monday.zip": zipped(section)})
    assert marks(field) == {"Cy": "ann"} and "several bots" in field.broken["Di"]
    assert "bots in separate folders" in field.broken["monday.zip"]


def test_a_template_at_the_top_of_a_zip_does_not_hide_the_class(read):
    files = {f"class/{who}bot.py": code(who[:3] or "top") for who in ("", "ann/", "bob/")}
    field = read({"all.zip": zipped(files)}, entries="in/all.zip")
    assert marks(field) == {"ann": "ann", "bob": "bob", "bot": "top"}
