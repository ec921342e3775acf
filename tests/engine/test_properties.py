"""What holds at every decision, under any mix of options."""

import copy
import pickle
import random
from collections import Counter

import pytest
from hypothesis import given, settings
from positions import games, play, position, wander

from uno_engine import ACTIONS, DECK, Round, Rules
from uno_engine.actions import passive

FULL_DECK = sorted(card.index for card in DECK)


def all_cards(r):
    return sorted(card.index for pile in (*r.hands, r.stock, r.discards) for card in pile)


def picture(r):
    return r.hands, r.stock, r.discards, r.seat, r.color, r.direction, r.legal_actions, r.events


@given(games())
@settings(max_examples=120)
def test_there_are_always_108_cards_and_a_legal_action_and_the_round_ends(game):
    for step, r in enumerate(wander(*game)):
        assert all_cards(r) == FULL_DECK
        legal = r.legal_actions
        others = [action for action in legal if not action.card]
        assert legal and len(set(legal)) == len(legal)
        assert list(legal[len(legal) - len(others) :]) == others
        assert not others or others[0] is passive(legal)
        assert step < 20_000
    assert all_cards(r) == FULL_DECK


@given(games())
@settings(max_examples=40)
def test_a_refused_action_changes_nothing(game):
    rng = random.Random(game[2])
    for r in wander(*game):
        before, twin = picture(r), r.copy()
        for action in rng.sample([a for a in ACTIONS if a not in r.legal_actions], 3):
            with pytest.raises(ValueError, match="Legal: "):
                r.apply(action)
        assert picture(r) == before
    assert picture(twin) == before


@given(games())
@settings(max_examples=50)
def test_a_sample_gives_the_seat_the_same_view_and_keeps_what_it_is_sure_of(game):
    for r in wander(*game):
        view = r.view(r.seat)
        sample = view.sample_round()
        assert sample.view(r.seat) == view
        assert (sample.legal_actions, sample.discards) == (r.legal_actions, r.discards)
        assert all_cards(sample) == FULL_DECK
        for known, true, sampled in zip(view.known_cards, r.hands, sample.hands, strict=True):
            assert not Counter(known) - Counter(true)
            assert not Counter(known) - Counter(sampled)


@given(games())
@settings(max_examples=50)
def test_a_sample_has_the_true_rounds_counters(game):
    names = ["penalty", "turns", "empty_draws", "passed_over", "dealer", "player", "swap_with"]
    for r in wander(*game):
        true, sample = r._state, r.view(r.seat).sample_round()._state
        assert [getattr(sample, name) for name in names] == [getattr(true, name) for name in names]


@given(games())
@settings(max_examples=30)
def test_hidden_cards_never_influence_a_sample(game):
    for r in wander(*game):
        view = r.view(r.seat)
        other_world = view.sample_round(seed=1).view(r.seat)
        assert other_world.sample_round(seed=2).hands == view.sample_round(seed=2).hands


@given(games())
@settings(max_examples=30)
def test_any_seats_sample_plays_out_to_an_end_under_either_policy(game):
    for step, r in enumerate(wander(*game)):
        sample = r.view(step % game[1]).sample_round()
        assert sample.play_out(step, ["random", "heuristic"][step % 2]) == sample.winner
        assert all_cards(sample) == FULL_DECK
    assert r.view(0).sample_round().points == r.points


@given(games())
@settings(max_examples=60)
def test_the_play_out_policies_choose_only_legal_actions(game):
    from uno_engine.policies import heuristic_action, random_action
    from uno_engine.randomness import seeded

    rng = seeded(game[2])
    for r in wander(*game):
        assert {heuristic_action(r._state), random_action(r._state, rng)} <= set(r.legal_actions)


@given(games())
@settings(max_examples=15)
def test_copies_and_pickles_have_the_same_future(game):
    for step, r in enumerate(wander(*game)):
        if step % 20 == 0:
            twins = [r.copy(), copy.copy(r), copy.deepcopy(r), pickle.loads(pickle.dumps(r))]
            for twin in twins:
                assert picture(twin) == picture(r)
                twin.play_out(5)
            assert len({twin.hands for twin in twins}) == 1
            view = r.view(r.seat)
            assert (
                pickle.loads(pickle.dumps(view)) == copy.deepcopy(view) == copy.copy(view) == view
            )


def test_unseen_cards_are_dealt_uniformly():
    view = position(["W W W", "G1"], "R5").view(0)
    counts = Counter(view.sample_round().hands[1][0] for _ in range(10_400))
    unseen = Counter(DECK) - Counter([*view.hand, view.top])
    assert sum((counts[card] - 100 * n) ** 2 / (100 * n) for card, n in unseen.items()) < 85


def test_a_sample_keeps_what_is_left_of_a_hand_given_away():
    r = play(position(["R7 R1 G2 G3", "R4 B1"], "R5", seven_o=True), "R7>1", "R1")
    assert {r.view(0).sample_round(seed).hands[1] for seed in range(9)} == {r.hands[1]}


def test_a_sampled_challenge_is_judged_by_the_sampled_hand():
    view = play(position(["W4 G1 G2 G3", "B1"], "R5"), "W4:G").view(1)
    verdicts = set()
    for seed in range(40):
        sample = view.sample_round(seed)
        guilty = any(card.color == "R" for card in sample.hands[0])
        assert len(play(sample, "challenge").hands[1]) == (1 if guilty else 7)
        verdicts.add(guilty)
    assert verdicts == {True, False}


def test_a_play_out_builds_no_events():
    r = Round.deal(Rules.preset(), seed=7)
    before = r.events
    assert r.play_out(seed=1) in (0, 1)
    assert r.events == before


@pytest.mark.parametrize(("players", "rounds", "published"), [(2, 4000, 20.7), (6, 1500, 31.4)])
def test_random_play_scores_what_unoai_published(players, rounds, published):
    rules, scores = Rules.preset(wild_draw_four="free"), []
    for seed in range(rounds):
        r = Round.deal(rules, players, seed)
        r.play_out(seed)
        scores.append(sum(r.points) / players)
    mean = sum(scores) / rounds
    error = (sum((score - mean) ** 2 for score in scores) / rounds**2) ** 0.5
    assert abs(mean - published) < 3 * error + 0.05
