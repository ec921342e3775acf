import shlex
import sys
import tomllib

import pytest
from driver import BRIEF_PROOF, SHORT_ROUNDS, games, read_log

GAME = ("--single-round", "--seed", 1)
RANGES = ("--range", "skips=0:20", "--range", "whim=0:1", "--range", "calls=false:true")
BADLY_SET = """
    def setup(self, skips=12, whim=0.3, calls=False):
        assert (type(skips), type(whim), type(calls)) == (int, float, bool)
        self.skips, self.whim, self.calls = skips, whim, calls

    def call_uno(self, view, action):
        return self.calls

    def choose(self, view):
        self.skips -= 1
        idle = self.skips >= 0 or view.rng.random() < self.whim / 2
        return view.legal_actions[-1] if idle else super().choose(view)
    """


def badly_set(arena):
    return arena.greedy("my.py", "import os; print(os.getpid())", BADLY_SET)


def test_three_kinds_of_parameter_are_found_proven_and_printed_for_use(arena):
    printed = arena(
        "tune",
        badly_set(arena),
        *RANGES,
        *GAME,
        "--against",
        "greedy",
        "--matches",
        2400,
        "--out",
        "run",
    ).stdout
    assert printed.startswith("The tuned values are better")
    flags = shlex.split(printed.split("As flags:\n")[1].splitlines()[0])
    found = tomllib.loads(printed.split("In bot.toml:\n")[1].split("\n\n")[0])["params"]
    assert found["skips"] <= 4 and found["whim"] < 0.25 and found["calls"] is True
    assert arena.json("resume", "run")["params"] == found
    arena("host", "my.py", "greedy", *flags, *GAME, "--matches", 1)

    log = read_log(arena.folder / "run")
    assert len((arena.folder / "run/output/my.log").read_text().split()) == 2
    assert len({str(match["params"]) for match in log}) > 200
    assert len({match["deal"] for match in log}) == len(log) // 80
    proof = read_log(arena.folder / "run/proof")
    assert proof[0]["rounds"][0][:3] != log[0]["rounds"][0][:3]
    arena("verify", "run")
    match = next(m for m in log if m["params"]["my"]["skips"] == "0" and m["bots"][0] == "my")
    acted = [event for event in match["rounds"][0] if event["type"] == "acted"]
    asked = next(n for n, e in enumerate(acted) if e["seat"] == 0 and match["thinking_us"][n])
    assert "as in the log" in arena("debug", "run", match["match"], asked + 1, "my.py").stdout


def test_a_killed_tuning_against_a_field_ends_as_an_unbroken_one_on_other_workers(arena):
    field = ("--against", "greedy", "--against", "random")
    game = (*BRIEF_PROOF, *SHORT_ROUNDS, "--seed", 1, "--matches", 600)
    tune = ("tune", badly_set(arena), *RANGES, *game, *field)
    whole = arena.start(*tune, "--jobs", 2, "--thinkers", 2, "--out", "whole", "--json")
    running = arena.start(*tune, "--out", "broken")
    arena.wait_for_matches("broken")
    running.process.kill()
    running.finish(-9)
    resumed, unbroken = arena.json("resume", "broken"), whole.finish().json
    assert (resumed["params"], resumed["verdict"]) == (unbroken["params"], "better")
    assert games(arena.folder / "broken") == games(arena.folder / "whole")
    assert [row["name"] for row in resumed["proof"]["against"]] == ["greedy", "random"]


def test_later_generations_play_more_and_all_keep_to_the_budget():
    from arena.tuning.generations import (
        plan_generations,  # It brings scipy.stats, which is slow to load.
    )

    assert plan_generations(5000) == (40, [3, 5, 7, 9, 11, 13, 15, 17, 19, 21])
    for sets in range(6, 6000):
        population, each = plan_generations(sets)
        assert sets // 2 < population * sum(each) <= sets
        assert each == sorted(each) and each[0] >= 1


