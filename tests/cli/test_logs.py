"""The commands that read a run: verify, replay, stats, export and debug."""

import copy
import csv
import os
import pty
import re
import shlex
import shutil
import subprocess
import tracemalloc

import duckdb
import pytest
import zstandard
from driver import ARENA, ROOT, faults_in, read_log, write_log

from arena.analysis.replaying import MismatchError
from arena.analysis.verify import verify_run
from arena.store.reader import records
from arena.store.run import open_run
from uno_engine import DECK

QUIRKY = """
from uno_sdk import Bot

class Quirky(Bot):
    def setup(self, patience=0):
        self.left = patience

    def call_uno(self, view, action):
        return view.rng.random() < 0.5

    def choose(self, view):
        self.left -= 1
        luck = view.rng.randrange(10**6)
        if self.left == 0:
            raise ValueError(f"[red]\\x1b[2J luck {luck}")
        return view.legal_actions[luck % 7 == 0]
"""


@pytest.fixture(scope="module")
def played(shared_arena):
    shared_arena.write("quirky.py", QUIRKY)
    bots = ("=1+1=quirky.py", "random", "--param", "=1+1.patience=9")
    game = ("--rules", "party", "--rule", "target=60", "--seed", 11, "--tables", 1)
    shared_arena.hosted = shared_arena("host", *bots, *game, "--matches", 12, "--out", "run")
    shared_arena.log = read_log(shared_arena.folder / "run")
    return shared_arena


@pytest.fixture
def run(played, arena):
    """A copy of the run, to spoil."""
    return shutil.copytree(played.folder / "run", arena.folder / "run")


def events(log, kind):
    return [(m, e) for m in log for played in m["rounds"] for e in played if e["type"] == kind]


def test_a_line_stands_alone_with_every_card_accounted_for(played):
    for match in played.log:
        for round_events in match["rounds"]:
            hands = [[], []]
            for event in round_events:
                if event["type"] == "drew":
                    hands[event["seat"]] += event["cards"]
                elif event["type"] == "acted" and event["action"][0].isupper():
                    hands[event["seat"]].remove(re.split("[:>]", event["action"])[0])
                elif event["type"] == "hands_moved":
                    hands = [hands[source] for source in event["sources"]]
            assert list(map(sorted, hands)) == list(map(sorted, event["hands"]))
    assert "agrees with all 12 matches" in played("verify", "run").stdout


def spoil(match, how):
    first = match["rounds"][0]
    acted = next(event for event in first if event["type"] == "acted")
    if how == "card":
        first[1]["cards"][0] = "R0" if first[1]["cards"][0] != "R0" else "G0"
    elif how == "action":
        acted["action"] = "catch"
    elif how == "score":
        match["scores"][0] += 1
    elif how == "winner":
        match["winners"] = [1 - match["winners"][0]]
    elif how == "seats":
        match["bots"].reverse()
    elif how == "rules":
        match["rules"]["target"] = 61


@pytest.mark.parametrize("how", ["card", "action", "score", "winner", "seats", "rules"])
def test_verify_names_the_first_line_that_disagrees(played, run, how):
    log = copy.deepcopy(played.log)
    spoil(log[3], how)
    spoil(log[7], how)
    write_log(run, log)
    with pytest.raises(MismatchError, match=r"matches.jsonl.zst, line 4: match 4"):
        verify_run(open_run(run), pytest.fail, lambda position: None)


def test_damage_is_named_with_its_place_and_all_that_is_whole_is_read(played, arena, run):
    log = copy.deepcopy(played.log)
    log[6]["format"] = log[7]["format"] = 2
    log[8], log[9]["rounds"][0][1]["seat"] = "{not json", 7
    frames = write_log(run, log)
    frames[1] = frames[1][:200] + bytes(20) + frames[1][220:]
    (run / "matches.jsonl.zst").write_bytes(b"".join(frames)[:-30])
    problems = []
    assert [record.match for record in records(open_run(run), problems.append)] == [1, 2, 5, 6]
    causes = [
        f"bytes {len(frames[0])} to",
        "line 5 is in format 2",
        "line 7",
        "line 8",
        "cut short",
    ]
    assert len(problems) == len(causes)
    assert all(cause in problem for cause, problem in zip(causes, problems, strict=True))
    counted = arena("stats", "run", "--json")
    assert (counted.json["matches"], counted.stderr.count("matches.jsonl.zst")) == (4, 5)
    assert "The 4 matches" in arena("verify", "run", status=1).stderr
    assert "Match 6" in arena("replay", "run", 6).stdout
    assert "format 2" in arena.refuses("resume", "run")


