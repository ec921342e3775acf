import dataclasses
import json
import shutil
import signal
import sys
from pathlib import Path

import pytest
from browsing import fetch, serve
from driver import games, needs, read_log

import arena as api
from arena.advice.choices import NOT_CHALLENGING
from arena.analysis.review.habits import Cost, Habit
from arena.results.proof import Measured

GAME = ("--single-round", "--seed", "prove", "--out", "run")
FORGETS = "def call_uno(self, view, action): return False"
LAST_ACTION = """
import sys
for line in sys.stdin:
    if line.startswith("decision"):
        print(line.split("legal_actions=")[1].split()[0].split(",")[-1], flush=True)
"""
PROVE = ("review", "run", "--prove")


@pytest.fixture(scope="module")
def forgetful(shared_arena):
    shared_arena(
        "host", shared_arena.greedy("my.py", body=FORGETS), "greedy", *GAME, "--matches", 60
    )
    return shared_arena


def overruled(match):
    return [note for note in match.get("notes", []) if note["text"].startswith("Overruled")]


def test_a_habit_is_measured_on_the_same_deals_and_the_log_verifies(forgetful):
    (found,) = forgetful.json(*PROVE, "--matches", 100)["bots"]
    habit = found["habits"][0]
    assert (found["name"], habit["detail"]) == ("my", "uno")
    low, high = habit["measured"]["interval"]
    assert 0 < low < habit["measured"]["gain"] < high
    log = read_log(forgetful.folder / found["proof"])
    before, after = ([m for m in log if f"my ({n})" in m["bots"]] for n in ("as it is", "change 1"))
    assert len(before) == 100 and not any(map(overruled, before))
    for old, new in zip(before, after, strict=True):
        assert (old["rounds"] == new["rounds"]) == (not overruled(new))
    wins = [sum(m["bots"][m["winners"][0]] != "greedy" for m in each) for each in (before, after)]
    assert habit["measured"]["gain"] == pytest.approx((wins[1] - wins[0]) / 100)
    forgetful("verify", found["proof"])
    assert "1. Not calling UNO" in forgetful("resume", found["proof"]).stdout
    site = serve(forgetful, "run")
    shown = fetch(f"{site.url}bot?name=my")[1].partition('id="proof"')[2].partition("</section")[0]
    assert "1. Not calling UNO" in shown and f"{habit['measured']['gain']:+.1%}" in shown
    assert 'id="proof"' not in fetch(f"{site.url}bot?name=greedy")[1]
    site.process.kill()
    again = api.prove(forgetful.folder / "run", matches=100)
    assert again.to_dict()["bots"][0]["habits"] == found["habits"]
    assert again.bots[0].proof.session.rounds == 0
    assert "Measured, with the better choice made for it: a gain, +" in str(again)
    assert "rounds. The logs are in" in str(again)
    assert "More --matches make the interval narrower" in str(again)


def test_a_stopped_proof_carries_on_to_the_same_games_on_any_workers(forgetful):
    flags = (*PROVE, "--matches", 40, "--tables", 1)
    running = forgetful.start(*flags, "--out", "broken")
    forgetful.wait_for_matches("broken")
    running.process.send_signal(signal.SIGINT)
    running.finish(None)
    forgetful(*flags, "--out", "broken")
    forgetful(*PROVE, "--matches", 40, "--out", "whole", "--jobs", 2, "--thinkers", 2)
    assert games(forgetful.folder / "broken") == games(forgetful.folder / "whole")


def test_a_program_that_speaks_in_lines_is_overruled_and_a_missing_bot_can_be_given(arena):
    arena.write("first.py", LAST_ACTION)
    rules = ("--rule", "max_turns=30")
    arena(
        "host",
        f"my=stdio:{sys.executable} first.py",
        arena.greedy("lib/rival.py"),
        *GAME,
        *rules,
        "--matches",
        60,
    )
    (arena.folder / "lib/rival.py").unlink()
    assert "--against BOT" in arena.refuses(*PROVE, "--bot", "my")
    (found,) = arena.json(*PROVE, "--bot", "my", "--against", "random", "--matches", 4)["bots"]
    log = read_log(arena.folder / found["proof"])
    assert all("random" in match["bots"] and not match["faults"] for match in log)
    assert any(map(overruled, log)) and all("measured" in habit for habit in found["habits"])


