"""The page, in a real Chromium."""

import json
import os
import shutil
import signal
import urllib.error
import urllib.request

import pytest
from driver import read_log
from playwright.sync_api import expect, sync_playwright

NAME = "<img src=x onerror=alert(1)>%{x}"
SOURCE = "secret_of_the_trade"
WIDTHS = {"desktop": 1280, "phone": 375}
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    found = next(
        filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
    )
    if not found and not os.environ.get("CI"):
        pytest.skip("the page is tested in Chromium, which is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=found)


@pytest.fixture
def page(browser):
    """A page that must log no error, and ask nothing of any other host."""
    page, problems = browser.new_page(), []
    page.on("console", lambda message: message.type == "error" and problems.append(message.text))
    page.on("pageerror", lambda error: problems.append(error))
    page.on("dialog", lambda dialog: problems.append("a name ran as a script"))
    ours = ("http://127.0.0.1", "file:", "data:")
    page.on("request", lambda asked: asked.url.startswith(ours) or problems.append(asked.url))
    yield page
    page.close()
    assert problems == []


def serve(arena, folder):
    return arena.start("web", folder, "--listen", "127.0.0.1:0").expect(r"http://\S+")[0]


@pytest.fixture(scope="module")
def site(shared_arena):
    arena = shared_arena
    body = f"{SOURCE} = 1 / (view.rng.random() > 0.01)\nreturn view.legal_actions[0]"
    bots = (f"{NAME}={arena.bot('my.py', body)}", "greedy", "random")
    game = ("--rule", "target=60", "--seed", "the-hidden-seed", "--no-duplicate")
    arena.write("entries/late.docx", "")
    arena("tournament", *bots, "--entries", "entries", *game, "--matches", 120, "--out", "cup")
    arena.url, arena.log = serve(arena, "cup"), read_log(arena.folder / "cup")
    return arena


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


@pytest.mark.parametrize("width", WIDTHS)
def test_from_the_standings_to_a_bot_its_fault_and_its_matches(site, page, width):
    page.set_viewport_size({"width": WIDTHS[width], "height": 800})
    page.goto(site.url)
    expect(page.locator("#standings .interval")).to_have_count(3)
    expect(page.locator("#heat td[title]")).to_have_count(6)
    expect(page.locator("#broken")).to_contain_text("late.docx")
    expect(page.locator("#history .legendtext", has_text=NAME)).to_have_count(1)
    assert fits(page)

    page.locator("#standings").get_by_text(NAME).click()
    expect(page.locator("h1")).to_have_text(NAME)
    expect(page.get_by_text("error: ZeroDivisionError")).to_be_visible()
    assert fits(page)
    page.get_by_text(", decision").first.click()
    expect(page.locator(".seat.acting .flag")).to_have_text("⚠ error")
    expect(page.locator(".marks button").first).to_be_visible()
    assert fits(page)

    page.get_by_role("link", name="Matches").click()
    page.get_by_text("Oldest").click()
    expect(page.locator("#matches tbody tr")).to_have_count(20)
    page.get_by_label("Bot").select_option("greedy")
    page.get_by_label("Result").select_option("lost")
    lost = [m for m in site.log if "greedy" in m["bots"] and m["bots"][m["winners"][0]] != "greedy"]
    expect(page.get_by_text(f"{len(lost)} found")).to_be_visible()
    assert fits(page)


def step_through(page, match):
    where, dealt = page.locator(".where"), match["rounds"][0][1]
    expect(where).to_contain_text("Round 1 of")
    expect(page.locator(".hand .back")).to_have_count(0)
    for key in ("ArrowRight", "ArrowRight", "ArrowRight", "ArrowLeft"):
        page.keyboard.press(key)
    expect(where).to_contain_text("decision 2")
    assert page.get_by_text("Link to this decision").get_attribute("href").endswith("decision=2")
    page.keyboard.press("Space")
    expect(where).not_to_contain_text("decision 2")
    page.keyboard.press("End")
    expect(page.locator(".ending")).to_contain_text("wins the match")
    expect(page.locator(".score").last).to_have_text(f"{match['scores'][0]} pts")
    page.keyboard.press("Home")
    page.get_by_label("View").select_option(str(1 - dealt["seat"]))
    expect(page.locator(f"[data-seat='{dealt['seat']}'] .card:not(.back)")).to_have_count(0)
    assert page.locator(f"[data-seat='{1 - dealt['seat']}'] .card:not(.back)").count() >= 7


def test_a_replay_works_by_keyboard_on_the_site_and_as_a_file(site, page):
    page.goto(f"{site.url}#/matches/3")
    step_through(page, site.log[2])
    site("replay", "cup", 3, "--html", "match.html")
    page.goto((site.folder / "match.html").as_uri())
    step_through(page, site.log[2])


def test_the_standings_follow_a_run_as_it_plays(arena, page):
    flags = ("--single-round", "--tables", 1, "--matches", 10**6, "--no-duplicate", "--out", "run")
    running = arena.start("host", "greedy", "random", *flags)
    arena.wait_for_matches("run")
    page.goto(serve(arena, "run"))
    expect(page.locator("#status")).to_have_text("● playing")
    count = page.locator(".titles p").first
    expect(count).not_to_have_text(count.inner_text())
    running.process.send_signal(signal.SIGINT)
    running.finish(130)
    expect(count).to_contain_text(f"{len(read_log(arena.folder / 'run')):,} matches")


def test_it_serves_no_seed_no_source_and_no_file_and_only_to_its_own_host_name(site):
    def get(path, **headers):
        try:
            with urllib.request.urlopen(
                urllib.request.Request(site.url + path, None, headers)
            ) as got:
                return got.status, got.read().decode()
        except urllib.error.HTTPError as error:
            return error.code, ""

    faulty = next(match for match in site.log if match["faults"])
    assert SOURCE in faulty["faults"][0]["reason"]
    bot = f"api/bot?name={urllib.parse.quote(NAME)}"
    for path in ("api/overview", bot, "api/matches", f"api/matches/{faulty['match']}"):
        status, text = get(path)
        assert status == 200
        assert not any(secret in text for secret in (SOURCE, "hidden-seed", str(site.folder)))
    for path in (
        "run.json",
        "static/../../cup/run.json",
        "api/matches/999",
        "api/matches/1?seat=7",
    ):
        assert get(path)[0] == 404
    assert get("api/overview", Host="elsewhere.example")[0] == get("api/matches?page=x")[0] == 400
    scenes = json.loads(get("api/matches/1?seat=0")[1])["scenes"]
    assert scenes[0]["hands"][0] and scenes[0]["hands"][1] is None
