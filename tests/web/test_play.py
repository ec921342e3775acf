"""A person's seat, in real browsers."""

import json
import re
import signal
import time

import pytest
from browsing import PHONE, box, fetch, fits, in_both_browsers, in_view, is_on_top, serve
from driver import SHORT_ROUNDS, faults_in, read_log
from playwright.sync_api import expect

from arena.analysis.replay_frames import ReplayFrame
from arena.human.questions import Prompt
from uno_engine import Acted, Action, Phase, Rules
from uno_engine.options import PRESETS
from uno_engine.words.events import SeatNames
from web.match_page import match_on_page

pytestmark = pytest.mark.xdist_group("browsers-1")

READY = ".felt button"
# The key that a keen player would press next, or "over" once the match's sheet is up.
NEXT_KEY = """() => one(".ending") ? "over" :
    ["#uno[aria-pressed=false]", ".colors > button", ".swap-with", "button.slot",
        ".felt [data-key]"].map((selector) => one(selector)?.dataset.key).find(Boolean)"""


def open_table(arena, *arguments, afresh=False):
    return serve(arena, *arguments, "--out", "run", command="play", afresh=afresh)


def sit(page, url):
    page.goto(url)
    page.locator("#pace").select_option("0")
    page.wait_for_selector(READY)


def play_to_the_end(page):
    """By keyboard alone."""
    page.evaluate("document.activeElement.blur()")
    while (key := page.wait_for_function(NEXT_KEY).json_value()) != "over":
        page.keyboard.press(key)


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
            if news["question"] or news["result"] or news["closed"]:
                return news

    def answer(self, question, action, **headers):
        body = {"question": question["number"], "action": action, "uno": True}
        return fetch(f"{self.url}api/answer", body, **self.headers | headers)[0]


@in_both_browsers
def test_a_match_is_played_logged_reviewed_and_played_again(arena, page):
    table = open_table(arena, "--single-round", "--seed", 3, afresh=True)
    sit(page, table.url)
    play_to_the_end(page)
    ending = page.locator(".ending").inner_text()
    looks_won = page.locator(".sheet.won .cup").count() == 1
    page.get_by_text("Review this match").press("Enter")
    expect(page.locator(".chance")).to_contain_text("human's chance of winning")
    page.get_by_role("link", name="Your table").press("Enter")
    expect(page.locator(".ending")).to_have_text(ending)
    page.keyboard.press("n")
    expect(page.locator(".ending")).to_have_count(0)
    table.process.send_signal(signal.SIGINT)
    assert "human" in table.finish().stdout
    (match,) = read_log(arena.folder / "run")
    assert sorted(match["bots"]) == ["expert", "human"] and not match["faults"]
    has_won = match["winners"] == [match["bots"].index("human")]
    assert ending == ("You win the match" if has_won else "expert wins the match")
    assert looks_won == has_won
    assert any(event["called_uno"] for event in own_actions(match))
    arena("verify", "run")


def test_a_double_click_plays_once_keys_play_and_a_reload_carries_on(arena, page):
    """This seed deals R3 R7 R8 B2 B3 B7 W, and the first turn is on a green card."""
    sit(page, open_table(arena, "--single-round", "--seed", 3).url)
    expect(page.locator("button.slot")).to_have_count(1)
    page.locator("button.slot").dblclick()
    expect(page.locator(".colors")).to_contain_text("Name a colour")
    page.keyboard.press("r")
    mine = page.locator(".near .card")
    expect(mine).to_have_count(6)
    page.wait_for_selector("button.slot")
    page.locator("button.slot").first.dblclick()
    expect(page.locator(".story li", has_text="you play")).to_have_count(2)
    page.wait_for_selector(READY)
    before = page.locator(".near").inner_html()
    page.reload()
    page.wait_for_selector(READY)
    expect(page.locator(".story li", has_text="you play")).to_have_count(2)
    assert re.findall("data-card=\\S+", page.locator(".near").inner_html()) == re.findall(
        "data-card=\\S+", before
    )


