"""A contest's final, and what the site says of it."""

import asyncio
import hashlib
import io
import os
import re
import shlex
import subprocess
import zipfile

import pytest
from contesting import GOOD, Contest, configure
from driver import ARENA, read_log, wait_for

from arena.contest.final import command as final_command
from arena.contest.service import open_service
from arena.runner.speeds import read_speeds

WEAK = "from uno_sdk import Bot\nclass It(Bot):\n    def choose(self, view):\n"
WEAK += "        return view.legal_actions[-1]\n"

pytestmark = pytest.mark.usefixtures("sandbox")


def test_a_team_joins_from_home_and_the_final_is_played_on_submissions_and_can_be_checked(arena):
    contest = Contest(arena, "ann", "bob", "cy", "idle").serve()
    home = contest.ask("/").text
    promised = re.search(r"<code>(\w{64})", home)[1]
    assert "0 teams have a working submission" in arena.refuses("contest", "final")
    for team, code in (("ann", GOOD), ("bob", WEAK), ("cy", WEAK + "# another")):
        contest.send(team, code)
    contest.rated("ann"), contest.rated("bob"), contest.rated("cy")

    wait_for(lambda: len(arena.json("contest", "show")["alike"]) == 2, "the alike teams")

    arena.write("mybot.py", GOOD)
    join = re.search(r"arena (join .*?)<", home)[1].replace("your-token", contest.tokens["ann"])
    remote = arena.start(*shlex.split(join))
    contest.rated("ann", "ann@remote")
    replaced = arena("contest", "token", "ann").stdout
    contest.tokens["ann"] = re.search(r"\w{32}", replaced)[0]
    remote.expect("token has been replaced")

    assert contest.ask("/final.zip").status == 404
    played = arena("contest", "final", "--matches", 1600, "--json")
    assert "ann has no submission in play, and plays with ann@1" in played.stderr
    final = played.json
    assert final["settled"] and final["bots"][0]["name"] == "ann"
    assert [[team["matches"] for team in stage["teams"]] for stage in final["stages"]] == [
        [200] * 3,
        [200] * 2,
    ]
    assert hashlib.sha256(final["seed"].encode()).hexdigest() == promised
    assert contest.ask("/api/versions", "bob", GOOD).status == 403
    wait_for(lambda: "First place is settled" in contest.ask("/final").text)
    zipfile.ZipFile(io.BytesIO(contest.ask("/final.zip").body)).extractall(arena.folder / "got")
    verified = arena("verify", "got").stdout
    assert "agrees with all 400 matches" in verified and "ann wins" in verified
    assert final["seed"] in (text := (arena.folder / "got/run.json").read_text())
    assert str(arena.folder) not in text
    assert arena.json("contest", "final")["bots"] == final["bots"]

    assert contest.says("ann", "placed") == "Version 1 finished in place 1 of 3 in the final."
    third = final["bots"][2]["name"]
    assert contest.says(third, "placed").endswith("3 of 3 in the final. It reached stage 1 of 2.")
    assert final["alike"] == arena.json("contest", "show")["alike"]
    assert [group["bots"] for group in final["alike"]] == [["sample:greedy", "ann"], ["bob", "cy"]]
    assert "ann: the same choice as the sample bot greedy" in arena("contest", "show").stdout
    for text in (*(contest.ask(p).text for p in ("/final", "/board", "/api/board")), verified):
        assert "sample" not in text and "choose alike" not in text
    assert final["suspicious"] == [] and "suspicious" not in contest.ask("/api/board").text
    assert contest.says("idle", "out of the final") == "The team has no part in the final."
    assert contest.ask("/api/board").json["final"] == {"winner": "ann", "settled": True}
    for text in (
        contest.ask("/").text,
        contest.ask("/board").text,
        arena("contest", "show").stdout,
    ):
        assert "ann wins" in text and " leads" not in text

    assert "Play on with: arena contest final" in arena("contest", "disqualify", "ann").stdout
    contest.says("ann", "disqualified")
    assert "Retired" not in arena("contest", "show").stdout
    assert contest.ask("/final.zip").status == 404
    assert contest.says(third, "in the final") == "Version 1 is in stage 1 of 1 of the final."
    assert contest.ask("/api/board").json["final"] == {"winner": None, "settled": None}
    after = arena.json("contest", "final")
    assert (
        after["bots"][0]["name"] in ("bob", "cy") and after["settled"] is False
    )  # They are alike.
    assert after["seed"] == final["seed"] and after["matches"] > 100
    zipfile.ZipFile(io.BytesIO(contest.ask("/final.zip").body)).extractall(arena.folder / "again")
    logged = after["matches"] + after["void_matches"]
    assert f"agrees with all {logged:,} matches" in (again := arena("verify", "again").stdout)
    places = [bot["name"] for bot in after["bots"]]
    assert re.findall(r"^ *([12-]) +(\w+)", again, re.MULTILINE) == [
        *zip("12-", places, strict=True)
    ]


