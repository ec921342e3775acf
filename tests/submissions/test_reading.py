"""From files as they arrive to bots. Nothing here is played."""

import os
import re
import unicodedata
import zipfile
from pathlib import Path

import pytest
from driver import zipped
from submitting import code, marks, notebook

from arena.bots.arguments import read_bots
from arena.bots.snapshot import imported_names
from arena.errors import InputError
from arena.results.base import BotFailure

PACKAGINGS = {
    "zip": {"a.zip": zipped({"bot.py": code("right")})},
    "from a Mac": {"a.zip": zipped({"my/x.py": code("right"), "__MACOSX/my/._x.py": "junk"})},
    "from Windows": {"a.ZIP": zipped({"my\\src\\": "", "my\\src\\x.py": code("right")})},
    "zip in a zip": {"a.zip": zipped({"b.zip": zipped({"x.py": code("right")})})},
    "zip in a folder": {"a/final.zip": zipped({"x.py": code("right")}), "a/essay.pdf": ""},
    "nested": {"a/b/c/bot.py": code("right"), "a/b/c/old/bot.py": code("wrong")},
    "any name": {"a/mine.py": code("right"), "a/util.py": "x = 1", "a/test_it.py": code("no")},
    "own base": {"a/base.py": code("no"), "a/top.py": "import base\nclass T(base.B): ... # right"},
    "a copy": {"a/mine.py": code("wrong"), "a/mine (2).py": code("right")},
    "a copy of bot.py": {"a/bot.py": code("wrong"), "a/bot (2).py": code("right")},
    "a broken copy": {"a.zip": zipped({"bot.py": code("wrong"), "bot (1).py": "... # right"})},
    "downloaded twice": {"a.py": code("wrong"), "a (1).py": code("right")},
    "with an essay": {"a.py": code("right"), "a.pdf": ""},
    "Notepad": {"a.py.txt": code("right")},
    "notebook": {"a.ipynb": notebook(code("right"), "%pip install x")},
    "writefile": {"a.ipynb": notebook("%%writefile my.py\n" + code("right"), "!arena check my.py")},
    "notebook in a zip": {"a.zip": zipped({"x.ipynb": notebook(code("right"))})},
    "notebook beside": {"a/x.py": code("right"), "a/try.ipynb": notebook("import x")},
    "exported": {"a/x.py": code("right"), "a/x.ipynb": notebook(code("wrong"))},
    "named notebook": {"a/bot.ipynb": notebook(code("right")), "a/rival.py": code("wrong")},
    "capitals": {"a/Bot.PY": code("right"), "a/rival.py": code("wrong")},
    "unpacked by hand": {"a/x.py": code("right"), "a.zip": zipped({"x.py": code("right")})},
}


@pytest.mark.parametrize("how", PACKAGINGS)
def test_the_bot_is_found_however_it_is_packed_and_what_was_done_is_said(read, how):
    field = read(PACKAGINGS[how])
    assert (marks(field), field.broken) == ({"a": "right"}, {})
    assert field.receipts["a"].done


def test_a_zip_or_notebook_is_a_bot_anywhere_and_keeps_its_data(read, tmp_path):
    weights = zipped({"policy.py": code("wrong")})
    read({"a.zip": zipped({"x/m.py": code("right"), "x/w.zip": weights})})
    read({"b.ipynb": notebook(code("right"))})
    a, b = read_bots([str(tmp_path / "in/a.zip"), f"named={tmp_path / 'in/b.ipynb'}"])
    assert (a.name, a.file, b.name) == ("a", "m.py", "named")
    assert Path(a.folder, "w.zip").read_bytes() == weights


CANVAS = {
    "doejane_1001_5001_bot.py": code("wrong"),
    "doejane_LATE_1001_5900_bot-1.py": "import helper\n" + code("jane"),
    "doejane_1001_5002_helper.py": "",
    "mullerzoe_1002_5003_notes.txt": "",
    "mullerzoe_1002_5004_s1234567_final.zip": zipped({"x/y.py": code("zoe")}),
    "mullerzoe_1003_5005_essay_s7654321.docx": "",
}


