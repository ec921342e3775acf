import itertools
import json
import signal
import socket

import pytest
from driver import NO_FAULTS, games, read_log, wait_for

from sample_bots.greedy import Greedy
from sample_bots.random import RandomBot
from uno_engine import COMPILED, Rules
from uno_sdk import play

SHORT = ("--single-round", "--matches", 4)
FEW_PROCESSES = ("--single-round", "--no-duplicate")


def test_a_new_user_makes_a_bot_and_learns_how_it_did(arena):
    assert "arena host mybot.py greedy" in arena("new", "mybot").stdout
    assert len((arena.folder / "mybot.py").read_text().splitlines()) <= 16
    printed = arena("host", "mybot.py", "greedy", "--matches", 6).stdout
    for words in ("Win rate", "95% interval", "Faults", "mybot", "6 matches", "runs/0001"):
        assert words in printed
    assert all(max(match["scores"]) >= 500 for match in read_log(arena.folder / "runs/0001"))
    assert "already exists" in arena.refuses("new", "mybot")


def test_json_is_one_object_with_the_bots_in_argument_order_and_agrees_with_the_log(arena):
    result = arena.json("host", "random", "b=greedy", "random", *FEW_PROCESSES, "--matches", 10)
    log = read_log(arena.folder / result["run"])
    assert [bot["name"] for bot in result["bots"]] == ["random", "b", "random-2"]
    assert (result["matches"], result["rounds"], len(log)) == (10, 10, 10)
    for bot in result["bots"]:
        seats = [(match, match["bots"].index(bot["name"])) for match in log]
        assert bot["wins"] == sum(seat in match["winners"] for match, seat in seats)
        assert bot["points_per_round"] == sum(match["scores"][seat] for match, seat in seats) / 10
        assert bot["interval"][0] <= bot["win_rate"] <= bot["interval"][1]
        assert (bot["faults"], bot["forfeits"]) == (NO_FAULTS, 0)


def test_a_seed_gives_the_same_matches_for_any_tables_or_jobs_and_in_process(arena):
    flags = ("host", "random", "greedy", "--rules", "party", "--rule", "target=80")
    ways = {"a": (), "b": ("--tables", 1), "c": ("--jobs", 2, "--thinkers", 2)}
    for out, way in ways.items():
        arena(*flags, "--matches", 13, "--seed", 7, "--out", out, *way)
    logged = games(arena.folder / "a")
    assert logged == games(arena.folder / "b") == games(arena.folder / "c")
    local = play([RandomBot, Greedy], 13, rules=Rules.preset("party", target=80), seed=7)
    assert [list(m.result.scores) for m in local.matches] == [m["scores"] for m in logged]
    assert [[["random", "greedy"][i] for i in m.seating] for m in local.matches] == [
        m["bots"] for m in logged
    ]


def test_a_set_repeats_its_deals_and_no_process_sees_one_deal_twice_or_any_seed(arena):
    spy = arena.bot(
        "spy.py",
        """
        print(os.getpid(), view.events[0], view.events[3], sorted(map(str, view.hand)), view.seat)
        return view.legal_actions[0]
        """,
        "import os, sys; print(os.environ, sys.argv, open('/proc/self/cmdline').read())",
    )
    arena("host", spy, "greedy", "--single-round", "--matches", 2, "--out", "run")
    one, other = read_log(arena.folder / "run")
    assert one["rounds"][0][:4] == other["rounds"][0][:4]
    assert one["bots"] == other["bots"][::-1]
    printed = (arena.folder / "run/output/spy.log").read_text()
    seats = {(line.split()[0], line[-1]) for line in printed.splitlines() if "RoundStarted" in line}
    assert len(seats) == len({pid for pid, _ in seats}) == len({seat for _, seat in seats}) == 2
    seed = json.loads((arena.folder / "run/run.json").read_text())["game"]["seed"]
    assert len(seed) == 32
    assert seed not in printed


