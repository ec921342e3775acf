"""The four steps: out, UNO, jump-in, effect."""

import pytest
from positions import hand, legal, play, position, sizes

from uno_engine import Acted, Judged


def test_a_last_wild_draw_four_is_drawn_and_counts_with_no_challenge():
    r = play(position(["W4", "G1", "G2"], "R5", "Y1 Y2 Y3 Y4"), "W4:R")
    assert (r.winner, r.points, r.seat, r.legal_actions) == (0, [13, 0, 0], None, ())


def test_a_last_draw_two_adds_to_the_stack_and_cannot_be_stacked_on():
    r = position(["RD G1", "BD", "YD Y9"], "R5", "Y1 Y2 Y3 Y4", stacking=True)
    play(r, "RD", "BD")
    assert (r.winner, hand(r, 2)) == (1, "Y1 Y2 Y3 Y4 Y9 YD")


def test_a_last_seven_names_a_seat_but_nothing_is_swapped_and_nobody_jumps_in():
    r = position(["R7", "R7 G1", "G2"], "R5", preset="party")
    assert legal(r) == "R7>1 R7>2 draw"
    assert (play(r, "R7>1").winner, sizes(r)) == (0, [0, 2, 1])


def test_a_missed_call_is_offered_to_each_other_seat_until_one_catches():
    r = play(position(["W G1", "B1", "B2", "B3"], "R5"), "W:G?")
    assert (r.seat, legal(r)) == (1, "pass catch")
    play(r, "pass", "catch")
    assert (sizes(r), r.seat, r.phase, r.color) == ([3, 1, 1, 1], 1, "turn", "G")


def test_if_all_pass_there_is_no_penalty():
    r = play(position(["R1 G1", "B1", "B2"], "R5"), "R1?", "pass", "pass")
    assert (sizes(r), r.seat, r.phase) == ([1, 1, 1], 1, "turn")


def test_the_asking_goes_in_the_direction_before_the_cards_effect():
    r = play(position(["RR G1", "B1", "B2"], "R5"), "RR?")
    assert r.seat == 1
    assert (play(r, "catch").seat, r.direction) == (2, -1)


@pytest.mark.parametrize(("penalty", "actions", "left"), [(4, ["catch"], 5), (0, [], 1)])
def test_uno_penalty_sets_the_cards_and_0_needs_no_call(penalty, actions, left):
    r = play(position(["R1 G1", "B1"], "R5", uno_penalty=penalty), "R1?", *actions)
    assert (sizes(r)[0], r.phase) == (left, "turn")


def test_a_call_is_safe_and_a_needless_one_costs_nothing():
    for held, called in [("R1 G1", True), ("R1 G1 G2", False)]:
        r = play(position([held, "B1"], "R5"), "R1")
        assert (r.phase, r.events[-1].called_uno, len(r.stock)) == (
            "turn",
            called,
            106 - len(held.split()),
        )


def test_a_hand_that_comes_to_one_card_by_a_swap_needs_no_call():
    r = play(position(["R7 G1 G2", "B1"], "R5", seven_o=True), "R7>1?")
    assert (sizes(r), r.phase) == ([1, 2], "turn")


def test_the_holder_of_a_twin_may_jump_in_and_play_goes_on_from_it():
    r = play(position(["R1 G1 G2", "B1", "R1 B2 B3", "B4"], "R5", jump_in=True), "R1")
    assert (r.seat, legal(r)) == (2, "R1 pass")
    assert play(r, "R1").seat == 3


def test_a_jump_in_cancels_the_first_cards_effect():
    r = play(position(["RR G1 G2", "B1", "RR B2 B3", "B4"], "R5", jump_in=True), "RR", "RR")
    assert (r.direction, r.seat) == (-1, 1)


def test_the_steps_start_again_for_the_jumper():
    r = play(position(["R1 G1 G2", "B1", "R1 B2"], "R5", jump_in=True), "R1", "R1?")
    assert (r.phase, r.seat) == ("catch", 0)
    assert play(position(["R1 G1", "B1", "R1"], "R5", jump_in=True), "R1", "R1").winner == 2


def test_the_uno_step_comes_before_the_jump_in():
    r = play(position(["R1 G1", "R1 B1"], "R5", jump_in=True), "R1?")
    assert (r.phase, play(r, "pass").phase) == ("catch", "jump_in")


def test_a_stack_from_earlier_cards_stands_through_a_jump_in():
    r = position(["RD G1 G2", "BD B1 B2", "Y1 Y2", "BD Y3 Y4"], "R5", preset="party")
    assert sizes(play(r, "RD", "BD", "BD", "accept")) == [6, 2, 2, 2]


def test_nobody_jumps_in_on_a_wild_or_on_their_own_card():
    assert play(position(["W G1 G2", "B1", "W B2"], "R5", jump_in=True), "W:R").phase == "turn"
    assert play(position(["R1 R1 G2", "B1"], "R5", jump_in=True), "R1").phase == "turn"


def test_declining_to_jump_in_is_invisible():
    declined = play(position(["R1 G1 G2", "B1", "R1"], "R5", jump_in=True), "R1", "pass")
    never_asked = play(position(["R1 G1 G2", "B1", "R2"], "R5", jump_in=True), "R1")
    assert [declined.view(s) for s in (0, 1)] == [never_asked.view(s) for s in (0, 1)]
    assert isinstance(declined.view(2).events[-1], Acted)


def test_a_seven_swaps_with_the_seat_that_it_names():
    r = play(position(["R7 G1 G2", "B1", "Y1"], "R5", seven_o=True), "R7>2")
    assert (hand(r, 0), hand(r, 2), r.seat) == ("Y1", "G1 G2", 1)


