"""The standings, a bot's page and the list of matches, in real browsers."""

import re
import shutil
import signal
from urllib.parse import quote, urlsplit

import pytest
from browsing import DESKTOP, PHONE, box, fetch, fits, follow, in_both_browsers, serve
from driver import read_log
from playwright.sync_api import expect

from web.match_page import match_on_page

pytestmark = pytest.mark.xdist_group("browsers-1")

NAME = "<img src=x onerror=alert(1)>%{x}"
SOURCE, PRINTED = "secret_of_the_trade", "printed-in-private"


@pytest.fixture(scope="module")
def site(shared_arena):
    arena = shared_arena
    body = f"{SOURCE} = 1 / (view.rng.random() > 0.02)\nreturn view.legal_actions[0]"
    bots = (f"{NAME}={arena.bot('my.py', body)}", "greedy", "random")
    game = ("--rule", "target=60", "--seed", "the-hidden-seed", "--no-duplicate")
    arena.write("entries/late.docx", "")
    arena.write("entries/loud.py", f"print('{PRINTED}')\nimport no_such_module")
    arena.write("entries/quits.py", f"print('{PRINTED}')\nimport os\nos._exit(3)")
    arena(
        "tournament",
        *bots,
        "--no-sandbox",
        "--entries",
        "entries",
        *game,
        "--matches",
        120,
        "--out",
        "cup",
    )
    arena.url, arena.log = serve(arena, "cup", afresh=True).url, read_log(arena.folder / "cup")
    return arena


