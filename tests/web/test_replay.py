"""The replay's table, in real browsers."""

import itertools
import json
import math
import re

import pytest
from browsing import PHONE, box, fits, in_both_browsers, in_view, serve
from driver import read_log
from hypothesis import given, settings
from playwright.sync_api import expect
from positions import games, wander

from arena.analysis.table_state import TableState
from web.match_page import match_on_page

pytestmark = pytest.mark.xdist_group("browsers-1")

SIDES = [("left", "right"), ("top", "bottom")]
CARELESS = """
view.note("a note of mine")
return view.legal_actions[-1 if view.rng.random() < 0.3 else 0]
"""


@pytest.fixture(scope="module")
def site(shared_arena):
    arena = shared_arena
    game = ("--rule", "target=150", "--rule", "jump_in=true", "--seed", 2, "--matches", 4)
    arena("host", arena.bot("careless.py", CARELESS), "expert", *game, "--out", "run")
    arena.url, arena.log = serve(arena, "run").url, read_log(arena.folder / "run")
    return arena


@pytest.fixture(scope="module")
def crowd(shared_arena):
    bots = [f"a_long_name_that_students_share_{n}_final=greedy" for n in range(10)]
    game = ("--rules", "party", "--single-round", "--seed", 1, "--matches", 1)
    shared_arena("host", *bots, *game, "--no-duplicate", "--out", "ten")
    return serve(shared_arena, "ten").url


def step_through(page, match):
    where, dealt = page.locator(".where"), match["rounds"][0][1]
    expect(where).to_contain_text("Round 1 of")
    expect(page.locator(".hand .back")).to_have_count(0)
    for key in ("ArrowRight", "ArrowRight", "ArrowRight", "ArrowLeft"):
        page.keyboard.press(key)
    expect(where).to_contain_text("decision 2")
    page.wait_for_function("() => location.href.includes('decision=2')")
    page.reload()
    expect(where).to_contain_text("decision 2")
    page.keyboard.press("Space")
    expect(where).not_to_contain_text("decision 2")
    page.keyboard.press("End")
    expect(page.locator(".ending")).to_contain_text("wins the match")
    expect(page.locator("[data-seat='0'] .score")).to_have_text(f"{match['scores'][0]} pts")
    page.keyboard.press("Home")
    page.locator("#view").select_option(str(1 - dealt["seat"]))
    expect(page.locator(f"[data-seat='{dealt['seat']}'] .card:not(.back)")).to_have_count(0)
    expect(
        page.locator(f"[data-seat='{1 - dealt['seat']}'] .card:not(.back)").nth(6)
    ).to_be_visible()


@pytest.fixture(scope="module")
def saved(site):
    site("replay", "run", 3, "--html", "match.html")
    return site.folder / "match.html"


@in_both_browsers
def test_a_replay_works_by_keyboard_on_the_site_and_as_a_file(site, saved, page):
    page.goto(f"{site.url}matches/3")
    assert page.title() == "Match 3 of run · UNO Arena"
    step_through(page, site.log[2])
    page.goto(saved.as_uri())
    step_through(page, site.log[2])


def test_a_file_of_one_round_has_no_other(site, page):
    match = next(match for match in site.log if len(match["rounds"]) > 2)
    site("replay", "run", match["match"], "--round", 2, "--html", "round.html")
    page.goto((site.folder / "round.html").as_uri())
    for key in ("Home", "End"):
        page.keyboard.press(key)
        expect(page.locator(".where")).to_contain_text("Round 2 of")
    expect(page.locator(".ending")).to_have_count(0)
    expect(page.locator(".banner h2")).to_contain_text("wins round 2")
    totals = [e["points"] for events in match["rounds"][:2] for e in events if "points" in e]
    for seat in (0, 1):
        total = page.locator(f"[data-row='{seat}'] .total")
        expect(total).to_have_text(str(totals[0][seat] + totals[1][seat]))

    curve, slider = box(page, ".curve .line"), box(page, ".marks")
    assert (curve["left"], curve["right"]) == pytest.approx(
        (slider["left"], slider["right"]), abs=3
    )
    first, last = page.evaluate("[match.scenes[0].decision, match.scenes.at(-1).decision]")
    named = re.findall(r"ecision (\d+)", page.locator("#match-review").inner_text())
    assert named and all(first < int(number) <= last + 1 for number in named)


