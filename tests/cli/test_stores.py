"""What was stored opens, whatever has happened to the files around it."""

import csv
import json
import shutil
import sqlite3
import sys

import duckdb
import pytest
from driver import read_log, write_log


@pytest.fixture(scope="module")
def played(shared_arena):
    bots = (shared_arena.greedy("mine.py"), "random", "expert")
    flags = ("--single-round", "--no-duplicate", "--matches", 300, "--out", "ladder")
    shared_arena("tournament", *bots, *flags)
    return shared_arena.folder / "ladder", shared_arena.json("ladder", "show")


@pytest.fixture
def ladder(played, arena):
    return shutil.copytree(played[0], arena.folder / "ladder")


@pytest.mark.parametrize("name", ["index.sqlite", "ladder.sqlite"])
def test_a_journal_left_by_a_kill_does_not_stop_a_reader(played, arena, ladder, name):
    killed_while_writing = f"""
        import os, sqlite3
        db = sqlite3.connect("ladder/{name}")
        db.execute("PRAGMA cache_size = 1")
        db.execute("DELETE FROM bots")
        db.execute("CREATE TABLE spill AS SELECT randomblob(1000000)")
        os._exit(0)
        """
    arena.python(killed_while_writing)
    with pytest.raises(sqlite3.OperationalError, match="readonly"):
        sqlite3.connect(f"file:{ladder / name}?mode=ro", uri=True).execute("SELECT * FROM bots")
    shown = arena("ladder", "show", "--json")
    assert (shown.json, shown.stderr) == (played[1], "")


@pytest.mark.parametrize("damage", ["head", "middle", "tail", "cut"])
def test_a_damaged_index_is_made_again(played, arena, ladder, damage):
    whole = (ladder / "index.sqlite").read_bytes()
    start = {"head": 0, "middle": 8192}.get(damage, len(whole) - 4096)
    spoiled = whole[:start] + (b"\xff" * 4096 + whole[start + 4096 :]) * (damage != "cut")
    (ladder / "index.sqlite").write_bytes(spoiled)
    shown = arena("ladder", "show", "--json")
    assert shown.json == played[1] and "index.sqlite is damaged" in shown.stderr
    assert "Match 300" in arena("replay", "ladder", 300).stdout
    assert arena.json("ladder", "run", "--matches", 2)["matches"] == 302
    assert arena("verify", "ladder").stderr == ""


def test_after_a_lost_roster_new_code_takes_over_no_record_and_no_copy(arena, ladder):
    copy = (ladder / "bots/mine/mine.py").read_text()
    (ladder / "ladder.sqlite").write_bytes(b"\xff" * 9000)
    assert "ladder.sqlite has been lost or damaged" in arena("ladder", "show").stderr
    assert "Restore it, or delete it" in arena("ladder", "retire", "mine", status=1).stderr
    (ladder / "ladder.sqlite").unlink()
    assert "has been lost" in arena.refuses("ladder", "run")
    added = arena("ladder", "add", arena.bot("mine.py"))
    assert "Added mine@2" in added.stdout and "has been lost" in added.stderr
    assert (ladder / "bots/mine/mine.py").read_text() == copy
    matches = {bot["name"]: bot["matches"] for bot in arena.json("ladder", "show")["bots"]}
    assert (matches["mine"], matches["mine@2"]) == (200, 0)


def test_standings_csv_follows_every_change(arena, ladder):
    def saved():
        return (ladder / "standings.csv").read_text("utf-8-sig")

    for change in (("retire", "expert"), ("run", "--matches", 2), ("add", "greedy")):
        before = saved()
        arena("ladder", *change)
        assert before != saved() == arena("ladder", "show", "--csv").stdout
    assert [row["retired"] for row in csv.DictReader(saved().splitlines())].count("True") == 1


def test_what_was_stored_before_an_option_existed_still_belongs(arena, ladder):
    log = read_log(ladder)
    for match in log[:100]:
        del match["rules"]["jump_in"]
    write_log(ladder, log)
    manifest = json.loads((ladder / "run.json").read_text())
    del manifest["game"]["rules"]["jump_in"]
    (ladder / "run.json").write_text(json.dumps(manifest))
    arena("ladder", "add", "greedy", "--single-round")
    assert arena.json("ladder", "run", "--matches", 2)["matches"] == 302
    assert "all 302 matches" in arena("verify", "ladder").stdout


def test_a_run_starts_where_an_exclusive_lock_needs_a_file_open_for_writing(arena):
    as_on_nfs = """
        import errno, fcntl, os
        from arena.cli.main import main
        def flock(file, mode, lock=fcntl.flock):
            access = fcntl.fcntl(file, fcntl.F_GETFL) & os.O_ACCMODE
            if mode & fcntl.LOCK_EX and access == os.O_RDONLY:
                raise OSError(errno.EBADF, "Bad file descriptor")
            lock(file, mode)
        fcntl.flock = flock
        main()
        """
    command = ("tournament", "random", "greedy", "--single-round", "--matches", 1, "--json")
    running = arena.spawn(sys.executable, arena.write("nfs.py", as_on_nfs), *command)
    assert running.finish().json["matches"] == 1


def test_no_name_in_tmpdir_reaches_an_export(arena, ladder):
    temporary = arena.folder / "bot=x" / "seat=[7]*"
    temporary.mkdir(parents=True)
    arena.start("export", "ladder", "--out", "tables", TMPDIR=str(temporary)).finish()
    rows = duckdb.sql(f"SELECT DISTINCT bot, seat FROM '{arena.folder}/tables/matches.parquet'")
    assert set(rows.fetchall()) == {(b, s) for b in ("mine", "random", "expert") for s in (0, 1)}