@in_both_browsers
@pytest.mark.parametrize("size", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_from_the_standings_to_a_bot_its_fault_and_its_matches(site, page, size):
    page.set_viewport_size(size)
    page.goto(site.url)
    assert page.title() == "Standings of cup · UNO Arena"
    expect(page.locator("#standings .interval")).to_have_count(3)
    expect(page.locator("#heat td[title]")).to_have_count(6)
    expect(page.locator("#standings")).to_contain_text("late.docx")
    expect(page.locator(".chart .line")).to_have_count(3)
    assert fits(page)

    page.locator("#standings").get_by_role("link", name=NAME).click()
    expect(page.locator("h1")).to_have_text(NAME)
    assert page.title() == f"{NAME} in cup · UNO Arena"
    expect(page.get_by_text("error: ZeroDivisionError")).to_be_visible()
    expect(page.locator("#review")).to_contain_text("A cost of 1% is one win fewer")
    assert fits(page)
    page.locator("#faults a").first.click()
    expect(page.locator(".seat.acting .flag")).to_have_text("⚠ error")
    expect(page.locator(".last-move")).to_contain_text("(the referee's move)")
    assert fits(page)

    page.get_by_role("link", name="Matches").click()
    page.get_by_text("Oldest").click()
    expect(page.locator("#matches tbody tr")).to_have_count(20)
    page.locator("[name=bot]").select_option("greedy")
    page.locator("[name=result]").select_option("lost")
    page.get_by_role("button", name="Show").press("Enter")
    lost = [m for m in site.log if "greedy" in m["bots"] and m["bots"][m["winners"][0]] != "greedy"]
    expect(page.get_by_text(f"{len(lost)} found")).to_be_visible()
    assert fits(page)


def test_with_faults_means_the_chosen_bots_and_a_forfeit_says_who_and_why(site, page):
    page.goto(f"{site.url}matches?bot=greedy&faults=1")
    expect(page.locator(".titles")).to_contain_text("Matches 0 found")
    page.goto(f"{site.url}matches?bot={quote(NAME)}&faults=1")
    faulty = [match for match in site.log if match["faults"]]
    expect(page.locator(".titles")).to_contain_text(f"Matches {len(faulty)} found")
    number = max(match["match"] for match in faulty if match["forfeits"])
    said = "forfeits after 3 faults (error)"
    row = page.locator(f"tr[data-key='{number}']")
    expect(row).to_contain_text(f"{said}: ZeroDivisionError")
    row.locator(".open a").click()
    page.get_by_role("button", name="A forfeit at").click()
    expect(page.locator(".story .current")).to_contain_text(said)
    page.keyboard.press("End")
    expect(page.locator(".flag", has_text="forfeited")).to_have_count(1)
    assert said in site("replay", "cup", number).stdout


@in_both_browsers
def test_back_returns_to_the_same_row(site, page):
    page.goto(f"{site.url}matches?page=2")
    link = page.locator("#matches .open a").nth(40)
    link.scroll_into_view_if_needed()
    scrolled, text = page.evaluate("scrollY"), link.inner_text()
    assert scrolled > 500
    follow(link)
    for _ in range(3):
        page.get_by_label("Forward").click()
    page.go_back(wait_until="commit")
    expect(link).to_have_text(text)
    expect(link).to_be_in_viewport()
    assert page.evaluate("scrollY") == pytest.approx(scrolled, abs=1)


@in_both_browsers
def test_after_back_the_filter_boxes_agree_with_the_rows(site, page):
    page.goto(f"{site.url}matches?bot=random")
    page.locator("[name=bot]").select_option("greedy")
    page.get_by_role("button", name="Show").click()
    expect(page).to_have_title(re.compile("Matches of greedy"))
    page.go_back(wait_until="commit")
    expect(page).to_have_title(re.compile("Matches of random"))
    page.wait_for_function("() => document.readyState === 'complete'")
    expect(page.locator("[name=bot]")).to_have_value("random")
    # A page that comes back from the browser's cache is not loaded again.
    page.locator("[name=bot]").select_option("greedy")
    page.evaluate("dispatchEvent(new PageTransitionEvent('pageshow', { persisted: true }))")
    expect(page.locator("[name=bot]")).to_have_value("random")


def test_wrong_addresses_get_help(site, page):
    wrong = {"bot?name=gredy": "Did you mean 'greedy'", "a/b/c": "no page", "matches/999": "999"}
    for path, said in wrong.items():
        assert page.goto(site.url + path).status == 404
        expect(page.locator("main")).to_contain_text(said)
        page.get_by_role("link", name="list of matches").click()
        expect(page.locator("h1")).to_have_text("Matches")


def test_a_chart_follows_the_theme(site, page):
    page.goto(site.url)
    fill = "node => getComputedStyle(node).fill"
    light = page.locator(".chart text").first.evaluate(fill)
    page.emulate_media(color_scheme="dark")
    assert page.locator(".chart text").first.evaluate(fill) != light


@in_both_browsers
def test_live_pages_keep_the_readers_place(arena, page):
    arena.greedy("slow.py", "import time", "def setup(self): time.sleep(0.1)")
    flags = ("--single-round", "--tables", 1, "--matches", 10**6, "--no-duplicate", "--out", "run")
    running = arena.start("host", "slow.py", "random", *flags)
    arena.wait_for_matches("run")
    url = serve(arena, "run").url
    page.set_viewport_size({"width": 390, "height": 400})
    page.goto(url)
    expect(page.locator("#status")).to_have_text("● playing")
    lines, count = page.locator(".chart .line"), page.locator(".titles p")
    expect(lines).to_have_count(2)
    tick = page.locator(".legend [data-key=slow] input")
    tick.press("Space")
    pen, top = lines.get_attribute("class"), box(page, ".legend")["top"]
    for _ in range(2):
        expect(count).not_to_have_text(count.inner_text())
    expect(tick).to_be_focused()
    assert (lines.get_attribute("class"), tick.is_checked()) == (pen, False)
    assert box(page, ".legend")["top"] == pytest.approx(top, abs=1)

    page.goto(f"{url}matches")
    newest = page.locator("#matches .open a").first
    expect(newest).not_to_have_text(newest.inner_text())
    newest.focus()
    held = page.evaluate("document.activeElement.textContent")
    expect(page.locator("#newer")).to_contain_text("newer")
    assert page.evaluate("document.activeElement.textContent") == held
    page.goto(url)
    running.process.send_signal(signal.SIGINT)
    running.finish(130)
    expect(count).to_contain_text(f"{len(read_log(arena.folder / 'run')):,} matches")


def test_a_page_recovers_with_its_server_and_never_mixes_two_runs(site, arena, page):
    shutil.copytree(site.folder / "cup", arena.folder / "cup")
    arena("host", "expert", "random", "--single-round", "--matches", 4, "--out", "other")
    server = serve(arena, "cup")
    page.goto(server.url)
    for folder in ("cup", "other"):
        server.process.kill()
        expect(page.locator("#status")).to_have_text("○ no server")
        server = serve(arena, folder, port=urlsplit(server.url).port)
        expect(page.locator("#status")).to_have_text("")
        expect(page.locator("h1")).to_have_text(folder)
    assert "greedy" not in page.content()


def test_it_serves_no_seed_no_source_and_no_file_and_only_to_its_own_host_name(site):
    faulty = next(match for match in site.log if match["faults"])
    assert SOURCE in faulty["faults"][0]["reason"]
    assert PRINTED in (site.folder / "cup/run.json").read_text()
    pages = ["", "matches", f"matches/{faulty['match']}", f"bot?name={quote(NAME)}"]
    never_played = ["bot?name=loud", "bot?name=quits"]
    for path in (*pages, f"api/matches/{faulty['match']}/review", *never_played):
        status, text = fetch(site.url + path)
        assert status == (404 if path in never_played else 200), path
        for secret in (SOURCE, PRINTED, "hidden-seed", str(site.folder)):
            assert secret not in text, path
    assert "no_such_module" in fetch(site.url)[1]
    for path in ("run.json", "static/../../cup/run.json", "matches/999", "matches/1?seat=7"):
        assert fetch(site.url + path)[0] == 404
    assert fetch(site.url, Host="elsewhere.example")[0] == 400
    assert fetch(f"{site.url}matches?page=x")[0] == 400
    scenes = match_on_page(f"{site.url}matches/1?seat=0")["scenes"]
    assert scenes[0]["hands"][0] and scenes[0]["hands"][1] is None


@pytest.fixture(scope="module")
def report(site):
    site("report", "cup", "--out", "out", "--replay", 3)
    return site.folder / "out"


@in_both_browsers
def test_a_reports_site_and_feedback_work_from_files(report, page):
    page.set_viewport_size(PHONE)
    page.goto((report / "site/index.html").as_uri())
    expect(page.locator(".chart .line")).to_have_count(3)
    assert fits(page)
    page.locator("#standings").get_by_role("link", name=NAME).click()
    expect(page.locator("h1")).to_have_text(NAME)
    page.get_by_role("link", name="Matches").click()
    follow(page.locator(".open a"))
    page.get_by_label("Forward").click()
    expect(page.locator(".where")).to_contain_text("decision 1")
    page.goto((report / "entrants/greedy/index.html").as_uri())
    page.locator("#standing a[href*=matches]").first.click()
    expect(page.locator(".chance")).to_contain_text("greedy's chance of winning")
