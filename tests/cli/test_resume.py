"""Nothing lost, nothing twice."""

import shutil
import signal

import psutil
import pytest
from driver import ARENA, ROOT, games, read_log, wait_for

from arena.store.frames import Frame, read_frames
from arena.store.run import open_run

GAME = ("--single-round", "--seed", 3, "--tables", 16, "--no-duplicate")
PLANS = {
    "host": ("host", "random", "greedy", "--matches", 241),
    "compare": ("compare", "greedy", "random", "--elo1", 16),
    "tournament": ("tournament", "random", "greedy", "a=random", "--matches", 241),
}


@pytest.mark.parametrize("plan", PLANS)
def test_a_killed_run_ends_as_an_unbroken_one_would(arena, plan):
    whole = arena.start(*PLANS[plan], *GAME, "--out", "whole", "--json")
    running = arena.start(*PLANS[plan], *GAME, "--out", "broken")
    arena.wait_for_matches("broken")
    running.process.kill()
    running.finish(-9)
    log = arena.folder / "broken/matches.jsonl.zst"
    if isinstance([*read_frames(log)][-1], Frame):  # Unless the kill itself has torn it.
        log.write_bytes(log.read_bytes() + log.read_bytes()[:100])
    resumed = arena.json("resume", "broken")
    assert resumed | {"run": "whole"} == whole.finish().json
    assert games(arena.folder / "broken") == games(arena.folder / "whole")


def test_a_killed_ladder_plays_what_it_was_asked_and_repeats_no_set_number(arena):
    arena("ladder", "add", "random", "greedy", "--single-round")
    running = arena.start("ladder", "run", "--matches", 240, "--tables", 16)
    arena.wait_for_matches("ladder")
    running.process.kill()
    running.finish(-9)
    assert arena.json("resume", "ladder")["matches"] == 240
    assert len({match["match"] for match in read_log(arena.folder / "ladder")}) == 240
    arena("verify", "ladder")


def test_a_full_disk_stops_the_run_whole_and_changed_code_is_refused(arena):
    bot = arena.bot("my.py")
    limited = 'ulimit -f 140; exec "$@"'
    host = (*ARENA, "host", bot, "greedy", "--matches", 300, "--out", "run")
    ended = arena.spawn("sh", "-c", limited, "sh", *host, *GAME).finish(1)
    assert "cannot write to run" in ended.stderr and "arena resume run" in ended.stderr
    assert 0 < len(read_log(arena.folder / "run")) < 300
    arena.bot(bot, top="# An edit.")
    assert "the code of my (my.py) has changed" in arena.refuses("resume", "run")
    arena.bot(bot)
    assert arena.json("resume", "run")["matches"] == 300
    arena("verify", "run")


def test_a_worker_process_that_dies_costs_nobody_a_match_or_a_fault(arena):
    flags = ("--jobs", 2, "--thinkers", 2, "--out", "run", "--json")
    running = arena.start(*PLANS["host"], *GAME, *flags)
    arena.wait_for_matches("run")
    psutil.Process(running.process.pid).children()[0].send_signal(signal.SIGKILL)
    result = running.finish().json
    assert not any(count for bot in result["bots"] for count in bot["faults"].values())
    assert [match["match"] for match in read_log(arena.folder / "run")] == list(range(1, 242))
    wait_for(lambda: not arena.survivors())


@pytest.mark.parametrize("had_written_before", [False, True])
def test_what_a_bot_writes_is_not_its_code_but_its_data_is(arena, had_written_before):
    arena.greedy("diary/bot.py", "print('started', file=open('debug.log', 'a'))")
    arena.write("diary/weights.txt", "1")
    if had_written_before:
        arena.write("diary/debug.log", "An earlier run.")
    running = arena.start("host", "diary", "random", *GAME, "--matches", 400, "--out", "run")
    arena.wait_for_matches("run")
    running.process.kill()
    running.finish(-9)
    arena.write("diary/weights.txt", "2")
    assert "has changed, in weights.txt," in arena.refuses("resume", "run")
    arena.write("diary/weights.txt", "1")
    assert arena.json("resume", "run")["matches"] == 400


@pytest.mark.parametrize(
    ("plan", "total"),
    [
        (("host", "random", "greedy", "a=random"), 20),
        (("compare", "greedy", "random", "--elo1", 100), 2000),
        (("compare", "greedy", "random", "--against", "random"), 18),
    ],
)
def test_a_run_that_is_extended_from_the_middle_of_a_set_ends_as_one_long_run(arena, plan, total):
    whole = arena.json(*plan, *GAME, "--matches", total, "--out", "whole")
    short = arena.json(*plan, *GAME, "--matches", 7, "--out", "run")
    assert short["matches"] < whole["matches"] and short.get("verdict") in (None, "undecided")
    assert arena.json("resume", "run", "--matches", total) | {"run": "whole"} == whole
    assert games(arena.folder / "run") == games(arena.folder / "whole")


def test_an_extension_that_is_refused_leaves_the_run_as_it_was(arena):
    arena("host", arena.bot("my.py"), "greedy", *GAME, "--matches", 5, "--out", "run")
    assert "for 3 more give --matches 8" in arena.refuses("resume", "run", "--matches", 3)
    arena.bot("my.py", top="# An edit.")
    assert "has changed" in arena.refuses("resume", "run", "--matches", 9)
    assert len(read_log(arena.folder / "run")) == open_run(arena.folder / "run").manifest.matches
    shutil.copytree(ROOT / "tests/released/ladder_1", arena.folder / "ladder")
    assert "arena ladder run" in arena.refuses("resume", "ladder", "--matches", 99)
