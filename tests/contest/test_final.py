"""A contest's final, and what the site says of it."""

import hashlib
import io
import re
import shlex
import zipfile

import pytest
from contesting import GOOD, Contest
from driver import read_log, wait_for

from arena.contest.service import open_service

WEAK = "from uno_sdk import Bot\nclass It(Bot):\n    def choose(self, view):\n"
WEAK += "        return view.legal_actions[-1]\n"

pytestmark = pytest.mark.usefixtures("sandbox")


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
    remote = arena.start(*join, ARENA_TOKEN=contest.tokens["ann"])
    contest.rated("ann", "ann@remote")
    replaced = arena("contest", "token", "ann").stdout
    contest.tokens["ann"] = re.search(r"\w{32}", replaced)[0]
    remote.expect("token has been replaced")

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

    assert contest.says("ann", "placed") == "Version 1 took place 1 of 3 in the final."
    assert contest.says("idle", "out of the final") == "The team has no part in the final."
    assert contest.ask("/api/board").json["final"] == {"winner": "ann", "settled": True}
    for text in (
        contest.ask("/").text,
        contest.ask("/board").text,
        arena("contest", "show").stdout,
    ):
        assert "ann wins" in text and " leads" not in text

    arena("contest", "disqualify", "ann")
    contest.says("ann", "disqualified")
    after = contest.ask("/api/board").json["final"]
    assert after["winner"] in ("bob", "cy") and after["settled"] is False  # They play alike.


def test_a_final_checks_what_came_in_time_and_says_when_its_cap_ended_it(arena):
    Contest(arena, "ann", "bob", "cy", closes="2099-01-01")
    with open_service(arena.folder / "contest", pytest.fail) as service:
        for team in ("ann", "bob", "cy"):
            service.submit(team, "bot.py", f"{GOOD}# {team}".encode())
    assert "closes at 2099-01-01 23:59" in arena.refuses("contest", "final")
    said = arena("contest", "final", "--now", "--top", 2, "--matches", 500).stdout
    assert "Play ended before first place was settled" in said
    log = read_log(arena.folder / "contest/final")
    assert [match["match"] for match in log] == list(range(1, 501))
    assert len({name for match in log for name in match["bots"]}) == 2

    def states():
        return sorted(row["team_state"]["name"] for row in arena.json("contest", "show")["bots"])

    assert states() == ["out of the final", "placed", "placed"]
    (arena.folder / "contest/final/stages.json").unlink()  # As while its first stage is played.
    assert states() == ["in the final", "in the final", "out of the final"]
    assert "the final has not ended" in arena("contest", "show").stdout
