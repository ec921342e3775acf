import math
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from driver import NO_FAULTS, ROOT, SHORT_ROUNDS, faults_in, needs, read_log

from arena import open_run
from arena.bots.revisions import checked_out
from arena.errors import InputError
from arena.referee.faults import FAULT_KINDS
from arena.results.comparison import FieldComparison, Opponent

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
    assert result["bots"][0]["interval"][0] > 0.5 > result["bots"][1]["interval"][1]
    assert result["matches"] == len(read_log(arena.folder / "run")) < 100


def test_all_losses_against_three_copies_are_not_better_and_fail_ci(arena):
    bots = (arena.bot("new.py", HOPELESS), "greedy", "--single-round", "--elo1", 100)
    flags = ("--players", 4, "--no-duplicate", "--require-better", "--json")
    gated = arena("compare", *bots, *flags, status=1)
    assert "new did not pass the comparison" in gated.stderr
    result = gated.json
    assert (result["verdict"], finite(result), result["elo"] < -100) == ("not_better", True, True)
    assert sorted(read_log(arena.folder / result["run"])[0]["bots"]) == ["greedy"] * 3 + ["new"]


def test_bots_that_never_choose_differently_are_told_just_that(arena):
    printed = arena("compare", "greedy", "greedy", "--single-round", "--out", "run").stdout
    # Each set adds -0.0291 to the LLR, and the bound is -3.31.
    assert printed.startswith("greedy and greedy-2 never chose differently, in 228 matches.\n")
    assert "Elo" not in printed and arena.json("resume", "run")["verdict"] == "not_better"


def test_bots_that_differ_in_nothing_that_matters_show_no_gain_as_large_as_elo1(arena):
    bot = arena.greedy("my.py", body="def call_uno(self, view, action): return False")
    printed = arena("compare", bot, "greedy", "--single-round", "--rule", "uno_penalty=0").stdout
    assert printed.startswith("my shows no gain as large as 10 Elo over greedy: it wins 50.0%")


def test_at_a_cap_it_is_undecided_and_says_how_many_more_are_needed(arena):
    printed = arena("compare", "greedy", "random", "--single-round", "--matches", 3).stdout
    assert printed.startswith("Undecided: ") and "more matches are needed" in printed
    assert "To play more: arena resume runs/0001 --matches " in printed
    assert "must be below" in arena.refuses("compare", "greedy", "random", "--elo1", 0)


def test_the_command_that_extends_a_gate_is_still_a_gate(arena):
    flags = ("--single-round", "--matches", 2, "--require-better")
    gated = arena("compare", "greedy", "random", *flags, status=1)
    assert "the run ended before it reached a verdict" in gated.stderr
    (hint,) = (line for line in gated.stdout.splitlines() if line.startswith("To play more"))
    assert hint.endswith(" --require-better")


def test_a_wide_gap_against_a_field_is_better_at_a_cap_and_is_shown_as_a_difference(arena):
    old = arena.bot("old.py", HOPELESS)
    flags = ("--against", "greedy", "--single-round", "--matches", 160, "--seed", 1, *SHORT_ROUNDS)
    printed = arena("compare", "expert", old, *flags, "--out", "run").stdout
    assert printed.startswith("expert is better than old") and "Elo" not in printed
    assert "Pairs of sets by difference: " in printed
    result = arena.json("resume", "run")
    overall, differences = result["overall"], result["set_differences"]
    mean = sum(float(lead) * n for lead, n in differences.items()) / sum(differences.values())
    assert 0 < overall["interval"][0] < mean == pytest.approx(overall["new"] - overall["old"])
    assert 0 < result["elo_interval"][0] < result["elo"] < result["elo_interval"][1] < 700


