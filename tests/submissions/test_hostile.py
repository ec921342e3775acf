"""Submissions that are made to take time, memory or disk."""

import bz2
import inspect
import io
import json
import os
import re
import time
import zipfile
from pathlib import Path

import fuzzing
import pytest
from contesting import GOOD
from driver import zipped

from arena.bots.submissions import limited
from arena.bots.submissions.archives import UnpackBudget, unpack, unpack_here
from arena.bots.submissions.class_download import read_download
from arena.bots.submissions.limited import call_limited
from arena.bots.submissions.notebooks import convert
from arena.bots.submissions.team_list import read_team_names
from arena.errors import InputError

SLOW = 1_000_000


@pytest.mark.parametrize(
    ("job", "said"),
    [
        ((re.match, "(a+)+b", "a" * 99), "limit of 1 s of CPU time"),
        ((bytearray, 1 << 30), "limit of 512 MiB of memory"),
        ((os.abort,), "crashed"),
        ((int, "x"), "cannot be read .ValueError"),
    ],
)
def test_a_flaw_in_a_reader_is_an_error_that_names_the_cause(job, said):
    with pytest.raises(InputError, match=said):
        call_limited(1, *job)


def test_a_reader_that_sleeps_is_ended(monkeypatch):
    monkeypatch.setattr(limited, "WAIT_TIMES", 0.2)
    with pytest.raises(InputError, match=r"limit of 0\.2 s"):
        call_limited(1, time.sleep, 1000)


@pytest.mark.parametrize("reader", fuzzing.READERS)
def test_fuzzed_input_is_read_or_refused_within_the_limits(reader, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(fuzzing.__file__).parent), prepend=os.pathsep)
    outcomes, _, _ = fuzzing.fuzz(reader, range(200), 60_000, seconds=10)
    assert outcomes["read"] and outcomes["refused"]


def test_cells_that_made_a_pattern_go_back_are_converted_within_the_limits(tmp_path):
    cells = [
        "x=1\n" + " " * SLOW + "x\n",
        " " * SLOW + "x",
        "x" + " " * SLOW + "$",
        "'\\" * SLOW,
        "%%writefile " + "a" * SLOW,
    ]
    cells = [{"cell_type": "code", "source": cell} for cell in cells]
    (path := tmp_path / "n.ipynb").write_text(json.dumps({"cells": cells}))
    assert call_limited(10, convert, path).files["n.py"].startswith("# Cell 1\nx=1\n  ")


def test_a_long_cell_of_magics_is_refused_within_the_limits(tmp_path):
    cells = [{"cell_type": "code", "source": "!a\n" * 30_000}]
    (path := tmp_path / "n.ipynb").write_text(json.dumps({"cells": cells}))
    with pytest.raises(InputError, match="too many magics"):
        call_limited(10, convert, path)


def test_a_run_of_accents_in_a_csv_is_read_within_the_limits(tmp_path):
    (path := tmp_path / "a.csv").write_text(("a" + "\u0301\u0316" * 60_000 + "\n") * 4)
    with pytest.raises(InputError, match="cannot be a bot's name"):
        call_limited(10, read_team_names, path)


def packed(method, content, stated=None):
    with zipfile.ZipFile(made := io.BytesIO(), "w", method) as archive:
        archive.writestr("bot.py", content)
        archive.infolist()[0].file_size = stated or len(content)
    return made.getvalue()


@pytest.mark.parametrize("method", fuzzing.METHODS)
def test_each_method_is_unpacked_whole_and_no_further_than_the_stated_size(tmp_path, method):
    for content in (b"", os.urandom(100_000) + bytes(200_000)):
        (path := tmp_path / "a.zip").write_bytes(packed(method, content))
        unpack_here(path, tmp_path / "out", UnpackBudget())
        assert (tmp_path / "out/bot.py").read_bytes() == content
    path.write_bytes(packed(method, bytes(4 << 20), stated=100))
    with pytest.raises(InputError, match="damaged"):
        unpack_here(path, tmp_path / "out", UnpackBudget())
    assert (tmp_path / "out/bot.py").stat().st_size <= 100


def test_a_bomb_that_hides_its_size_is_refused_within_the_limit_on_memory(tmp_path):
    # A header, and then 100 copies of a bzip2 block that holds 44 MB of zeros.
    bits = "".join(f"{byte:08b}" for byte in bz2.compress(bytes(44_000_000)))
    bits = bits[:32] + bits[32 : bits.rindex(f"{0x177245385090:048b}")] * 100
    stream = bytes(int(bits[at : at + 8], 2) for at in range(0, len(bits), 8))
    with zipfile.ZipFile(path := tmp_path / "a.zip", "w") as archive:
        archive.writestr("bot.py", stream)
        archive.infolist()[0].compress_type = zipfile.ZIP_BZIP2
    # Recent Pythons bound each read themselves, and so find the false size first.
    is_bounded = "needs_input" in inspect.getsource(zipfile.ZipExtFile)
    with pytest.raises(InputError, match="damaged" if is_bounded else "too much memory"):
        unpack(path, tmp_path / "out", UnpackBudget())


def test_several_archives_share_one_budget(tmp_path):
    (path := tmp_path / "a.zip").write_bytes(zipped({"a/b/c": "", "a/d/e": ""}))
    unpack_here(path, tmp_path / "one", budget := UnpackBudget(files=5))
    with pytest.raises(InputError, match="limit of 5 folders"):
        unpack_here(path, tmp_path / "two", budget)
    assert not (tmp_path / "two").exists()


def test_a_download_refuses_each_hostile_submission_and_reads_the_rest(tmp_path):
    submissions = {
        "bomb.zip": packed(zipfile.ZIP_BZIP2, bytes(1 << 20), stated=100),
        "long.zip": zipped({("d" * 200 + "/") * 6 + "bot.py": GOOD}),
        "number/bot.toml": b"[params]\na = 0x" + b"f" * 50_000,
        "plain.py": GOOD.encode(),
    }
    for name, content in submissions.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content)
    bomb, long, number, plain = read_download(tmp_path, None, {})
    assert "damaged" in bomb.receipt.problem
    assert "limit of 1,000 bytes" in long.receipt.problem
    assert "limit of 2,048 bits" in number.receipt.problem
    assert plain.bot


def test_a_class_of_plain_files_starts_no_child(tmp_path, monkeypatch):
    for name in ("a.py", "b_1001_5001_bot.py", "C D_31_assignsubmission_file_/mine.py"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(GOOD)
    monkeypatch.delattr(limited, "call_in_child")
    assert [bool(each.bot) for each in read_download(tmp_path, None, {})] == [True] * 3
