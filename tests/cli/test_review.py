import re
import shlex
from dataclasses import replace

import pytest
from driver import read_log, write_log
from flaws import FLAWS, FORGETFUL, TRUSTING

import arena as api
from arena.advice.choices import ALWAYS, BLUFFING, Choice
from arena.advice.proposer import Proposer
from arena.advice.tips import TipSearch
from arena.analysis.replaying import Replay
from arena.analysis.review.habits import Costs
from arena.analysis.review.judge import Mistake
from arena.analysis.review.passes import study_match
from arena.analysis.review.reactions import Reactions
from arena.analysis.review.wording import describe_mistake
from arena.store.reader import records
from arena.store.run import open_run

GAME = ("--single-round", "--seed", "review", "--no-duplicate", "--out", "run")
PREFERRING = """
def choose(self, view):
    return {0!r} if {0!r} in view.legal_actions else super().choose(view)
"""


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
        r"[\d.]+ times a round, costing [\d.]+% ± [\d.]+%\.",
        printed.splitlines()[1],
    )
    assert "    What to do: " in printed and "arena review run --bot mybot --prove" in printed
    assert "points" not in printed.replace("more points", "") and not re.search(
        r"\b[RYGB]\d", printed
    )
    color, rank = re.search(r", it played the (\w)\w+ (\d)\. ", printed).groups()
    chose = f"{color.upper()}{rank}"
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


def test_a_decision_that_the_runs_review_cites_is_in_its_matchs_review(starter):
    (found,) = api.review(starter.folder / "run", bot="mybot", rounds=300).bots
    cited = [example for habit in found.habits for example in habit.examples]
    assert cited
    for example in cited:
        assert (
            example in api.review(starter.folder / "run", example.match, bot="mybot").bots[0].worst
        )


def reviewed(arena, source, opponent, matches, *flags):
    arena.write("my.py", source)
    arena("host", "my.py", opponent, *GAME, "--matches", matches, *flags)
    return arena.json("review", "run", "--bot", "my")["bots"][0]


def kind(habit):
    return habit["chose"], habit["instead_of"], habit["detail"]


@pytest.mark.parametrize(
    ("flaw", "opponent"), [("red", "greedy"), ("forgetful", "greedy"), ("bluffer", "master")]
)
def test_a_known_flaw_comes_first(arena, flaw, opponent):
    first = reviewed(arena, FLAWS[flaw][0], opponent, 400)["habits"][0]
    assert kind(first) == FLAWS[flaw][1]
    if flaw == "red":
        assert (first["tip"]["prefer"], first["tip"]["cost"] > 0.02) == ("followers", True)


def test_a_missed_call_that_nobody_catches_costs_nothing(arena):
    lenient = arena.greedy("lenient.py", body=PREFERRING.format("pass"))
    assert "uno" not in [
        habit["detail"] for habit in reviewed(arena, FORGETFUL, lenient, 60)["habits"]
    ]


def test_never_challenging_a_bluffer_is_a_habit(arena):
    bluffer = arena.greedy("bluffer.py", body=PREFERRING.format("W4:R"))
    habits = reviewed(arena, TRUSTING, bluffer, 300)["habits"]
    assert kind(habits[0]) == ("accept", "challenge", "")


@pytest.mark.parametrize("bluffs", [False, True])
def test_keeping_a_wild_draw_four_is_only_a_question_for_a_bot_that_bluffs(bluffs):
    costs, keeping = Costs({}), Choice("W4", "number")
    for number in range(20):
        costs.matches[number] = 1
        for choice in (keeping, BLUFFING)[: 1 + bluffs]:
            costs.note(number, choice, (ALWAYS,), 0.1 + number / 1000)
    habits, questions = ([habit.choice for habit in each] for each in costs.findings())
    assert (habits, questions) == (([BLUFFING], [keeping]) if bluffs else ([keeping], []))


def test_no_tip_holds_a_card_back_to_the_end(arena):
    arena("host", "random", "greedy", *GAME, "--matches", 60)
    search = TipSearch()
    for record in records(open_run(arena.folder / "run"), pytest.fail):
        study_match(record, "review", Reactions(), {"random": search})
    keeping = [
        tip
        for choice, tips in search.best().items()
        if choice.chose in ("W", "W4") and choice.instead_of != choice.chose
        for tip in tips
    ]
    assert keeping and all(re.fullmatch(r"\w+>[2-5]", tip.provided) for tip in keeping)


