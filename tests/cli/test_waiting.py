"""Bots that wait: `concurrency`, `StopRun`, `--faults`, and batches under a long clock."""

import json
import sys
from collections import defaultdict

import pytest
from driver import faults_in, games, quick_launcher_only, read_log

from arena.bots.arguments import read_bots
from arena.bots.services import may_cost_money

SHORT = ("--single-round", "--rule", "hand_size=3", "--rule", "max_turns=8", "--seed", 1)
PATIENT = (*SHORT, "--move-time", "100s")
MEETING = """
import os, pathlib, time
HERE = pathlib.Path({folder!r})
def meet(name, wanted):
    "Wait until this many decisions have been open at once, and note how many are."
    (own := HERE / f"open-{{name}}-{{os.getpid()}}").touch()
    while True:
        (HERE / f"seen-{{name}}-{{(now := len(list(HERE.glob(f'open-{{name}}-*'))))}}").touch()
        if now >= wanted or (HERE / f"met-{{name}}").exists():
            break
        time.sleep(0.05)
    (HERE / f"met-{{name}}").touch()
    time.sleep(0.005)
    own.unlink()
"""
WAITING = """
    concurrency = {declared}
    def choose(self, view):
        meet({name!r}, {wanted})
        view.note(str(os.getpid()))
        return super().choose(view)
    """
FAILING_SERVICE = """
    concurrency = 2
    def choose(self, view):
        if os.path.exists({down!r}) and (next(asked) > 8 or os.path.getsize({down!r})):
            open({down!r}, "a").write("It has begun, for every process.")
            {failure}
        return super().choose(view)
    """


def waiting(arena, name, declared, wanted):
    """Write a bot that answers nothing until it has `wanted` decisions open at once."""
    (folder := arena.folder / "meeting").mkdir(exist_ok=True)
    body = WAITING.format(name=name, declared=declared, wanted=wanted)
    return arena.greedy(f"{name}.py", MEETING.format(folder=str(folder)), body)


def most_open(arena, name):
    return max(int(f.name.split("-")[2]) for f in arena.folder.glob(f"meeting/seen-{name}-*"))


def failing_service(arena, failure):
    down = arena.write("state/down", "")
    top = "import itertools, os, time, uno_sdk; asked = itertools.count()"
    body = FAILING_SERVICE.format(down=str(down), failure=failure)
    return arena.greedy("my.py", top, body), down


def plays(folder):
    return [{k: v for k, v in line.items() if k != "notes"} for line in games(folder)]


@pytest.fixture(scope="module")
def plain(shared_arena):
    shared_arena("host", "my=greedy", "random", *SHORT, "--matches", 24, "--out", "run")
    return plays(shared_arena.folder / "run")


def test_the_declared_decisions_are_open_at_once_and_the_matches_are_the_same(arena, plain):
    bot = waiting(arena, "my", declared=7, wanted=7)
    arena("host", bot, "random", *PATIENT, "--matches", 24, "--out", "run")
    assert most_open(arena, "my") == 7
    assert plays(arena.folder / "run") == plain
    matches = defaultdict(set)
    for line in read_log(arena.folder / "run"):
        for note in line.get("notes", []):
            matches[note["text"], line["deal"]].add(line["match"])
    assert {len(each) for each in matches.values()} == {1}  # No process met a deal twice.
    assert len({process for process, _ in matches}) <= 8


def test_the_parameter_sets_the_concurrency_of_the_whole_run_over_all_jobs(arena, plain):
    bot = waiting(arena, "my", declared=50, wanted=3)
    flags = ("--param", "my.concurrency=3", "--jobs", 2, "--thinkers", 2)
    arena("host", bot, "random", *PATIENT, *flags, "--matches", 24, "--out", "run")
    assert most_open(arena, "my") == 3
    assert plays(arena.folder / "run") == plain


def test_one_decision_at_a_time_serves_a_bot_that_has_two_seats_at_a_table(arena):
    bot = waiting(arena, "my", declared=1, wanted=1)
    result = arena.json("compare", "random", bot, *PATIENT, "--players", 3, "--matches", 6)
    assert (result["matches"], most_open(arena, "my")) == (6, 1)


