"""A team's history of drafts, tries and versions, without a server."""

import pytest
from contesting import GOOD, configure

from arena.contest.practice.drafts import Draft, starter
from arena.contest.practice.history import CodeHistory
from arena.contest.practice.try_report import TryReport
from arena.contest.service import RefusedError, create_contest, open_service


@pytest.fixture
def service(arena):
    create_contest(arena.folder / "contest", {}, None)
    with open_service(arena.folder / "contest", pytest.fail) as service:
        service.invite(["ann", "bob"])
        yield service


def save(history, code, browser="laptop", page="", language="python", team="ann"):
    return history.save(team, Draft(language, code), browser, page)


def codes(history, team="ann"):
    return [history.code(item).code for item in history.of(team)]


def test_only_the_page_that_saved_a_draft_can_save_over_it_and_never_once_it_is_tried(service):
    history = CodeHistory(service)
    save(history, "a", page="1")
    save(history, "another tab", page="2")
    save(history, "a rival", page="1", team="bob")
    history.make_try(save(history, "ab", page="1"), "random")
    save(history, "abc", page="1")
    save(history, "no script")
    save(history, "no script again")
    assert codes(history) == ["no script again", "no script", "abc", "ab", "another tab"]
    assert codes(history, "bob") == ["a rival"]
    with pytest.raises(RefusedError, match="no such code"):
        history.open("ann", "laptop", history.of("bob")[0].key)


def test_a_browser_opens_its_own_newest_code_and_a_new_one_the_teams(service):
    history = CodeHistory(service)

    def opened(browser, key=""):
        return history.open("ann", browser, key)[1].code

    assert opened("laptop") == starter("python").code
    save(history, "// mine", language="cpp")
    save(history, "# mine")
    save(history, "# hers", browser="phone")
    assert [opened(browser) for browser in ("laptop", "phone", "new")] == [
        "# mine",
        *["# hers"] * 2,
    ]
    assert opened("phone", "language:cpp") == "// mine"
    assert opened("phone", "language:java") == starter("java").code
    submission = service.submit("ann", "mine.py", GOOD.encode())
    assert [opened("laptop"), opened("new")] == ["# mine", GOOD]
    service.db.set_version_state(submission, "rejected", "")
    assert [opened("new"), opened("new", "version:1")] == ["# hers", GOOD]


def test_teammates_may_each_have_a_try_waiting_and_results_outlast_a_restart(service):
    history = CodeHistory(service)
    first = history.make_try(save(history, "one"), "random")
    second = history.make_try(save(history, "two", browser="phone"), "greedy")
    with pytest.raises(RefusedError, match="one try at a time"):
        history.make_try(save(history, "three"), "random")
    history.finish_try(first, report := TryReport(matches=8, win_rate=0.625))
    restarted = CodeHistory(service)
    assert restarted.waiting_tries() == [second]
    assert restarted.report(first) == report
    assert [(item.label, item.outcome) for item in restarted.of("ann")] == [
        ("saved draft", ""),
        ("try 2", ""),
        ("try 1", "won 62.5%"),
    ]


def test_past_the_quota_the_oldest_drafts_go_and_versions_and_waiting_tries_stay(arena, service):
    configure(arena, history_mib=1)
    history = CodeHistory(service)
    history.make_version(save(history, "entered"), service.submit("ann", "bot.py", b"entered"))
    history.finish_try(history.make_try(save(history, "played"), "random"), TryReport())
    history.make_try(save(history, "waiting"), "random")
    save(history, "a rival", team="bob")
    for number in range(6):
        save(history, str(number) * 250_000)
    assert [code[:7] for code in codes(history)] == [
        *(digit * 7 for digit in "5432"),
        "waiting",
        "entered",
    ]
    assert codes(history, "bob") == ["a rival"]
    assert history.make_try(save(history, "next", browser="phone"), "random").number == 3
