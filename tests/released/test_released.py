"""What each release stored and promised. Add stored examples, and never change one."""

import contextlib
import csv
import hashlib
import itertools
import json
import math
import re
import shutil
import sqlite3
import sys
from pathlib import Path

import numpy as np
import pytest
from contesting import Served
from driver import WINDOWS, games

import sample_bots
from arena.contest.practice.history import CodeHistory
from arena.contest.service import open_service
from arena.runner.kinds import kind_of
from arena.store.counted import CountedMatches
from arena.store.index import read_index
from arena.store.queries import MatchFilter, listed
from arena.store.run import open_run
from sample_bots.expert import Expert
from sample_bots.greedy import Greedy
from sample_bots.random import RandomBot
from sample_bots.search import Search
from uno_engine import Acted, Round, Rules
from uno_engine.options import PRESETS
from uno_sdk import learning, play
from uno_sdk.generated import referee_pb2 as pb
from uno_sdk.wire.messages import read_rules

HERE = Path(__file__).parent


@pytest.fixture
def released(arena):
    for manifest in HERE.glob("*/run.json"):
        shutil.copytree(manifest.parent, arena.folder / manifest.parent.name)
    return arena


def played_in(folder):
    """Return the log's matches. A rule option that is newer than the log has its default."""
    return [match | {"rules": Rules(match["rules"])} for match in games(folder)]


def test_a_released_run_opens_whole(released):
    assert "agrees with all 8 matches" in released("verify", "run_1").stdout
    assert released.json("stats", "run_1")["matches"] == 8
    assert "wins the match" in released("replay", "run_1", 8).stdout
    assert "matches.parquet: 16 rows" in released("export", "run_1").stdout


def test_an_index_in_format_2_lists_its_forfeits_without_the_log_being_read(released):
    run = open_run(released.folder / "run_2")
    with contextlib.closing(sqlite3.connect(run.index)) as db:
        assert db.execute("PRAGMA user_version").fetchone() == (2,)
    whole = run.log.read_bytes()
    run.log.write_bytes(bytes(len(whole)))
    with read_index(run, pytest.fail) as index:
        found = listed(index, CountedMatches(), MatchFilter("flaky", faults_only=True), 0, 10)
    run.log.write_bytes(whole)
    assert any(trouble.forfeited for match in found for trouble in match.troubles)
    assert "agrees with all 4 matches" in released("verify", "run_2").stdout


def test_a_released_bot_plays_the_same_matches_from_the_same_seed(released):
    game = ("--rules", "party", "--rule", "target=100", "--seed", "released", "--matches", 8)
    bots = (f"one={HERE / 'bot_0_1.py'}", f"other={HERE / 'bot_0_1.py'}")
    released("host", *bots, "--param", "one.samples=0", *game, "--out", "again")
    assert played_in(released.folder / "again") == played_in(HERE / "run_1")


def test_a_bot_reads_the_default_of_any_option_that_a_released_referee_does_not_send():
    sent = games(HERE / "run_1")[0]["rules"]
    assert read_rules(pb.Rules(**sent).SerializeToString()) == Rules(sent)


def test_a_released_ladder_opens_whole_and_plays_on(released):
    before = released.json("ladder", "show", "--dir", "ladder_1")
    assert (before["matches"], len(before["bots"])) == (24, 4)
    assert [bot["name"] for bot in before["bots"] if bot["retired"]] == ["gone"]
    assert released.json("ladder", "run", "--dir", "ladder_1", "--matches", 2)["matches"] == 26
    released("verify", "ladder_1")


def test_a_ladder_that_was_made_on_windows_opens_whole_and_plays_on(released):
    result = released.json("ladder", "run", "--dir", "ladder_3", "--matches", 2)
    assert {bot["name"]: bot["matches"] for bot in result["bots"]} == {"Zoë": 6, "con": 6}
    assert "agrees with all 6" in released("verify", "ladder_3").stdout


def test_compiled_or_not_a_seed_deals_and_plays_out_the_same_rounds():
    digest = hashlib.sha256()
    for preset in PRESETS:
        for seed in (*range(40), -1, 2**62 - 1, 2**64, 10**30):
            r = Round.deal(Rules.preset(preset), 2 + seed % 9, seed)
            sample = r.view(r.seat).sample_round(seed)
            digest.update(repr((r.play_out(seed), r.hands, sample.hands)).encode())
    assert digest.hexdigest()[:16] == "df7086fada038f1c"