def test_master_is_asked_about_its_challenges_and_is_told_of_no_habit(arena):
    arena("host", "master", "greedy", *GAME, "--matches", 400)
    (found,) = arena.json("review", "run", "--bot", "master")["bots"]
    assert (found["habits"], [*map(kind, found["questions"])]) == (
        [],
        [("challenge", "accept", "")],
    )


@pytest.mark.parametrize("rules", ["party", "lowest-wins"])
def test_the_proposer_agrees_with_master_at_any_table(arena, rules):
    flags = ("--rules", rules, "--rule", "target=100", "--matches", 3, *GAME[1:])
    arena("host", "master", "random", "greedy", *flags)
    for record in records(open_run(arena.folder / "run"), pytest.fail):
        replay, seat = Replay(record, "review"), record.bots.index("master")
        proposer = Proposer(replay.match, seat)
        for step in replay.steps():
            if step.acted.seat == seat and step.is_own_choice:
                ranking = proposer.rank()
                own = ranking.scores[ranking.legal.index(step.acted.action)]
                assert own == pytest.approx(max(ranking.scores), abs=1e-3)
    assert "in 100 whole matches" in arena("review", "run").stdout


def test_one_match_has_its_chances_and_its_worst_decisions_in_words(arena):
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
    worst = next(seat for seat in seats if seat["name"] == "my")["worst"][0]
    assert worst["chose"].endswith(":R") and worst["better"] != worst["chose"]
    printed = " ".join(arena("review", "run", 1, "--bot", "my").stdout.split())
    assert f"decision {worst['decision']}: It held " in printed and "As the match went: " in printed
    assert re.search(r"it played the Wild( Draw Four)? and named red\. .* added \d", printed)
    assert "Did you mean 'greedy'" in arena.refuses("review", "run", 1, "--bot", "gredy")


def test_the_seats_chances_add_up_and_only_a_forfeit_makes_one_certain(arena):
    quitter = arena.bot("quitter.py", "return view.legal_actions[0] if len(view.hand) > 5 else 1")
    arena("host", quitter, "random", "greedy", "--matches", 1, *GAME)
    (match,) = read_log(arena.folder / "run")
    (out,), last_fault = match["forfeits"], match["faults"][-1]["decision"]
    of_run = str(api.review(arena.folder / "run", bot="quitter")).splitlines()
    assert of_run[1].startswith("  Fix its faults first (3 ")
    seats = api.review(arena.folder / "run", 1).bots
    assert seats[out].chances[-1].decision > last_fault and any(seat.worst for seat in seats)
    for points in zip(*(seat.chances for seat in seats), strict=True):
        (decision,) = {point.decision for point in points}
        assert sum(point.chance for point in points) == pytest.approx(1, abs=0.001)
        certain = [seat for seat, point in enumerate(points) if not 0.01 < point.chance < 0.99]
        assert certain == ([out] if decision > last_fault else [])


MISTAKE = Mistake(
    *(1, 9, "", "W4:R", "draw", 0.12, 0.03, 0.4, ["Y1", "B0", "W4"], "GD", [7, 1]),
    seat=1,
    bots=["greedy", "human", "greedy"],
    phase="turn",
    penalty=0,
)


def test_a_person_is_addressed_as_you():
    assert describe_mistake(MISTAKE, person=True) == (
        "You held yellow 1, blue 0 and Wild Draw Four, while greedy (0) had 7 cards and greedy (2) "
        "had 1 card. On the green Draw Two, you played the Wild Draw Four and named red. By what "
        "you knew, drawing would have added 12% to your chance of winning."
    )


@pytest.mark.parametrize(
    ("phase", "chose", "better", "did", "instead"),
    [
        ("turn", "G7>0", "G7>2", "and picked greedy (0)", "and picking greedy (2)"),
        ("drawn", "pass", "G1", "kept the drawn card", "playing the green 1"),
        ("jump_in", "pass", "GD", "did not jump in", "jumping in with the green Draw Two"),
        ("penalty", "accept", "RD", "drew 4 cards", "stacking the red Draw Two"),
        ("catch", "pass", "catch", "let a missed UNO call go", "catching a missed UNO call"),
        ("color", "color:R", "color:B", "it named red", "naming blue"),
    ],
)
def test_a_review_names_seats_and_actions_as_the_table_does(phase, chose, better, did, instead):
    mistake = replace(MISTAKE, phase=phase, chose=chose, better=better, penalty=4)
    said = describe_mistake(mistake, person=False)
    assert f"{did}. " in said and f"{instead} would have" in said