@pytest.mark.parametrize("flags", [("random", "random", "--no-duplicate"), ["random"] * 5])
def test_without_duplicates_or_over_four_seats_every_match_has_fresh_deals(arena, flags):
    arena("host", *flags, *SHORT, "--out", "run")
    log = read_log(arena.folder / "run")
    assert len({str(match["rounds"][0][:3]) for match in log}) == 4
    assert log[1]["bots"] == log[0]["bots"][1:] + log[0]["bots"][:1]


def test_a_bot_called_random_py_imports_its_neighbour_under_an_awkward_path(arena):
    arena.write("mes bots é/helper.py", "def pick(view): return view.legal_actions[0]")
    bot = arena.bot(
        "mes bots é/random.py",
        "random.Random(1).random(); print('héllo'); return helper.pick(view)",
        "import random, helper",
    )
    result = arena.json("host", bot, "random", *SHORT, "--out", "résultats 1/run")
    assert [(b["name"], b["faults"]) for b in result["bots"]] == [
        ("random", NO_FAULTS),
        ("random-2", NO_FAULTS),
    ]
    assert "héllo" in (arena.folder / "résultats 1/run/output/random.log").read_text()


def test_an_accented_name_plays_where_file_names_must_be_ascii(arena):
    arena.write("b/bot.toml", 'name = "Zoë"')
    arena.bot("b/bot.py", top="print('here')")
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    result = arena("host", "b", "greedy", *SHORT, "--out", "run", "--json", **ascii_only).json
    assert (result["bots"][0]["name"], result["bots"][0]["faults"]) == ("Zoë", NO_FAULTS)
    assert [log.read_text() for log in (arena.folder / "run/output").iterdir()] == ["here\n" * 2]


def test_hooks_run_in_order_with_parameters_from_bot_toml_and_the_command_line(arena):
    arena.write("b/bot.toml", 'name = "hooked"\nfile = "main.py"\n[params]\ndepth = 2\nrate = 1')
    arena.write(
        "b/main.py",
        """
        from uno_sdk import *
        class Hooked(Bot):
            def setup(self, depth=0, rate=0.5, bold=False, motto="x"):
                self.log = [repr((depth, rate, bold, motto, self.players, self.rules.target))]
            def on_event(self, event):
                if isinstance(event, RoundStarted): self.log.append("start")
            def on_round_end(self, result): self.log.append("end")
            def on_match_end(self, result): print(*self.log, result.scores)
            def call_uno(self, view, action): return False
            def choose(self, view): return str(view.legal_actions[0]).lower()
        """,
    )
    params = [f"--param=hooked.{setting}" for setting in ("bold=True", "motto=12", "depth=3")]
    arena("host", "b", "greedy", "--matches", 1, "--seed", 1, "--out", "run", *params)
    (match,) = read_log(arena.folder / "run")
    rounds = " start end" * len(match["rounds"])
    story = f"(3, 1.0, True, '12', 2, 500){rounds} {tuple(match['scores'])}"
    assert (arena.folder / "run/output/hooked.log").read_text().strip() == story
    caught = {e["seat"] for events in match["rounds"] for e in events if e.get("reason") == "uno"}
    assert caught == {match["bots"].index("hooked")}


def test_ctrl_c_keeps_what_finished_and_prints_the_standings(arena):
    flags = (*FEW_PROCESSES, "--matches", 10**7, "--out", "run", "--json")
    running = arena.start("host", "random", "greedy", *flags)
    arena.wait_for_matches("run")
    running.process.send_signal(signal.SIGINT)
    assert running.finish(130).json["matches"] == len(read_log(arena.folder / "run")) > 0
    assert "arena resume run" in running.stderr
    assert arena.survivors() == []


