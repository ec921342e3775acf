import csv
import sys

import pytest
from driver import faults_in, read_log

from arena.referee.answers import read_answers
from uno_sdk.generated import referee_pb2 as pb

GAME = ("--single-round", "--matches", 4, "--seed", 1)
COUNTING = """
view.count("calls")
view.count("=cost [b]", 0.25)
view.count("=cost [b]", 0.25)
return view.legal_actions[0]
"""
LINES = """
import sys
for line in sys.stdin:
    if line.startswith("decision"):
        action = line.split("legal_actions=")[1].split()[0].split(",")[0]
        print(action, "count.calls=1 count.%3Dcost%20[b]=5e-1 note=count.no=1", flush=True)
"""


@pytest.fixture(scope="module")
def counted(shared_arena):
    shared_arena.write("lines.txt", LINES)
    bots = shared_arena.bot("my.py", COUNTING), f"lines=stdio:{sys.executable} lines.txt"
    shared_arena("host", *bots, "greedy", *GAME, "--out", "run")
    return shared_arena


def test_stats_has_the_totals_of_a_bot_in_python_and_of_one_in_lines(counted):
    bots = {bot["name"]: bot for bot in counted.json("stats", "run")["bots"]}
    for name in ("my", "lines"):
        asked = bots[name]["decisions"]
        assert bots[name]["counters"] == {"calls": asked, "=cost [b]": asked / 2} and asked
    assert bots["greedy"]["counters"] == {}
    assert "Counted: =cost [b]" in counted("stats", "run").stdout


def test_the_export_has_each_count_of_the_log_with_its_name_as_text(counted):
    counted("export", "run", "--format", "csv")
    with (counted.folder / "run/export/counters.csv").open() as file:
        rows = [*csv.DictReader(file)]
    assert {(int(r["match_id"]), r["bot"], r["name"], float(r["amount"])) for r in rows} == {
        (match["match"], bot, name.replace("=", "'="), amount)
        for match in read_log(counted.folder / "run")
        for bot, counters in zip(match["bots"], match["counters"], strict=True)
        for name, amount in counters.items()
    }
    assert {row["bot"] for row in rows} == {"my", "lines"}


def test_names_past_the_limit_are_added_together_and_nothing_is_lost(arena):
    body = "for _ in range(150): view.count(str(view.rng.random()))\nreturn view.legal_actions[0]"
    arena("host", arena.bot("many.py", body), "greedy", *GAME, "--out", "run")
    (many,) = arena.json("stats", "run", "--bot", "many")["bots"]
    assert 100 <= len(many["counters"]) <= 101 and not faults_in(arena.folder / "run")
    assert sum(many["counters"].values()) == 150 * many["decisions"]


@pytest.mark.parametrize(
    "counts",
    [
        {"": 1},
        {"a\n": 1},
        {"a" * 41: 1},
        {"a": float("nan")},
        dict.fromkeys(map(str, range(200)), 1),
    ],
)
def test_the_referee_takes_a_count_that_is_not_allowed_as_an_error(counts):
    answers = pb.Answers(answers=[pb.Answer(id=1, action="draw", counts=counts)])
    (answer,) = read_answers(pb.PlayRequest(answers=answers))
    assert answer.fault.kind == "error" and "count" in answer.fault.reason
