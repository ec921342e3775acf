"""The editor keeps every team's work, and shows it to no other team."""

import re

import pytest
from browsing import in_view
from contesting import Contest, configured
from playwright.sync_api import expect

pytestmark = pytest.mark.xdist_group("browsers-2")

CHROMEBOOK = {"width": 1366, "height": 768}


@pytest.fixture(scope="module")
def contest(shared_arena, sandbox):
    teams = ("pair", "tabs", "first", "second", "late", "offline", "refused")
    return Contest(shared_arena, *teams, house="[]", try_rounds=2, try_seconds=300).serve()


@pytest.fixture
def other_browser(browser):
    with browser.browser.new_context(timezone_id="Asia/Tokyo", locale="en-GB") as window:
        yield window.new_page()


def sign_in(page, contest, team):
    page.goto(contest.url)
    page.get_by_label("Token").fill(contest.tokens[team])
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text(team)
    expect(page.locator("#saving")).not_to_be_empty()  # The editor has started.


def write(page, text):
    page.locator(".ace_content").click()
    page.keyboard.press("Control+Home")
    page.keyboard.insert_text(f"{text}\n")


def shown(page):
    return page.locator(".ace_content")


def stored(contest, team):
    """The first line of each item of the team's history, the newest first."""
    files = re.findall(r'href="\.\.(/team/[\w/]+/file)"', contest.ask("/team/history", team).text)
    return [contest.ask(file, team).text.partition("\n")[0] for file in files]


def test_teammates_in_two_browsers_each_keep_their_code_and_its_result(
    contest, page, other_browser
):
    ann, bob = page, other_browser
    for each in (ann, bob):
        sign_in(each, contest, "pair")
    write(ann, "1 / 0  # Ann")
    write(bob, "# Bob")
    for each in (ann, bob):
        each.keyboard.press("Control+Enter")
        expect(each.locator("#try")).to_have_attribute("data-state", re.compile("open|ended"))
    expect(bob.locator("#try-result")).to_contain_text("It won")
    expect(ann.locator("#newer")).to_contain_text("A teammate has saved something newer: try 2")
    ann.get_by_role("link", name="Team", exact=True).click()
    expect(shown(ann)).to_contain_text("# Ann")
    expect(ann.locator("#try-result")).to_contain_text(re.compile(r"Try 1,.*at line 1", re.DOTALL))

    write(ann, "# Unsent")
    expect(ann.locator("#outdated")).to_be_visible()
    ann.locator("#newer a").click()
    expect(shown(ann)).to_contain_text("# Bob")
    expect(ann.locator("#editing")).to_contain_text("a copy of try 2")
    expect(ann.locator("#try-result")).to_contain_text("It won")
    expect(ann.locator("#history")).to_contain_text("Saved draft")
    assert stored(contest, "pair") == ["# Unsent", "# Bob", "1 / 0  # Ann"]


def test_two_tabs_a_change_of_language_and_a_sign_out_lose_nothing(contest, page, browser):
    sign_in(page, contest, "tabs")
    with browser.new_page() as tab:
        tab.goto(f"{contest.url}team")
        write(page, "# One")
        write(tab, "# Two")
        page.reload()
        expect(shown(page)).to_contain_text("# One")
        tab.get_by_label("Language").select_option("cpp")
        expect(shown(tab)).to_contain_text("#include")
        write(tab, "// Three")
        tab.get_by_role("button", name="Sign out").click()
        expect(tab.get_by_label("Token")).to_be_visible()
    expect(page.get_by_role("alert")).to_contain_text("Sign in")
    assert "# One" not in page.content()
    sign_in(page, contest, "tabs")
    page.wait_for_function("!Object.keys(localStorage).some((key) => key.endsWith(' tabs'))")
    assert sorted(stored(contest, "tabs")) == ["# One", "# Two", "// Three"]


def test_a_tab_that_one_team_left_open_neither_shows_nor_gives_its_code_to_the_next(
    contest, page, browser
):
    sign_in(page, contest, "first")
    page.route("**/api/pulse", lambda route: route.abort())  # As in a tab that is hidden.
    with browser.new_page() as tab:
        browser.clear_cookies()
        sign_in(tab, contest, "second")
    write(page, "# Secret")
    page.keyboard.press("Control+Enter")
    expect(page.locator("h1")).to_have_text("second")
    expect(shown(page)).to_contain_text("class Starter")
    expect(shown(page)).not_to_contain_text("# Secret")
    assert stored(contest, "second") == []
    assert contest.ask("/api/versions?team=first", "second", "# Secret").status == 412

    browser.clear_cookies()
    sign_in(page, contest, "first")
    expect(shown(page)).to_contain_text("# Secret")


def test_after_the_close_a_team_still_has_its_code_and_the_deadline_is_in_its_own_zone(
    contest, other_browser
):
    page = other_browser
    with configured(contest.arena, closes="2099-06-30T22:00:00Z"):
        sign_in(page, contest, "late")
        expect(page.locator("#deadline")).to_contain_text(re.compile(r"1 Jul 2099, 0?7:00"))
    write(page, "# Last minute")
    with configured(contest.arena, closes="2001-01-01"):
        expect(page.get_by_role("button", name="Submit it")).to_be_disabled()
        write(page, "# Too late")
        with page.expect_download() as saved:
            page.get_by_role("button", name="Download").click()
        assert saved.value.path().read_text().startswith("# Too late\n# Last minute\nfrom")
        page.reload()
        expect(shown(page)).to_contain_text("# Too late")
        expect(page.locator("#saving")).to_contain_text("Ctrl+Enter")
        assert stored(contest, "late") == ["# Too late"]


def test_what_an_earlier_release_left_in_the_browser_joins_the_history(contest, page):
    sign_in(page, contest, "offline")
    page.evaluate(
        """localStorage.setItem(`draft ${document.body.dataset.identity} offline`,
        JSON.stringify({ python: "# Old", cpp: "// Older" }))"""
    )
    page.goto(f"{contest.url}team")
    expect(shown(page)).to_contain_text("// Older")
    expect(page.get_by_label("Language")).to_have_value("cpp")
    expect(page.locator("#saving")).to_contain_text("Ctrl+Enter")
    assert sorted(stored(contest, "offline")) == ["# Old", "// Older"]


def test_a_refusal_and_a_rejection_are_on_the_screen_and_names_are_completed(contest, page):
    page.set_viewport_size(CHROMEBOOK)
    sign_in(page, contest, "refused")
    write(page, "")
    page.keyboard.type("view.hand_s", delay=100)
    expect(page.locator(".ace_autocomplete")).to_contain_text("hand_sizes")
    page.keyboard.press("Enter")
    page.keyboard.press("Enter")
    with configured(contest.arena, tries_per_hour=0):
        page.keyboard.press("Control+Enter")
        expect(page.locator("#draft-status")).to_contain_text("The limit is 0 tries")
    assert in_view(page, "#draft-status")
    page.get_by_role("button", name="Submit it").click()
    expect(page.locator("#try-result")).to_contain_text(
        re.compile(r"Version 1: rejected.*at line 2", re.DOTALL)
    )
    expect(page.locator("#draft-status")).to_be_empty()
    assert "\nview.hand_sizes\n" in contest.ask("/team/versions/1/file", "refused").text
