"""Linux and Windows together. `.ci/windows` gives these tests a python.exe, to run under Wine."""

import json
import os
import shutil
import subprocess

import pytest
from contesting import GOOD, Contest
from driver import NO_FAULTS, PATIENCE, games

PYTHON = os.environ.get("WINDOWS_PYTHON")
pytestmark = pytest.mark.skipif(not PYTHON, reason="it needs Wine: run .ci/windows")
GAME = ("--rules", "party", "--rule", "target=100", "--seed", 1, "--move-time", "5s")


@pytest.fixture
def windows(arena):
    def run(*arguments):
        command = ["wine", PYTHON, "-P", "-m", "arena", *map(str, arguments)]
        own = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        ended = subprocess.run(
            command, cwd=arena.folder, env=own, input=b"", capture_output=True, timeout=PATIENCE
        )
        assert ended.returncode == 0, ended.stderr
        return ended.stdout.decode("cp1252")

    return run


def test_a_seed_gives_the_same_matches_and_each_finishes_the_others_run(arena, windows):
    bots = ("expert", "master")
    arena("host", *bots, *GAME, "--matches", 4, "--out", "whole")
    for name, begin, finish in (("windows", windows, arena), ("linux", arena, windows)):
        begin("host", *bots, *GAME, "--matches", 2, "--out", name)
        manifest = json.loads((path := arena.folder / name / "run.json").read_text())
        for bot in manifest["bots"]:
            bot["folder"] += "-on-another-machine"
        path.write_text(json.dumps(manifest | {"matches": 4}))
        finish("resume", name)
        assert games(arena.folder / name) == games(arena.folder / "whole")


def test_a_ladder_goes_to_and_fro_and_knows_a_bot_that_it_already_has(arena, windows):
    arena.write("Zoë/data/weights.txt", "1")
    arena.greedy("Zoë/bot.py", top="open('data/weights.txt').close()")
    windows("ladder", "add", "Zoë", "con=random", *GAME)
    arena("ladder", "add", "Zoë", "aux=greedy")
    arena("ladder", "run", "--matches", 6)
    shutil.move(arena.folder / "ladder", arena.folder / "moved")
    result = json.loads(windows("ladder", "run", "--dir", "moved", "--matches", 6, "--json"))
    assert sorted(bot["version"] for bot in result["bots"]) == ["Zoë", "aux", "con"]
    assert [bot["faults"] for bot in result["bots"]] == [NO_FAULTS] * 3
    assert "agrees with all 12" in arena("verify", "moved").stdout


def test_an_entrant_on_windows_takes_part_in_a_contest_on_linux(arena, windows, sandbox):
    contest = Contest(arena, "ann").serve()
    arena.write("my bôt/tables/first.txt", "1")
    arena.write("my bôt/bot.py", f"open('tables/first.txt').close()\n{GOOD}".replace("\n", "\r\n"))
    token = ("--token", contest.tokens["ann"])
    windows("host", "my bôt", "greedy", "--like", contest.url, "--matches", 2)
    windows("submit", "my bôt", contest.url, *token)
    contest.rated("ann", "ann@1")
    windows("fetch", contest.url, *token, "--out", "mine")
    assert "agrees with all" in windows("verify", "mine")
    assert "ann@1" in windows("review", "mine")
