import copy
import pickle
from collections import Counter

import pytest
from positions import legal, position

from uno_engine import ACTIONS, DECK, Action, Card, Color, Round, Rules


def test_the_deck_has_one_zero_two_of_each_other_coloured_card_and_four_of_each_wild():
    expected = {c + r: 1 if r == "0" else 2 for c in "RYGB" for r in "0123456789SRD"}
    assert Counter(map(str, DECK)) == expected | {"W": 4, "W4": 4}
    assert len(DECK) == 108


def test_numbers_are_worth_their_face_action_cards_20_and_wilds_50():
    texts = ["R0", "G7", "B9", "YS", "YR", "YD", "W", "W4"]
    assert [Card.parse(text).value for text in texts] == [0, 7, 9, 20, 20, 20, 50, 50]


@pytest.mark.parametrize("text", ["R5", "W:G", "W4:B", "R7>2", "draw", "pass", "catch", "color:G"])
def test_input_ignores_letter_case(text):
    assert str(Action.parse(text.lower())) == str(Action.parse(text.upper())) == text


def test_an_action_has_its_parts():
    wild, seven = Action.parse("W4:B"), Action.parse("R7>2")
    assert (wild.card, wild.color, wild.card.is_wild, wild.card.color) == ("W4", "B", True, None)
    assert (seven.card.color, seven.card.rank, seven.target) == (Color.RED, "7", 2)
    assert str(Color.GREEN) == "G"


@pytest.mark.parametrize(("text", "cause"), [("W", "must name a colour"), ("R10", "not an action")])
def test_bad_notation_says_what_is_wrong(text, cause):
    with pytest.raises(ValueError, match=cause):
        Action.parse(text)


def test_copies_of_a_card_give_one_action():
    assert legal(position(["R5 R5 W W", "G1"], "R1")) == "R5 W:R W:Y W:G W:B draw"


def test_cards_and_actions_stay_the_same_objects_through_pickle_and_copy():
    for value in [*ACTIONS, *DECK]:
        assert pickle.loads(pickle.dumps(value)) is copy.deepcopy(value) is value


def test_every_card_is_of_the_public_class_and_reads_as_the_engine_sees_it():
    hand = Round.deal(Rules.preset(), 2, 1).view(0).hand
    for card in [*DECK, *hand, Card.parse("g7"), Action.parse("W4:B").card]:
        assert type(card) is Card
        assert card.text == f"{card.color or ''}{card.rank}" == str(card)
        assert (card.is_wild, card.is_number) == (card.color is None, card.rank.isdigit())


def test_the_presets_are_the_published_ones():
    official = Rules.preset("official").as_dict()

    def changes(name):
        return dict(Rules.preset(name).as_dict().items() - official.items())

    assert list(official.values()) == [
        *(7, 500, "winner", True, False, False, False, "challenge", "color", 2, False, 2),
        *("dealer", "return", True, False, False, False, 2000),
    ]
    assert changes("party") == {"stacking": True, "seven_o": True, "jump_in": True}
    shared = {"voluntary_draw": False, "first_reverse": "right", "two_player_reverse_skips": False}
    assert changes("strict") == shared | {
        "wild_draw_four": "enforced",
        "first_wild_draw_four": "cover",
    }
    assert changes("lowest-wins") == shared | {
        "scoring": "penalty",
        "draw_until_playable": True,
        "force_play": True,
        "off_color_actions": True,
        "wild_draw_four_barred_by": "any_match",
        "failed_challenge_penalty": 0,
        "guilty_loses_turn": True,
    }


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"hand_size": 0}, "from 1 to"),
        ({"max_turns": 0}, "from 1 to"),
        ({"target": -1}, "from 0 to"),
        ({"hand_size": True}, "whole number"),
        ({"stacking": "maybe"}, "true or false"),
        ({"stackin": True}, "Did you mean 'stacking'"),
        ({"scoring": "penalti"}, "Did you mean 'penalty'"),
    ],
)
def test_a_bad_option_is_refused_with_its_cause(options, cause):
    with pytest.raises(ValueError, match=cause):
        Rules.preset("official", **options)


def test_at_most_103_cards_are_dealt_to_2_to_10_players():
    assert len(Round.deal(Rules.preset(hand_size=51), 2, seed=1).hands[0]) >= 51
    for players, size in [(2, 52), (8, 13), (1, 7), (11, 7)]:
        with pytest.raises(ValueError, match=r"cannot deal|2 to 10|from 1 to 51"):
            Round.deal(Rules.preset(hand_size=size), players)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"hands": ["R0", "R0"], "top": "R1"}, "too many R0"),
        ({"hands": ["R1", "R1"], "top": "R1"}, "too many R1"),
        ({"hands": ["R1", ""], "top": "R2"}, "needs a card"),
        ({"hands": ["R1"], "top": "R2"}, "2 to 10"),
        ({"hands": ["R1", "G1"], "top": "W"}, "must name a colour"),
        ({"hands": ["R1", "G1"], "top": "draw"}, "must be a card"),
        ({"hands": ["R1", "X9"], "top": "R2"}, "not a card"),
        ({"hands": ["R1", "G1"], "top": "R2", "seat": 2}, "seat must be"),
        ({"hands": ["R1", "G1"], "stock": "W4", "rest": "discards"}, "no card that can"),
    ],
)
def test_an_impossible_position_is_refused(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        position(**arguments)