def test_nine_bots_and_party_rules_fit_a_phone(arena, page):
    bots = [f"bot{number}=greedy" for number in range(9)]
    page.set_viewport_size(PHONE)
    sit(page, open_table(arena, *bots, "--rules", "party", "--single-round", "--seed", 4).url)
    assert fits(page)
    assert all(in_view(page, part) for part in (".top .card", ".near", ".dock", "#choices"))
    play_to_the_end(page)
    assert is_on_top(page, ".sheet tbody tr, .sheet .foot > *")
    assert not faults_in(arena.folder / "run")


def test_on_a_phone_uno_and_back_stay_in_reach_while_a_colour_or_a_seat_is_chosen(arena, page):
    """This seed deals B7 W, and the first turn is on B4."""
    game = ("--rules", "party", "--rule", "hand_size=2", "--single-round", "--seed", 311)
    page.set_viewport_size(PHONE)
    sit(page, open_table(arena, *(f"bot{n}=greedy" for n in range(9)), *game).url)
    page.evaluate("scrollTo(0, 0)")
    page.get_by_role("button", name="Wild").click()
    assert is_on_top(page, "#uno, #back, .colors > button")
    colors, card = box(page, ".colors"), box(page, ".picked")
    assert 0 < card["top"] - colors["bottom"] < 40
    page.locator("#back").click()
    page.get_by_role("button", name="blue 7").click()
    expect(page.locator(".seat .swap-with span")).to_have_text(["Take 2 cards"] * 9)
    assert is_on_top(page, "#uno, #back, .swap-with") and fits(page)
    page.locator("#uno").click()
    page.locator("[data-seat='6'] .swap-with").click()
    expect(page.locator(".story")).to_contain_text(re.compile(r"and pick bot\d and call UNO"))


def test_a_challenge_says_what_it_risks_and_shows_at_both_seats(arena, page):
    """This seed gives both seats a W4, and the bot, which also holds red, the first turn on red."""
    bot = arena.bot("bluffer.py", "return 'W4:B' if 'W4' in view.hand else view.legal_actions[0]")
    sit(page, open_table(arena, bot, "--rules", "party", "--single-round", "--seed", 49).url)
    expect(page.locator("#prompt")).to_have_text(
        "bluffer played Wild Draw Four on you. It is a bluff if they held red. "
        "Stack Wild Draw Four to pass on 8 cards."
    )
    expect(page.locator(".top .card")).to_have_class("card face-B")
    expect(page.locator("[data-seat='1'] .back")).to_have_count(6)
    page.get_by_role("button", name="Right: they draw 4. Wrong: you draw 6.").click()
    expect(page.locator(".near .sign")).to_have_text(["Challenge!"])
    expect(page.locator("[data-seat='1'] .sign")).to_have_text(["Bluff!", "+4"])
    expect(page.locator("[data-seat='1'] .card:not(.back)")).to_have_count(6)
    expect(page.locator("[data-seat='1'] .back")).to_have_count(4)


def test_the_person_makes_their_forced_moves_unless_they_choose_otherwise(arena, page):
    """This seed's first turn has nothing to play on G4, and draws G6."""
    game = ("--rule", "force_play=true", "--single-round", "--seed", 58)
    sit(page, open_table(arena, *game).url)
    mine, prompt = page.locator(".near .card"), page.locator("#prompt")
    expect(prompt).to_have_text("Your turn. Nothing matches.")
    expect(mine).to_have_count(7)
    page.get_by_role("button", name="Take from the stock").click()
    for _ in range(2):
        expect(prompt).to_have_text("You drew green 6 and must play it.")
        expect(mine).to_have_count(8)
        page.reload()
    page.get_by_label("Move for me").check()
    expect(page.locator(".story")).to_contain_text("you play green 6")
    page.get_by_label("Move for me").uncheck()
    play_to_the_end(page)
    assert read_log(arena.folder / "run")[0]["thinking_us"][:2] == [None, None]


