"""Python bots are forked from one process, and must not be able to tell."""

import psutil
from driver import NO_FAULTS, wait_for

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


def test_a_bot_is_restarted_even_after_the_process_that_forked_it_was_killed(arena):
    running = arena.start("host", "random", "greedy", *GAME, "--matches", 160, "--tables", 2)
    arena.wait_for_matches("run")
    (nursery,) = psutil.Process(running.process.pid).children()
    bot = next(p for p in nursery.children(recursive=True) if p.name() == "random")
    nursery.kill()
    wait_for(lambda: not nursery.is_running() or nursery.status() == "zombie")
    bot.kill()
    result = running.finish().json
    assert [bot["faults"] for bot in result["bots"]] == [NO_FAULTS | {"crash": 1}, NO_FAULTS]
    assert (result["matches"], arena.survivors()) == (160, [])
