"""Submissions are read in the sandbox, and leave no more than their quota."""

import asyncio
import io
import json
import sys
import zipfile

import pytest
from contesting import GOOD, Contest
from driver import zipped

from arena.bots.cache import cache_folder
from arena.bots.submissions.assemble import SubmittedFile
from arena.bots.submissions.sandboxed_reader import ANSWER, BEGUN
from arena.contest.jobs import read_limits
from arena.contest.service import open_service
from arena.contest.submissions import reading
from arena.contest.submissions.validation import SubmissionValidator
from arena.errors import ArenaError, InputError
from arena.launch.building import run_build
from arena.runner.watcher import Watcher

pytestmark = pytest.mark.usefixtures("sandbox")
BEGIN = f"print({BEGUN!r})\n"


def with_build(build, code=GOOD):
    settings = f"command = '{sys.executable} -m uno_sdk.launch bot.py'\nbuild = '{build}'"
    return zipped({"bot.toml": settings, "bot.py": code})


def test_each_hostile_submission_is_rejected_once_and_only_an_accepted_build_stays(
    arena, tmp_path, monkeypatch
):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    cell = {"cell_type": "code", "source": "x=1\n" + " " * 500_000 + "x\n"}
    sent = {
        "slow": ("n.ipynb", json.dumps({"cells": [cell]}).encode(), "IndentationError"),
        "large": ("a.zip", with_build("truncate -s 5M junk"), "5.0 MiB, over the limit of 4 MiB"),
        "broken": ("a.zip", with_build("touch junk", "1 / 0"), "ZeroDivisionError"),
        "good": ("a.zip", with_build("touch kept"), "unpacked a.zip"),
    }
    Contest(arena, *sent, upload_mib=1)
    with open_service(arena.folder / "contest", pytest.fail) as service:
        for team, (file, content, _) in sent.items():
            service.submit(team, file, content)
        validator = SubmissionValidator(service, read_limits(service.run, {}), Watcher())
        for _ in sent:
            asyncio.run(validator.check_next())
        for team, (_, _, said) in sent.items():
            (version,) = service.db.versions(team)
            assert said in version.message
            assert version.state == ("accepted" if team == "good" else "rejected")
    build, lock = sorted(cache_folder("builds").iterdir())
    assert (build / "kept").exists() and lock.stem == build.name


def read_with(tmp_path, monkeypatch, reader):
    """Read a submission with a reader that a flaw has turned into this code."""
    with zipfile.ZipFile(code := io.BytesIO(), "w") as archive:
        archive.writestr("arena/__init__.py", f"import os\n{reader}\nos._exit(0)")
    monkeypatch.setattr(reading, "_own_code", code.getvalue)
    (tmp_path / "submission").write_bytes(b"")
    return reading.read_submission(
        SubmittedFile(tmp_path / "submission", "a.zip"), "a@1", tmp_path, 4
    )


def answering(**bot):
    found = {"bot": {"name": "other", "kind": "remote", "argument": "", "folder": "/"} | bot}
    return f"{BEGIN}with open({ANSWER!r}, 'w') as file: file.write({json.dumps(found)!r})"


@pytest.mark.parametrize(
    ("reader", "said"),
    [
        (f"{BEGIN}os.abort()", "crashed"),
        (f"{BEGIN}open({ANSWER!r}, 'w')", "no answer"),
        (answering(file="../submission"), "outside its folder"),
    ],
)
def test_a_reader_that_goes_wrong_costs_only_its_submission(tmp_path, monkeypatch, reader, said):
    with pytest.raises(InputError, match=said):
        read_with(tmp_path, monkeypatch, reader)


def test_a_reader_that_never_ends_is_stopped(tmp_path, monkeypatch):
    async def impatient(launcher, launch, seconds, output, archive):
        output.write_text(BEGUN)
        return await run_build(launcher, launch, 0.5, output, archive)

    monkeypatch.setattr(reading, "run_build", impatient)
    with pytest.raises(InputError, match="took over the limit"):
        read_with(tmp_path, monkeypatch, f"{BEGIN}import time; time.sleep(1000)")


def test_the_reader_sees_nothing_of_the_servers_and_cannot_choose_who_the_bot_is(
    tmp_path, monkeypatch
):
    (secret := tmp_path / "secret").touch()
    reader = f"assert not os.path.exists({str(secret)!r})\n{answering(file='arena.zip')}"
    bot, _ = read_with(tmp_path, monkeypatch, reader)
    assert (bot.name, bot.kind, bot.folder) == ("a@1", "folder", str(tmp_path / "bot"))


def test_a_reader_that_cannot_start_is_not_the_submissions_fault(tmp_path, monkeypatch):
    with pytest.raises(ArenaError, match="ImportError") as raised:
        read_with(tmp_path, monkeypatch, "raise ImportError")
    assert not isinstance(raised.value, InputError)