@pytest.mark.parametrize(("direction", "hands"), [(1, "Y1|G1 G2|B1"), (-1, "B1|Y1|G1 G2")])
def test_a_zero_passes_every_hand_along_the_direction_of_play(direction, hands):
    r = play(position(["R0 G1 G2", "B1", "Y1"], "R5", seven_o=True, direction=direction), "R0")
    assert "|".join(hand(r, seat) for seat in range(3)) == hands


@pytest.mark.parametrize(("card", "seat"), [("R1", 1), ("R0", 1), ("W:G", 1), ("RS", 2), ("RR", 3)])
def test_who_plays_after_each_card(card, seat):
    r = position(["R0 R1 W RS RR", "B1", "B2", "B3"], "R5")
    assert (play(r, card).seat, r.phase) == (seat, "turn")


@pytest.mark.parametrize(("skips", "seat"), [(True, 0), (False, 1)])
def test_with_two_players_a_reverse_may_skip(skips, seat):
    r = position(["RR G1 G2", "B1"], "R5", two_player_reverse_skips=skips)
    assert (play(r, "RR").seat, r.direction) == (seat, -1)


def test_accepting_draws_the_penalty_and_is_skipped():
    r = play(position(["RD G1 G2", "BD", "B2"], "R5"), "RD")
    assert (r.seat, legal(r), r.view(1).penalty) == (1, "accept", 2)
    assert (sizes(play(r, "accept")), r.seat) == ([2, 3, 1], 2)


def test_a_draw_two_of_any_colour_stacks_on_a_draw_two():
    r = play(position(["RD G1 G2", "BD B1 W4", "Y1 Y2"], "R5", preset="party"), "RD")
    assert legal(r) == "BD accept"
    assert (sizes(play(r, "BD", "accept")), r.seat, r.color) == ([2, 2, 6], 0, "B")


def test_only_a_wild_draw_four_stacks_on_one_and_it_is_barred_as_usual():
    hands = ["W4 G1 G2", "W4 BD B1", "Y1"]
    r = play(position(hands, "R5", stacking=True), "W4:B")
    assert legal(r) == "W4:R W4:Y W4:G W4:B accept challenge"
    assert sizes(play(r, "W4:Y", "challenge")) == [2, 10, 1]
    r = play(position(hands, "R5", stacking=True, wild_draw_four="enforced"), "W4:B")
    assert legal(r) == "accept"


@pytest.mark.parametrize(("before", "answers"), [(97, "BD accept"), (98, "accept")])
def test_a_penalty_of_100_or_more_cannot_be_stacked_on(before, answers):
    r = position(["RD G1 G2", "BD B1"], "R5", stacking=True)
    r._state.penalty = before  # Play would need dozens of reshuffles to get here.
    assert legal(play(r, "RD")) == answers


def test_a_challenge_is_judged_by_the_colour_before_the_wild():
    r = play(position(["W4 RS G1", "G3 B7", "Y1 Y2"], "Y4"), "W4:R", "challenge")
    assert (sizes(r), r.seat, r.color) == ([2, 8, 2], 2, "R")


def test_a_guilty_player_draws_the_penalty_and_the_challenger_plays():
    r = play(position(["W4 G3 R1", "G4 B7", "Y1 Y2"], "W:G"), "W4:R", "challenge")
    assert (sizes(r), r.seat, r.phase, r.top, r.color) == ([6, 2, 2], 1, "turn", "W4", "R")


def test_a_challenge_is_judged_by_the_hand_before_any_uno_penalty():
    r = play(position(["W4 G1", "B1"], "R5", "R1 R2"), "W4:G?", "catch", "challenge")
    assert sizes(r) == [3, 7]


def test_the_challenger_alone_sees_the_hand():
    r = play(position(["W4 G3 R1", "G4 B7", "Y1 Y2"], "W:G"), "W4:R", "challenge")
    shown = [next(e for e in r.view(s).events if isinstance(e, Judged)).cards for s in (1, 2)]
    assert shown == [("R1", "G3"), ()]
    assert r.view(1).known_cards[0] == ("R1", "G3")


@pytest.mark.parametrize("option", ["free", "enforced"])
def test_there_is_no_challenge_under_the_other_options(option):
    assert legal(play(position(["W4 G1", "B1"], "R5", wild_draw_four=option), "W4:G")) == "accept"


def test_failed_challenge_penalty_sets_the_extra_cards():
    r = position(["W4 G1 G2", "B1"], "R5", failed_challenge_penalty=0)
    assert sizes(play(r, "W4:G", "challenge")) == [2, 5]


def guilty_seat_0(others, **options):
    r = position(["W4 G5 W Y9", *others], "R5", "Y1 Y2 Y3 Y4", preset="lowest-wins", **options)
    return play(r, "W4:B", "challenge")


def test_a_guilty_seat_is_passed_over_once():
    r = guilty_seat_0(["B1 B2 B3 B8", "B4 B5 B6"])
    assert [play(r, action).seat for action in ("B1", "B4", "B2", "B5")] == [2, 1, 2, 0]


@pytest.mark.parametrize("card", [["BS"], ["BD", "accept"]])
def test_being_skipped_or_asked_for_an_answer_does_not_use_that_up(card):
    r = play(guilty_seat_0(["B1 B2 B3 B8", "BS BD B5 B6"]), "B1", *card, "B2", "B5")
    assert r.seat == 1


def test_being_guilty_twice_does_not_add_up():
    r = position(
        ["W4 W4 R1 B9", "W4 B1 B2 B3"], "R5", "Y1 Y2 Y3 Y4", guilty_loses_turn=True, stacking=True
    )
    play(r, "W4:B", "challenge", "W4:B", "W4:B", "challenge")
    assert [play(r, action).seat for action in ("B1", "B2")] == [1, 0]
