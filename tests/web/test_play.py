"""A person's seat, in real browsers."""

import json
import re
import signal
import time

import pytest
from browsing import PHONE, fetch, fits, in_both_browsers, in_view, serve
from driver import faults_in, read_log
from playwright.sync_api import expect

from uno_engine.options import PRESETS
from web.match_page import match_on_page

pytestmark = pytest.mark.xdist_group("browsers-2")

READY = "#choices button"
TO_CLICK = ["#uno[aria-pressed=false]", "#choices [class^=face]", "button.slot", READY]
NEXT = f"""selectors => one("{READY}") &&
    (one("#prompt").innerText.includes("match is over") ? "over" : selectors.find(s => one(s)))"""


def open_table(arena, *arguments, afresh=False):
    return serve(arena, *arguments, "--out", "run", command="play", afresh=afresh)


def sit(page, url):
    page.goto(url)
    page.locator("#pace").select_option("0")
    page.wait_for_selector(READY)


def play_to_the_end(page):
    while (found := page.wait_for_function(NEXT, arg=TO_CLICK).json_value()) != "over":
        page.locator(found).first.press("Enter")


def own_actions(match):
    seat = match["bots"].index("human")
    events = [event for events in match["rounds"] for event in events]
    return [event for event in events if event["type"] == "acted" and event["seat"] == seat]


class Client:
    """Does what the page does, without one."""

    def __init__(self, url):
        self.url, self.version = url, ""
        self.headers = {"X-Arena-Token": re.search(r'data-token="(.*?)"', fetch(url)[1])[1]}

    def wait(self):
        while True:
            news = json.loads(
                fetch(f"{self.url}api/table?version={self.version}", **self.headers)[1]
            )
            self.version = news["version"]
            if news["question"] or news["ending"] or news["closed"]:
                return news

    def answer(self, question, action, **headers):
        body = {"question": question["number"], "action": action, "uno": True}
        return fetch(f"{self.url}api/answer", body, **self.headers | headers)[0]


@in_both_browsers
def test_a_match_is_played_logged_reviewed_and_played_again(arena, page):
    table = open_table(arena, "--single-round", "--seed", 3, afresh=True)
    sit(page, table.url)
    play_to_the_end(page)
    review = page.get_by_text("Review this match").get_attribute("href")
    page.keyboard.press("n")
    expect(page.locator(".ending")).to_have_count(0)
    page.goto(table.url + review)
    expect(page.locator(".curve text")).to_have_text("human's chance of winning")
    table.process.send_signal(signal.SIGINT)
    assert "human" in table.finish().stdout
    (match,) = read_log(arena.folder / "run")
    assert sorted(match["bots"]) == ["expert", "human"] and not match["faults"]
    assert any(event["called_uno"] for event in own_actions(match))
    arena("verify", "run")


def test_a_double_click_plays_once_keys_play_and_a_reload_carries_on(arena, page):
    """This seed deals R3 R7 R8 B2 B3 B7 W, and the first turn is on a green card."""
    sit(page, open_table(arena, "--single-round", "--seed", 3).url)
    expect(page.locator("button.slot")).to_have_count(1)
    page.locator("button.slot").dblclick()
    expect(page.locator("#prompt")).to_have_text("Name a colour.")
    page.keyboard.press("r")
    mine = page.locator(".near .card")
    expect(mine).to_have_count(6)
    page.wait_for_selector("button.slot")
    page.locator("button.slot").first.dblclick()
    expect(page.locator(".story li", has_text="you play")).to_have_count(2)
    page.wait_for_selector(READY)
    before = page.locator(".felt").inner_html()
    page.reload()
    page.wait_for_selector(READY)
    expect(page.locator(".story li", has_text="you play")).to_have_count(2)
    assert re.findall("data-card=\\S+", page.locator(".near").inner_html()) == re.findall(
        "data-card=\\S+", before[: before.index("side left")]
    )


def test_nine_bots_and_party_rules_fit_a_phone(arena, page):
    bots = [f"bot{number}=greedy" for number in range(9)]
    page.set_viewport_size(PHONE)
    sit(page, open_table(arena, *bots, "--rules", "party", "--single-round", "--seed", 4).url)
    assert fits(page)
    assert all(in_view(page, part) for part in (".top .card", ".near", ".last-move", "#choices"))
    play_to_the_end(page)
    assert not faults_in(arena.folder / "run")


@pytest.mark.parametrize("preset", PRESETS)
def test_under_any_rules_the_browser_gets_what_the_seat_saw_and_no_more(arena, preset):
    game = ("--rules", preset, "--rule", "target=80", "--seed", "not-for-the-browser")
    client = Client(open_table(arena, "greedy", "random", *game).url)
    while question := (news := client.wait())["question"]:
        assert client.answer(question, question["actions"][0]["text"]) == 200
    assert "not-for-the-browser" not in json.dumps(news)
    seen = match_on_page(f"{client.url}run/matches/1?seat={news['viewer']}")["scenes"]

    def tables(scenes):
        by_moment = {(scene["round"], scene["decision"]): scene for scene in scenes}
        return [[s[key] for key in ("hands", "top", "scores")] for s in by_moment.values()]

    assert tables(news["scenes"]) == tables(seen)
    assert not faults_in(arena.folder / "run")


def test_only_the_page_plays_once_and_only_the_bots_have_a_clock(arena):
    arena.bot("slow.py", "time.sleep(3600)", "import time")
    clock = ("--move-time", "50ms", "--time-bank", "0s", "--single-round", "--seed", 3)
    client = Client(open_table(arena, "slow.py", *clock).url)
    question = client.wait()["question"]
    action = question["actions"][0]["text"]
    assert client.answer(question, action, **{"X-Arena-Token": ""}) == 403
    assert client.answer(question, action, Host="elsewhere.example") == 400
    assert client.answer(question, "nonsense") == 409
    assert fetch(f"{client.url}api/table")[0] == 403
    assert fetch(f"{client.url}run/matches/1")[0] == 404
    time.sleep(0.5)  # The person takes at least ten times as long as a bot may.
    assert [client.answer(question, action) for _ in range(2)] == [200, 409]
    while question := client.wait()["question"]:
        client.answer(question, question["actions"][0]["text"])
    assert {(f["bot"], f["kind"]) for f in faults_in(arena.folder / "run")} == {("slow", "timeout")}


def test_a_table_that_cannot_be_set_says_why(arena):
    assert "room for you and 9 bots" in arena.refuses("play", *["random"] * 10)
    assert "must be on loopback" in arena.refuses("play", "--listen", "0.0.0.0:0")
    arena.write("broken.py", "import no_such_module")
    assert "no_such_module" in arena.refuses("play", "broken.py", "--listen", "127.0.0.1:0")