def test_a_final_judges_what_came_just_in_time_and_says_who_is_out_and_what_ended_it(arena):
    contest = Contest(arena, "ann", "yo", "zed", "new", closes="2099-01-01", house="[]")
    configure(arena, provisional_matches=60, most_matches=60)
    contest.serve()
    for team, code in (("ann", WEAK), ("yo", GOOD), ("zed", GOOD)):
        contest.send(team, f"{code}# {team}")
    contest.rated("ann"), contest.rated("yo"), contest.rated("zed")
    contest.server.process.terminate(), contest.server.finish()
    with open_service(arena.folder / "contest", pytest.fail) as service:
        service.submit("new", "bot.py", WEAK.encode())
    early = arena.refuses("contest", "final")
    assert "closes at 2099-01-01 23:59" in early and "after that, or give --now" in early
    assert "--duration" in arena.refuses("contest", "final", "--now", "--duration", "soon")
    played = arena("contest", "final", "--now", "--top", 2, "--matches", 500)
    assert "--top 2 leaves out ann." in played.stderr
    assert "Still provisional, and so in the final: new." in played.stderr
    assert re.search("Play ended before first place was settled: (yo|zed) takes it", played.stdout)
    log = read_log(arena.folder / "contest/final")
    assert sorted(match["match"] for match in log) == list(range(1, 501))
    assert {name for match in log for name in match["bots"]} == {"yo", "zed", "new"}
    assert "already started" not in arena("contest", "final", "--top", 2, "--matches", 500).stderr
    assert "already started" in arena("contest", "final", "--top", 4).stderr
    assert "already started" in arena("contest", "final", "--matches", 900).stderr

    def states():
        return {row["name"]: row["team_state"] for row in arena.json("contest", "show")["bots"]}

    ended = states()
    assert (ended["yo"]["name"], ended["ann"]["name"]) == ("placed", "out of the final")
    assert "best teams, and this was not among them" in ended["ann"]["text"]
    (arena.folder / "contest/final/matches.jsonl.zst").unlink()  # As when it has just begun.
    assert states()["yo"]["name"] == "in the final"
    assert "the final has not ended" in arena("contest", "show").stdout


def test_a_final_starts_from_the_speeds_that_the_contest_knows(arena, monkeypatch):
    async def stop_before_play(run, *_):
        raise InterruptedError(read_speeds(run))

    Contest(arena, "ann", "bob")
    with open_service(arena.folder / "contest", pytest.fail) as service:
        for team in ("ann", "bob"):
            service.submit(team, "bot.py", f"{GOOD}# {team}".encode())
    monkeypatch.setattr(final_command, "play", stop_before_play)
    with pytest.raises(InterruptedError) as stopped:
        asyncio.run(final_command.final(arena.folder / "contest", None, True))
    known = read_speeds(service.run)
    assert stopped.value.args[0] == {"ann": known["ann@1"], "bob": known["bob@1"]}


@pytest.mark.parametrize(
    ("answer", "flags", "is_asked", "goes_on"),
    [(b"\n", [], True, False), (b"y\n", [], True, True), (b"n\n", ["--now"], False, True)],
)
def test_at_a_terminal_a_final_asks_before_it_closes_a_contest_with_no_closing_time(
    arena, answer, flags, is_asked, goes_on
):
    arena("contest", "init")
    keyboard, terminal = os.openpty()
    with os.fdopen(keyboard, "wb", buffering=0) as typed, os.fdopen(terminal, "rb") as stdin:
        typed.write(answer)
        command = [*ARENA, "contest", "final", *flags]
        ended = subprocess.run(command, cwd=arena.folder, stdin=stdin, capture_output=True)
    assert (b"Close it now, permanently?" in ended.stderr) == is_asked
    assert (b"0 teams have a working" in ended.stderr) == goes_on