def test_a_tournament_gives_a_bot_that_waits_more_matches_than_the_cores_have_room_for(arena):
    bot = waiting(arena, "my", declared=10, wanted=10)
    only_in_the_run = '"runs" in __file__ and meet('  # Its trial is a single match.
    arena.write(bot, (arena.folder / bot).read_text().replace("  meet(", f"  {only_in_the_run}"))
    arena.greedy("other.py", body="concurrency = 12")
    result = arena.json("tournament", bot, "other.py", *PATIENT, "--matches", 30, "--thinkers", 1)
    assert (result["matches"], most_open(arena, "my")) == (30, 10)


def test_a_program_declares_its_concurrency_in_bot_toml_and_can_stop_the_run(arena):
    (folder := arena.folder / "meeting").mkdir()
    program = """
import sys
for line in sys.stdin:
    if line.startswith("decision"):
        meet("my", 5)
        print("stop cause=The key is wrong.", flush=True)
"""
    arena.write("my/main.py", MEETING.format(folder=str(folder)) + program)
    command = json.dumps([sys.executable, "main.py"])
    arena.write("my/bot.toml", f'command = {command}\nprotocol = "stdio"\nconcurrency = 5\n')
    ended = arena("host", "my", "random", *PATIENT, status=1)
    assert "my stopped the run: The key is wrong." in ended.stderr
    assert most_open(arena, "my") == 5


@pytest.mark.parametrize("given", ["0", "257", "many"])
def test_a_concurrency_that_makes_no_sense_is_refused(arena, given):
    bot = arena.greedy("my.py", body="concurrency = 2")
    said = arena.refuses("host", bot, "random", "--param", f"my.concurrency={given}")
    assert f"concurrency must be a whole number from 1 to 256, not '{given}'" in said


@pytest.mark.parametrize(
    ("failure", "clock", "cause"),
    [
        ("raise uno_sdk.StopRun('It is down.')", "100s", "my stopped the run: It is down."),
        ("time.sleep(1000)", "300ms", "late 3 times in a row"),
    ],
)
def test_an_outage_stops_the_run_costs_nothing_and_can_be_resumed(
    arena, plain, failure, clock, cause
):
    bot, down = failing_service(arena, failure)
    flags = ("--move-time", clock, "--faults", 1, "--matches", 24, "--out", "run")
    ended = arena("host", bot, "random", *SHORT, *flags, status=1)
    assert cause in ended.stderr
    assert "arena resume run" in ended.stderr
    assert faults_in(arena.folder / "run") == []
    down.unlink()
    arena("resume", "run")
    assert plays(arena.folder / "run") == plain


def test_the_first_message_about_a_late_bot_names_the_flag_and_few_calls_are_made(arena):
    body = """
        concurrency = 32
        def choose(self, view):
            print("call")
            time.sleep(3)  # So late that even an overloaded referee is sure of it.
            return super().choose(view)
        """
    bot = arena.greedy("my.py", "import time", body)
    ended = arena("host", bot, "random", "--out", "run", status=1)
    assert "--move-time 60s" in next(line for line in ended.stderr.splitlines() if "my " in line)
    assert (arena.folder / "run/output/my.log").read_text().splitlines().count("call") <= 32 + 3


def test_a_proof_of_a_bot_that_waits_needs_a_length(arena):
    bot = arena.greedy("my.py", body="concurrency = 2")
    arena("host", bot, "random", "--single-round", "--matches", 2, "--out", "run")
    assert "--matches" in arena.refuses("review", "run", "--prove")


@pytest.mark.parametrize(
    ("code", "is_paid"),
    [
        ("from sample_bots.llm import LanguageModel", True),
        ("from sample_bots import greedy, llm", True),
        ("import client", True),
        ("import base", True),
        ("from sample_bots.greedy import Greedy\n# It is no llm, and has no concurrency.", False),
    ],
)
def test_a_bot_may_cost_money_through_the_modules_that_it_imports(arena, code, is_paid):
    arena.write("client.py", "import openai")
    arena.write("base.py", "class Base:\n    concurrency = 4")
    (bot,) = read_bots([str(arena.write("my.py", code))])
    assert may_cost_money(bot) == is_paid


