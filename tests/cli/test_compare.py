import math

from driver import read_log

HOPELESS = "return view.legal_actions[-1]"


def finite(result):
    return all(map(math.isfinite, [result["elo"], result["llr"], *result["elo_interval"]]))


def test_all_wins_end_quickly_in_a_sentence(arena):
    bots = ("greedy", arena.bot("old.py", HOPELESS), "--single-round", "--seed", 1, "--elo1", 40)
    printed = arena("compare", *bots, "--require-better", "--out", "run").stdout
    assert printed.startswith("greedy is better than old: it wins ")
    assert "95% interval" in printed and "LLR +" in printed
    result = arena.json("resume", "run")
    assert (result["verdict"], finite(result)) == ("better", True)
    assert result["matches"] == len(read_log(arena.folder / "run")) < 100


def test_all_losses_against_three_copies_are_not_better_and_fail_ci(arena):
    bots = (arena.bot("new.py", HOPELESS), "greedy", "--single-round", "--elo1", 100)
    result = arena.json(
        "compare", *bots, "--players", 4, "--no-duplicate", "--require-better", status=1
    )
    assert (result["verdict"], finite(result), result["elo"] < -100) == ("not_better", True, True)
    assert sorted(read_log(arena.folder / result["run"])[0]["bots"]) == ["greedy"] * 3 + ["new"]


def test_identical_bots_show_no_gain_as_large_as_elo1(arena):
    printed = arena("compare", "greedy", "greedy", "--single-round").stdout
    assert printed.startswith(
        "greedy shows no gain as large as 10 Elo over greedy-2: it wins 50.0%"
    )
    assert "228 matches" in printed  # Each set adds -0.0291 to the LLR, and the bound is -3.31.


def test_at_a_cap_it_is_undecided_and_says_how_many_more_are_needed(arena):
    printed = arena("compare", "greedy", "random", "--single-round", "--matches", 3).stdout
    assert printed.startswith("Undecided: ") and "more matches are needed" in printed
    assert "must be below" in arena.refuses("compare", "greedy", "random", "--elo1", 0)
