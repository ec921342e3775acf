"""What the card table shows, and that a phone shows all of it."""

import re

import pytest
from browsing import PHONE, box, is_on_top, serve
from driver import read_log
from playwright.sync_api import expect

from arena.web.rendering import STATIC
from web.match_page import match_on_page

pytestmark = pytest.mark.xdist_group("browsers-2")

WILD = """
    def choose(self, view):
        if self.fails and view.rng.random() < 0.2:
            raise ValueError("a long reason, " * 8 + "and its end")
        return "challenge" if "challenge" in view.legal_actions else super().choose(view)

    def setup(self, fails=False):
        self.fails = fails

    def call_uno(self, view, action):
        return view.rng.random() < 0.5
    """
SIGNS = {
    "skipped": lambda event: "Skipped",
    "judged": lambda event: "Bluff!" if event["guilty"] else "No bluff",
    "drew": lambda event: {"penalty": "+%d", "uno": "No UNO +%d"}.get(event["reason"], "").replace(
        "%d", str(event["count"])
    ),
    "acted": lambda event: (
        "UNO!" * event["called_uno"]
        or {"catch": "Catch!", "challenge": "Challenge!"}.get(event["action"])
    ),
}


@pytest.fixture(scope="module")
def four(shared_arena):
    arena = shared_arena
    bot = arena.greedy("wild.py", body=WILD)
    arena.greedy("fails.py", body=WILD.replace("fails=False", "fails=True"))
    bots = [f"a_long_name_{n}={bot}" for n in range(3)]
    game = ("--rules", "party", "--rule", "target=400", "--seed", 1, "--no-duplicate")
    arena("host", *bots, "fails.py", *game, "--matches", 1, "--out", "four")
    return f"{serve(arena, 'four').url}matches/1", read_log(arena.folder / "four")[0]


def test_what_happens_to_a_seat_shows_at_that_seat(four, page):
    url, match = four
    wanted, decision, player = {}, 0, None
    for event in (event for events in match["rounds"] for event in events):
        if event["type"] == "round_started":
            player = None
        elif event["type"] == "acted":
            decision += 1
            player = event["seat"] if event["action"][0].isupper() else player
        if player is None:
            continue
        if event["type"] == "reversed":
            wanted["Reverse"] = decision, player
        elif text := event["type"] in SIGNS and SIGNS[event["type"]](event):
            wanted[text] = decision, event["seat"]
    assert {"Skipped", "Reverse", "+2", "UNO!", "Catch!", "No UNO +2", "Challenge!"} < set(wanted)
    page.goto(url)
    for text, (decision, seat) in wanted.items():
        page.evaluate(f"jump(timeline.placeOf({decision}))")
        assert text in page.locator(f"[data-seat='{seat}'] .sign").all_inner_texts()


def test_a_challenge_shows_the_hand_only_to_its_two_seats(four):
    url, match = four
    judged = [e for events in match["rounds"] for e in events if e["type"] == "judged"]
    for seat in range(4):
        scenes = match_on_page(f"{url}?seat={seat}")["scenes"]
        seen = [e for e in judged if seat in (e["seat"], e["challenger"])]
        assert [s["shown"] for s in scenes if s["shown"]] == [
            {str(e["seat"]): e["cards"]} for e in seen
        ]
    assert judged


def test_on_a_phone_no_words_under_the_piles_are_cut(four, page):
    url, _ = four
    scenes = match_on_page(url)["scenes"]
    page.set_viewport_size(PHONE)
    page.goto(url)
    for key, words in {
        "fault": "a long reason",
        "sources": "hands move",
        "forfeit": "3 faults",
    }.items():
        place = next(n for n, scene in enumerate(scenes) if scene[key] and not scene["outcome"])
        page.evaluate(f"jump({place})")
        expect(page.locator(".last-move")).to_contain_text(words)
        said, felt = box(page, ".last-move"), box(page, ".felt")
        assert (
            felt["top"]
            < said["top"]
            < box(page, ".last-move p:last-child")["bottom"]
            <= said["bottom"]
        )
        assert is_on_top(page, ".last-move")


def test_on_a_phone_four_hands_show_their_ranks_and_the_top_card_is_the_largest(four, page):
    url, _ = four
    page.set_viewport_size(PHONE)
    for view in ("?seat=0", ""):
        page.goto(url + view)
        heights = page.evaluate("all('.hand .card').map((card) => card.clientHeight)")
        assert len(heights) >= 28 and max(heights) < page.evaluate("one('.top .card').clientHeight")
    assert min(heights) >= 40
    assert page.evaluate(
        """all(".hand .rank").every((rank) => {
            const { left, right, top, bottom } = rank.getBoundingClientRect();
            const hit = document.elementFromPoint(right - 1, (top + bottom) / 2);
            return hit.closest(".card") === rank.closest(".card");
        })"""
    )


def test_on_a_phone_a_shared_win_names_every_winner(shared_arena, page):
    """With one card each, whoever is left with a 0 ties with the seat that went out."""
    arena, bots = shared_arena, [f"a_long_name_that_they_share_{n}=greedy" for n in range(10)]
    rules = ("--rule", "hand_size=1", "--rule", "scoring=penalty", "--rule", "target=1")
    arena("host", *bots, *rules, "--seed", 1, "--no-duplicate", "--matches", 10, "--out", "ten")
    match = next(m for m in read_log(arena.folder / "ten") if len(m["winners"]) > 1)
    arena("replay", "ten", match["match"], "--seat", 0, "--html", "shared.html")
    page.set_viewport_size(PHONE)
    page.goto((arena.folder / "shared.html").as_uri())
    page.keyboard.press("End")
    expect(page.locator(".ending")).to_contain_text("share the match")
    for seat in match["winners"]:
        expect(page.locator(".ending")).to_contain_text(match["bots"][seat][-2:])
    expect(page.locator(".sheet tr.won")).to_have_count(len(match["winners"]))
    assert is_on_top(page, ".ending, .sheet tr.won")


TOO_NEW = r"""(?x) \.groupBy\( | withResolvers | fromAsync | Iterator\. | URL\.parse\(
    | \.(union|intersection|difference|isSubsetOf|isSupersetOf|isDisjointFrom|checkVisibility)\(
    | \.(keys|values|entries)\(\)\.\w | startViewTransition | light-dark\( | \w\(from\s | ^\s+&
    | @starting-style | @scope | anchor-name | text-wrap | field-sizing | content-visibility
    | scrollbar-(width|color|gutter) | (?<!-webkit-)backdrop-filter """


def test_the_pages_use_none_of_the_usual_things_that_safari_17_lacks():
    for path in STATIC.glob("*.*s"):
        text = path.read_text(encoding="utf-8")
        assert not re.search(TOO_NEW, text, re.MULTILINE), path.name
        assert text.count(" user-select") == text.count("-webkit-user-select"), path.name