def test_the_curve_has_the_worst_decisions_and_the_notes(site, page):
    seat = site.log[0]["bots"].index("careless")
    page.goto(f"{site.url}matches/1?review={seat}")
    expect(page.locator(".curve .line")).to_have_count(1)
    notes = page.locator(".marks .note").evaluate_all("marks => marks.map(mark => mark.title)")
    assert " ".join(notes).count("A note") == len(site.log[0]["notes"])
    page.locator(".marks .worst").first.press("Enter")
    expect(page.locator(".story .current")).to_contain_text("a note of mine")
    verdict = page.locator(".story .current .error").inner_text().removeprefix("▲ ")
    assert verdict in " ".join(site("review", "run", 1, "--bot", "careless").stdout.split())


def test_a_review_whose_response_is_cut_off_is_fetched_again(site, page):
    page.route("**/review?*", lambda route: route.fulfill(body='{"chances": [0.'), times=1)
    page.goto(f"{site.url}matches/1")
    expect(page.locator(".curve .line")).to_have_count(1)


def test_the_curve_has_a_scale_takes_clicks_and_has_marks_that_lie_apart(site, page):
    page.set_viewport_size(PHONE)
    page.goto(f"{site.url}matches/1?review={site.log[0]['bots'].index('careless')}")
    expect(page.locator(".curve text")).to_have_text(["0%", "50%", "100%"])
    marks = page.locator(".marks button").evaluate_all(
        "marks => marks.map(mark => mark.getBoundingClientRect().toJSON())"
    )
    for a, b in itertools.combinations(marks, 2):
        assert any(a[end] <= b[start] or b[end] <= a[start] for start, end in SIDES)

    expect(page.locator(".curve .costly")).to_have_count(
        page.locator("#match-review p button").count()
    )

    page.locator(".curve").scroll_into_view_if_needed()
    line = box(page, ".curve .line")
    page.mouse.click(line["left"] + line["width"] * 0.75, line["top"] + line["height"] / 2)
    slider = page.locator(".timeline input")
    share = int(slider.input_value()) / int(slider.get_attribute("max"))
    assert share == pytest.approx(0.75, abs=0.02)


def test_on_a_phone_a_tap_on_a_decision_brings_the_table_into_view(site, page):
    page.set_viewport_size(PHONE)
    page.emulate_media(reduced_motion="reduce")
    page.goto(f"{site.url}matches/1?review={site.log[0]['bots'].index('careless')}")
    for decision in ("#match-review p button", ".story li:visible"):
        page.locator(decision).last.scroll_into_view_if_needed()
        assert not in_view(page, ".top .card")
        page.locator(decision).last.click()
        assert in_view(page, ".top .card") and in_view(page, ".controls")


def test_the_speed_sets_how_long_a_step_is_shown(site, page):
    page.goto(f"{site.url}matches/3?seat=0")
    page.evaluate("window.waits = []; window.setTimeout = (act, wait) => waits.push([act, wait])")
    page.keyboard.press("Space")
    for speed in ("4", "0.5"):
        page.get_by_label("Speed").select_option(speed)
    usual, *others = page.evaluate("waits.filter(([act]) => act === playOn).map((w) => w[1])")
    assert others == [usual / 4, usual * 2]


@in_both_browsers
def test_space_plays_after_a_click_and_a_reload_keeps_the_curve(site, page):
    scenes = match_on_page(f"{site.url}matches/1")["scenes"]
    page.goto(f"{site.url}matches/1")
    whose = page.locator("#match-review select").input_value()
    steps = next(n for n, scene in enumerate(scenes) if scene["seat"] not in (None, int(whose)))
    for _ in range(steps):
        page.get_by_label("Forward").click()
    page.wait_for_function(f"() => location.search.includes('decision={steps}')")
    page.reload()
    expect(page.locator("#match-review select")).to_have_value(whose)
    page.get_by_label("Back").click()
    page.keyboard.press("Space")
    expect(page.locator("#play")).to_have_text("Pause")