def test_against_a_field_both_play_the_same_deals_and_the_difference_is_shown_by_opponent(arena):
    spy = arena.greedy("spy.py", "import os; print(os.getpid())")
    flags = ("--against", spy, "--against", "random", "--single-round", "--elo1", 60, "--seed", 1)
    printed = arena("compare", "expert", "a=random", *flags, "--out", "run").stdout
    assert (
        printed.startswith("expert is better than a: it wins ") and "the field, to a's " in printed
    )
    result, log = arena.json("resume", "run"), read_log(arena.folder / "run")
    ours, theirs = ([m for m in log if name in m["bots"]] for name in ("expert", "a"))
    for new, old in zip(ours, theirs, strict=True):
        assert new["rounds"][0][:3] == old["rounds"][0][:3]
        assert [{"expert": "a"}.get(name, name) for name in new["bots"]] == old["bots"]
    for row in result["against"]:
        won = [m["bots"][m["winners"][0]] == "expert" for m in ours if row["name"] in m["bots"]]
        assert row["new"] == pytest.approx(sum(won) / len(won), abs=1e-6)
        assert row["interval"][0] < row["new"] - row["old"] < row["interval"][1]
    assert len((arena.folder / "run/output/spy.log").read_text().split()) == 4
    arena("verify", "run")
    same = arena("compare", "greedy", "greedy", *flags, "--players", 3, "--no-duplicate").stdout
    assert "never chose differently" in same


@needs("git")
def test_a_revision_has_its_own_modules_and_data_and_the_working_tree_is_left_alone(arena):
    def git(*words):
        return (
            arena.spawn("git", "-c", "user.name=A", "-c", "user.email=a@b", *words).finish().stdout
        )

    arena.environment["XDG_CACHE_HOME"] = str(arena.folder / ".cache")
    arena.greedy("bots/my.py", "import helper; print(helper.VERSION, open('../data.txt').read())")
    git("init", "--quiet")
    for version in ("first", "second", "working"):
        arena.write("bots/helper.py", f"VERSION = {version!r}")
        arena.write("data.txt", version)
        if version != "working":
            git("add", "bots", "data.txt")
            git("commit", "--quiet", "--message", version)
    before = git("diff") + git("diff", "--cached") + git("rev-parse", "HEAD")
    flags = ("--single-round", "--matches", 1, "--out", "run")
    result = arena.json("compare", "bots/my.py", "git:HEAD~1:bots/my.py", *flags)
    assert [bot["name"] for bot in result["bots"]] == ["my", "my@HEAD~1"]
    first = git("rev-parse", "HEAD~1").strip()
    assert [bot.get("commit") for bot in result["bots"]] == [None, first]
    printed = sorted(log.read_text() for log in (arena.folder / "run/output").iterdir())
    assert printed == ["first first\n", "working working\n"]
    assert git("diff") + git("diff", "--cached") + git("rev-parse", "HEAD") == before
    (data,) = (arena.folder / ".cache").rglob("data.txt")
    data.write_text("what it has learned since")
    data.with_name("more.txt").touch()
    arena("host", "git:HEAD~1:bots/my.py", "greedy", *flags[:3])
    assert (data.read_text(), data.with_name("more.txt").exists()) == ("first", False)
    assert (arena.folder / "run/run.json").exists()
    for bad, message in (
        ("nope:bots/my.py", "no revision 'nope'"),
        ("HEAD:x.py", "has no x.py"),
        ("--help:a", "no revision"),
    ):
        assert message in arena.refuses("host", "random", f"git:{bad}")


@needs("git")
def test_a_ladder_shows_the_commit_of_a_bot_that_a_hook_added(arena):
    def git(words):
        return arena.spawn("git", "-c", "user.name=A", "-c", "user.email=a@b", *words.split())

    arena.greedy("bots/my.py")
    for words in ("init", "add bots", "commit -m first"):
        git(words).finish()
    commit = git("rev-parse HEAD").finish().stdout.strip()
    hook = {"GIT_DIR": str(arena.folder / ".git"), "GIT_INDEX_FILE": ".git/index"}
    arena("ladder", "add", "git:HEAD:bots/my.py", "random", "--single-round", **hook)
    table = open_run(arena.folder / "ladder").result()
    assert {bot.name: bot.commit for bot in table.bots} == {"my@HEAD": commit, "random": ""}
    assert f" {commit[:10]} " in str(table) and commit in table.to_csv()