@pytest.mark.parametrize(
    ("bot", "matches", "expected"),
    [
        (RandomBot, 8, "48b6edef257e8eb6"),
        (Greedy, 8, "97a2ebd4c4e6ce20"),
        (Expert, 40, "5464c012218198ca"),
        (Search, 1, "2ae40c576b32c134"),
    ],
)
def test_the_sample_bots_play_as_they_did(bot, matches, expected):
    digest = hashlib.sha256()
    for preset, players in itertools.product(PRESETS, (2, 4)):
        rules = Rules.preset(preset, target=1)
        for match in play(
            [bot] * players, matches, rules=rules, seed="pinned", move_time=math.inf
        ).matches:
            digest.update(repr([e.action for e in match.rounds[0] if type(e) is Acted]).encode())
    assert digest.hexdigest()[:16] == expected


def test_masters_weights_stay_since_a_ladder_keeps_no_copy_of_them():
    weights = Path(sample_bots.__file__).with_name("master.npz").read_bytes()
    assert hashlib.sha256(weights).hexdigest()[:16] == "4b0352c31ed284b1"


def test_a_run_with_a_sample_bot_resumes_after_an_upgrade_has_rewritten_the_sample(arena):
    arena("host", "expert", "greedy", "--single-round", "--matches", 2, "--out", "run")
    (arena.folder / "run/code.json").unlink()
    manifest = json.loads((path := arena.folder / "run/run.json").read_text())
    manifest["bots"][0]["digest"], manifest["matches"] = "of an earlier release", 4
    path.write_text(json.dumps(manifest))
    assert arena.json("resume", "run")["matches"] == 4


@pytest.mark.skipif(WINDOWS, reason="that SDK did not run on Windows")
def test_the_released_sdk_plays_the_same_matches_against_todays_referee(arena):
    """sdk_0_1.zip is the sdk folder of that release."""
    shutil.unpack_archive(HERE / "sdk_0_1.zip", arena.folder / "sdk")
    shutil.copy(HERE / "bot_0_1.py", arena.folder / "bot.py")
    arena.write(
        "python", f'#!/bin/sh\nPYTHONPATH={arena.folder}/sdk exec {sys.executable} "$@"\n'
    ).chmod(0o755)
    arena.write("bot.toml", 'python = "./python"')
    arena.spawn("./python", "-c", "import uno_sdk.wire_batch").finish()
    game = ("--rules", "party", "--rule", "target=100", "--seed", "released", "--matches", 8)
    arena("host", "one=.", "other=.", "--param", "one.samples=0", *game, "--out", "again")
    assert played_in(arena.folder / "again") == played_in(HERE / "run_1")
    assert "Upgrade it" in arena("debug", "again", 1, 3, ".", status=2).stderr


def test_a_ladder_in_format_2_keeps_its_receipts_and_disqualifications(released):
    rows = {
        row["name"]: row for row in released.json("ladder", "show", "--dir", "ladder_2")["bots"]
    }
    assert (rows["ann"]["version"], rows["cy"]["disqualified"]) == ("ann@2", True)
    released("report", "ladder_2", "--out", "report")
    assert "unpacked bob.zip" in (released.folder / "report/marks.csv").read_text()


def test_a_stored_contest_opens_whole_and_serves_on(released, sandbox):
    (released.folder / "contest_1").rename(released.folder / "contest")
    rows = {row["name"]: row["version"] for row in released.json("contest", "show")["bots"]}
    assert rows == {"ann": "ann@3", "bob": "bob@1", "greedy": "greedy"}
    assert released.json("contest", "final")["matches"] == 6
    for folder in ("contest", "contest/final", "contest/challenges/1"):
        released("verify", folder)
    contest = Served(released, {"ann": "a" * 32})
    assert "SyntaxError" in contest.serve().ask("/api/versions/2", "ann").json["message"]
    assert "Download the matches" in contest.ask("/team/challenges/1", "ann").text