def test_the_story_goes_back_to_the_deal_by_the_cards_names_and_the_rules_are_at_hand(site, page):
    page.goto(f"{site.url}matches/3")
    page.keyboard.press("End")
    story = page.locator(".story")
    expect(story.locator("h3")).to_have_count(len(site.log[2]["rounds"]))
    assert "Draw Two" in story.inner_text()
    assert not re.search(r"\b([RYGB][\dSRD]|W4?)\b", story.inner_text())
    story.locator("li").last.click()
    expect(page.locator(".where")).to_have_text(re.compile("Round 1 of .*the deal"))
    expect(page.locator(".over-table")).to_contain_text("First to 150")
    page.keyboard.press("?")
    expect(page.get_by_role("dialog")).to_contain_text("you may jump in")


def test_nothing_moves_for_a_reader_who_asks_for_that(site, page):
    step = "() => (KEYS.ArrowRight(), document.getAnimations().length)"
    page.emulate_media(reduced_motion="reduce")
    page.goto(f"{site.url}matches/3?seat=0")
    assert not any(page.evaluate(f"Array.from(match.scenes.slice(0, 150), {step})"))
    page.emulate_media(reduced_motion="no-preference")
    page.keyboard.press("Home")
    assert page.evaluate(step)


def test_a_seats_decision_numbers_have_no_gap_to_tell_of_a_kept_card(site):
    match, seat = next(
        (match, 1 - event["seat"])
        for match in site.log
        for event in itertools.chain(*match["rounds"])
        if event.get("action") == "pass" and event["phase"] in ("drawn", "jump_in")
    )
    number = match["match"]
    printed = site("replay", "run", number, "--seat", seat, "--html", "seat.html").stdout
    saved = re.search(r'id="match">(.*)</script>', (site.folder / "seat.html").read_text())[1]
    served = match_on_page(f"{site.url}matches/{number}?seat={seat}")
    assert json.loads(saved) == {"views": [served], "reviews": {}}
    numbers = [scene["decision"] for scene in served["scenes"] if scene["seat"] is not None]
    assert numbers == list(range(1, len(numbers) + 1))
    assert len(numbers) < len(match["thinking_us"])
    printed = site("replay", "run", number, "--seat", seat).stdout
    assert [int(n) for n in re.findall(r"^ +(\d+)[ ·!] ", printed, re.MULTILINE)] == numbers


@in_both_browsers
def test_ten_seats_fit_a_phone_in_their_order_and_the_buttons_stay_put(crowd, page):
    page.set_viewport_size(PHONE)
    page.goto(f"{crowd}matches/1")
    assert fits(page)
    assert all(in_view(page, part) for part in (".top .card", ".last-move", ".controls"))
    assert len(set(page.locator(".plate b").all_inner_texts())) == 10
    assert page.evaluate("all('.plate b').every(name => name.scrollWidth <= name.clientWidth)")

    def centre(selector):
        found = box(page, selector)
        return found["x"] + found["width"] / 2, found["y"] + found["height"] / 2

    x, y = centre(".middle")
    seats = [centre(f"[data-seat='{seat}']") for seat in range(10)]
    angles = [math.atan2(seat_y - y, seat_x - x) for seat_x, seat_y in seats]
    clockwise = [(angle - angles[0]) % math.tau for angle in angles]
    assert clockwise == sorted(clockwise)

    forward = centre("[aria-label=Forward]")
    for _ in range(20):
        page.mouse.click(*forward)
    expect(page.locator(".where")).to_contain_text("decision 20")
    scenes = match_on_page(f"{crowd}matches/1")["scenes"]
    due = max(scenes, key=lambda scene: scene["penalty"])
    page.goto(f"{crowd}matches/1?decision={due['decision']}")
    expect(page.locator(".penalty")).to_have_text(f"+{due['penalty']} due")


@given(games())
@settings(max_examples=40)
def test_the_board_shows_the_engines_penalty(game):
    board, applied = None, 0
    for r in wander(*game):
        board = board or TableState(len(r.hands))
        for event in r.events[applied:]:
            board.apply(event)
        applied = len(r.events)
        if r.phase in ("turn", "drawn", "penalty"):
            assert board.penalty == r.view(r.seat).penalty
