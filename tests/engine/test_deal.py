from collections import Counter

import pytest
from positions import hand, legal, play, position, sizes

from uno_engine import Round, Rules, TurnedUp
from uno_engine.cards import DECK
from uno_engine.dealing import cut_for_dealer
from uno_engine.randomness import SecretStream, seeded
from uno_engine.schedule import Deals, seatings

FOUR = ["R1 R2", "G1 G2", "B1 B2", "Y1 Y2"]


def cut_by_the_book(players, rng):
    seats = range(players)
    while len(seats) > 1:
        deck, numbers = list(DECK), {}
        for seat in seats:
            while not deck[place := rng.below(len(deck))].is_number:
                pass
            numbers[seat] = deck.pop(place).value
        seats = [seat for seat in seats if numbers[seat] == max(numbers.values())]
    return seats[0]


def test_the_highest_number_deals_other_cards_are_put_back_and_ties_cut_again():
    dealers = [cut_for_dealer(4, seeded(seed)) for seed in range(800)]
    assert dealers == [cut_by_the_book(4, seeded(seed)) for seed in range(800)]
    assert all(160 < count < 240 for count in Counter(dealers).values())


def test_each_seat_gets_hand_size_cards_and_the_next_is_turned_up():
    deals = (Round.deal(Rules.preset(hand_size=5), players=6, seed=seed) for seed in range(9))
    r = next(r for r in deals if r.top.is_number)
    assert (sizes(r), len(r.stock), r.discards) == ([5] * 6, 77, (r.top,))


def test_play_starts_at_the_dealers_left_clockwise():
    r = position(FOUR, stock="G5", dealer=0)
    assert (r.seat, r.direction, r.top, r.color) == (1, 1, "G5", "G")
    assert play(r, "G1").seat == 2


def test_an_opening_skip_skips_the_first_seat():
    assert position(FOUR, stock="RS").seat == 1


def test_an_opening_draw_two_is_drawn_and_cannot_be_stacked_on():
    r = position(["RD R2", "G1"], stock="BD Y3 Y4", preset="party")
    assert (hand(r, 0), r.seat, r.phase) == ("R2 RD Y3 Y4", 1, "turn")


@pytest.mark.parametrize(("option", "seat"), [("dealer", 3), ("right", 2)])
def test_an_opening_reverse_runs_anticlockwise_from_the_dealer_or_its_right(option, seat):
    r = position(FOUR, stock="RR", first_reverse=option)
    assert (r.seat, r.direction) == (seat, -1)


def test_after_an_opening_wild_the_first_seat_names_the_colour_and_takes_its_turn():
    r = position(FOUR, stock="W")
    assert (r.seat, r.color, legal(r)) == (0, None, "color:R color:Y color:G color:B")
    play(r, "color:R")
    assert (r.seat, r.color, legal(r)) == (0, "R", "R1 R2 draw")


def test_an_opening_wild_draw_four_goes_back_and_the_next_card_counts():
    r = position(FOUR, stock="W4 W4 RS")
    assert (r.discards, r.seat, r.stock.count("W4"), sizes(r)) == (("RS",), 1, 4, [2] * 4)


def test_the_whole_stock_is_shuffled_when_it_goes_back():
    def first_drawn(seed):
        r = Round.from_position(Rules.preset(), FOUR, stock="W4 G5 B9", seed=seed)
        return play(r, "draw").view(0).events[-1].cards

    assert len({first_drawn(seed) for seed in range(20)}) > 8


def test_under_cover_it_stays_in_the_discards():
    r = position(FOUR, stock="W4 G5", first_wild_draw_four="cover")
    assert r.discards == ("W4", "G5")
    assert r.events[-2:] == (TurnedUp(r.discards[0]), TurnedUp(r.top))


@pytest.mark.parametrize("opening", ["R0", "R7", "G1"])
def test_the_turned_up_card_triggers_no_house_rule(opening):
    r = position(FOUR, stock=opening, preset="party")
    assert (r.phase, r.seat, hand(r, 0)) == ("turn", 0, "R1 R2")


@pytest.mark.parametrize("source", [seeded(1), SecretStream(b"key")])
def test_both_generators_are_uniform(source):
    counts = Counter(source.below(108) for _ in range(21_600))
    chi_squared = sum((counts[n] - 200) ** 2 / 200 for n in range(108))
    assert 70 < chi_squared < 150


def test_neighbouring_seeds_deal_unrelated_first_cards():
    counts = Counter(seeded(seed).below(108) for seed in range(21_600))
    assert 70 < sum((counts[n] - 200) ** 2 / 200 for n in range(108)) < 150


def test_a_set_puts_every_bot_in_every_seat_and_shuffles_who_follows_whom():
    orders = set()
    for number in range(1, 80):
        rotations = seatings("seed", number, 4)
        assert all(sorted(seat) == [0, 1, 2, 3] for seat in zip(*rotations, strict=True))
        orders.add(tuple(next(seating for seating in rotations if seating[0] == 0)))
    assert len(orders) == 6


def test_each_seat_has_its_own_seed_which_is_not_the_deals():
    deals = Deals("7", "1")
    assert len({deals.bot_seed(0), deals.bot_seed(1), Deals("7", "2").bot_seed(0), 7}) == 4