def test_an_oversized_line_is_refused_before_it_is_unpacked_in_full(played, run):
    frames = write_log(run, played.log[:2])
    packer = zstandard.ZstdCompressor(level=1).compressobj()
    bomb = b"".join(packer.compress(bytes(1 << 26)) for _ in range(16)) + packer.flush()
    (run / "matches.jsonl.zst").write_bytes(bomb + frames[0])
    problems = []
    tracemalloc.start()
    assert len(list(records(open_run(run), problems.append))) == 2
    assert tracemalloc.get_traced_memory()[1] < 300 << 20
    tracemalloc.stop()
    assert "over the limit of 64 MiB" in problems[0]


def test_replay_tells_the_match_and_a_seat_sees_only_its_own_cards(played):
    whole, seat = (played("replay", "run", 2, *flags).stdout for flags in ([], ["--seat", 1]))
    dealt = {event["seat"]: event["cards"] for event in played.log[1]["rounds"][0][1:3]}
    text = {s: " ".join(sorted(cards, key=list(DECK).index)) for s, cards in dealt.items()}
    assert all(f"is dealt {cards}" in whole for cards in text.values())
    assert text[1] in seat and text[0] not in seat and "is dealt 7 cards" in seat
    assert "FAULT (error)" in whole and "wins the match" in whole
    assert "\x1b" not in whole + played.hosted.stderr and "[red]" in whole
    assert "It has 1 to 12" in played.refuses("replay", "run", 13)


def test_replay_is_in_colour_on_a_terminal(played):
    ours, theirs = pty.openpty()
    command = [*ARENA, "replay", "run"]
    environment = {k: v for k, v in os.environ.items() if k != "NO_COLOR"} | {"TERM": "xterm"}
    with subprocess.Popen(command, cwd=played.folder, stdout=theirs, env=environment) as process:
        shown = b""
        while b"is turned up" not in shown:
            shown += os.read(ours, 4096)
        process.kill()
    assert re.search(rb"\x1b\[1;31mR\w", shown)


def test_stats_go_by_the_order_of_play_and_list_a_deal_once(arena):
    game = ("--single-round", "--seed", 1, "--matches", 30, "--out", "run")
    arena("host", "a=greedy", "b=greedy", "c=greedy", *game)  # Each deal ends alike three times.
    log, won = read_log(arena.folder / "run"), dict.fromkeys("123", 0)
    for match in log:
        after_dealer = [(match["rounds"][0][0]["dealer"] + step) % 3 for step in (1, 2, 3)]
        won[str(after_dealer.index(match["winners"][0]) + 1)] += 1
    for bot in arena.json("stats", "run")["bots"]:
        rates = {place: each["win_rate"] for place, each in bot["by_order"].items()}
        assert rates == pytest.approx({place: wins / 30 for place, wins in won.items()})
        assert len({log[loss["match"] - 1]["deal"] for loss in bot["worst_losses"]}) == 5
    printed = arena("stats", "run").stdout
    assert "Win rate playing 1st" in printed and "in seat" not in printed
    deals = [log[int(n) - 1]["deal"] for n in re.findall(r"arena replay run (\d+)", printed)]
    assert len(deals) == len(set(deals)) >= 5