def test_a_slow_bot_with_nothing_to_gain_is_told_so_and_of_no_option_that_tune_lacks(arena):
    body = "def setup(self, unused=1): pass\ndef choose(self, view):\n"
    body += "    time.sleep(0.001)\n    return super().choose(view)"
    bot = arena.greedy("my.py", "import time", body)
    tuned = arena("tune", bot, "--range", "unused=0:9", *GAME, "--matches", 48)
    printed = tuned.stdout
    assert printed.startswith("The search found nothing to gain") and "--param" not in printed
    assert "Tested on fresh deals:\nmy and my (before) never chose differently" in printed
    assert "--cancel-luck" not in tuned.stderr


@pytest.mark.parametrize("field", [(), ("--against", "greedy")])
def test_a_bot_that_may_cost_money_plays_only_as_much_as_is_asked_for(arena, field):
    body = """
        concurrency = 2

        def setup(self, whim=2.0):
            self.whim = whim

        def choose(self, view):
            return view.legal_actions[-1] if self.whim > 1 else super().choose(view)
        """
    game = (*BRIEF_PROOF, *SHORT_ROUNDS, "--seed", 1, "--out", "run")
    tune = ("tune", arena.greedy("my.py", body=body), "--range", "whim=0:1", *game, *field)
    assert "--matches" in arena.refuses(*tune)
    printed = arena(*tune, "--matches", 12).stdout
    assert len(games(arena.folder / "run")) == len(games(arena.folder / "run/proof")) == 12
    assert "not proven" in printed and "--param" not in printed
    assert arena.json("resume", "run")["proof"]["matches"] == 12

    arena(*shlex.split(printed.split("To finish the test: arena ")[1].splitlines()[0]))
    assert "As flags:\n--param my.whim=" in arena("resume", "run").stdout


def test_a_bot_that_may_cost_money_is_not_told_to_test_values_that_change_nothing(arena):
    bot = arena.greedy("my.py", body="concurrency = 2\ndef setup(self, unused=1): pass")
    printed = arena("tune", bot, "--range", "unused=0:9", *GAME, "--matches", 12).stdout
    assert printed.startswith("The search found nothing to gain") and "resume" not in printed


def test_a_bot_that_does_not_read_a_matchs_parameters_gets_a_process_for_each_candidate(arena):
    arena.write(
        "old.py",
        """
        import functools
        from uno_sdk import session, launch
        session.pb.Ready = functools.partial(lambda ready, **_: ready(), session.pb.Ready)
        read = session.read_params
        session.read_params = lambda bot, texts: print(texts) or read(bot, texts)
        launch.main()
        """,
    )
    arena.greedy("my.py", body="def setup(self, unused=1.0): pass")
    bot = f"my=cmd:{shlex.quote(sys.executable)} old.py my.py"
    game = (*BRIEF_PROOF, "--seed", 1, "--matches", 12, "--no-duplicate")
    arena("tune", bot, "--range", "unused=0.0:9.0", *game, "--out", "run")
    welcomed = (arena.folder / "run/output/my.log").read_text().splitlines()
    assert set(welcomed) == {str(match["params"]["my"]) for match in read_log(arena.folder / "run")}
    assert len(welcomed) == 6


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("skips=3", "takes KEY=LOW:HIGH"),
        ("skips=nan:1", "takes KEY=LOW:HIGH"),
        ("skips=4:1", "LOW below HIGH"),
        ("skisp=1:4", "Did you mean 'skips'"),
        ("skips=1:4.5", "a whole number"),
    ],
)
def test_a_bad_range_is_refused_before_the_search(arena, given, message):
    assert message in arena.refuses("tune", badly_set(arena), "--range", given)
    assert not (arena.folder / "runs").exists()


@pytest.mark.parametrize(
    ("declared", "given", "message"),
    [
        ("x='bold'", "x=0:5", "not a number"),
        ("x: str | None = None", "x=0:5", "not a number"),
        ("x: int", "x=0.0:2.0", "must be a whole number"),
        ("x: bool = None", "x=0:5", "must be true or false"),
    ],
)
def test_a_range_must_fit_its_parameters_type(arena, declared, given, message):
    bot = arena.greedy("my.py", body=f"def setup(self, {declared}): pass")
    assert message in arena.refuses("tune", bot, "--range", given)
    assert not (arena.folder / "runs").exists()
