"""The states that a team passes through before it has played. They need no server."""

import csv

import pytest
from contesting import GOOD, Contest, configure
from msgspec.structs import replace

from arena.bots.arguments import read_bots
from arena.bots.spec import BotSpec
from arena.contest.chosen_version import chosen_submission
from arena.contest.service import open_service
from arena.store.roster import FAILURES


@pytest.fixture
def service(arena):
    Contest(arena, "ann", "bob")
    with open_service(arena.folder / "contest", pytest.fail) as service:
        yield service


def enter(service, team):
    with service.roster() as roster:
        roster.add_version(replace(read_bots(["greedy"])[0], name=f"{team}@1"), team)


def state(service):
    found = service.states(["ann"], None)["ann"]
    return found.name, found.text


def test_a_first_submission_is_checked_waits_for_a_rival_and_is_then_provisional(service):
    assert state(service)[0] == "no bot"
    version = service.submit("ann", "bot.py", GOOD.encode())
    assert state(service)[0] == "being checked"
    enter(service, "ann")
    service.db.set_version_state(version, "accepted", "", "ann@1")
    assert state(service) == (
        "paused",
        "Version 1 is waiting: too few bots are in play to fill a table.",
    )
    enter(service, "bob")
    assert state(service) == (
        "provisional",
        "Version 1 is in play, and is provisional until it has played 8 matches.",
    )
    service.db.freeze()
    assert state(service)[0] == "paused" and "the final has not begun" in state(service)[1]


def test_a_retired_teams_state_does_not_give_its_reason(service):
    enter(service, "ann")
    with service.roster() as roster:
        roster.note_failure("ann@1", "ValueError: SECRET")
    assert state(service) == (
        "retired",
        "Version 1 was taken out of play, and no other has taken over.",
    )


def test_a_bot_at_home_is_paused_once_the_contest_takes_only_submissions(arena, service):
    enter(service, "bob")
    with service.roster() as roster:
        roster.add_version(BotSpec("ann@remote", "remote", ""), "ann")
    assert state(service)[0] == "provisional"
    configure(arena, remote="false")
    assert state(service)[0] == "paused" and "only submissions" in state(service)[1]


def test_a_team_with_no_bot_is_shown_as_disqualified_in_every_form(arena, service):
    arena("contest", "disqualify", "ann")
    shown = arena("contest", "show").stdout
    assert "ann (disqualified)" in shown and "bob (no bot)" in shown
    rows = csv.DictReader(arena("contest", "show", "--csv").stdout.splitlines())
    assert [(row["name"], row["state"], row["disqualified"]) for row in rows] == [
        ("ann", "disqualified", "True"),
        ("bob", "no bot", "False"),
    ]


def test_the_chosen_submission_is_the_last_one_in_play_that_has_not_failed(service):
    def put_in_play(bot):
        roster.add_version(bot, "ann")
        return chosen_submission("ann", roster, service.db).bot.name

    first, second, third = (
        replace(bot, name=f"ann@{n}")
        for n, bot in enumerate(read_bots(["greedy", "random", "expert"]), 1)
    )
    home = BotSpec("ann@remote", "remote", "")
    with service.roster() as roster:
        assert chosen_submission("ann", roster, service.db) is None
        chosen = [*map(put_in_play, (first, second, first, home, third))]
        assert chosen == ["ann@1", "ann@2", "ann@1", "ann@1", "ann@3"]
        roster.note_failure("ann@3", "it crashed")
        roster.set_metadata(FAILURES, {"ann@3": "it crashed"})
        assert put_in_play(home) == "ann@1"