def test_stats_agree_with_the_log(played):
    report, log = played.json("stats", "run"), played.log
    for bot in report["bots"]:

        def own(kind, key="seat", name=bot["name"]):
            return [event for m, event in events(log, kind) if m["bots"][event[key]] == name]

        assert bot["challenges"] == len(own("judged", "challenger"))
        assert (
            bot["bluffs_caught"] == sum(event["guilty"] for event in own("judged")) <= bot["bluffs"]
        )
        assert (
            bot["uno_caught"] == sum(e["reason"] == "uno" for e in own("drew")) <= bot["uno_missed"]
        )
        assert bot["kept_draws"] == sum(
            (e["action"], e["phase"]) == ("pass", "drawn") for e in own("acted")
        ) - sum(action == ("pass", "drawn") for action in fault_actions(log, bot["name"]))
        assert 0 < bot["thinking"]["median"] <= bot["thinking"]["p99"] <= bot["thinking"]["slowest"]
    quirky, random = report["bots"]
    assert quirky["voluntary_draws"] > random["voluntary_draws"] == random["uno_missed"] == 0
    assert quirky["uno_missed"] > 0
    assert sum(cause["count"] for cause in quirky["faults_by_reason"]) == len(
        faults_in(played.folder / "run")
    )
    assert report["parted"]
    for parted in report["parted"]:
        one, other = (
            [e for _, e in events([log[side["match"] - 1]], "acted")] for side in parted["sides"]
        )
        before = parted["decision"] - 1
        assert one[:before] == other[:before] and one[before] != other[before]
    printed = played("stats", "run").stdout
    assert f"arena replay run {quirky['worst_losses'][0]['match']}" in printed


def fault_actions(log, name):
    for match in log:
        actions = [event for _, event in events([match], "acted")]
        for fault in match["faults"]:
            if match["bots"][fault["seat"]] == name:
                yield (
                    actions[fault["decision"] - 1]["action"],
                    actions[fault["decision"] - 1]["phase"],
                )


def test_debug_repeats_a_fault_with_the_bots_notes_and_rng_as_they_were(played):
    command = shlex.split(re.search("Run it again with: arena (.*)", played.hosted.stderr)[1])
    lucks = re.findall(r"luck (\d+)", played(*command, status=1).stdout)
    assert len(lucks) == 2 and lucks[0] == lucks[1]
    stepped = subprocess.run(
        [*ARENA, *command, "--pdb"],
        cwd=played.folder,
        input="p 'left', self.left\nc\n",
        capture_output=True,
        text=True,
    )
    assert "choose()" in stepped.stdout and "('left', 1)" in stepped.stdout


def test_debug_starts_from_the_last_restart(arena):
    arena.write("quirky.py", QUIRKY.replace("raise ValueError(", "__import__('os')._exit(1); ("))
    flags = ("--param", "quirky.patience=25", "--seed", 2, "--rule", "target=100", "--matches", 1)
    arena("host", "quirky.py", "random", *flags, "--out", "run")
    (match,) = read_log(arena.folder / "run")
    restart = match["restarts"][0]
    actions = [event for _, event in events([match], "acted")]
    asked = [
        number
        for number, (event, micros) in enumerate(zip(actions, match["thinking_us"], strict=True), 1)
        if number >= restart["decision"] and event["seat"] == restart["seat"] and micros is not None
    ]
    ended = arena("debug", "run", 1, asked[15], "quirky.py")
    assert "as in the log" in ended.stdout and ended.stderr == ""


def test_export_writes_tidy_tables_on_which_the_documented_queries_run(played, monkeypatch):
    played("export", "run", "--format", "parquet", "--out", "tables")
    monkeypatch.chdir(played.folder / "tables")
    counts = [
        duckdb.sql(f"SELECT count(*) FROM '{t}.parquet'").fetchall()[0][0]
        for t in ("matches", "rounds", "decisions")
    ]
    assert counts == [
        24,
        2 * len(events(played.log, "round_ended")),
        len(events(played.log, "acted")),
    ]
    illegal = (
        "SELECT * FROM 'decisions.parquet' WHERE action NOT IN string_split(legal_actions, ' ')"
    )
    assert duckdb.sql(illegal).fetchall() == []
    page = (ROOT / "docs/logs.md").read_text()
    queries = re.findall(r"```sql\n(.*?)```", page, re.DOTALL)
    assert len(queries) == 3
    assert all(duckdb.sql(query).fetchall() for query in queries)
    for table in ("matches", "rounds", "decisions"):
        assert all(
            f"`{column}`" in page for column in duckdb.read_parquet(f"{table}.parquet").columns
        )
    assert "already exists" in played.refuses("export", "run", "--out", "tables")


def test_in_csv_a_name_that_looks_like_a_formula_stays_text(played):
    played("export", "run", "--format", "csv", "--out", "sheets [1]")
    for table in ("matches", "rounds", "decisions"):
        with (played.folder / f"sheets [1]/{table}.csv").open() as file:
            assert {row["bot"] for row in csv.DictReader(file)} == {"'=1+1", "random"}