def test_a_canvas_download_has_one_submission_for_each_student(read):
    field = read({"class.zip": zipped(CANVAS)}, entries="in/class.zip")
    assert marks(field) == {"doejane": "jane", "mullerzoe": "zoe"}
    assert Path(field.bots[0].folder, "helper.py").exists()
    assert (field.receipts["doejane"].late, field.receipts["doejane"].number) == (True, "1001")
    assert "s7654321" in field.broken["mullerzoe-2"]
    assert "s7654321" not in BotFailure("", field.broken["mullerzoe-2"]).for_page(False).reason


def test_moodle_and_github_classroom_downloads(read):
    moodle = {
        "Zoë Müller_31_assignsubmission_file_/a.py": code("zoe"),
        "Zoë Müller_31_assignsubmission_onlinetext_/onlinetext.html": "",
        "Al Bo_32_assignsubmission_file/a.zip": zipped({"a.py": code("al")}),
        "Cy Do_33_assignsubmission_file_my.py": code("cy"),
    }
    expected = {"Zoë Müller": "zoe", "Al Bo": "al", "Cy Do": "cy"}
    assert marks(read({"m.zip": zipped(moodle)}, entries="in/m.zip")) == expected
    repositories = {f"gh/uno-submissions/uno-{who}/src/my.py": code(who) for who in ("al", "b-c")}
    assert marks(read(repositories, entries="in/gh")) == {"al": "al", "b-c": "b-c"}


@pytest.mark.parametrize(
    "names",
    [
        "1001,Jäne\n1002,Zoe\n1003,Z\n77,Absent".encode(),
        "ID;Public name\r\n001001;Jäne\r\n1002;Zoe\r\n;\r\n1003;Z\r\n77;Absent\r\n".encode(
            "cp1252"
        ),
        "sep=,\nid,name\n1001, Jäne \n1002,Zoe\n1003,Z\n77,Absent".encode("utf-8-sig"),
        "Class list\n\nName\tID\tAlias\nDoe, Jane\t\tJäne\nMüller, Zoë\t1002\tZoe\n"
        "Müller, Zoë\t1003\tZ\nX, Y\t77\tAbsent".encode("utf-16"),
    ],
)
def test_names_as_spreadsheets_save_them(read, names):
    field = read(CANVAS | {"s2026001.py": code("other"), "plain.py": code("plain")}, names)
    found = marks(field)
    assert (found.pop("Jäne"), found.pop("Zoe")) == ("jane", "zoe")
    assert sorted(found.values()) == ["other", "plain"]
    assert [name[:8] for name in found] == ["entrant-"] * 2 and "2026001" not in str(found)
    assert (list(field.broken), field.unused_names) == (["Z"], ["Absent"])


@pytest.mark.parametrize(
    ("names", "said"),
    [
        (b"1,2,3\n4,5,6", 'Head one of them "public name"'),
        (b"1001,a/b", "line 1: 'a/b' cannot be a bot's name"),
        (b"1001,Same\n1002,Same", "the name Same, in column 2"),
        (b"1001,One\n1001,Two", "several names"),
        (b"only\none\ncolumn", "no row with both"),
    ],
)
def test_names_that_are_unclear_are_refused(read, names, said):
    with pytest.raises(InputError, match=said):
        read(CANVAS, names)


