"""The features of each legal action: the current situation, and the position after it.

Colours are ordered instead of named: the colour to match comes first, and the rest follow by how
many the seat holds. So what a model learns about one colour applies to all four. Trained models
depend on these features, so they must not change.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from uno_engine.actions import (
    ACCEPT,
    CATCH,
    CHALLENGE,
    DRAW,
    NAMING,
    PASS,
    Action,
)
from uno_engine.cards import (
    CARDS,
    COLORS,
    DRAW_TWO,
    NOTHING,
    PER_COLOR,
    REVERSE,
    SEVEN,
    SKIP,
    WILD,
    WILD_FOUR,
    ZERO,
)
from uno_engine.hand import (
    ACTION_CARDS,
    WILD_FOURS,
    Hand,
    first,
    matching,
    of_color,
    of_rank,
    only,
    rest,
)
from uno_engine.state import barring
from uno_sdk.learning.history import WILDS, OpponentHistory
from uno_sdk.learning.matrix import Int16Matrix
from uno_sdk.learning.probabilities import ANY_WILD, HandProbabilities
from uno_sdk.learning.seat_state import SeatState

if TYPE_CHECKING:
    from mypy_extensions import i64

_OF_SITUATION: Final = """
    two_seats three_seats four_seats seats
    to_a_target lowest_wins voluntary_draw draw_until_playable challenges stacking seven_o jump_in
    phase_turn phase_drawn phase_penalty phase_catch phase_jump_in phase_color
    penalty top_is_wild top_is_four stock
    score best_other_score least_other_score points_needed points_others_need
    hand_size hand_points
    next_size next_nearness next_has_one next_has_two
    second_size second_nearness second_has_one second_has_two
    last_size last_nearness last_has_one last_has_two
    nearest_other other_cards
    next_draws_in_a_row next_could_be_wild next_lacks_wild next_known next_known_wilds
    unseen_wilds unseen_fours unseen_actions unseen
    four_could_be_bluff four_looks_honest four_kept_color own_four_looks_honest
""".split()  # noqa: SIM905
_OF_ACTION: Final = """
    number zero seven skip reverse draw_two wild four draw pass accept challenge catch names_color
    card_points changes_color keeps_turn bluff twin_left rank_left
    size_after has_none has_one has_two points_after wilds fours actions draw_twos
    stoppers one_stopper_at_most colors ranks bridges follow_ups can_follow run goes_out cover
    rival_size rival_nearness rank_unseen rival_lacks_rank rival_stuck rival_must_draw
    size_received
""".split()  # noqa: SIM905
_OF_COLOR: Final = """
    held any actions points unseen rival_lacks rival_could rival_named rival_left rival_played
    rival_drew_on
