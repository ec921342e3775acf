"""Batching changes no result, and a retirement hands out no wins."""

import pytest
from driver import faults_in, games

GAME = ("--single-round", "--seed", 1)
COUNTING = """
    asked = 0
    def choose(self, view):
        self.asked += 1
        assert not ({})
        return super().choose(view)
    """
TIRING = """
    def choose(self, view):
        assert next(asked) < 1500, "the cache is full"
        return super().choose(view)
    """


def tiring(arena, name):
    return arena.greedy(name, "import itertools; asked = itertools.count()", TIRING)


@pytest.mark.parametrize("when", ["self.asked == 1", "self.asked in (3, 4)", "self.asked > 3"])
def test_faults_in_every_match_cost_the_same_at_any_number_of_tables(arena, when):
    bot = arena.greedy("my.py", body=COUNTING.format(when))
    host = ("host", bot, "random", *GAME, "--matches", 40)
    arena(*host, "--tables", 1, "--out", "one")
    arena(*host, "--out", "many")
    assert games(arena.folder / "many") == games(arena.folder / "one")
    assert len(faults_in(arena.folder / "many")) >= 39


def test_the_stats_of_a_run_that_finished_no_match_have_no_empty_sections(arena):
    bot = arena.bot("my.py", "raise ValueError")
    arena("host", bot, "random", *GAME, "--out", "run", status=1)
    assert arena("stats", "run").stdout == "0 matches and 0 rounds in run\n"


def test_two_bots_on_probation_do_not_wait_for_each_other(arena):
    bot = arena.greedy("my.py", body=COUNTING.format("self.asked in (1, 2)"))
    result = arena.json("host", bot, bot, bot, *GAME, "--matches", 60, "--no-duplicate")
    assert [bot["faults"]["error"] for bot in result["bots"]] == [120] * 3


def test_identical_submissions_still_tie_after_another_is_retired(arena):
    for name in "abc":
        arena.greedy(f"entries/{name}.py")
    tiring(arena, "entries/z.py")
    result = arena.json(
        "tournament", "--entries", "entries", "--no-sandbox", *GAME, "--matches", 1800
    )
    *equals, retired = result["bots"]
    assert (retired["name"], retired["rank"], retired["forfeits"]) == ("z", None, 0)
    assert [bot["win_rate"] for bot in equals] == pytest.approx([0.5] * 3, abs=0.004)
    assert [bot["too_close_to_next"] for bot in equals] == [True, True, False]
    arena("verify", result["run"])


@pytest.mark.parametrize("command", [("host", "--matches", 5000), ("compare", "--elo1", 1)])
def test_a_run_that_ends_in_a_retirement_gives_no_verdict(arena, command):
    ended = arena(*command, tiring(arena, "z.py"), "random", *GAME, "--tables", 8, status=1)
    assert "No verdict: the run stopped with the retirement of z." in ended.stdout
    assert "Win rate" in ended.stdout and "the cache is full" in ended.stderr
    assert not any(words in ended.stdout for words in ("ahead", "more", "LLR"))


@pytest.mark.parametrize("param", ["expert.wyld=1", "expert.wild=lots"])
def test_parameters_that_setup_rejects_are_refused_before_play(arena, param):
    printed = arena.refuses("host", "expert", "greedy", "--param", param)
    assert "setup refuses its parameters" in printed
    assert not (arena.folder / "runs").exists()