def test_duration_ends_the_run_with_no_gap_in_its_sets(arena):
    bot = arena.greedy("my.py", "import time", "def setup(self): time.sleep(0.005)")
    result = arena.json("host", bot, "random", *FEW_PROCESSES, "--duration", "2s", "--tables", 16)
    numbers = [match["match"] for match in read_log(arena.folder / result["run"])]
    assert numbers == list(range(1, result["matches"] + 1)) != []


def test_no_more_bots_think_at_once_than_allowed_across_all_jobs(arena):
    marks = arena.write("marks", "")
    top = f"import time\nmarks = open({str(marks)!r}, 'ab', buffering=0)"
    body = "marks.write(b'+'); time.sleep(0.002); marks.write(b'-'); return view.legal_actions[0]"
    bot = arena.bot("my.py", body, top)
    flags = ("--jobs", 2, "--thinkers", 2, "--move-time", "off", "--matches", 10**6, "--tables", 8)
    running = arena.start("host", bot, bot, *FEW_PROCESSES, *flags)

    def thinking():
        return list(itertools.accumulate(1 if mark == "+" else -1 for mark in marks.read_text()))

    wait_for(lambda: thinking().count(2) >= 200, "two bots to think at once, again and again")
    assert max(thinking()) == 2
    running.process.send_signal(signal.SIGINT)
    running.finish(130)


def test_help_has_headings_and_no_python_types(arena):
    printed = arena("host", "--help").stdout
    assert "Remote bots:" in printed and "--tables N" in printed
    assert "<" not in printed and ">=" not in printed


def test_version_says_whether_the_engine_is_compiled(arena):
    assert ("compiled" if COMPILED else "interpreted") in arena("--version").stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("random gredy", "unknown bot 'gredy'. Did you mean 'greedy'?"),
        ("random", "2 to 10 players, not 1"),
        ("random " * 11, "2 to 10 players, not 11"),
        ("random random --rules partie", "Did you mean 'party'?"),
        ("random random --rules missing.toml", "cannot read missing.toml"),
        ("random random --rule stackin=true", "Did you mean 'stacking'?"),
        ("random random --rule wild_draw_four=fre", "Did you mean 'free'?"),
        ("random random --rule stacking", "KEY=VALUE"),
        ("random random random --rule hand_size=40", "hand_size can be at most 34"),
        ("random random --move-time soon", "--move-time takes a time"),
        ("random random --matchs 3", "--matches"),
        ("random random --param gredy.x=1", "unknown bot 'gredy'"),
        ("random greedy --param greedy.x=1", "unknown parameter 'x'"),
        ("random cmd:no-such-program", "no such program"),
        ("random syntax.py", "SyntaxError"),
        ("random imports.py", "No module named 'nowhere'"),
        ("random empty.py", "has no subclass of uno_sdk.Bot"),
        ("random random --listen 0.0.0.0:0", "--insecure"),
        ("random random --out empty.py/run", "cannot write to empty.py/run"),
        ("random random --out .", "not an empty folder"),
    ],
)
def test_bad_input_gets_one_clear_message_and_leaves_nothing(arena, arguments, message):
    for name, text in {
        "syntax.py": "def (",
        "imports.py": "import nowhere",
        "empty.py": "",
    }.items():
        arena.write(name, text)
    printed = arena.refuses("host", *arguments.split(), "--matches", 1)
    assert printed.count(message) == 1
    assert "uno_sdk/" not in printed
    assert not (arena.folder / "runs").exists()


def test_a_port_in_use_is_refused(arena):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        address = f"127.0.0.1:{taken.getsockname()[1]}"
        assert "already in use" in arena.refuses("host", "random", "remote:a", "--listen", address)


def test_another_run_is_never_overwritten(arena):
    arena("host", "random", "greedy", *SHORT, "--out", "run")
    before = read_log(arena.folder / "run")
    assert "already holds a run" in arena.refuses("host", "random", "greedy", "--out", "run")
    assert read_log(arena.folder / "run") == before