def test_a_bot_that_has_changed_is_refused_unless_its_code_is_given(arena):
    arena("host", arena.greedy("my.py", body=FORGETS), "greedy", *GAME, "--matches", 60)
    arena.greedy("my.py")
    assert "has changed" in (refusal := arena.refuses(*PROVE)) and "--code BOT" in refusal
    (found,) = arena.json(*PROVE, "--code", "my.py", "--matches", 10)["bots"]
    assert found["habits"][0]["measured"]["gain"] == 0  # It now calls UNO by itself.


@needs("bwrap")
def test_it_keeps_to_the_folders_sandbox(arena):
    bot = arena.greedy("lib/my.py", body=FORGETS)
    arena("host", bot, "greedy", *GAME, "--matches", 40, "--sandbox", "--no-duplicate")
    (found,) = arena.json(*PROVE, "--matches", 2)["bots"]
    assert json.loads((arena.folder / found["proof"] / "run.json").read_text())["limits"]["sandbox"]
    (found,) = arena.json(*PROVE, "--matches", 1, "--no-sandbox")["bots"]
    assert (arena.folder / found["proof"] / "sandbox.json").exists()  # For `resume` and `debug`.


def test_in_a_ladder_it_plays_the_copies_against_each_opponent_that_is_still_in(arena):
    bots = (arena.greedy("my.py", body=FORGETS), "greedy", "a=greedy", "expert")
    arena("ladder", "add", *bots, "--single-round", "--seed", 1)
    arena("ladder", "run", "--matches", 120)
    arena("ladder", "retire", "expert")
    (arena.folder / "my.py").unlink()
    (found,) = arena.json("review", "ladder", "--prove", "--matches", 16)["bots"]
    met = {name for match in read_log(arena.folder / found["proof"]) for name in match["bots"]}
    assert {name for name in met if not name.startswith("my (")} == {"greedy", "a"}


def test_options_that_do_not_fit_are_refused(forgetful):
    assert "--matches is for --prove" in forgetful.refuses("review", "run", "--matches", 5)
    assert "Leave MATCH out" in forgetful.refuses("review", "run", 1, "--prove")
    assert "Did you mean 'greedy'" in forgetful.refuses(*PROVE, "--bot", "gredy")
    assert "remote bot" in forgetful.refuses(*PROVE, "--against", "remote:far")


def test_fetched_matches_are_told_all_that_their_proof_needs_at_once(arena):
    shutil.copytree(Path(__file__).parents[1] / "released/fetched_1", arena.folder / "run")
    refusal = arena.refuses(*PROVE)
    assert "--code BOT, and the opponents with --against BOT" in refusal
    found = api.review(arena.folder / "run", rounds=2)
    question = Habit(NOT_CHALLENGING, Cost("", 10, -0.01, (-0.02, 0.0)))
    found.bots[0] = dataclasses.replace(found.bots[0], questions=[question])
    assert "--prove --code YOUR_BOT --against expert" in " ".join(str(found).split())


def test_a_review_words_its_figures_so_that_they_do_not_mislead(forgetful):
    (found,) = api.review(forgetful.folder / "run", bot="my", rounds=4).bots
    close = Cost("", found.rounds, 0.0123, (0.0004, 0.0242))
    assert found.describe(close) == "1.0 times a round, costing 1.23% ± 1.19%."
    question = Habit(NOT_CHALLENGING, close, measured=Measured(-0.05, (-0.08, -0.02)))
    found = dataclasses.replace(found, habits=[], questions=[question], edge=close)
    assert next(found.details(question)).startswith(
        "Measured, with that change made for it: a loss"
    )
    assert found.conclusion().endswith("More matches may tell.")
