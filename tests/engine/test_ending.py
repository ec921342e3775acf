import random

import pytest
from positions import play, position

from uno_engine import RoundEnded, RoundStarted, Rules
from uno_engine.match import Match
from uno_engine.schedule import Deals


def test_the_winner_scores_the_cards_in_all_other_hands():
    assert play(position(["R1", "W G5", "BS"], "R5"), "R1").points == [75, 0, 0]


def test_under_penalty_scoring_every_seat_scores_its_own_hand():
    r = position(["R1", "W G5", "BS"], "R5", scoring="penalty")
    assert (r.winner, r.points, play(r, "R1").points) == (None, None, [0, 55, 20])


def test_a_round_is_blocked_when_every_seat_in_turn_finds_no_card(all_but):
    r = position([all_but("G1 B9 R5"), "B9", "G1"], "R5")
    assert play(r, "draw", "draw").winner is None
    assert (play(r, "draw").winner, r.events[-1].blocked) == (2, True)


def test_a_card_played_or_drawn_breaks_a_run_of_empty_draws(all_but):
    r = position(["G1", "B9", all_but("G1 B9 R5")], "R5")
    play(r, "draw", "draw", "R1", "draw", "pass", "draw", "draw")
    assert r.winner is None
    assert play(r, "draw").winner == 0


def test_a_round_is_blocked_when_a_turn_would_begin_after_max_turns():
    r = play(position(["R1 R2 W", "RD R4 R9"], "R5", "G1 G2", max_turns=2), "R1", "RD")
    assert r.phase == "penalty"
    assert (play(r, "accept").winner, r.points) == (1, [0, 55])


def test_skips_answers_jump_ins_and_the_opening_colour_are_not_normal_turns():
    r = position(["RS R1 R2 R3", "RS RD R4 R5 R6"], stock="W", preset="party", max_turns=3)
    play(r, "color:R", "RS", "RS", "RD", "accept")
    assert r.winner is None
    assert play(r, "R4").winner is not None


@pytest.mark.parametrize(("dealer", "winner"), [(0, 1), (1, 2), (2, 1)])
def test_a_tie_goes_to_the_first_seat_clockwise_from_the_dealers_left(dealer, winner):
    r = position(["RR W W", "G3", "B3"], "R5", seat=0, dealer=dealer, max_turns=1)
    assert play(r, "RR").winner == winner


def played_match(seed, players=3, **options):
    match = Match(Rules.preset(**options), players, Deals(str(seed), "1"))
    rng = random.Random(seed)
    while not match.over:
        plays = [action for action in match.legal_actions if action.card]
        match.apply(rng.choice(plays or match.legal_actions))
    return match


def ends(match):
    return [events[-1] for events in match.rounds]


def test_the_deal_passes_left_and_the_first_to_the_target_wins():
    match = played_match(1)
    dealers = [events[0] for events in match.rounds]
    first = dealers[0].dealer
    assert dealers == [RoundStarted((first + n) % 3) for n in range(len(dealers))]
    totals = [sum(end.points[seat] for end in ends(match)) for seat in range(3)]
    (winner,) = match.winners()
    assert list(match.scores) == totals
    assert totals[winner] - ends(match)[-1].points[winner] < 500 <= totals[winner]
    assert sorted(totals)[1] < 500


def test_under_penalty_scoring_the_lowest_total_wins_and_ties_share():
    shared = 0
    for seed in range(150):
        match = played_match(seed, scoring="penalty", target=20, hand_size=1)
        assert max(match.scores) >= 20
        assert match.winners() == [s for s in range(3) if match.scores[s] == min(match.scores)]
        shared += len(match.winners()) > 1
    assert shared


@pytest.mark.parametrize("scoring", ["winner", "penalty"])
def test_with_target_0_one_round_decides_even_if_it_scores_nothing(scoring):
    pointless = 0
    for seed in range(300):
        match = played_match(seed, 2, target=0, scoring=scoring, hand_size=1)
        (end,) = ends(match)
        assert isinstance(end, RoundEnded)
        assert match.winners() == [end.winner]
        pointless += not any(end.points)
    assert pointless
