"""The built-in policies for play-outs. Neither reads another seat's cards."""

from __future__ import annotations

from typing import TYPE_CHECKING

from uno_engine.actions import (
    ACCEPT,
    CATCH,
    CATCHING,
    CHALLENGE,
    DRAW,
    DRAWN,
    NAME_COLOR,
    NAMING,
    PASS,
    PENALTY,
    PLAYS,
    SWAPS,
    TURN,
    Action,
)
from uno_engine.cards import DRAW_TWO, NOTHING, PER_COLOR, SEVEN, SKIP, WILD, ZERO
from uno_engine.hand import ACTION_CARDS, PLAIN_WILDS, WILD_FOURS, Hand, first, of_rank, only, rest
from uno_engine.randomness import FastRandom
from uno_engine.state import State, barring

if TYPE_CHECKING:
    from mypy_extensions import i64


def random_action(state: State, rng: FastRandom) -> Action:
    """Return a random playable card, weighted by copies. Draw only when there is none."""
    hand = state.hands[state.seat]
    cards = state.playable()
    if cards:
        card = hand.nth(cards, rng.below(hand.count(cards)))
        if card >= WILD:
            return PLAYS[card][rng.below(4)]
        if _swaps(state, card):
            return SWAPS[card][(state.seat + 1 + rng.below(state.players - 1)) % state.players]
        return PLAYS[card][0]
    if state.phase == TURN:
        return DRAW
    if state.phase == PENALTY:
        return CHALLENGE if state.may_challenge() and rng.below(2) else ACCEPT
    if state.phase == NAMING:
        return NAME_COLOR[rng.below(4)]
    return CATCH if rng.below(2) else PASS


def heuristic_action(state: State) -> Action:
    """Shed the longest colour, save wilds for the end, never bluff, and always catch."""
    hand = state.hands[state.seat]
    cards = state.playable()
    if state.rules._challenges and hand.held & barring(state.rules, state.top, max(state.color, 0)):
        cards &= ~WILD_FOURS
    best: i64 = NOTHING
    best_merit: i64 = 0 if _may_decline(state) else -1000
    while cards:
        merit = _merit(state, hand, first(cards))
        if merit > best_merit:
            best = first(cards)
            best_merit = merit
        cards = rest(cards)
    if best >= WILD:
        return PLAYS[best][_color_for_wild(hand)]
    if best != NOTHING:
        return SWAPS[best][_shortest_other(state)] if _swaps(state, best) else PLAYS[best][0]
    if state.phase == TURN:
        return DRAW
    if state.phase == PENALTY:
        return ACCEPT
    if state.phase == NAMING:
        return NAME_COLOR[_color_for_wild(hand)]
    # The card must be played, even if it is a bluff.
    if state.phase == DRAWN and state.rules.force_play:
        return PLAYS[state.drawn][_color_for_wild(hand)]
    return CATCH if state.phase == CATCHING else PASS


def _swaps(state: State, card: i64) -> bool:
    return state.rules.seven_o and only(card) & of_rank(SEVEN) != 0


def _may_decline(state: State) -> bool:
    if state.phase == TURN:
        return state.rules.voluntary_draw
    return state.phase == DRAWN and not state.rules.force_play


def _merit(state: State, hand: Hand, card: i64) -> i64:
    """Score a card by a simplified form of `expert`'s weights, times ten. Not playing scores 0."""
    threat = state.hands[state.after(state.seat)].size
    danger: i64 = 10 if threat == 1 else 3 if threat == 2 else 1 if threat == 3 else 0
    if card >= WILD:
        wilds = hand.count(PLAIN_WILDS | WILD_FOURS)
        others = hand.size - wilds
        merit = _root(hand.count_color(_color_for_wild(hand))) - 8 * others // wilds
        merit += (30 if others <= 1 else 0) + (6 if wilds > 1 else 0)
        if card == WILD:
            return merit + 3 + 3 * danger
        stoppers = hand.count(~(ACTION_CARDS | WILD_FOURS))
        return merit - 4 + 11 * danger + (60 if state.players == 2 and stoppers <= 1 else 0)
    color = card // PER_COLOR
    rank = card - color * PER_COLOR
    followers = hand.count_color(color) - 1
    bridge = hand.held & of_rank(rank) & ~only(card) != 0
    merit = 55 + _root(followers) - (26 if bridge else 0) + 8 * (hand.copies(card) - 1)
    if rank < SKIP:
        return merit + (10 if rank == ZERO else 0)
    merit += (19 if followers or bridge else 0) - 6
    if (
        state.players == 2
        and hand.count(~(ACTION_CARDS | WILD_FOURS)) <= 1
        and (followers or bridge)
    ):
        merit += 60  # It may go out without giving up the turn.
    return merit + (5 if rank == DRAW_TWO else 2) * danger


def _root(count: i64) -> i64:
    """Return about ten times the square root."""
    return 0 if count == 0 else 10 if count == 1 else 8 + 3 * count


def _color_for_wild(hand: Hand) -> i64:
    best: i64 = 0
    color: i64
    for color in range(1, 4):
        if hand.count_color(color) > hand.count_color(best):
            best = color
    return best


def _shortest_other(state: State) -> i64:
    best = state.after(state.seat)
    seat = state.after(best)
    while seat != state.seat:
        if state.hands[seat].size < state.hands[best].size:
            best = seat
        seat = state.after(seat)
    return best
