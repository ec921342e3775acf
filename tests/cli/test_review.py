import re
import shlex

import pytest
from driver import read_log, write_log
from flaws import AS_THE_REFERENCE, FLAWS

GAME = ("--single-round", "--seed", "review", "--no-duplicate", "--out", "run")


@pytest.fixture(scope="module")
def starter(shared_arena):
    shared_arena("new", "mybot")
    shared_arena("host", "mybot.py", "greedy", *GAME, "--matches", 800)
    (shared_arena.folder / "mybot.py").rename(shared_arena.folder / "moved.py")
    return shared_arena


def test_the_starters_first_habit_is_named_with_examples_that_can_be_run(starter):
    printed = starter("review", "run", "--bot", "mybot").stdout
    assert re.match(
        r"  Playing a number when a Skip, Reverse or Draw Two was better: "
        r"[\d.]+ times a round, costing [\d.]+ ± [\d.]+ points\.",
        printed.splitlines()[1],
    )
    assert "itself only a bot" in printed
    chose = re.search(r"it chose (\S+)\. ", printed)[1]
    debug = shlex.split(re.search(r"\|  arena (debug .*)", printed)[1])
    assert f"In the log: {chose}" in starter(*debug[:-1]).stdout
    assert "arena review run" in starter("stats", "run").stdout


def test_it_repeats_whatever_the_order_of_the_log_and_samples_a_long_one(starter):
    review = ("review", "run", "--bot", "mybot", "--rounds", 300)
    (found,) = starter.json(*review)["bots"]
    assert found["sampled"] and 240 < found["rounds"] < 360
    costs = [habit["cost"] for habit in found["habits"]]
    assert costs == sorted(costs, reverse=True) != []
    assert all(0 < h["interval"][0] < h["cost"] < h["interval"][1] for h in found["habits"])
    log = read_log(starter.folder / "run")
    write_log(starter.folder / "run", sorted(log, key=lambda match: -match["set"]), 100)
    assert starter.json(*review)["bots"] == [found] != starter.json(*review, "--seed", 2)["bots"]


@pytest.mark.parametrize("flaw", ["red", "forgetful"])
def test_a_known_flaw_comes_first(arena, flaw):
    arena.write("my.py", FLAWS[flaw][0])
    arena("host", "my.py", "greedy", *GAME, "--matches", 500)
    first = arena.json("review", "run", "--bot", "my")["bots"][0]["habits"][0]
    assert (first["chose"], first["instead_of"], first["detail"]) == FLAWS[flaw][1]


@pytest.mark.parametrize("rules", ["party", "lowest-wins"])
def test_a_bot_that_plays_as_the_reference_does_has_no_habit_at_any_table(arena, rules):
    arena.write("same.py", AS_THE_REFERENCE)
    flags = ("--rules", rules, "--rule", "target=100", "--matches", 6, *GAME[1:])
    arena("host", "same.py", "random", "greedy", *flags)
    same, random, _ = arena.json("review", "run")["bots"]
    assert (same["habits"], same["all_choices"]["times"]) == ([], 0)
    assert random["all_choices"]["times"] > 0
    printed = arena("review", "run").stdout
    assert "it always chose as the reference does" in printed and "1% of whole matches" in printed


def test_no_decision_that_master_would_make_is_listed_among_the_worst(arena):
    arena("host", "master", "random", "--rule", "target=300", "--matches", 1, *GAME[1:])
    worst = {seat["name"]: seat["worst"] for seat in arena.json("review", "run", 1)["bots"]}
    assert worst["master"] == [] != worst["random"]


def test_one_match_has_its_chances_its_luck_and_its_worst_decisions(arena):
    arena.write("my.py", FLAWS["red"][0])
    arena("host", "my.py", "greedy", "--rule", "target=200", "--matches", 1, *GAME[1:])
    (match,) = read_log(arena.folder / "run")
    seats = arena.json("review", "run", 1)["bots"]
    for seat in seats:
        assert seat["result"] == (seat["seat"] in match["winners"])
        assert {point["round"] for point in seat["chances"]} == set(
            range(1, len(match["rounds"]) + 1)
        )
        assert abs(seat["chances"][-1]["chance"] - seat["result"]) < 0.5
    assert seats[0]["luck"] == pytest.approx(-seats[1]["luck"], abs=0.001)
    assert seats[0]["own_play"] == pytest.approx(-seats[1]["others_play"], abs=0.001)
    worst = next(seat for seat in seats if seat["name"] == "my")["worst"][0]
    assert worst["chose"].endswith(":R") and worst["better"] != worst["chose"]
    printed = arena("review", "run", 1, "--bot", "my").stdout
    assert f"decision {worst['decision']}: " in printed and "as the match went: " in printed
    assert "Did you mean 'greedy'" in arena.refuses("review", "run", 1, "--bot", "gredy")
