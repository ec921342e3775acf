from collections import Counter

import pytest
from hypothesis import given, settings
from positions import games, wander

from uno_engine import Round, Rules


def position(hands, top, **more):
    return Round.from_position(Rules.preset(), hands, top, **more)


def colors(cards):
    return Counter(card.color or "W" for card in cards)


def test_a_limited_sample_is_as_likely_as_an_unlimited_one_that_happens_to_fit():
    view = position(["R1", "B1 B2 B3 B4 B5", "Y1 Y2 Y3"], "R5").view(0)
    limits = {1: {"R": 1, "G": 0}, 2: {"B": 0}}

    def shapes(samples):
        held = [(colors(r.hands[1]), colors(r.hands[2])) for r in samples]
        fitting = [(a, b) for a, b in held if a["R"] <= 1 and not a["G"] and not b["B"]]
        context = [
            sum(pair[seat][kind] for pair in fitting) / len(fitting)
            for seat in (0, 1)
            for kind in "RYGBW"
        ]
        return len(fitting), context

    count, ours = shapes(view.sample_round(seed, at_most=limits) for seed in range(3000))
    _, by_rejection = shapes(view.sample_round(seed) for seed in range(40_000))
    assert (count, ours) == (3000, pytest.approx(by_rejection, abs=0.07))


def test_limits_that_only_one_way_of_dealing_meets_are_met_and_others_are_refused():
    view = position(["R1", "B1 G1", "B2 B3"], "R5", stock="Y1", rest="discards").view(0)
    for seed in range(50):
        sample = view.sample_round(seed, at_most={1: {"Y": 0}, 2: {"G": 0, "Y": 0}})
        assert (colors(sample.hands[2]), sample.stock) == ({"B": 2}, ("Y1",))
    for limits, message in (
        ({1: {"G": 0, "Y": 0}, 2: {"G": 0, "Y": 0}}, "too few unseen cards"),
        ({0: {"R": 0}}, "known to hold more R"),
        ({1: {"red": 0}}, "not 'red'"),
        ({3: {}}, "seat must be"),
    ):
        with pytest.raises(ValueError, match=message):
            view.sample_round(at_most=limits)


@given(games())
@settings(max_examples=15)
def test_limits_that_the_true_hands_meet_can_be_met_and_change_nothing_that_is_seen(game):
    for r in wander(*game):
        if r.seat is not None:
            view = r.view(r.seat)
            limits = {s: {k: colors(hand)[k] for k in "RYGBW"} for s, hand in enumerate(r.hands)}
            sample = view.sample_round(at_most=limits)
            assert [*map(colors, sample.hands)] == [*map(colors, r.hands)]
            assert sample.view(r.seat) == view


def test_a_position_can_have_discards_and_scores():
    r = position(["R1", "B1"], "R5", discards="G2 G5", scores=[490, 20])
    assert (r.view(0).discards, r.view(1).scores, len(r.stock)) == (
        ("G2", "G5", "R5"),
        (490, 20),
        103,
    )
    with pytest.raises(ValueError, match="too many R0"):
        position(["R0", "B1"], "R5", discards="R0")
    with pytest.raises(ValueError, match="scores must be 2 numbers"):
        position(["R1", "B1"], "R5", scores=[1])


def test_a_view_has_the_public_facts_that_bots_reason_from():
    r = position(["W W4 G1 G2", "B1 B2"], "R5", stock="Y7 Y8 Y9 B7 B8 B9")
    for action in ("W:G", "draw", "W4:Y"):
        assert r.view(1).color_before_four is None
        r.apply(action)
    view = r.view(1)
    assert (view.named_colors, view.drew_on) == (("Y", None), ((), ("G",)))
    assert (view.color, view.color_before_four) == ("Y", "G")
