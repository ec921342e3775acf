"""The life of a team's versions on the ladder. Each test has a new team, on one server."""

import itertools
import re

import pytest
from contesting import GOOD, Contest, configured
from driver import read_log, wait_for

TIRES = (
    GOOD
    + """
    def setup(self):
        Mine.matches = getattr(Mine, "matches", 0) + 1

    def choose(self, view):
        assert Mine.matches < 12, "tired"
        return super().choose(view)
"""
)

_numbers = itertools.count(1)


@pytest.fixture(scope="module")
def contest(shared_arena, sandbox):
    return Contest(shared_arena).serve()


@pytest.fixture
def new_team(contest):
    def invite():
        name = f"team{next(_numbers)}"
        contest.tokens |= contest.arena.json("contest", "invite", name)["tokens"]
        return name

    return invite


@pytest.fixture
def team(contest, new_team):
    """A team whose version 1 is rated."""
    contest.send(name := new_team())
    contest.rated(name, f"{name}@1")
    return name


def submit(contest, team, bot, status=0):
    return contest.arena("submit", bot, contest.url, "--token", contest.tokens[team], status=status)


def test_a_file_is_submitted_with_the_modules_beside_it(contest, new_team):
    arena, team = contest.arena, new_team()
    arena.write("helper.py", "from sample_bots.greedy import Greedy as Base")
    arena.bot("mine.py", "return Base().choose(view)", top="import helper; Base = helper.Base")
    said = submit(contest, team, "mine.py").stdout
    assert "Version 1 is accepted" in said and "Version 1 is in play" in said
    assert contest.says(team, "playing") == "Version 1 is in play."


def test_a_rejected_submission_has_its_traceback_and_the_last_good_one_plays_on(contest, team):
    said = submit(contest, team, contest.arena.bot("bad.py", "return 1 / 0"), status=1)
    assert "return 1 / 0" in said.stderr and "ZeroDivisionError" in said.stderr
    assert said.stdout == "Version 1 is in play.\n"
    assert contest.rows()[team]["version"] == f"{team}@1"
    assert contest.ask("/team/versions/2/play", team, b"").status == 409


def test_a_team_whose_only_submission_is_rejected_is_told_that_nothing_plays(contest, new_team):
    team = new_team()
    said = submit(contest, team, contest.arena.bot("bad.py", "return 1 / 0"), status=1)
    assert said.stdout.strip() == contest.says(team, "no bot") == "The team has no bot in play."
    assert "plays on" not in said.stderr


def test_a_new_version_takes_the_teams_one_row_and_the_team_can_go_back(contest, team):
    submit(contest, team, "expert")
    contest.rated(team, f"{team}@2")
    assert [name for name in contest.rows() if name.partition("@")[0] == team] == [team]
    assert contest.ask("/team/versions/1/play", team, b"").status == 303
    contest.rated(team, f"{team}@1")


def test_the_same_code_again_is_the_same_version(contest, team):
    contest.submit(team, GOOD + "# another")
    contest.rated(team, f"{team}@2")
    assert "same as version 1" in contest.submit(team)["message"]
    contest.rated(team, f"{team}@1")


def test_a_version_that_fails_in_play_gives_way_to_the_last_good_one(contest, team):
    with configured(contest.arena, provisional_matches=200, most_matches=200):
        assert contest.submit(team, TIRES)["state"] == "accepted"
        wait_for(lambda: "failed in play" in contest.ask("/team", team).text)
    contest.rated(team, f"{team}@1")
    assert "tired" in contest.ask("/team/versions/2", team).text


def test_a_disqualified_team_cannot_submit_and_its_matches_count_for_nobody(contest, team):
    arena = contest.arena

    def counts_only_those_in_play():
        rows = [row for row in contest.rows().values() if not row["disqualified"]]
        playing, log = {row["version"] for row in rows}, read_log(arena.folder / "contest")
        counted = [name for m in log if playing.issuperset(m["bots"]) for name in m["bots"]]
        return all(row["matches"] == counted.count(row["version"]) for row in rows)

    arena("contest", "disqualify", team)
    contest.says(team, "disqualified")
    assert not re.search(
        ">playing<|first match|<form[^>]*versions", contest.ask("/team", team).text
    )
    assert contest.rows()[team]["matches"] == 0
    wait_for(counts_only_those_in_play)
    assert "disqualified" in submit(contest, team, "greedy", status=1).stderr
    arena("contest", "disqualify", team, "--undo")
    assert contest.rated(team)["rank"]


def test_a_versions_page_and_its_fetch_count_the_matches_that_the_board_does(contest, team):
    arena, version = contest.arena, f"{team}@1"
    log = [match for match in read_log(arena.folder / "contest") if version in match["bots"]]
    (rival,) = set(log[0]["bots"]) - {version}
    with configured(arena, house='["greedy", "spare=random"]'):
        arena("contest", "disqualify", rival.partition("@")[0])

        def page_agrees():
            page, matches = (
                contest.ask("/team/versions/1", team).text,
                contest.rated(team)["matches"],
            )
            return "Left out as void" in page and f"· {matches} matches" in page

        wait_for(page_agrees)

        def fetch_agrees():
            out = f"fetched{next(_numbers)}"
            arena("fetch", contest.url, "--token", contest.tokens[team], "--out", out)
            fetched = read_log(arena.folder / out)
            assert not [match for match in fetched if rival in match["bots"]]
            return len(fetched) == contest.rows()[team]["matches"]

        wait_for(fetch_agrees)
        page = wait_for(
            lambda: "Win rate" in (t := contest.ask("/team/versions/1", team).text) and t
        )
        assert f"Win rate against {rival}<" not in page
        arena("contest", "disqualify", rival.partition("@")[0], "--undo")


def test_after_the_closing_time_no_version_changes(contest, team):
    with configured(contest.arena, closes="2020-01-01T00:00:00Z"):
        assert "has closed" in submit(contest, team, "greedy", status=1).stderr
        assert contest.ask("/api/versions", team, GOOD).status == 403
        assert contest.ask("/team/versions/1/play", team, b"").status == 403


def test_a_pause_for_the_logs_limit_is_shown(contest, team):
    growth = contest.arena.folder / "contest/growth.json"
    before = growth.read_text()
    growth.write_text(re.sub(r'(?<="log_bytes": )\d+', str(-600 << 20), before))
    try:
        assert "daily limit" in contest.says(team, "paused")
        assert all("Play is paused" in contest.ask(path).text for path in ("/", "/board"))
    finally:
        growth.write_text(before)


def test_a_stopped_server_leaves_a_whole_log_and_restarts_on_the_last_good_settings(contest, team):
    arena = contest.arena
    contest.server.process.terminate()
    contest.server.finish()
    wait_for(lambda: not arena.survivors())
    assert "agrees with all" in arena("verify", "contest").stdout
    with configured(arena, title='"Kept"') as path:
        arena("contest", "show")
        path.write_text(path.read_text().replace('["greedy"]', '["gredy"]').replace("Kept", "Lost"))
        assert "gredy" in arena("contest", "show").stderr
        assert "gredy" not in path.with_name("last-good.toml").read_text()
        assert "<h1>Kept</h1>" in contest.serve().ask("/").text
        contest.server.expect("gredy")
        assert not contest.rows()[team]["provisional"] and "greedy" in contest.rows()