""".split()  # noqa: SIM905
FEATURE_NAMES: Final = tuple(
    _OF_SITUATION + _OF_ACTION + [f"color{n}_{name}" for n in range(4) for name in _OF_COLOR]
)
SITUATION_SIZE: Final[int] = len(_OF_SITUATION)
_LONGEST_RUN: Final = 6


def write_features(
    seen: SeatState, history: OpponentHistory, actions: tuple[Action, ...], rows: Int16Matrix
) -> None:
    chances = HandProbabilities(seen, history)
    for place in range(len(actions)):
        rows.new_row()
        if place:
            rows.repeat(SITUATION_SIZE)
        else:
            _write_game(seen, rows)
            _write_seats(seen, chances, rows)
            _write_suspicion(seen, history, chances, rows)
        _write_action(seen, chances, actions[place], rows)


def _write_game(seen: SeatState, row: Int16Matrix) -> None:
    rules = seen.rules
    for seats in range(2, 5):
        row.flag(seen.players == seats)
    row.count(seen.players - 2, 8)
    row.flag(rules.target > 0)
    row.flag(rules.scoring == "penalty")
    row.flag(rules.voluntary_draw)
    row.flag(rules.draw_until_playable)
    row.flag(rules._challenges)
    row.flag(rules.stacking)
    row.flag(rules.seven_o)
    row.flag(rules.jump_in)
    for phase in range(NAMING + 1):
        row.flag(seen.phase == phase)
    row.count(seen.penalty, 12)
    row.flag(seen.top >= WILD)
    row.flag(seen.top == WILD_FOUR)
    row.count(seen.stock, 108)
    own: i64 = seen.scores[seen.seat]
    best: i64 = 0
    least: i64 = rules.target
    for steps in range(1, seen.players):
        score: i64 = seen.scores[seen.seat_at(steps)]
        best, least = max(best, score), min(least, score)
    row.count(own, rules.target)
    row.count(best, rules.target)
    row.count(least, rules.target)
    row.count(max(0, rules.target - own), 150)
    row.count(max(0, rules.target - best), 150)


def _write_seats(seen: SeatState, chances: HandProbabilities, row: Int16Matrix) -> None:
    row.count(seen.hand.size, 16)
    row.count(_points(seen.hand, seen.hand.held), 250)
    _write_size(seen.sizes[seen.seat_at(1)], row)
    _write_size(seen.sizes[seen.seat_at(min(2, seen.players - 1))], row)
    _write_size(seen.sizes[seen.seat_at(-1)], row)
    least: i64 = 108
    total: i64 = 0
    for steps in range(1, seen.players):
        size: i64 = seen.sizes[seen.seat_at(steps)]
        least, total = min(least, size), total + size
    row.count(1, least)
    row.count(total, 40)
    seat, unseen = seen.seat_at(1), chances.unseen
    row.count(chances.seats[seat].draws_in_a_row, 4)
    row.count(chances.seats[seat].may_hold[WILDS], seen.sizes[seat])
    row.chance(chances.lacks_wild(seat))
    row.count(chances.known[seat].size, seen.sizes[seat])
    row.count(chances.known[seat].count(ANY_WILD), 2)
    row.count(unseen.copies(WILD), 4)
    row.count(unseen.copies(WILD_FOUR), 4)
    row.count(2 * unseen.count(ACTION_CARDS), unseen.size)
    row.count(unseen.size, 108)


def _write_size(size: i64, row: Int16Matrix) -> None:
    row.count(size, 16)
    row.count(1, size)
    row.flag(size == 1)
    row.flag(size == 2)


def _write_suspicion(
    seen: SeatState, history: OpponentHistory, chances: HandProbabilities, row: Int16Matrix
) -> None:
    before, player = history.knowledge.before_four, history.knowledge._sure.player
    if before is None or player == seen.seat:
        for _ in range(3):
            row.chance(0.0)
    else:
        color: i64 = COLORS.index(before)
        row.count(chances.seats[player].may_hold[color], 8)
        row.chance(chances.lacks_color(player, color))
        row.flag(color == seen.color)
    row.chance(0.0 if seen.color == NOTHING else chances.lacks_by_history(seen.seat, seen.color))


def _write_action(
    seen: SeatState, chances: HandProbabilities, action: Action, row: Int16Matrix
) -> None:
    card, hand, top, color = action.card_index, seen.hand.copy(), seen.top, seen.color
    rank = card % PER_COLOR if NOTHING < card < WILD else NOTHING
    if card != NOTHING:
        top = card
        hand.remove(card)
    if action.color_index != NOTHING:
        color = action.color_index
    elif card != NOTHING:
        color = card // PER_COLOR
    _write_kind(action, rank, row)
    row.count(0 if card == NOTHING else CARDS[card].value, 50)
    row.flag(color != seen.color)
    row.flag(card != NOTHING and _keepers(seen) & only(card) != 0)
    row.flag(card == WILD_FOUR and hand.held & barring(seen.rules, seen.top, seen.color) != 0)
    row.flag(card != NOTHING and hand.copies(card) > 0)
    row.count(0 if rank == NOTHING else hand.count(of_rank(rank) & ~only(card)), 2)
    _write_hand(seen, chances, hand, top, color, row)

    skips = seen.players > 2 and (rank == SKIP or rank == DRAW_TWO or card == WILD_FOUR)
    rival = seen.seat_at(-1 if rank == REVERSE else 2 if skips else 1)
    row.count(seen.sizes[rival], 16)
    row.count(1, seen.sizes[rival])
    same_rank: i64 = 0 if top >= WILD else matching(top, color) & ~of_color(color)
    row.count(chances.unseen.count(same_rank), 6)
    no_rank = chances.lacks_rank(rival, top)
    row.chance(no_rank)
    row.chance(stuck := no_rank * chances.lacks_color(rival, color))
    row.chance(stuck * chances.lacks_wild(rival))
    passes = seen.rules.seven_o and rank == ZERO
    donor = seen.seat_at(-1) if passes else action.target_index
    row.count(hand.size if donor == NOTHING else seen.sizes[donor], 16)

    _write_color(chances, hand, rival, color, row)
    done: i64 = 1 << color
    for _ in range(3):
        color = _longest(chances, hand, done)
        done |= 1 << color
        _write_color(chances, hand, rival, color, row)


def _write_kind(action: Action, rank: i64, row: Int16Matrix) -> None:
    row.flag(NOTHING < rank < SKIP)
    row.flag(rank == ZERO)
    row.flag(rank == SEVEN)
    row.flag(rank == SKIP)
    row.flag(rank == REVERSE)
    row.flag(rank == DRAW_TWO)
    row.flag(action.card_index == WILD)
    row.flag(action.card_index == WILD_FOUR)
    row.flag(action is DRAW)
    row.flag(action is PASS)
    row.flag(action is ACCEPT)
    row.flag(action is CHALLENGE)
    row.flag(action is CATCH)
    row.flag(action.color_index != NOTHING)


def _write_hand(
    seen: SeatState, chances: HandProbabilities, hand: Hand, top: i64, color: i64, row: Int16Matrix
) -> None:
    row.count(hand.size, 16)
    for size in range(3):
        row.flag(hand.size == size)
    row.count(_points(hand, hand.held), 250)
    row.count(hand.copies(WILD), 2)
    row.count(hand.copies(WILD_FOUR), 2)
    row.count(hand.count(ACTION_CARDS), 5)
    row.count(hand.count(of_rank(DRAW_TWO)), 2)
    stoppers = hand.count(~_keepers(seen))
    row.count(stoppers, 10)
    row.flag(stoppers <= 1)
    covered: i64 = 0
    colors: i64 = 0
    ranks: i64 = 0
    bridges: i64 = 0
    each: i64
    for each in range(4):
        if hand.held & of_color(each):
            colors += 1
            covered |= of_color(each)
    for each in range(PER_COLOR):
        if cards := hand.held & of_rank(each):
            ranks += 1
            bridges += 1 if rest(cards) else 0
            covered |= of_rank(each)
    row.count(colors, 4)
    row.count(ranks, 10)
    row.count(bridges, 3)
    follow_ups = hand.count(matching(top, color))
    row.count(follow_ups, 5)
    row.flag(follow_ups > 0)
    run = _run(hand, top, color, _keepers(seen), _LONGEST_RUN)
    row.count(run, _LONGEST_RUN)
    row.flag(run == hand.size)
    row.count(chances.unseen.count(covered), chances.unseen.size - chances.unseen.count(ANY_WILD))


def _write_color(
    chances: HandProbabilities, hand: Hand, rival: i64, color: i64, row: Int16Matrix
) -> None:
    past = chances.seats[rival]
    row.count(hand.count_color(color), 5)
    row.flag(hand.held & of_color(color) != 0)
    row.count(hand.count(ACTION_CARDS & of_color(color)), 3)
    row.count(_points(hand, of_color(color)), 60)
    row.count(2 * chances.unseen.count_color(color), chances.unseen.size)
    row.chance(chances.lacks_color(rival, color))
    row.count(past.may_hold[color], past.size)
    row.flag(past.named == color)
    row.count(past.left[color], 2)
    row.flag(past.played == color)
    row.count(past.drew_on[color], 3)


def _longest(chances: HandProbabilities, hand: Hand, done: i64) -> i64:
    """Return the hand's longest colour that is not in `done`. More unseen cards break a tie."""
    best: i64 = NOTHING
    most: i64 = NOTHING
    color: i64
    for color in range(4):
        length = 32 * hand.count_color(color) + chances.unseen.count_color(color)
        if length > most and not done >> color & 1:
            best, most = color, length
    return best


def _keepers(seen: SeatState) -> i64:
    """Return the set of cards that give their player another turn."""
    if seen.players > 2:
        return 0
    reverses = of_rank(REVERSE) if seen.rules.two_player_reverse_skips else 0
    return of_rank(SKIP) | of_rank(DRAW_TWO) | WILD_FOURS | reverses


def _run(hand: Hand, top: i64, color: i64, keepers: i64, limit: i64) -> i64:
    """Return the most cards that the hand could shed in one turn, up to `limit`."""
    playable = hand.held & (ANY_WILD | (matching(top, color) if color != NOTHING else -1))
    best: i64 = 1 if playable else 0
    left = playable & keepers
    while left and best < min(limit, hand.size):
        card = first(left)
        hand.remove(card)
        named = NOTHING if card >= WILD else card // PER_COLOR
        best = max(best, 1 + _run(hand, card, named, keepers, limit - 1))
        hand.add(card)
        left = rest(left)
    return best


def _points(hand: Hand, cards: i64) -> i64:
    total: i64 = 0
    left = hand.held & cards
    while left:
        total += hand.copies(first(left)) * CARDS[first(left)].value
        left = rest(left)
    return total
