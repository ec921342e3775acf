import pytest
from positions import cards, hand, legal, play, position, sizes

from uno_engine import Drew, Reshuffled


def test_a_card_matches_by_colour_number_or_symbol():
    assert cards(position(["R1 G5 G6 BS", "Y1"], "R5")) == "R1 G5"
    assert cards(position(["R1 G5 BS BR", "Y1"], "RS")) == "R1 BS"


def test_on_a_wild_only_the_named_colour_matches():
    assert cards(position(["R0 G5 B1 Y0", "Y1"], "W:G")) == "G5"


def test_a_wild_is_always_legal_and_may_name_the_active_colour():
    r = play(position(["W R1 R2", "Y1"], "R5", preset="lowest-wins"), "W:R")
    assert (r.top, r.color) == ("W", "R")


@pytest.mark.parametrize(
    ("held", "options", "playable"),
    [
        ("W4 R1", {"wild_draw_four": "enforced"}, "R1"),
        ("W4 G5 W", {"wild_draw_four": "enforced"}, "G5 W W4"),
        ("W4 G5", {"wild_draw_four": "enforced", "wild_draw_four_barred_by": "any_match"}, "G5"),
        ("W4 W", {"wild_draw_four": "enforced", "wild_draw_four_barred_by": "any_match"}, "W W4"),
        ("W4 R1", {"wild_draw_four": "challenge"}, "R1 W4"),
        ("W4 R1", {"wild_draw_four": "free"}, "R1 W4"),
    ],
)
def test_a_barred_wild_draw_four_is_illegal_only_when_enforced(held, options, playable):
    assert cards(position([held, "Y1"], "R5", **options)) == playable


def test_off_colour_actions_are_legal_only_while_no_card_matches():
    assert cards(position(["GS BR YD G1 W", "Y1"], "R5", off_color_actions=True)) == "YD GS BR W"
    assert cards(position(["GS G5", "Y1"], "R5", off_color_actions=True)) == "G5"
    assert cards(position(["GS", "Y1"], "R5")) == ""


def test_draw_is_legal_when_nothing_is_playable_or_under_voluntary_draw():
    assert legal(position(["R1", "Y1"], "R5")) == "R1 draw"
    assert legal(position(["R1", "Y1"], "R5", voluntary_draw=False)) == "R1"
    assert legal(position(["G1", "Y1"], "R5", voluntary_draw=False)) == "draw"


def test_after_a_playable_draw_only_that_card_and_pass_are_legal():
    r = play(position(["R1 G2", "Y1", "Y2"], "R5", "R9"), "draw")
    assert (legal(r), r.seat, r.phase) == ("R9 pass", 0, "drawn")
    assert (play(r, "pass").seat, hand(r, 0)) == (1, "R1 R9 G2")


def test_force_play_removes_pass():
    assert legal(play(position(["G2", "Y1"], "R5", "R9", force_play=True), "draw")) == "R9"


def test_a_drawn_card_is_judged_on_the_whole_hand():
    r = play(position(["R1", "Y1"], "R5", "W4", wild_draw_four="enforced"), "draw")
    assert r.seat == 1
    r = play(position(["R1", "Y1"], "R5", "GS", off_color_actions=True), "draw")
    assert r.seat == 1


def test_an_unplayable_draw_ends_the_turn():
    r = play(position(["G2", "Y1"], "R5", "B9 R9"), "draw")
    assert (r.seat, hand(r, 0)) == (1, "G2 B9")


def test_draw_until_playable_draws_within_the_one_draw_and_stops_at_any_playable_card():
    r = play(position(["G2", "Y1"], "R5", "B9 B8 GS R1", preset="lowest-wins"), "draw")
    assert (hand(r, 0), legal(r)) == ("G2 GS B8 B9", "GS")


def test_a_kept_card_and_an_unplayable_card_look_the_same_to_the_others():
    kept = play(position(["G2", "Y1"], "R5", "R9"), "draw", "pass")
    unplayable = play(position(["G2", "Y1"], "R5", "B9"), "draw")
    assert kept.view(1) == unplayable.view(1)
    assert kept.view(1).events[-1] == Drew(0, 1, (), "turn")


def test_an_empty_stock_is_made_from_all_the_discards_but_the_top():
    r = play(position(["G2", "Y1"], "R5", rest="discards"), "draw")
    assert (r.discards, len(r.stock)) == (("R5",), 104)
    assert Reshuffled(105) in r.events


def test_with_no_discards_a_seat_draws_what_there_is_and_the_rest_is_forgiven(all_but):
    r = play(position(["W4 G1", all_but("W4 G1 R5")], "R5"), "W4:G", "accept")
    assert (sizes(r), r.seat, r.view(0).penalty) == ([1, 106], 0, 0)


def test_a_draw_that_finds_no_card_ends_the_turn(all_but):
    r = play(position(["G1", all_but("G1 R5")], "R5", draw_until_playable=True), "draw")
    assert (sizes(r), r.seat) == ([1, 106], 1)


@pytest.mark.parametrize(
    ("action", "reason"),
    [
        ("R5", "played R5 on B7, which matches neither colour nor number. Legal: B2, draw."),
        ("Y9", "played Y9, which it does not hold"),
        ("pass", "chose pass, but this is a normal turn"),
        ("banana", "'banana' is not an action"),
    ],
)
def test_a_refusal_gives_the_reason_and_the_legal_actions(action, reason):
    with pytest.raises(ValueError, match=reason):
        position(["R5 B2", "Y1"], "B7").apply(action)
