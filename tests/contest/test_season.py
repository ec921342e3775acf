"""A contest from its first upload to its final."""

import hashlib
import io
import re
import shlex
import zipfile

import pytest
from contesting import GOOD, Contest, configure
from driver import read_log, wait_for

from arena.contest.office import open_office

WEAK = "from uno_sdk import Bot\nclass It(Bot):\n    def choose(self, view):\n"
WEAK += "        return view.legal_actions[-1]\n"
TIRES = (
    GOOD
    + """
    def setup(self):
        Mine.matches = getattr(Mine, "matches", 0) + 1
        assert Mine.matches < 12, "tired"
"""
)

pytestmark = pytest.mark.usefixtures("sandbox")


def test_versions_come_and_go_and_a_team_keeps_one_row(arena):
    contest = Contest(arena, "ann", "bob", house="[]").serve()

    def submit(bot, team="ann", status=0):
        return arena("submit", bot, contest.url, "--token", contest.tokens[team], status=status)

    arena.write("helper.py", "from sample_bots.greedy import Greedy as Base")
    arena.bot("mine.py", "return Base().choose(view)", top="import helper; Base = helper.Base")
    assert "Version 1 is accepted" in submit("mine.py").stdout
    waiting = wait_for(lambda: (row := contest.rows()["ann"])["version"] == "ann@1" and row)
    assert (waiting["matches"], waiting["provisional"]) == (0, True)
    submit("random", "bob")
    contest.rated("ann")

    failed = submit(arena.bot("bad.py", "return 1 / 0"), status=1).stderr
    assert "return 1 / 0" in failed and "ZeroDivisionError" in failed
    assert contest.rows()["ann"]["version"] == "ann@1"
    submit("expert")
    contest.rated("ann", "ann@3")
    assert contest.ask("/team/versions/2/play", "ann", b"").status == 409
    assert contest.ask("/team/versions/1/play", "ann", b"").status == 303
    contest.rated("ann", "ann@1")
    assert "same as version 3" in submit("expert").stdout
    contest.rated("ann", "ann@3")

    configure(arena, provisional_matches=200, most_matches=200)
    assert contest.submit("ann", TIRES)["state"] == "accepted"
    wait_for(lambda: "failed in play" in contest.ask("/team", "ann").text)
    contest.rated("ann", "ann@3")

    arena("contest", "disqualify", "bob")
    wait_for(
        lambda: contest.rows()["ann"]["matches"] == 0 and contest.rows()["bob"]["disqualified"]
    )
    assert "disqualified" in submit("greedy", "bob", status=1).stderr
    arena("contest", "disqualify", "bob", "--undo")
    assert [row["name"] for row in arena.json("contest", "show")["bots"] if row["rank"]] == [
        "ann",
        "bob",
    ]

    configure(arena, closes="2020-01-01T00:00:00Z")
    assert "has closed" in submit("greedy", status=1).stderr
    assert contest.ask("/api/versions", "ann", GOOD).status == 403
    assert contest.ask("/team/versions/1/play", "ann", b"").status == 403
    contest.server.process.terminate()
    contest.server.finish()
    wait_for(lambda: not arena.survivors())
    assert "agrees with all" in arena("verify", "contest").stdout


def test_a_team_joins_from_home_and_the_final_is_played_on_uploads_and_can_be_checked(arena):
    contest = Contest(arena, "ann", "bob", "cy", "idle").serve()
    home = contest.ask("/").text
    promised = re.search(r"<code>(\w{64})", home)[1]
    assert "0 teams have a working upload" in arena.refuses("contest", "final")
    for team, code in (("ann", GOOD), ("bob", WEAK), ("cy", WEAK + "# another")):
        contest.upload(team, code)
    contest.rated("ann"), contest.rated("bob"), contest.rated("cy")

    arena.write("mybot.py", GOOD)
    join = shlex.split(re.search(r"arena (join .*?)<", home)[1])
    guest = arena.start(*join, ARENA_TOKEN=contest.tokens["ann"])
    contest.rated("ann", "ann@remote")
    arena("ladder", "token", "ann", "--dir", "contest")
    guest.expect("token has been replaced")

    assert contest.ask("/final.zip").status == 404
    played = arena("contest", "final", "--json")
    assert "ann has no upload in play, and plays with ann@1" in played.stderr
    final = played.json
    assert final["settled"] and final["bots"][0]["name"] == "ann"
    assert [bot["matches"] for bot in final["bots"]] == [200] * 3
    assert hashlib.sha256(final["seed"].encode()).hexdigest() == promised
    assert contest.ask("/api/versions", "bob", GOOD).status == 403
    wait_for(lambda: "First place is settled" in contest.ask("/final").text)
    zipfile.ZipFile(io.BytesIO(contest.ask("/final.zip").body)).extractall(arena.folder / "got")
    assert "agrees with all 300 matches" in arena("verify", "got").stdout
    assert final["seed"] in (text := (arena.folder / "got/run.json").read_text())
    assert str(arena.folder) not in text
    assert arena.json("contest", "final")["bots"] == final["bots"]


def test_a_final_checks_what_came_in_time_and_says_when_its_cap_ended_it(arena):
    Contest(arena, "ann", "bob", "cy", closes="2099-01-01")
    with open_office(arena.folder / "contest", pytest.fail) as office:
        for team in ("ann", "bob", "cy"):
            office.submit(team, "bot.py", f"{GOOD}# {team}".encode())
    assert "closes at 2099-01-01 23:59" in arena.refuses("contest", "final")
    said = arena("contest", "final", "--now", "--top", 2, "--matches", 500).stdout
    assert "The cap was reached before first place was settled" in said
    log = read_log(arena.folder / "contest/final")
    assert [match["match"] for match in log] == list(range(1, 501))
    assert len({name for match in log for name in match["bots"]}) == 2