def test_on_a_phone_a_forfeit_ends_with_the_winner_and_a_flag(arena, page):
    name = "a_bot_with_quite_a_long_name"
    page.set_viewport_size(PHONE)
    sit(page, open_table(arena, f"{name}={arena.bot('b.py', '1 / 0')}", "--seed", 3).url)
    page.evaluate("scrollTo(0, 0)")
    play_to_the_end(page)
    expect(page.locator(".ending")).to_have_text("You win the match")
    expect(page.locator(".scores p")).to_contain_text("forfeits after 3 faults (error).")
    assert is_on_top(page, ".ending, .scores p, .foot > *")
    expect(page.locator(".seat:not(.near) .flag")).to_have_text("forfeited")


def test_a_forfeit_shows_at_its_moment_while_the_others_play_on(arena, page):
    bots = (f"boom={arena.bot('b.py', '1 / 0')}", "greedy")
    table = open_table(arena, *bots, "--rule", "target=250", "--seed", 5)
    sit(page, table.url)
    while (key := page.wait_for_function(NEXT_KEY).json_value()) not in ("n", "over"):
        page.keyboard.press(key)
    expect(page.get_by_role("button", name="Next round")).to_be_visible()
    expect(page.locator(".sheet tbody tr").last).to_contain_text("boomforfeited")
    expect(page.get_by_label("boom", exact=True).locator(".flag")).to_have_text("forfeited")
    expect(page.locator(".story .error")).to_have_text("boom forfeits after 3 faults (error).")
    play_to_the_end(page)

    def when(scenes):
        return next((scene["round"], scene["public"]) for scene in scenes if scene["forfeit"])

    live = page.evaluate("state.scenes")
    assert when(live) == when(match_on_page(f"{table.url}run/matches/1")["scenes"])
    page.get_by_text("Review this match").click()
    expect(page.locator(".seat.near .plate b")).to_have_text("human")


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
        return [
            [s[key] for key in ("hands", "top", "scores", "outcome")] for s in by_moment.values()
        ]

    def signs(scenes):
        return [sign for scene in scenes for sign in (*scene["effects"], *scene["shown"].items())]

    assert tables(news["scenes"]) == tables(seen)
    assert signs(news["scenes"]) == signs(seen)
    forced = [s["decision"] for s in seen if s["forced"] and s["seat"] == news["viewer"]]
    assert [s["decision"] for s in news["scenes"] if s["question"]] == forced
    assert not faults_in(arena.folder / "run")


def test_a_persons_matches_are_numbered_without_gaps(arena):
    client = Client(open_table(arena, "greedy", "random", "--single-round", *SHORT_ROUNDS).url)
    for number in (1, 2, 3):
        while question := (news := client.wait())["question"]:
            client.answer(question, question["actions"][0]["text"])
        assert news["review"].startswith(f"run/matches/{number}?")
        if number < 3:
            fetch(f"{client.url}api/again", {"match": number}, **client.headers)
    assert [match["match"] for match in read_log(arena.folder / "run")] == [1, 2, 3]
    arena("verify", "run")


@pytest.mark.parametrize(
    ("played", "aim"),
    [("R7>0", ["to swap hands with you,"]), ("R7>2", ["to swap hands with cy,"]), ("R5", [])],
)
def test_the_prompt_to_jump_in_says_whom_a_seven_is_aimed_at(played, aim):
    card, acted = played[:2], Acted(1, Action.parse(played), Phase.TURN, False)
    frames = [ReplayFrame(1, 0, None), ReplayFrame(1, 1, 1, 1, acted, top=card, hand_sizes=[5] * 3)]
    answers, seats = [Action.parse(card), Action.parse("pass")], SeatNames(["me", "bo", "cy"], 0)
    prompt = Prompt(Phase.JUMP_IN, answers, frames, seats, Rules.preset("party")).data()["prompt"]
    assert prompt == ["bo played", {"card": card}, *aim, "and you hold the same card."]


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
