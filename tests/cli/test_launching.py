"""Python bots are forked from one process, and never pay for its failures."""

import signal

import psutil
import pytest
from driver import ARENA, NO_FAULTS, games, quick_launcher_only, wait_for

from arena.launch.environment import bot_environment

GAME = ("--single-round", "--out", "run", "--json")


def test_each_process_has_its_own_chance_token_modules_and_exit(arena):
    arena.write("arena.py", "MINE = True")
    top = """
        import atexit, os, random, arena, concurrent.futures, multiprocessing
        with concurrent.futures.ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
            assert pool.submit(abs, -1).result() == 1
        atexit.register(print, random.random(), os.environ["ARENA_TOKEN"], arena.MINE)
        """
    result = arena("host", arena.bot("my.py", top=top), "greedy", *GAME, "--matches", 2).json
    assert result["bots"][0]["faults"] == NO_FAULTS
    one, other = (line.split() for line in (arena.folder / "run/output/my.log").open())
    assert [mine == theirs for mine, theirs in zip(one, other, strict=True)] == [False, False, True]


@pytest.mark.parametrize("jobs", [1, 2])
def test_bots_may_share_a_library_that_unpacks_its_data_on_the_first_import(arena, jobs):
    arena.write(
        "library.py",
        """
        import pathlib, time
        data = pathlib.Path(__file__).with_name("data")
        if not data.exists():
            data.mkdir()
            time.sleep(2)
            (data / "words").touch()
        WORDS = (data / "words").read_text()
        """,
    )
    bots = [arena.bot(name, top="import library") for name in ("old.py", "new.py")]
    result = arena("host", *bots, *GAME, "--matches", 40, "--jobs", jobs, "--thinkers", 2).json
    assert (result["matches"], [bot["faults"] for bot in result["bots"]]) == (40, [NO_FAULTS] * 2)


@quick_launcher_only
def test_a_bot_is_restarted_even_after_the_process_that_forked_it_was_killed(arena):
    running = arena.start("host", "random", "greedy", *GAME, "--matches", 160, "--tables", 2)
    arena.wait_for_matches("run")
    (fork_server,) = psutil.Process(running.process.pid).children()
    bot = next(p for p in fork_server.children(recursive=True) if p.name() == "random")
    fork_server.kill()
    wait_for(lambda: not fork_server.is_running() or fork_server.status() == "zombie")
    bot.kill()
    result = running.finish().json
    assert [bot["faults"] for bot in result["bots"]] == [NO_FAULTS | {"crash": 1}, NO_FAULTS]
    assert (result["matches"], arena.survivors()) == (160, [])


@quick_launcher_only
@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM])
def test_when_a_supervisor_is_killed_its_matches_are_played_again(arena, number):
    host = ("host", "random", "expert", *GAME, "--matches", 160, "--tables", 4, "--seed", 1)
    whole, running = arena.start(*host, "--out", "whole"), arena.start(*host)
    arena.wait_for_matches("run")
    (fork_server,) = psutil.Process(running.process.pid).children()
    fork_server.children()[0].send_signal(number)
    assert "its supervisor was killed" in running.finish().stderr
    whole.finish()
    assert games(arena.folder / "run") == games(arena.folder / "whole")


@quick_launcher_only
def test_a_bot_that_keeps_killing_its_supervisor_stops_the_run_by_name(arena):
    bot = arena.bot("my.py", "os.kill(os.getppid(), 9); time.sleep(9)", "import os, time")
    ended = arena("host", bot, "greedy", *GAME, "--matches", 1, status=1)
    assert "lost a process of my, since its supervisor was killed" in ended.stderr


@quick_launcher_only
def test_a_fork_server_that_is_killed_while_it_starts_bots_costs_them_nothing(arena):
    running = arena.start("host", "random", "greedy", *GAME, "--matches", 4)
    wait_for(lambda: [child.kill() for child in psutil.Process(running.process.pid).children()])
    result = running.finish().json
    assert (result["matches"], [bot["faults"] for bot in result["bots"]]) == (4, [NO_FAULTS] * 2)


@pytest.mark.parametrize("limit", [16, 27, 33])
def test_too_few_open_files_is_named_as_the_arenas_failure(arena, limit):
    host = (*ARENA, "host", "random", "greedy", "expert", *GAME)
    ended = arena.spawn("sh", "-c", f'ulimit -n {limit}; exec "$@"', "sh", *host).finish(1)
    assert "ulimit -n" in ended.stderr and "retired" not in ended.stderr


def test_thread_pools_are_limited_and_the_users_settings_are_kept():
    plain = bot_environment({"NO_PROXY": "school.example"}, "", "")
    assert {plain[f"{pool}_NUM_THREADS"] for pool in ("OMP", "MKL", "OPENBLAS")} == {"1"}
    assert plain["no_proxy"] == plain["NO_PROXY"] == "school.example,127.0.0.1"
    chosen = bot_environment({"OMP_NUM_THREADS": "4", "MKL_NUM_THREADS": "2"}, "", "")
    assert [chosen[f"{pool}_NUM_THREADS"] for pool in ("OMP", "MKL", "OPENBLAS")] == list("424")
