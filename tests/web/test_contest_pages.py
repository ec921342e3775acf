"""The whole of a team's job, in a browser."""

import re

import pytest
from browsing import DESKTOP, PHONE, fits, follow, in_view
from contesting import GOOD, Contest
from driver import wait_for
from playwright.sync_api import expect

pytestmark = pytest.mark.xdist_group("browsers-2")

CHROMEBOOK = {"width": 1366, "height": 768}
NAME = "<img src=x onerror=alert(1)> & Zoë"


@pytest.fixture(scope="module")
def contest(shared_arena, sandbox):
    return Contest(shared_arena, signup_code='"sesame"', try_rounds=600, try_seconds=300).serve()


@pytest.mark.parametrize(
    ("browser", "size"), [("chromium", PHONE), ("firefox", DESKTOP)], indirect=["browser"]
)
def test_a_team_signs_up_submits_mends_challenges_and_goes_back(contest, page, size):
    def click(text, role="link"):
        assert fits(page)
        follow(page.get_by_role(role, name=text, exact=True).first)

    def upload(code):
        file = {"name": "my bot.py", "mimeType": "text/plain", "buffer": code.encode()}
        page.set_input_files("input[type=file]", file)
        click("Submit files", "button")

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
    click("Copy", "button")
    assert page.evaluate("String(getSelection())").strip() == token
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
    expect(page.locator("#place")).to_contain_text("on the leaderboard")
    page.select_option("select[name=rival]", "greedy")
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


def test_a_page_says_that_its_token_was_replaced_and_keeps_the_submission(contest, page):
    def sign_in(token):
        page.get_by_label("Token").fill(token)
        page.get_by_role("button", name="Sign in").click()

    page.goto(contest.url)
    sign_in(contest.arena.json("contest", "invite", "leaky")["tokens"]["leaky"])
    file = {"name": "kept.py", "mimeType": "text/plain", "buffer": GOOD.encode()}
    page.set_input_files("input[type=file]", file)
    new = contest.arena("contest", "token", "leaky").stdout.split()[0]
    expect(page.get_by_role("alert")).to_contain_text("token has been replaced")
    page.get_by_role("button", name="Submit files").click()
    expect(page.get_by_role("alert")).to_contain_text("Your submission will then be sent")
    sign_in("wrong")
    expect(page.get_by_role("alert")).to_contain_text("no team's token")
    sign_in(new)
    expect(page.locator("#versions [data-key='1']")).to_contain_text("kept.py")
    expect(page.get_by_role("alert")).to_have_count(0)


def test_from_the_address_alone_a_newcomer_improves_the_starter_and_beats_random(contest, page):
    def code():
        return page.evaluate("ace.edit(one('.ace_editor')).getValue()")

    def try_it(number, outcome):
        page.keyboard.press("Control+Enter")
        expect(page.locator("#try-result")).to_contain_text(
            re.compile(rf"Try {number},.*{outcome}", re.DOTALL)
        )
        return page.locator("#try-result").inner_text()

    def press_until(key, selector):
        for _ in range(3):
            page.keyboard.press(key)
            if page.locator(f"{selector}:focus").count():
                return
        pytest.fail(f"{key} does not reach {selector}")

    def win_rate(result):
        return float(re.search(r"It won ([\d.]+)%", result)[1])

    page.set_viewport_size(CHROMEBOOK)
    page.goto(contest.url)
    page.get_by_label("New team").fill("newcomer")
    page.get_by_label("Sign-up code").fill("sesam")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("not the sign-up code")
    page.get_by_label("Sign-up code").press("End")
    page.keyboard.type("e\n")
    follow(page.get_by_role("button", name="I have saved it"))
    expect(page.locator("h1")).to_have_text("newcomer")
    assert in_view(page, ".ace_editor") and "class Starter" in code()

    page.select_option("select[name=opponent]", "random")
    page.get_by_role("button", name="Submit it").focus()
    press_until("Tab", ".ace_scroller")
    page.keyboard.press("Enter")
    before = win_rate(try_it(1, "It won"))
    expect(page.locator("#try-habits")).to_contain_text("Skip, Reverse or Draw Two was better")
    expect(page.locator("#try-habits .tip").first).to_contain_text("best = max(")
    expect(page.locator("#try-habits .mistake .card").first).to_be_visible()
    expect(page.locator("#try .felt")).to_contain_text("newcomer@draft")

    # The arrow keys go by rows on the screen, and where a line wraps depends on the font.
    page.evaluate("ace.edit(one('.ace_editor')).gotoLine(13, 12)")
    page.keyboard.insert_text('followers += 9 * (action.card.kind in ("S", "R", "D"))')
    page.keyboard.press("Enter")
    try_it(2, "It failed at line 13")
    expect(page.locator("#failure")).to_contain_text("has no attribute 'kind'")
    expect(page.locator(".ace_gutter-cell.ace_error")).to_contain_text("13")

    page.get_by_role("link", name="UNO Arena").click()
    page.get_by_role("link", name="how to write a bot").click()
    follow(page.get_by_role("link", name="Cards and notation").first)
    skip = page.get_by_role("row").filter(has=page.get_by_role("img", name="green Skip"))
    column = skip.locator("td").all_inner_texts().index('"S"')
    field = page.locator("#card-fields th").nth(column).inner_text()
    follow(page.get_by_role("link", name="Team", exact=True))
    page.get_by_role("link", name="line 13").click()
    assert "action.card.kind" in code()
    page.keyboard.press("Shift+Home")
    page.keyboard.insert_text(f'followers += 9 * (action.card{field} in ("S", "R", "D"))')
    assert win_rate(try_it(3, "it beats random")) > before + 3

    page.keyboard.press("Escape")
    press_until("Shift+Tab", "[value=submit]")
    page.keyboard.press("Enter")
    expect(page.locator("#versions [data-key='1'] .state")).to_have_text("playing")
    expect(page.locator("#advice")).to_contain_text(re.compile("costing|too few|Nothing is clear"))
    assert (contest.arena.folder / "contest/bots/newcomer@1/bot.py").read_text() == code()

    page.goto(contest.url)
    expect(page.locator("#leaders")).to_contain_text("newcomer")
    expect(page.locator("#featured .card").first).to_be_visible()
    assert all(in_view(page, part) for part in ("#closing", ".primary", "#leaders", ".felt"))


def test_the_editor_is_a_plain_form_without_script(contest, browser):
    token = contest.arena.json("contest", "invite", "plain")["tokens"]["plain"]
    with browser.browser.new_context(java_script_enabled=False) as window:
        page = window.new_page()
        page.goto(contest.url)
        page.get_by_label("Token").fill(token)
        page.keyboard.press("Enter")
        page.get_by_label("Your bot's code").fill("\n1 / 0\n")
        page.get_by_role("button", name="Try it").click()
        wait_for(lambda: "It failed" in contest.ask("/team", token).text)
        page.reload()
        expect(page.locator("#try-result")).to_contain_text("It failed at line 2")
        expect(page.get_by_label("Your bot's code")).to_have_value("\n1 / 0\n")


def test_on_a_phone_a_lost_server_is_said_in_full(contest, page):
    page.set_viewport_size(PHONE)
    page.goto(contest.url)
    page.route("**/api/pulse", lambda route: route.abort())
    page.keyboard.press("End")
    expect(page.locator("#status")).to_have_text("○ no server")
    assert in_view(page, "#status") and fits(page)
    assert page.locator("#status").evaluate("node => node.scrollWidth <= node.clientWidth")