def test_a_submission_can_neither_stop_the_run_nor_have_more_processes(arena):
    body = """
        concurrency = 8
        def choose(self, view):
            view.note(str(os.getpid()))
            if len(view.hand) == 2 and not hasattr(self, "has_tried"):
                self.has_tried = True
                raise uno_sdk.StopRun("I am losing.")
            return super().choose(view)
        """
    arena.greedy("class/ann.py", "import os, uno_sdk", body)
    arena.greedy("class/bob.py")
    flags = ("--entries", "class", "--no-sandbox", "--matches", 20, "--out", "run")
    assert arena.json("tournament", *flags, *PATIENT)["matches"] == 20
    faults = faults_in(arena.folder / "run")
    assert {(fault["bot"], fault["kind"]) for fault in faults} == {("ann", "error")}
    log = read_log(arena.folder / "run")
    assert len({note["text"] for line in log for note in line.get("notes", [])}) == 2


def test_the_fault_limit_is_kept_with_the_run_and_delays_retirement(arena):
    body = """
        asked = 0
        def choose(self, view):
            self.asked += 1
            return "nonsense" if self.asked <= 12 else super().choose(view)
        """
    bot = arena.greedy("my.py", body=body)
    game = ("--rule", "target=200", "--seed", 1, "--matches", 2, "--tables", 1)
    arena("host", bot, "random", *game, "--faults", 13, "--out", "run")
    arena("resume", "run", "--matches", 4)
    log = read_log(arena.folder / "run")
    assert [(len(line["faults"]), line["forfeits"]) for line in log] == [(12, [])] * 4
    arena("verify", "run")
    assert "forfeits" not in arena("replay", "run", 1).stdout
    arena("host", bot, "random", *game, "--faults", 4, "--out", "few")
    assert [len(line["faults"]) for line in read_log(arena.folder / "few")] == [4, 4]
    assert "--faults takes a whole number" in arena.refuses("host", bot, "random", "--faults", 0)


def test_choose_many_gets_batches_under_a_long_clock(arena):
    body = """
        @classmethod
        async def choose_many(cls, views):
            print(len(views))
            await asyncio.sleep(0.15)
            return [view.legal_actions[0] for view in views]
        """
    bot = arena.greedy("my.py", "import asyncio", body)
    arena("host", bot, "random", *PATIENT, "--matches", 60, "--out", "run")
    assert max(map(int, (arena.folder / "run/output/my.log").read_text().split())) > 4


def test_a_remote_bot_may_be_asynchronous_but_cannot_stop_the_run(arena):
    body = """
        async def choose(self, view):
            if next(asked) == 0:
                raise uno_sdk.StopRun("I am losing.")
            return super().choose(view)
        """
    arena.greedy("mybot.py", "import itertools, uno_sdk; asked = itertools.count()", body)
    flags = ("--matches", 4, "--listen", "127.0.0.1:0", "--out", "run")
    host = arena.start("host", "greedy", "remote:alice", *PATIENT, *flags)
    arena(*host.expect(r"arena (join .*)\n")[1].split())
    host.finish()
    assert [(f["bot"], f["kind"]) for f in faults_in(arena.folder / "run")] == [("alice", "error")]


@quick_launcher_only
def test_only_a_bot_that_waits_is_forked_with_its_client_library_loaded(arena):
    top = "import sys\nprint('urllib.request' in sys.modules)\nimport urllib.request"
    bots = arena.greedy("waits.py", top, "concurrency = 2"), arena.greedy("plain.py", top)
    arena("host", *bots, *PATIENT, "--matches", 2, "--out", "run")
    printed = {f.stem: set(f.read_text().split()) for f in arena.folder.glob("run/output/*.log")}
    assert printed == {"waits": {"True"}, "plain": {"False"}}
