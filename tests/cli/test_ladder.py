import csv
import re
import shutil
import signal
import sqlite3
import sys
from collections import Counter

import psutil
from driver import read_log, wait_for


def names(standings):
    return [bot["name"] for bot in standings["bots"]]


def test_add_snapshots_versions_and_does_not_add_the_same_code_twice(arena):
    arena.write("helper.py", "PLACE = 0")
    bot = arena.bot("my.py", "return view.legal_actions[helper.PLACE]", "import helper")
    assert "Added my." in arena("ladder", "add", bot, "greedy", "--single-round").stdout
    assert "already in the ladder, as my" in arena("ladder", "add", bot).stdout
    arena.write("helper.py", "PLACE = -1")
    assert "Added my@2, a new version" in arena("ladder", "add", bot).stdout
    for file in (bot, "helper.py"):
        (arena.folder / file).unlink()
    shutil.move(arena.folder / "ladder", arena.folder / "moved")

    result = arena.json("ladder", "run", "--dir", "moved", "--matches", 81)
    assert (result["matches"], names(result)[-1]) == (81, "my@2")
    assert abs(sum(bot["rating"] for bot in result["bots"])) < 0.1
    assert not any(sum(bot["faults"].values()) for bot in result["bots"])
    log = read_log(arena.folder / "moved")
    first, second = (Counter(match["bots"][seat] for match in log) for seat in (0, 1))
    assert all(abs(first[name] - second[name]) <= 1 for name in names(result))

    show = ("ladder", "show", "--dir", "moved")
    assert "Head to head" in arena(*show).stdout
    assert [
        row["name"] for row in csv.DictReader(arena(*show, "--csv").stdout.splitlines())
    ] == names(result)
    anchored = arena.json(*show, "--anchor", "my@2")["bots"][-1]
    assert (anchored["rating"], anchored["interval"]) == (0, [0, 0])
    for database in (arena.folder / "moved").glob("*.sqlite"):
        database.unlink()
    assert arena.json(*show)["bots"] == result["bots"]


def test_its_game_is_fixed_and_bots_can_be_retired_and_restored(arena):
    arena("ladder", "add", "random", "greedy", "expert", "--single-round", "--players", 3)
    for flags in (["--rules", "party"], ["--players", 2], ["--move-time", "2s"]):
        assert "cannot change" in arena.refuses("ladder", "add", "search", *flags)
    assert "Did you mean 'greedy'" in arena.refuses("ladder", "retire", "gredy")
    arena("ladder", "retire", "greedy")
    assert "has 2 active bots" in arena.refuses("ladder", "run", "--matches", 3)
    arena("ladder", "restore", "greedy")
    bots = arena.json("ladder", "run", "--matches", 7)["bots"]
    assert [bot["matches"] for bot in bots] == [7, 7, 7]


def test_while_it_runs_bots_are_added_set_aside_and_joined_and_a_second_run_is_refused(arena):
    added = arena(
        "ladder", "add", "random", "greedy", "remote:far", "--single-round", "--no-duplicate"
    ).stdout
    token = re.search(r"--token (\w+)", added)[1]
    running = arena.start("ladder", "run", "--listen", "127.0.0.1:0", "--tables", 8, "--json")
    address = running.expect(r"Listening on (\S+)\.")[1]
    assert "already being played" in arena("ladder", "run", status=1).stderr
    arena.bot("broken.py", top="assert 'ladder/bots' not in __file__")
    arena("ladder", "add", arena.bot("late.py"), "broken.py")
    joined = arena.start("join", "random", address, "--token", token)
    running.expect("broken is set aside")

    def played():
        with sqlite3.connect(arena.folder / "ladder/index.sqlite") as db:
            return {name for (name,) in db.execute("SELECT name FROM bots")}

    wait_for(lambda: played() == {"random", "greedy", "far", "late"})
    running.process.send_signal(signal.SIGINT)
    bots = running.finish(130).json["bots"]
    assert [(bot["name"], bot["retired"]) for bot in bots if not bot["matches"]] == [
        ("broken", True)
    ]
    joined.finish()
    assert token.encode() not in (arena.folder / "ladder/ladder.sqlite").read_bytes()


def test_only_a_bounded_number_of_processes_stay_alive_and_nobody_starves(arena):
    (pids := arena.folder / "pids").mkdir()
    sign = f"import os; open(f'{pids}/{{os.getpid()}}', 'w').close()"
    bots = [arena.bot(f"b{n}.py", top=f"{sign}  # {n}") for n in range(7)]
    arena("ladder", "add", *bots, "--single-round", "--no-duplicate")
    running = arena.start("ladder", "run", "--matches", 28, "--processes", 3, "--json")
    most = 0

    def ended():
        nonlocal most
        most = max(most, sum(psutil.pid_exists(int(file.name)) for file in pids.iterdir()))
        return running.process.poll() is not None

    wait_for(ended)
    assert 2 <= most <= 3
    assert all(bot["matches"] for bot in running.finish().json["bots"])


def test_a_newer_format_is_refused_by_name(arena):
    arena("ladder", "add", "random", "greedy")
    with sqlite3.connect(arena.folder / "ladder/ladder.sqlite") as db:
        db.execute("PRAGMA user_version = 99")
    for command in ("show", "run"):
        assert "ladder.sqlite is in format 99" in arena.refuses("ladder", command)


def test_add_tries_the_copy_and_takes_only_those_that_work(arena):
    arena.write("syntax.py", "def (")
    assert "SyntaxError" in arena.refuses("ladder", "add", "syntax.py")
    assert not (arena.folder / "ladder").exists()
    arena.write("weights.txt", "1")
    lone = arena.greedy("lone.py", body="def setup(self): open('weights.txt')")
    ended = arena("ladder", "add", lone, "greedy", "--single-round", status=2)
    assert "Added greedy." in ended.stdout
    assert "lone is not added" in ended.stderr and "Put it in a folder" in ended.stderr
    assert names(arena.json("ladder", "show")) == ["greedy"]


def test_what_a_bot_writes_does_not_make_it_a_new_version(arena):
    arena.greedy("diary/bot.py", "import os; print(os.getpid(), file=open('diary.txt', 'a'))")
    arena("ladder", "add", "diary", "--single-round")
    arena.write("diary/diary.txt", "From a match at home.")
    assert "already in the ladder, as diary" in arena("ladder", "add", "diary").stdout


def test_a_command_is_retired_for_an_edit_by_name_but_not_for_what_it_writes(arena):
    arena.write("notes.txt", "")
    start = f"echo $$ >> $1; exec {sys.executable} -m uno_sdk.launch {arena.greedy('my.py')}"
    arena.write("run.sh", start)
    arena("ladder", "add", "it=cmd:sh run.sh notes.txt", "greedy", "random", "--single-round")
    for _ in range(2):
        assert not any(b["retired"] for b in arena.json("ladder", "run", "--matches", 6)["bots"])
    arena.write("run.sh", f"{start} # An edit.")
    last = arena.json("ladder", "run", "--matches", 2)["bots"][-1]
    assert (last["name"], last["retired_for"].endswith("has changed, in run.sh")) == ("it", True)
