"""`arena check` and `arena tournament`, on a folder of submissions."""

import csv
import itertools
import re
import shlex
from collections import Counter

import pytest
from driver import read_log

from arena.league.round_robin import pairings


@pytest.fixture
def submissions(arena, sandbox):
    arena.bot("entries/Zoë Müller (1).py")
    arena.bot("entries/=1+1.PY")
    arena.bot("entries/team/bot.py", "return view.legal_actions[-1]")
    arena.bot("entries/opening.py", "return view.legal_actions[0] if view.color else view.nope")
    arena.write("entries/syntax.py", "def (")
    arena.write("entries/report.docx", "")
    arena.write("entries/.DS_Store", "")
    arena.write("entries/Thumbs.db", "")
    return "entries"


def test_check_gives_each_bot_a_line_and_reaches_the_rare_decisions(arena, submissions):
    arena.write(
        "entries/ending.py",
        """
        from uno_sdk import Bot
        class Ending(Bot):
            def choose(self, view): return view.legal_actions[0]
            def on_match_end(self, result): result.nope
        """,
    )
    printed = arena("check", "--entries", submissions, status=1).stdout
    lines = {line.split("  ")[0]: line for line in printed.splitlines() if line[0] != " "}
    assert {name for name, line in lines.items() if "fine" in line} == {
        "Zoë Müller (1)",
        "=1+1",
        "team",
    }
    assert "slowest move" in lines["team"] and "100 matches" in lines["team"]
    assert "SyntaxError" in lines["syntax"]
    assert "not a .py file" in lines["report.docx"]
    assert "end of a match" in lines["ending"]
    assert re.search(r"error under \S+ rules, match \d+, decision \d+: .*'nope'", lines["opening"])
    repeat = next(line for line in printed.splitlines() if "Run it again" in line)
    assert (
        "Phase:      color" in arena(*shlex.split(repeat.split("with: arena")[1]), status=1).stdout
    )


def test_a_submission_that_cannot_be_read_is_told_the_way_out_and_no_path(arena, sandbox):
    arena.write("entries/packed.zip", "")
    arena.write("entries/odd/bot.toml", "comand = 'x'")
    (arena.folder / "entries/wide.py").write_text("import uno_sdk", encoding="utf-16")
    rows = arena.json("check", "--entries", arena.folder / "entries", status=1)["bots"]
    assert {row["name"]: row["problem"].partition(" Choose")[0] for row in rows} == {
        "odd": "bot.toml: unknown key 'comand'. Did you mean 'command'?",
        "packed.zip": "it is not a zip, or is damaged. Pack it again.",
        "wide": "wide.py is saved as UTF-16. Python needs UTF-8.",
    }


def test_the_sample_bots_pass_every_kind_of_decision_and_leave_no_run(arena):
    bots = ("random", "greedy", "expert", "search", "--param", "search.samples=3")
    for bot in arena.json("check", *bots)["bots"]:
        assert bot["phases"] == ["catch", "color", "drawn", "jump_in", "penalty", "turn"]
    assert not (arena.folder / "runs").exists()


def test_a_tournament_lists_the_broken_and_the_rest_finish_a_balanced_round_robin(
    arena, submissions
):
    (arena.folder / "entries/opening.py").unlink()
    arena.bot("entries/hopeless.py", "1 / 0")
    flags = ("--entries", submissions, "--single-round", "--no-duplicate", "--matches", 120)
    result = arena.json("tournament", "greedy", *flags, "--out", "cup")
    broken = {row["name"]: row["reason"] for row in result["broken"]}
    assert broken.keys() == {"syntax", "report.docx", "hopeless"}
    assert "ZeroDivisionError" in broken["hopeless"]
    assert (result["matches"], result["bots"][-1]["name"]) == (120, "team")
    seatings = Counter(tuple(match["bots"]) for match in read_log(arena.folder / "cup"))
    assert (len(seatings), set(seatings.values())) == (12, {10})

    with (arena.folder / "cup/standings.csv").open(encoding="utf-8-sig") as file:
        rows = {row["name"]: row for row in csv.DictReader(file)}
    assert rows.keys() == {"greedy", "Zoë Müller (1)", "'=1+1", "team", *broken}
    assert (rows["team"]["rank"], rows["syntax"]["retired"]) == ("4", "True")
    assert "SyntaxError" in rows["syntax"]["note"]
    assert arena.json("ladder", "run", "--dir", "cup", "--matches", 6)["matches"] == 126
    arena("verify", "cup")


@pytest.mark.parametrize(
    ("bots", "players"), [(2, 2), (7, 2), (30, 2), (6, 3), (30, 4), (13, 10), (31, 10)]
)
def test_a_cycle_is_balanced(bots, players):
    cycle = pairings(bots, players)
    assert all(len(set(lineup)) == players for lineup in cycle)
    played = Counter(bot for lineup in cycle for bot in lineup)
    assert (len(played), len(set(played.values()))) == (bots, 1)
    met = Counter(pair for lineup in cycle for pair in itertools.combinations(lineup, 2))
    assert len(met) == bots * (bots - 1) // 2
    assert max(met.values()) - min(met.values()) <= (0 if bots < 30 or players == 2 else 6)


@pytest.mark.parametrize("sandboxing", ["--sandbox", "--no-sandbox"])
def test_a_submission_may_write_files_and_one_that_is_too_deep_or_wordy_is_listed(
    arena, request, sandboxing
):
    if sandboxing == "--sandbox":
        request.getfixturevalue("sandbox")
    arena.greedy("entries/diary/bot.py", "print('started', file=open('debug.log', 'a'))")
    arena.greedy("entries/deep/bot.py")
    arena.write("entries/deep/bot.toml", "[params]\n" + "a." * 3000 + "a = 1")
    arena.write(
        "entries/wordy.py", "raise ValueError('no weights:\\n\\n  tried here\\n' + 'x' * 9000)"
    )
    flags = ("--entries", "entries", "--single-round", "--matches", 2, sandboxing)
    printed = arena("tournament", "greedy", *flags).stdout
    assert "2 matches" in printed and not (arena.folder / "entries/diary/debug.log").exists()
    assert re.search("deep: .* over the limit of 16 deep", printed)
    assert "wordy: wordy.py failed to import: ValueError: no weights: tried here xxx" in printed