def test_runs_that_start_together_can_share_a_revision(arena):
    for number in range(300):
        arena.write(f"data/{number}.txt", f"{arena.folder} {number}")
    for words in ("init", "add data", "-c user.name=A -c user.email=a@b commit -m first"):
        arena.spawn("git", *words.split()).finish()
    with ThreadPoolExecutor(6) as pool:
        places = pool.map(checked_out, ["HEAD"] * 6, [str(arena.folder / "data")] * 6)
        assert [len(list(place.iterdir())) for place, _ in places] == [300] * 6


@needs("git")
def test_a_revision_brings_its_submodules_as_it_pinned_them_or_says_that_it_cannot(arena):
    def git(folder, words):
        settings = "-c user.name=A -c user.email=a@b -c protocol.file.allow=always"
        arena.spawn("git", "-C", folder, *settings.split(), *words.split()).finish()

    def old(name):
        return checked_out("old", str(arena.folder / "top"))[0] / name

    for name, inner in (("deep", None), ("lib", "deep"), ("top", "lib")):
        arena.write(f"{name}/data.txt", f"old {name}")
        git(name, "init")
        if inner:
            git(name, f"submodule add --name its-{inner} ../{inner} {inner}")
        git(name, "add .")
        git(name, "commit -m first")
    git("top", "tag old")
    with pytest.raises(InputError, match=r"submodule .*top/lib/deep.*--init --recursive"):
        old("lib")
    git("top", "submodule update --init --recursive")
    arena.write("top/lib/data.txt", "new lib")
    git("top/lib", "commit -am second")
    git("top", "commit -am second")
    old("lib/data.txt").write_text("what it has learned since")
    old("lib/more.txt").touch()
    assert old("lib/data.txt").read_text() == "old lib" and not old("lib/more.txt").exists()
    assert (arena.folder / "top/lib/data.txt").read_text() == "new lib"
    git("top", "rm lib")
    assert old("lib/deep/data.txt").read_text() == "old deep"


NO_GATE = ("--single-round", "--elo0", -200, "--elo1", 0, "--seed", 1, "--require-better")
RAISES_ON_A_WILD = """
if view.phase == "drawn" and view.hand[-1].is_wild:
    {}
return view.legal_actions[-1 if view.phase == "drawn" else 0]
"""


def test_a_bot_that_raises_is_not_the_same_as_one_that_passes_and_fails_the_gate(arena):
    new = arena.bot("new.py", RAISES_ON_A_WILD.format("raise KeyError"))
    old = arena.bot("old.py", RAISES_ON_A_WILD.format("pass"))
    ended = arena("compare", new, old, *NO_GATE, "--out", "run", status=1)
    errors = len(faults_in(arena.folder / "run"))
    assert ended.stdout.startswith("new is not 200 Elo or more below old")
    assert f"{errors} error" in ended.stdout and f"had faults ({errors} error)" in ended.stderr
    assert "error" in arena("compare", old, new, *NO_GATE).stdout  # OLD's faults fail nothing.


@pytest.mark.parametrize("kind", FAULT_KINDS)
def test_every_form_of_a_comparison_shows_faults_and_only_timeouts_pass_the_gate(kind):
    stored = open_run(ROOT / "tests/released/luck_1").result()
    new = replace(stored.bots[0], faults=NO_FAULTS | {kind: 7})
    result = replace(stored, bots=[new, stored.bots[1]], verdict="better")
    field = FieldComparison(**vars(result) | {"against": [Opponent("a", 1, 1, 0, (0, 1))]})
    for form in (result, replace(result, identical=True), field):
        assert str(form).count(f"7 {kind}") == 1
        assert (form.why_not_better is None) == (kind == "timeout")