def history_of(released, name, team):
    with open_service(released.folder / name, pytest.fail) as service:
        history = CodeHistory(service)
        return [(item, history.code(item).code, history.report(item)) for item in history.of(team)]


def test_drafts_that_were_stored_as_files_join_the_history_once(released):
    for _ in range(2):
        found = {item.language: code for item, code, _ in history_of(released, "drafts_1", "Zoë")}
        assert found == {"python": "# Zoë's\n", "cpp": "// Zoë's\n"}
    assert len(history_of(released, "drafts_1", "Zoë")) == 2


def test_a_stored_history_opens_with_its_code_and_results(released):
    saved, entered, failed, played = history_of(released, "history_1", "Zoë")
    assert (saved[0].label, saved[1]) == ("saved draft", "// Zoë's\n")
    assert (entered[0].label, entered[0].outcome, entered[1]) == ("version 1", "rejected", "(")
    assert (failed[0].label, failed[2].line) == ("try 2", 17)
    assert "choose returned None" in failed[2].cause
    advice = played[2].advice[0]
    assert (played[2].matches, played[0].opponent) == (400, "random")
    assert "best = max(" in advice.code and advice.example.hand


def test_a_round_robin_final_that_a_release_began_is_finished_as_one(released, sandbox):
    (released.folder / "contest_2").rename(released.folder / "contest")
    assert "has no --duration" in released.refuses("contest", "final", "--duration", "1h")
    final = released.json("contest", "final")
    assert [bot["matches"] for bot in final["bots"]] == [20] * 3
    assert (final["settled"], final["stages"]) == (False, [])
    assert hashlib.sha256(final["seed"].encode()).hexdigest().startswith("2132c8b9bac8a482")
    assert "agrees with all 30 matches" in released("verify", "contest/final").stdout


def test_a_round_robin_final_plays_on_if_its_first_place_is_no_longer_clear(released):
    folder = released.folder / "contest_2/final"
    (folder / "stages.json").write_text('{"done": 1, "settled": true}')
    assert result_of(folder).settled is False  # It had no further stage.
    manifest = json.loads((folder / "run.json").read_text()) | {"matches": 600}
    (folder / "run.json").write_text(json.dumps(manifest))
    assert (result_of(folder).settled, result_of(folder).seed) == (None, None)


def test_a_stored_race_retraces_its_stages(released):
    final = result_of(released.folder / "contest_3/final")
    stages = [[(team.name, team.matches) for team in stage.teams] for stage in final.stages]
    assert stages == [[("bob", 4), ("cy", 4), ("ann", 4)], [("bob", 20), ("cy", 20)]]
    assert (final.settled, final.not_beaten) == (False, ("cy", "ann"))
    assert "agrees with all 24 matches" in released("verify", "contest_3/final").stdout


def test_fetched_matches_open_without_a_seed(released):
    assert "agrees with all" in released("verify", "fetched_1").stdout
    assert released.json("review", "fetched_1")["bots"][0]["name"] == "ann@3"


def result_of(folder):
    with read_index(open_run(folder), pytest.fail) as index:
        return kind_of(index.run).result(index, pytest.fail)


def test_a_stored_tuning_gives_the_values_that_were_proven_whatever_the_optimiser_does(released):
    for folder in ("tune_1", "tune_1/proof"):
        assert "agrees with all" in released("verify", folder).stdout
    path = released.folder / "tune_1/run.json"
    path.write_text(path.read_text().replace('"seed": "released"', '"seed": "other draws"'))
    tuning = result_of(path.parent)
    assert (tuning.params, tuning.verdict, tuning.proof.matches) == ({"whim": 0.027}, "better", 464)


def test_a_stored_proof_gives_what_it_measured(released):
    assert "agrees with all 56" in released("verify", "proof_1").stdout
    row = released("resume", "proof_1").stdout.splitlines()[2]
    assert "Draw Two was better" in row
    assert re.findall(r"\S[\d.]+%", row) == ["+4.8%", "+25.0%", "-38.4%", "+64.4%"]


def test_a_stored_tournament_remembers_its_public_names(released):
    for student in ("ann", "bob"):
        released.greedy(f"class/{student}.py")
    update = ("--entries", "class", "--out", "names_1", "--update", "--no-sandbox")
    versions = {bot["version"] for bot in released.json("tournament", *update)["bots"]}
    assert versions == {"Otter@2", "entrant-d1f0@2"}


