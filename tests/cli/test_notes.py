import csv
import re

import pytest
from driver import faults_in, read_log

GAME = ("--single-round", "--matches", 2, "--seed", 1)
NOTING = """
    def choose(self, view):
        view.note("=secret \\x1b[2J</script>\\ud800")
        view.note("x" * 9999)
        assert len(view.hand) != 5
        return super().choose(view)
    """


@pytest.fixture(scope="module")
def noted(shared_arena):
    spy = shared_arena.bot("spy.py", "print(view.events); return view.legal_actions[0]")
    shared_arena("host", shared_arena.greedy("my.py", body=NOTING), spy, *GAME, "--out", "run")
    return shared_arena


def test_a_note_is_capped_and_stands_beside_its_decision_as_text(noted):
    match = read_log(noted.folder / "run")[0]
    seat, first = match["bots"].index("my"), match["notes"][0]
    assert {len(note["text"]) for note in match["notes"]} == {500}
    for command in (("replay", "run", 1, "--seat", seat), ("debug", "run", 1, first["decision"])):
        assert "=secret \\x1b[2J</script>?" in noted(*command).stdout
    assert "It notes: =secret" in noted("debug", "run", 1, first["decision"], "my.py").stdout
    noted("export", "run", "--format", "csv")
    with (noted.folder / "run/export/decisions.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["note"]]
    assert {(row["bot"], row["asked"], row["note"][:8]) for row in rows} == {
        ("my", "true", "'=secret")
    }


def test_no_opponent_and_no_page_of_a_contest_has_it(noted):
    other = str(read_log(noted.folder / "run")[0]["bots"].index("spy"))
    assert "secret" not in noted("replay", "run", 1, "--seat", other).stdout
    assert "secret" not in (noted.folder / "run/output/spy.log").read_text()
    noted("tournament", "my.py", "greedy", *GAME, "--out", "cup")
    for run in ("run", "cup"):
        noted("replay", run, 1, "--html", f"{run}.html")
        assert ("=secret" in (noted.folder / f"{run}.html").read_text()) == (run == "run")


def test_each_traceback_in_a_bots_output_names_its_match_and_decision(noted):
    printed = (noted.folder / "run/output/my.log").read_text()
    named = re.findall(r"\[arena: match (\d+), decision (\d+)\]\nTraceback", printed)
    logged = [
        (str(m["match"]), str(f["decision"]))
        for m in read_log(noted.folder / "run")
        for f in m["faults"]
    ]
    assert (
        named == logged and printed.count("Traceback") == len(faults_in(noted.folder / "run")) > 0
    )