def nested(depth):
    return zipped({"in.zip": nested(depth - 1)} if depth else {"x.py": code("deep")})


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"one.py": code(1), "two.py": code(2)}, "several bots.*one.py, .*two.py"),
        ({"one.py": code(1), "two.ipynb": notebook(code(2))}, "several bots.*one.py, .*two.ipynb"),
        ({"bot.exe": ""}, "Windows program"),
        ({"main.cpp": ""}, "needs a bot.toml"),
        ({"work.rar": ""}, "only a .zip"),
        ({"x.ipynb": "{"}, "not a notebook"),
        ({}, "empty"),
        ({"../../escaped.py": code(1)}, "leads outside"),
        ({"..\\escaped.py": code(1)}, "leads outside"),
        ({"/escaped.py": code(1)}, "leads outside"),
        ({"d/" * 20 + "x.py": code(1)}, "limit of 20 deep"),
        (dict.fromkeys(map(str, range(10_001)), ""), "limit of 10,000 files"),
        ({"in.zip": nested(4)}, "limit of 4 deep"),
    ],
)
def test_what_is_unclear_or_over_a_limit_is_listed_with_its_cause(read, tmp_path, files, said):
    field = read({"a.zip": zipped(files)})
    assert not field.bots
    assert re.search(said, field.broken["a.zip"])
    assert not [*Path(os.environ["XDG_CACHE_HOME"]).parent.rglob("escaped.py")]


def test_a_bomb_is_refused_by_its_stated_size_and_a_link_stays_a_file(read, tmp_path):
    bomb = bytearray(zipped({"bot.py": code(1)}))
    size = bomb.rindex(b"PK\x01\x02") + 24
    bomb[size : size + 4] = (1 << 30).to_bytes(4, "little")
    link = zipfile.ZipInfo("secret.txt")
    link.external_attr = 0o120777 << 16
    field = read({"a.zip": bytes(bomb), "b.zip": zipped({link: "/etc/passwd", "b.py": code(1)})})
    assert "over the limit of 256 MiB" in field.broken["a.zip"]
    assert Path(field.bots[0].folder, "secret.txt").read_text() == "/etc/passwd"


def test_a_huge_file_is_not_parsed_whole_but_its_imports_are_found(tmp_path):
    lines = [
        "import one, two as t",
        "W = [" + "1," * 3_000_000 + "]",
        "  from three.x import (",
        "a)",
    ]
    (tmp_path / "big.py").write_text("\n".join(lines))
    assert imported_names(tmp_path / "big.py") == ["one", "three", "two"]


class Unmarked(zipfile.ZipInfo):
    """A member whose name is written without the zip's mark of UTF-8."""

    def _encodeFilenameFlags(self):
        return self.filename.encode(self.comment.decode()), self.flag_bits & ~0x800


@pytest.mark.parametrize(
    ("names", "encoding"),
    [(["Jose\u0301", "李明"], "utf-8"), (["Søren"], "cp850"), (["Ольга", "Иван"], "cp866")],
)
def test_names_in_a_zip_are_read_as_they_were_written_and_a_guess_is_said(read, names, encoding):
    members = [Unmarked(f"class/{name}.py") for name in names]
    for member in members:
        member.comment = encoding.encode()
    field = read({"c.zip": zipped(dict.fromkeys(members, code(1)))}, entries="in/c.zip")
    assert set(marks(field)) == {unicodedata.normalize("NFC", name) for name in names}
    guesses = re.findall(r"read as (\w+), which is a guess", " ".join(field.notes))
    assert guesses == ([] if encoding == "utf-8" else [encoding])


def test_a_folder_of_the_users_own_is_not_taken_for_the_cache(read):
    files = {"hand-ins/week1/ann/mine.py": code("ann"), "hand-ins/week1/ann/util.py": ""}
    assert marks(read(files, entries="in/hand-ins/week1")) == {"ann": "ann"}


def test_no_file_is_written_over_another(read):
    files = {"x.py.txt": code("wrong"), "x.py": code("right"), "x.ipynb": notebook(code("wrong"))}
    field = read({f"ann_101_900{n}_{name}": text for n, (name, text) in enumerate(files.items())})
    assert marks(field) == {"ann": "right"}
    assert {file.name for file in Path(field.bots[0].folder).iterdir()} == files.keys()
