"""With `--names`, nothing that is public, or a rival's, says who a student is."""

import csv
import json
import re
import urllib.request

import pytest

from arena.bots.arguments import read_bots_and_submissions

STUDENTS = {
    "Fox": ("roeann", "Ann Roe", "710011"),
    "Owl": ("kimbo", "Bo Kim", "710022"),
    "Elk": ("diazcy", "Cy Diaz", "710033"),
    "Yak": ("lundeva", "Eva Lund", "710044"),
    "Bee": ("novakflo", "Flo Novak", "710055"),
    "no row": ("satogus", "Gus Sato", "710066"),
    "late, no row": ("okaforhal", "Hal Okafor", "710077"),
}
SOMETIMES = """
    def choose(self, view):
        view.note("{1}")
        view.count("{1}")
        print("{1}")
        if view.rng.random() < 0.03:
            open("C:/Users/{1}/q.pkl")
        return "{1} {2}" if view.rng.random() < 0.03 else super().choose(view)
    """
TIRING = """
    def choose(self, view):
        assert next(asked) < 400, "{1} {2}"
        return super().choose(view)
    """


def submit(arena, who, file_id=5001, top="", body=SOMETIMES):
    login, _, number = student = STUDENTS[who]
    file = f"in/{login}_{number}_{file_id}_{login}.py"
    arena.greedy(file, top.format(*student), body.format(*student))


@pytest.fixture(scope="module")
def marked(shared_arena, sandbox):
    """A tournament, the manual's update with no --names, and the report."""
    arena = shared_arena
    rows = [f"{s[2]},{name}\n" for name, s in STUDENTS.items() if "no row" not in name]
    arena.write("names.csv", "".join(["ID,Public name\n", *rows]))
    for who in ("Fox", "Owl", "no row"):
        submit(arena, who)
    submit(arena, "Elk", top="raise OSError('/home/{1}/{2}.txt')")
    submit(arena, "Yak", top="import itertools; asked = itertools.count()", body=TIRING)
    cup = ("tournament", "--entries", "in", "--out", "cup")
    arena(*cup, "--names", "names.csv", "--single-round", "--matches", 240, "--tables", 4)
    (arena.folder / "names.csv").unlink()
    submit(arena, "Owl", 5002, top="# Better.")
    submit(arena, "Bee")
    submit(arena, "late, no row")
    arena.update = arena(*cup, "--update")
    arena("report", "cup", "--out", "report")
    with (arena.folder / "report/marks.csv").open(encoding="utf-8-sig") as file:
        arena.marks = list(csv.DictReader(file))
    return arena


def named_in(text):
    return {who for who, facts in STUDENTS.items() if re.search("|".join(facts), text, re.I)}


def text_of(folder):
    files = [file for file in folder.rglob("*") if file.is_file()]
    return "".join(f"{file.relative_to(folder)}\n{file.read_text()}" for file in files)


def test_each_student_has_one_row_and_a_public_name_after_an_update(marked):
    names = {row["number"]: row["name"] for row in marked.marks}
    assert len(marked.marks) == len(names) == len(STUDENTS)
    for who, (_, _, number) in STUDENTS.items():
        assert re.fullmatch("entrant-[0-9a-f]{4}" if "no row" in who else who, names[number])


def test_no_student_is_named_in_public_or_in_a_rivals_folder(marked):
    report = marked.folder / "report"
    site = text_of(report / "site")
    assert not named_in(site) and "it raised an exception" in site
    for row in marked.marks:
        (who,) = named_in(row["number"])
        assert named_in(text_of(report / "entrants" / row["folder"])) == {who}

    url = marked.start("web", "cup", "--listen", "127.0.0.1:0").expect(r"http://\S+/")[0]

    def page(path):
        with urllib.request.urlopen(url + path) as answer:
            return answer.read().decode()

    faulty = page("matches?faults=1")
    numbers = re.findall(r'<tr data-key="(\d+)"', faulty)
    assert "error" in faulty and len(numbers) > 5
    pages = ["", "bot?name=Fox", "bot?name=Yak", *(f"matches/{n}" for n in numbers[:10])]
    marked("replay", "cup", numbers[0], "--html", "appeal.html")
    assert not named_in(faulty + "".join(map(page, pages)))
    assert not named_in((marked.folder / "appeal.html").read_text())


def test_a_bot_that_was_retired_for_its_faults_is_not_said_to_have_none(marked):
    row = next(line for line in marked.update.stdout.splitlines() if "Yak (retired)" in line)
    assert row.rstrip().endswith("retired for 10 in a row")
    page = (marked.folder / "report/entrants/Yak/index.html").read_text()
    assert all(float(margin) <= 50 for margin in re.findall(r"± ([\d.]+) points", page))


def test_public_names_cannot_be_put_on_a_log_that_has_the_real_ones(arena):
    for who in ("Fox", "Owl"):
        submit(arena, who, body="pass")
    arena.write("names.csv", "710011,Fox\n710022,Owl\n")
    cup = ("tournament", "--entries", "in", "--out", "cup", "--no-sandbox")
    arena(*cup, "--single-round", "--matches", 2)
    assert "begun without --names" in arena.refuses(*cup, "--update", "--names", "names.csv")


def test_public_names_are_not_listed_in_the_order_of_the_real_ones(marked):
    names = [
        bot["name"] for bot in json.loads((marked.folder / "cup/run.json").read_text())["bots"]
    ]
    assert names == sorted(names)


def test_a_namesake_who_submits_late_does_not_take_over_a_record(arena):
    arena.greedy("in/doejo_902_5001_bot.py")
    first = read_bots_and_submissions([], [], arena.folder / "in")
    arena.greedy("in/doejo_901_5002_bot.py")
    later = read_bots_and_submissions([], [], arena.folder / "in", earlier=first.receipts)
    assert {name: r.number for name, r in later.receipts.items()} == {
        "doejo": "902",
        "doejo-2": "901",
    }