def test_a_stored_comparison_keeps_its_luck_and_its_notes(released):
    assert "agrees with all 6" in released("verify", "luck_1").stdout
    assert "on a whim" in released("replay", "luck_1", 1).stdout
    comparison = result_of(released.folder / "luck_1")
    assert (comparison.llr, comparison.win_rate_less_luck) == (0.052, 1.0)  # Not 100.3%.


def test_a_stored_match_of_a_person_can_be_reviewed(released):
    assert [bot.name for bot in result_of(released.folder / "play_1").bots] == ["human", "greedy"]
    assert "human" in released("review", "play_1", 1).stdout


def test_a_persons_stored_matches_are_numbered_without_gaps(released):
    assert [match["match"] for match in games(HERE / "play_2")] == [1, 2]
    assert "agrees with all 2" in released("verify", "play_2").stdout


def test_a_stored_comparison_keeps_its_new_length_and_its_commit(released):
    result = result_of(released.folder / "extended_1")
    assert (open_run(HERE / "extended_1").manifest.matches, result.matches) == (6, 6)
    assert result.bots[0].commit.startswith("74e917c82e")


def test_a_stored_ladder_keeps_each_versions_commit_and_receipt(released):
    released("report", "graded_1", "--out", "report")
    with (released.folder / "report/marks.csv").open(encoding="utf-8-sig") as file:
        marks = {row["name"]: row for row in csv.DictReader(file)}
    assert (marks["ann"]["late"], marks["ann"]["files"]) == ("False", "ann_101_9001_bot.py")
    assert "ann_LATE_101_9003_bot.py" in marks["ann"]["note"]
    assert marks["my@HEAD"]["commit"].startswith("74e917c82e")


def test_the_layouts_and_the_features_stay_as_models_learned_them():
    sums = np.zeros(3)
    for seed, preset in enumerate(list(PRESETS) * 3):
        r = Round.deal(Rules.preset(preset), 2 + seed // 4, seed)
        while r.winner is None and len(r.events) < 200:
            view = r.view(r.seat)
            arrays = [learning.encode_view(view, layout) for layout in ("basic", "history")]
            for place, values in enumerate([*arrays, learning.action_features(view).sum(axis=0)]):
                sums[place] += values @ np.sqrt(np.arange(1, len(values) + 1))
            r.apply(r.legal_actions[len(r.events) % len(r.legal_actions)])
    assert sums == pytest.approx([214665.4, 605164.4, 1020061.85], rel=1e-6)


@pytest.mark.parametrize("name", ["ladder_1", "ladder_2", "contest_1", "run_2", "run_3"])
def test_every_index_gives_the_same_sums_by_line_up_as_its_log(released, name):
    run = open_run(released.folder / name)
    with read_index(run, pytest.fail) as index:
        stored = index.tally_of(lambda bots: True)
    run.index.unlink()
    with read_index(run, pytest.fail) as index:
        made = index.tally()
    for part in ("matches", "rounds", "bots", "outcomes"):
        assert getattr(stored, part) == getattr(made, part)


@pytest.mark.parametrize("command", [("add", "expert"), ("run", "--matches", 2), ("retire", "ann")])
def test_a_final_cannot_be_changed_as_a_ladder(released, command):
    before = games(released.folder / "contest_1/final")
    assert "belongs to a contest" in released.refuses(
        "ladder", *command, "--dir", "contest_1/final"
    )
    assert games(released.folder / "contest_1/final") == before


def test_a_run_with_its_own_limit_on_faults_opens_whole(released):
    assert "agrees with all 6 matches" in released("verify", "waiting_1").stdout
    assert "forfeits" not in released("replay", "waiting_1", 2).stdout  # It has five faults.
    assert "forfeits after 6 faults" in released("replay", "waiting_1", 3).stdout
    assert open_run(released.folder / "waiting_1").manifest.bots[0].concurrency == 4


def test_a_run_with_counters_opens_whole(released):
    assert "agrees with all 2 matches" in released("verify", "counters_1").stdout
    bots = released.json("stats", "counters_1")["bots"]
    assert [bot["counters"] for bot in bots] == [{}, {"playouts": 300}]
