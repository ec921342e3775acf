"""The start of a round, either from a shuffled deck or from a written position."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from uno_engine.actions import NAMING, Action
from uno_engine.cards import (
    CARDS,
    COLORS,
    COPIES,
    DECK_INDICES,
    DRAW_TWO,
    NOTHING,
    PER_COLOR,
    REVERSE,
    SKIP,
    WILD,
    WILD_FOUR,
    Card,
    cards_at,
    parse_cards,
)
from uno_engine.events import Arranged, Drew, TurnedUp
from uno_engine.hand import Hand, hand_of
from uno_engine.randomness import Randomness
from uno_engine.rules import Rules, check_seats
from uno_engine.shared_events import ROUND_STARTED, TURNED_UP
from uno_engine.state import State

if TYPE_CHECKING:
    from mypy_extensions import i64


def cut_for_dealer(players: int, rng: Randomness) -> int:
    """Return the seat that cuts the highest number card. Tied seats cut again."""
    seats = list(range(players))
    while len(seats) > 1:
        deck = DECK_INDICES.copy()
        cut: list[int] = []
        while len(cut) < len(seats):
            pick = rng.below(len(deck))
            if CARDS[deck[pick]].is_number:
                cut.append(CARDS[deck.pop(pick)].value)
        highest = max(cut)
        seats = [seats[place] for place in range(len(seats)) if cut[place] == highest]
    return seats[0]


def deal(rules: Rules, players: int, dealer: int, rng: Randomness, recording: bool = True) -> State:
    """Return a round dealt from a full deck."""
    rules.check_players(players)
    _check_seat("dealer", dealer, players)
    state = State(rules, [Hand() for _ in range(players)], DECK_INDICES.copy(), rng)
    state.dealer, state.recording = dealer, recording
    state.events.append(ROUND_STARTED[dealer])
    seat = state.dealer
    for _ in range(players):
        seat = state.after(seat)
        state.deal(seat, rules.hand_size, "deal")
    _open(state)
    return state


def _open(state: State) -> None:
    card = _turn_up(state)
    state.top = card
    first_seat = state.after(state.dealer)
    if card == WILD:
        state.phase = NAMING
        state.seat = first_seat
        return
    state.color = card // PER_COLOR
    rank = card % PER_COLOR
    if rank == SKIP:
        state.skip(first_seat)
    elif rank == DRAW_TWO:
        state.deal(first_seat, 2, "penalty")
        state.begin_turn(state.after(first_seat))
    elif rank == REVERSE:
        state.reverse()
        from_dealer = state.rules.first_reverse == "dealer"
        state.begin_turn(state.dealer if from_dealer else state.after(state.dealer))
    else:
        state.begin_turn(first_seat)


def _turn_up(state: State) -> i64:
    fours: list[int] = []
    card = state.take_card()
    while card == WILD_FOUR:
        returned = state.rules.first_wild_draw_four == "return"
        (fours if returned else state.buried).append(card)
        state.events.append(TurnedUp(CARDS[card], returned))
        card = state.take_card()
    state.events.append(TURNED_UP[card])
    if fours:
        state.stock += fours
        state.arranged = 0
    return card


def arrange(
    rules: Rules,
    hands: Sequence[str],
    top: str | None,
    stock: str,
    discards: str,
    rest: str,
    seat: int | None,
    dealer: int,
    direction: int,
    rng: Randomness,
) -> State:
    """Return a round in the position that `Round.from_position` describes."""
    check_seats(len(hands))
    _check_seat("dealer", dealer, len(hands))
    if rest not in ("stock", "discards"):
        raise ValueError(f"rest must be 'stock' or 'discards', not {rest!r}")
    if direction not in (1, -1):
        raise ValueError(f"direction must be 1 or -1, not {direction!r}")
    held = [parse_cards(text) for text in hands]
    if not all(held):
        raise ValueError("every hand needs a card: an empty hand would have ended the round")
    drawn_first, laid = parse_cards(stock), parse_cards(discards)
    top_card, color = _read_top(top) if top is not None else (NOTHING, NOTHING)
    placed = [card for cards in held for card in cards] + list(drawn_first + laid)
    others = left_over(placed if top is None else [*placed, CARDS[top_card]])

    ordered = [int(card.index) for card in reversed(drawn_first)]
    in_stock = rest == "stock"
    state = State(rules, [hand_of(c) for c in held], others + ordered if in_stock else ordered, rng)
    state.arranged = len(ordered)
    state.buried = ([] if in_stock else others) + [int(card.index) for card in laid]
    state.dealer = dealer
    state.events.append(ROUND_STARTED[dealer])
    for holder, hand in enumerate(state.hands):
        state.events.append(Drew(holder, hand.size, hand.cards(), "deal"))
    if top is None:
        if seat is not None or direction != 1:
            raise ValueError("without top, the opening card decides the seat and the direction")
        if all([card == WILD_FOUR for card in state.stock]):
            raise ValueError("the stock has no card that can be turned up")
        if state.buried:
            state.events.append(Arranged(cards_at(state.buried), None))
        _open(state)
        return state
    state.top = top_card
    state.color = color
    state.direction = direction
    state.events.append(Arranged(cards_at([*state.buried, top_card]), COLORS[color]))
    starter = (dealer + 1) % len(hands) if seat is None else seat
    _check_seat("seat", starter, len(hands))
    state.begin_turn(starter)
    return state


def left_over(placed: list[Card]) -> list[int]:
    """Return the deck without these cards. Raises ValueError if it does not have them all."""
    counts = COPIES.copy()
    for card in placed:
        counts[card.index] -= 1
        if counts[card.index] < 0:
            raise ValueError(f"too many {card}: the deck has {COPIES[card.index]}")
    return [index for index in range(len(counts)) for _ in range(counts[index])]


def _read_top(text: str) -> tuple[int, int]:
    action = Action.parse(text)
    if action.card is None or action.target is not None:
        raise ValueError(f"top must be a card, such as R5 or W:G, not {text!r}")
    card = action.card_index
    return card, action.color_index if card >= WILD else card // PER_COLOR


def _check_seat(role: str, seat: int, players: int) -> None:
    if not 0 <= seat < players:
        raise ValueError(f"{role} must be from 0 to {players - 1}, not {seat}")
