"""The built-in ways of choosing an action in a play-out. Neither reads another seat's cards."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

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
from uno_engine.cards import NOTHING, PER_COLOR, SEVEN, SKIP, WILD, WILD_FOUR
from uno_engine.hand import COLORED, PLAIN_WILDS, WILD_FOURS, Hand, first, of_rank, only, rest
from uno_engine.randomness import FastRandom
from uno_engine.state import State

if TYPE_CHECKING:
    from mypy_extensions import i64

_DANGER: Final = 2
"""The heuristic stops saving its wilds once the next seat is down to this many cards."""


def random_action(state: State, rng: FastRandom) -> Action:
    """Any playable card, copies counted; a draw only when stuck; other answers at random."""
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
    if cards & COLORED:
        card = _best_colored(hand, cards & COLORED)
        return SWAPS[card][_shortest_other(state)] if _swaps(state, card) else PLAYS[card][0]
    if cards and not _saves_wild(state, hand):
        wild = WILD_FOUR if cards & WILD_FOURS else WILD
        return PLAYS[wild][_longest_color(hand)]
    if state.phase == TURN:
        return DRAW
    if state.phase == PENALTY:
        return ACCEPT
    if state.phase == NAMING:
        return NAME_COLOR[_longest_color(hand)]
    return CATCH if state.phase == CATCHING else PASS


def _swaps(state: State, card: i64) -> bool:
    return state.rules.seven_o and only(card) & of_rank(SEVEN) != 0


def _saves_wild(state: State, hand: Hand) -> bool:
    if state.phase == PENALTY:
        return False
    may_decline = not state.rules.force_play if state.phase == DRAWN else state.rules.voluntary_draw
    if not may_decline or state.hands[state.after(state.seat)].size <= _DANGER:
        return False
    return hand.size > 2 * hand.count(PLAIN_WILDS | WILD_FOURS)


def _best_colored(hand: Hand, cards: i64) -> i64:
    best: i64 = NOTHING
    best_score: i64 = NOTHING
    while cards:
        card = first(cards)
        color = card // PER_COLOR
        score = 2 * hand.count_color(color) + (3 if card - color * PER_COLOR >= SKIP else 0)
        if score >= best_score:
            best = card
            best_score = score
        cards = rest(cards)
    return best


def _longest_color(hand: Hand) -> i64:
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
