"""The whole of a team's job, in a browser."""

import re

import pytest
from browsing import DESKTOP, PHONE, fits
from contesting import GOOD, Contest
from playwright.sync_api import expect

pytestmark = pytest.mark.xdist_group("browsers-2")

NAME = "<img src=x onerror=alert(1)> & Zoë"


@pytest.fixture(scope="module")
def contest(shared_arena, sandbox):
    return Contest(shared_arena, signup_code='"sesame"').serve()


@pytest.mark.parametrize(
    ("browser", "size"), [("chromium", PHONE), ("firefox", DESKTOP)], indirect=["browser"]
)
def test_a_team_signs_up_uploads_mends_challenges_and_goes_back(contest, page, size):
    def click(text, role="link"):
        assert fits(page)
        page.get_by_role(role, name=text, exact=True).first.click()

    def upload(code):
        file = {"name": "my bot.py", "mimeType": "text/plain", "buffer": code.encode()}
        page.set_input_files("input[type=file]", file)
        click("Upload", "button")

    def state(number):
        return page.locator(f"#versions [data-key='{number}'] .state")

    name = f"{NAME} {size['width']}"
    page.set_viewport_size(size)
    page.goto(contest.url)
    starter = contest.ask(page.get_by_role("link", name="Python").get_attribute("href")[1:]).text
    page.get_by_label("New team").fill(name)
    page.get_by_label("Sign-up code").fill("sesame")
    click("Sign up", "button")
    token = page.locator("#token").inner_text()
    page.reload()
    expect(page.locator("#token")).to_have_text(token)
    click("Go to your team's page")
    click("your token")
    click("I have saved it", "button")
    expect(page.locator("#state")).to_have_text("The team has no bot in play.")
    assert page.goto(f"{contest.url}token").status == 404
    click("Team")
    click("Sign out", "button")
    page.get_by_label("Token").fill(token)
    click("Sign in", "button")
    expect(page.locator("h1")).to_have_text(name)

    upload("raise ValueError('<script>alert(1)</script>')")
    expect(state(1)).to_have_text("rejected")
    expect(page.locator("#versions")).to_contain_text("ValueError: <script>alert(1)</script>")
    upload(starter)
    expect(state(2)).to_have_text("playing")
    expect(page.locator("#standing")).to_contain_text("Its matches")
    page.select_option("select", "greedy")
    click("Challenge", "button")
    expect(page.locator("#verdict")).to_contain_text("Win rate")
    click("▸ 1")
    expect(page.locator(".felt")).to_contain_text("greedy")
    click("Team")
    click("Version 2")
    expect(page.locator("#habits")).to_contain_text("Win rate")
    click("Team")
    upload(GOOD)
    expect(state(3)).to_have_text("playing")
    click("Play this one", "button")
    expect(state(2)).to_have_text("playing")
    click("Board")
    expect(page.locator("#standings td.name", has_text=name)).to_have_count(1)
    click("Matches")
    expect(page.locator("#matches")).to_contain_text("greedy")
    click("Final")
    expect(page.locator("main")).to_contain_text("It has not begun")


def test_a_sign_up_that_is_sent_again_shows_the_same_token_to_that_browser_alone(contest):
    form = {"name": "twice", "code": "sesame"}
    first = contest.ask("/sign-up", body=form)
    token = re.search(r'id="token">(\w+)', first.text)[1]
    assert token in contest.ask("/sign-up", body=form, Cookie=first.headers["set-cookie"]).text
    assert contest.ask("/sign-up", body=form).status == 409


def test_a_page_says_that_its_token_was_replaced_and_keeps_the_upload(contest, page):
    def sign_in(token):
        page.get_by_label("Token").fill(token)
        page.get_by_role("button", name="Sign in").click()

    page.goto(contest.url)
    sign_in(contest.arena.json("contest", "invite", "leaky")["tokens"]["leaky"])
    file = {"name": "kept.py", "mimeType": "text/plain", "buffer": GOOD.encode()}
    page.set_input_files("input[type=file]", file)
    new = contest.arena("contest", "token", "leaky").stdout.split()[0]
    expect(page.get_by_role("alert")).to_contain_text("token has been replaced")
    page.get_by_role("button", name="Upload").click()
    expect(page.get_by_role("alert")).to_contain_text("Your upload will then be sent")
    sign_in("wrong")
    expect(page.get_by_role("alert")).to_contain_text("no team's token")
    sign_in(new)
    expect(page.locator("#versions [data-key='1']")).to_contain_text("kept.py")
    expect(page.get_by_role("alert")).to_have_count(0)
